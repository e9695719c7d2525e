// render_calls.c: SDL's functions for renderers and textures that need no code of their own.
// answers.c has the letters.
#include "subject/play/sdl2/device.h"

RTK_SDL_AS(GetNumRenderDrivers, "a");
RTK_SDL_AS(RenderTargetSupported, "a");
RTK_SDL_AS(RenderSetVSync, "a");
RTK_SDL_AS(GetRenderer, "p");
RTK_SDL_AS(RenderGetWindow, "p");
RTK_SDL_AS(GetRenderTarget, "p");
RTK_SDL_AS(DestroyRenderer, "p");
RTK_SDL_AS(RenderGetLogicalSize, "p");
RTK_SDL_AS(QueryTexture, "p");
RTK_SDL_AS(GetTextureColorMod, "p");
RTK_SDL_AS(GetTextureAlphaMod, "p");
RTK_SDL_AS(GetTextureBlendMode, "p");
RTK_SDL_AS(GetTextureScaleMode, "p");
RTK_SDL_AS(RenderGetIntegerScale, "p");
RTK_SDL_AS(RenderIsClipEnabled, "p");
RTK_SDL_AS(GetRenderDrawColor, "p");
RTK_SDL_AS(GetRenderDrawBlendMode, "p");
RTK_SDL_AS(RenderFlush, "p");
RTK_SDL_AS(RenderGetClipRect, "p");
RTK_SDL_AS(RenderGetMetalLayer, "p");
RTK_SDL_AS(RenderGetMetalCommandEncoder, "p");
RTK_SDL_AS(GetRendererOutputSize, "A");
RTK_SDL_AS(RenderGetViewport, "A");
RTK_SDL_AS(RenderGetScale, "A");
RTK_SDL_AS(RenderLogicalToWindow, "A");
RTK_SDL_AS(RenderWindowToLogical, "A");
