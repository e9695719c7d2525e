"""SDL2's signatures, for the functions that subject/play/sdl2 stands in for."""

from __future__ import annotations

import re
from pathlib import Path

from headers import Declarations, Library
from output import Generated

LIBRARY = Library(
    "sdl2",
    ("SDL.h", "SDL_syswm.h", "SDL_vulkan.h"),
    r"SDL_\w+",
    flags=("-DSDL_DISABLE_IMMINTRIN_H",),
    results={"SDL_Window": "W", "SDL_Renderer": "R", "SDL_Texture": "T", "SDL_Finger": "F"},
    only_read=("SDL_Surface", "SDL_RWops", "SDL_HapticEffect", "SDL_WindowShapeMode"),
)

# What the declarations don't say. Stored plays depend on each.
CORRECTIONS = {
    # The next argument is the number of floats.
    "GameControllerGetSensorData": "ihkN",
    "GameControllerGetSensorDataWithTimestamp": "ihk8N",
    "SensorGetData": "ihN",
    "SensorGetDataWithTimestamp": "ih8N",
    "GetAudioDeviceSpec": "ikk[12]",  # The rest of the format is a callback.
    "GetClosestDisplayMode": "xk.[24]",  # It returns its last argument.
    "GL_GetCurrentContext": "O",  # A context is a plain pointer.
    "RenderWindowToLogical": "vh..44",  # Each point would be a question of its own.
    "EventState": "ik.",  # Its answer doesn't depend on the new state.
    "CreateWindowAndRenderer": "i",  # The code that serves these two fills their arguments.
    "RenderReadPixels": "i",
    "GetWindowTitle": "lh",  # It is the game's own text.
    # These are newer than the oldest headers that the table may come from.
    "DestroyWindowSurface": "ih",
    "GameControllerGetSteamHandle": "lh",
    "HasWindowSurface": "ih",
}


def generate(play: Path, version: str) -> Generated:
    declared = Declarations(LIBRARY).signatures()
    known = {name.removeprefix("SDL_"): it for name, it in declared.items()} | CORRECTIONS
    code = "".join(path.read_text(encoding="utf-8") for path in (play / "sdl2").glob("*.c"))
    lines = (
        f'#define RTK_SDL_TAKES_{name} "{known[name]}"\n'
        for name in sorted(set(re.findall(r"^RTK_SDL_(?:AS|BY)\((\w+),", code, re.MULTILINE)))
    )
    return Generated("sdl2/signatures.inc", version, "".join(lines))
