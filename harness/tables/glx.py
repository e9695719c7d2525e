"""The tables of GLX and EGL, whose letters are in subject/play/x11/gl_calls.h.

Their typedefs say what each word is, where the types behind those are only numbers and pointers.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from headers import Library, Node
from output import Generated, rows

LIBRARIES = {
    "x11/glx_rows.inc": Library(
        "glx",
        ("GL/glx.h",),
        r"glX(?!GetProcAddress|\w*Event)\w*[a-z][XL]?|glX(WaitGL|UseXFont|SwapInterval\w+)"
        r"|glXCreateContextAttribsARB|glXGetSwapIntervalMESA",
        flags=("-DGLX_GLXEXT_PROTOTYPES",),
    ),
    "x11/egl_rows.inc": Library(
        "egl",
        ("EGL/egl.h", "EGL/eglext.h"),
        r"egl(?!GetProcAddress|\w*(Sync|Image|Pixmap|ClientBuffer|CopyBuffers|PlatformDisplay|Driver))"
        r"\w*([a-z]|API|WaitGL)|eglWaitGL|eglCreatePlatformWindowSurfaceEXT",
        flags=("-DEGL_EGLEXT_PROTOTYPES",),
    ),
}

PARAMETERS = {
    r"Display \*|EGLNativeDisplayType": "D",
    r"XVisualInfo \*": "V",
    r"GLXFBConfig|EGLConfig": "f",
    r"EGLConfig \*": "l",
    r"GLX\w+|Window|Pixmap|EGL(Display|Context|Surface|NativeWindowType)": "h",
    r"const int \*": "A",
    r"const EGLint \*": "B",
    r"const EGLAttrib \*": "P",
    r"void \*": "p",
    r".* \*": "o",
}
RESULTS = {
    r"void": "v",
    r"GLXContext|EGLContext": "C",
    r"GLX(Window|Pixmap|Pbuffer)": "W",
    r"EGLSurface": "S",
    r"EGLDisplay": "E",
    r"GLXFBConfig \*": "L",
    r"XVisualInfo \*": "V",
    r"const char \*": "x",
    r"Bool|EGLBoolean": "b",
}
KEYS = ("attrib", "attribute", "name", "api", "readdraw")


def letter_of(type_name: str, letters: dict[str, str]) -> str:
    return next((it for types, it in letters.items() if re.fullmatch(types, type_name)), "i")


def parameter_letter(parameter: Node) -> str:
    type_name, name = parameter["type"]["qualType"], parameter.get("name")
    if (type_name, name) == ("int *", "attribList"):
        return "U"
    return "k" if name in KEYS else letter_of(type_name, PARAMETERS)


def signature(function: Node) -> str:
    inner = function.get("inner", [])
    letters = "".join(parameter_letter(it) for it in inner if it["kind"] == "ParmVarDecl")
    name, result = function["name"], function["type"]["qualType"].partition("(")[0].strip()
    kind = letter_of(result, RESULTS)
    if "GetCurrent" in name and "Drawable" not in name:
        kind = "F"
    elif "SwapInterval" in name and result == "int":
        kind = "z"
    elif re.search("MakeCurrent|MakeContextCurrent|IsDirect", name):  # Bool is a macro for int.
        kind = "b"
    elif kind == "b" and "o" in letters:  # What it fills can't be made up.
        kind = "i"
    return kind + letters


def generate() -> Iterator[Generated]:
    for path, library in LIBRARIES.items():
        if version := library.version():
            dump = library.compile("", "-fsyntax-only", "-Xclang", "-ast-dump=json")
            signatures = {
                it["name"]: signature(it)
                for it in json.loads(dump)["inner"]
                if it["kind"] == "FunctionDecl" and re.fullmatch(library.functions, it["name"])
            }
            yield Generated(path, version, rows(signatures))
