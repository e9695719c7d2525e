// input_calls.c: SDL's functions for the keyboard, mouse, touch and clipboard that need no code of
// their own. answers.c has the letters.
#include "subject/play/sdl2/device.h"

RTK_SDL_AS(RegisterEvents, "pi");
RTK_SDL_AS(GetKeyboardFocus, "aW");
RTK_SDL_AS(GetMouseFocus, "aW");
RTK_SDL_AS(GetModState, "ai");
RTK_SDL_AS(IsTextInputActive, "ai");
RTK_SDL_AS(IsTextInputShown, "ai");
RTK_SDL_AS(HasScreenKeyboardSupport, "ai");
RTK_SDL_AS(GetKeyFromScancode, "aik");
RTK_SDL_AS(GetKeyName, "ask"); // On SDL3 these two go by the keyboard's layout.
RTK_SDL_AS(GetKeyFromName, "pi");
RTK_SDL_AS(GetScancodeFromKey, "aik");
RTK_SDL_AS(ShowCursor, "aik");
RTK_SDL_AS(ResetKeyboard, "av");
RTK_SDL_AS(SetModState, "av");
RTK_SDL_AS(StartTextInput, "av");
RTK_SDL_AS(ClearComposition, "av");
RTK_SDL_AS(SetTextInputRect, "av");

RTK_SDL_AS(GetGlobalMouseState, "ai44");
RTK_SDL_AS(GetRelativeMouseState, "ai44");
RTK_SDL_AS(WarpMouseInWindow, "av");
RTK_SDL_AS(SetCursor, "av");
RTK_SDL_AS(FreeCursor, "av");
RTK_SDL_AS(WarpMouseGlobal, "ai");
RTK_SDL_AS(SetRelativeMouseMode, "ai");
RTK_SDL_AS(GetRelativeMouseMode, "ai");
RTK_SDL_AS(CaptureMouse, "ai");
RTK_SDL_AS(CreateCursor, "aO");
RTK_SDL_AS(CreateColorCursor, "aO");
RTK_SDL_AS(CreateSystemCursor, "aO");
RTK_SDL_AS(GetCursor, "aO");
RTK_SDL_AS(GetDefaultCursor, "aO");

RTK_SDL_AS(GetNumTouchDevices, "ai");
RTK_SDL_AS(RecordGesture, "ai");
RTK_SDL_AS(GetTouchDevice, "alk");
RTK_SDL_AS(GetTouchName, "ask");
RTK_SDL_AS(GetTouchDeviceType, "aik");
RTK_SDL_AS(GetNumTouchFingers, "aik");
RTK_SDL_AS(GetTouchFinger, "aFkk");

RTK_SDL_AS(SetClipboardText, "ai");
RTK_SDL_AS(HasClipboardText, "ai");
RTK_SDL_AS(SetPrimarySelectionText, "ai");
RTK_SDL_AS(HasPrimarySelectionText, "ai");
RTK_SDL_AS(GetClipboardText, "aS");
RTK_SDL_AS(GetPrimarySelectionText, "aS");
