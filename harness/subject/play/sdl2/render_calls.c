// render_calls.c: SDL's functions for renderers and textures that need no code of their own.
// answers.c has the letters.
#include "subject/play/sdl2/device.h"

RTK_SDL_AS(GetNumRenderDrivers, "ai");
RTK_SDL_AS(RenderTargetSupported, "ai");
RTK_SDL_AS(RenderSetVSync, "ai");
RTK_SDL_AS(GetRenderer, "pR");
RTK_SDL_AS(RenderGetWindow, "pW");
RTK_SDL_AS(GetRenderTarget, "pT");
RTK_SDL_AS(DestroyRenderer, "pv");
RTK_SDL_AS(RenderGetLogicalSize, "pv");
RTK_SDL_AS(QueryTexture, "pi");
RTK_SDL_AS(GetTextureColorMod, "pi");
RTK_SDL_AS(GetTextureAlphaMod, "pi");
RTK_SDL_AS(GetTextureBlendMode, "pi");
RTK_SDL_AS(GetTextureScaleMode, "pi");
RTK_SDL_AS(RenderGetIntegerScale, "pi");
RTK_SDL_AS(RenderIsClipEnabled, "pi");
RTK_SDL_AS(GetRenderDrawColor, "pi");
RTK_SDL_AS(GetRenderDrawBlendMode, "pi");
RTK_SDL_AS(RenderFlush, "pi");
RTK_SDL_AS(RenderGetClipRect, "pv");
RTK_SDL_AS(RenderGetMetalLayer, "pl");
RTK_SDL_AS(RenderGetMetalCommandEncoder, "pl");
RTK_SDL_AS(GetRendererOutputSize, "aih44");
RTK_SDL_AS(RenderGetViewport, "avhR");
RTK_SDL_AS(RenderGetScale, "avh44");
RTK_SDL_AS(RenderLogicalToWindow, "avh44");
RTK_SDL_AS(RenderWindowToLogical, "avh..44");
