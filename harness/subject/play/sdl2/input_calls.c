// input_calls.c: SDL's functions for the keyboard, mouse, touch and clipboard that need no code of
// their own. answers.c has the letters.
#include "subject/play/sdl2/device.h"

RTK_SDL_AS(RegisterEvents, "p");
RTK_SDL_AS(GetKeyboardFocus, "a");
RTK_SDL_AS(GetMouseFocus, "a");
RTK_SDL_AS(GetModState, "a");
RTK_SDL_AS(IsTextInputActive, "a");
RTK_SDL_AS(IsTextInputShown, "a");
RTK_SDL_AS(HasScreenKeyboardSupport, "a");
RTK_SDL_AS(GetKeyFromScancode, "A");
RTK_SDL_AS(GetKeyName, "A"); // On SDL3 these two go by the keyboard's layout.
RTK_SDL_AS(GetKeyFromName, "p");
RTK_SDL_AS(GetScancodeFromKey, "A");
RTK_SDL_AS(ShowCursor, "A");
RTK_SDL_AS(ResetKeyboard, "a");
RTK_SDL_AS(SetModState, "a");
RTK_SDL_AS(StartTextInput, "a");
RTK_SDL_AS(ClearComposition, "a");
RTK_SDL_AS(SetTextInputRect, "a");

RTK_SDL_AS(GetGlobalMouseState, "a");
RTK_SDL_AS(GetRelativeMouseState, "a");
RTK_SDL_AS(WarpMouseInWindow, "a");
RTK_SDL_AS(SetCursor, "a");
RTK_SDL_AS(FreeCursor, "a");
RTK_SDL_AS(WarpMouseGlobal, "a");
RTK_SDL_AS(SetRelativeMouseMode, "a");
RTK_SDL_AS(GetRelativeMouseMode, "a");
RTK_SDL_AS(CaptureMouse, "a");
RTK_SDL_AS(CreateCursor, "a");
RTK_SDL_AS(CreateColorCursor, "a");
RTK_SDL_AS(CreateSystemCursor, "a");
RTK_SDL_AS(GetCursor, "a");
RTK_SDL_AS(GetDefaultCursor, "a");

RTK_SDL_AS(GetNumTouchDevices, "a");
RTK_SDL_AS(RecordGesture, "a");
RTK_SDL_AS(GetTouchDevice, "A");
RTK_SDL_AS(GetTouchName, "A");
RTK_SDL_AS(GetTouchDeviceType, "A");
RTK_SDL_AS(GetNumTouchFingers, "A");
RTK_SDL_AS(GetTouchFinger, "A");

RTK_SDL_AS(SetClipboardText, "a");
RTK_SDL_AS(HasClipboardText, "a");
RTK_SDL_AS(SetPrimarySelectionText, "a");
RTK_SDL_AS(HasPrimarySelectionText, "a");
RTK_SDL_AS(GetClipboardText, "a");
RTK_SDL_AS(GetPrimarySelectionText, "a");
