"""GL's tables, from the Khronos registry. subject/play/gl/plan.c has the signatures' letters."""

from __future__ import annotations

import hashlib
import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

from output import Generated, packed, rows

REGISTRY = Path("/usr/share/khronos-api/gl.xml")
VENDOR = re.compile(r"(ARB|EXT|KHR|OES|APPLE|ANGLE|NV|ATI|AMD|SGIS|SGIX|SGI|MESA|INTEL)$")

SCALARS = {
    **dict.fromkeys(["void", "GLboolean", "GLbyte", "GLubyte", "GLchar"], "1"),
    **dict.fromkeys(["GLshort", "GLushort", "GLhalf"], "2"),
    **dict.fromkeys(["GLint", "GLuint", "GLenum", "GLsizei", "GLbitfield"], "4"),
    **dict.fromkeys(["GLfixed", "GLclampx"], "4"),
    **dict.fromkeys(["GLint64", "GLuint64", "GLintptr", "GLsizeiptr"], "8"),
    **dict.fromkeys(["GLfloat", "GLclampf"], "f"),
    **dict.fromkeys(["GLdouble", "GLclampd"], "d"),
    "GLhandle": "P",
    "GLsync": "Y",
}
# The registry marks the class of only some of the parameters that name an object.
CLASSES = {
    "T": r"(orig)?textures?|srcName|dstName",
    "B": r"(read|write)?[bB]uffers?",
    "P": r"programs?|shaders?",
    "F": r"(read|draw)?[fF]ramebuffers?",
    "R": r"renderbuffers?",
    "V": r"vaobj|arrays?",
    "S": r"samplers?",
    "I": r"pipelines?",
    "X": r"xfb",
    "K": r"uniformBlockIndex",
}
ROLES = {"width": "w", "height": "h", "depth": "k", "format": "m", "type": "t"}
ROOMS = {"bufSize", "maxLength", "maxCount"}
COUNTS = ("count", "n", "drawcount", "uniformCount", "numAttachments", "numSpecializationConstants")
# Elements for each of the count, where the registry says only that the length depends on it.
PER_COUNT = {"Viewport": 4, "Scissor": 4, "DepthRange": 2}
UNSEEN = re.compile(r"gl(.*Debug.*|.*Label.*|.*Marker.*|FrameTerminator.*|ValidateProgram.*)")
UNHASHED = re.compile(
    r"gl(Flush|Finish|WaitSync|ReleaseShaderCompiler|DetachShader|MaxShaderCompilerThreads"
    r"|QueryCounter|(Begin|End)Query(Indexed)?)"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    base: str  # The type, with no qualifier, star or vendor.
    stars: int
    is_const: bool
    length: str


@dataclass(frozen=True)
class Command:
    result: Parameter  # Its name is the command's.
    parameters: list[Parameter]
    alias: str

    def types(self) -> list[tuple[str, int]]:
        return [(SCALARS.get(it.base, ""), it.stars) for it in (self.result, *self.parameters)]

    def place_of(self, *names: str) -> int | None:
        found = (i for i, it in enumerate(self.parameters) if it.name in names and not it.stars)
        return next(found, None)


def read_parameter(element: ET.Element) -> Parameter:
    name, text = element.findtext("name", ""), "".join(element.itertext())
    base = VENDOR.sub("", element.findtext("ptype", "void"))
    stars = text.count("*") + text.count("[")
    return Parameter(name, base, stars, text.startswith("const"), element.get("len", ""))


def read_commands(registry: ET.Element) -> dict[str, Command]:
    commands = {}
    for element in registry.iterfind("commands/command"):
        result, *parameters = map(
            read_parameter, element.findall("proto") + element.findall("param")
        )
        alias = next((it.attrib["name"] for it in element.iterfind("alias")), "")
        commands[result.name] = Command(result, parameters, alias)
    return commands


def element_letter(function: str, it: Parameter) -> str:
    """A number's letter, or the class of the object that it names."""
    if it.base == "GLint" and it.name == "location" and "Uniform" in function:
        return "U"
    if it.base == "GLuint":
        if it.name in ("id", "ids") and re.search("Quer(y|ies)|ConditionalRender", function):
            return "Q"
        if it.name in ("id", "ids") and "TransformFeedback" in function:
            return "X"
        if it.name in ("program", "programs") and re.search("Programs?(ARB|NV)$", function):
            return "A"
        for letter, names in CLASSES.items():
            if re.fullmatch(names, it.name):
                return letter
    return SCALARS.get(it.base, "?")


def length_of(command: Command, it: Parameter) -> str | None:
    """`*N` for a fixed number of elements, `@I` for parameter I's, both, or `#I`."""
    function = command.result.name
    if it.length.isdigit():
        return f"*{it.length}"
    if "Stipple" in function:
        return "*128"
    product = re.fullmatch(r"(\w+)(\*\d+)?", it.length)
    if product and (place := command.place_of(product[1])) is not None:
        return f"{product[2] or ''}@{place}"
    if it.base == "void":
        place = command.place_of("imageSize", "size", "bufSize")
        is_bytes = re.search("Buffer(Sub)?Data|BufferStorage|Compressed", function)
        return f"@{place}" if is_bytes and place is not None else None
    if (place := command.place_of("pname")) is not None and it.is_const:
        return f"#{place}"
    if "Clear" in function and (place := command.place_of("drawbuffer")) is not None:
        return f"#{place - 1}"
    if (place := command.place_of(*COUNTS)) is not None and it.is_const:
        each = next((f"*{n}" for start, n in PER_COUNT.items() if start in function), "")
        return f"{each}@{place}"
    return None


def pointer_token(command: Command, it: Parameter) -> str:
    function, way = command.result.name, "<" if it.is_const else ">"
    length = length_of(command, it)
    if it.base == "GLchar" and it.is_const:
        place = command.place_of(*COUNTS)
        return "<s" if it.stars == 1 else "?" if place is None else f"<l@{place}"
    if it.stars > 1:
        return "?" if it.is_const else ">8"
    if it.base == "GLchar":
        return f">s{length}" if length else "?"
    has_format = None not in (command.place_of("format"), command.place_of("type"))
    if it.base == "void" and has_format:
        is_sized = command.place_of("width") is not None or function.startswith("glClear")
        return f"{way}i" if is_sized else "?"
    if it.base == "void":
        letter = "c" if "Compressed" in function and it.is_const else "b"
        return f"{way}{letter}{length}" if length else "?"
    letter = element_letter(function, it)
    if letter == "?" or (it.is_const and not length):
        return "?"
    return f"{way}{letter}{length or ''}"


def token(command: Command, it: Parameter) -> str:
    if it.stars:
        return pointer_token(command, it)
    letter = element_letter(command.result.name, it)
    return letter if letter != "4" else "z" if it.name in ROOMS else ROLES.get(it.name, letter)


def result_letter(command: Command) -> str:
    it = command.result
    if it.stars:
        return "s" if it.base == "GLubyte" else "?"
    if re.match("glCreate(Program|Shader)", it.name):
        return "P"
    return "v" if it.base == "void" else SCALARS.get(it.base, "?")


def signature(command: Command) -> str:
    name, result = command.result.name, result_letter(command)
    tokens = [token(command, it) for it in command.parameters]
    has_names = any(re.fullmatch(r"[<>]?[A-JL-TV-Z](@\d)?", it) for it in tokens)
    if sum(it in "fd" for it in tokens) > 8:  # The others would be on the stack.
        tokens = ["?"]
    if re.match("gl(Gen|Create)[A-Z]", name) and (result == "P" or (has_names and result == "v")):
        how = "g"
    elif name.startswith("glDelete") and has_names:
        how = "x"
    elif result == "Y":
        how = "g"
    elif result != "v" or any(it[0] == ">" for it in tokens) or name.startswith("glGet"):
        how = "q"
    else:
        plain = VENDOR.sub("", name)
        how = "n" if UNSEEN.fullmatch(name) else "u" if UNHASHED.fullmatch(plain) else "c"
    return " ".join([how + result, *tokens])


def row(command: Command, commands: dict[str, Command]) -> str:
    """Most of an extension's functions are another name for one of GL's own."""

    def shape(it: Command) -> list[tuple[str, int]]:
        return [("4" if letter == "P" else letter, stars) for letter, stars in it.types()]

    name = command.result.name
    plain = VENDOR.sub("", name)
    is_assembly = re.fullmatch(r"gl(Get|Is)Program(iv)?(ARB|NV)", name)
    for other in () if is_assembly else (plain, command.alias):
        is_same = other != name and other in commands and shape(commands[other]) == shape(command)
        if is_same and (other == plain or not VENDOR.search(other)):
            return "=" if other == plain else f"={other}"
    return signature(command)


def constants(registry: ET.Element, used: set[str]) -> str:
    """The values that retake's own code names, and the limits that a game may ask for."""
    values = {it.attrib["name"]: it.attrib["value"] for it in registry.iterfind("enums/enum")}
    named = packed(f"{name} = {values[name]}," for name in sorted(used & values.keys()))
    core = {it.attrib["name"] for it in registry.iterfind("feature/require/enum")}
    limits = sorted(name for name in core if name.startswith("GL_MAX_"))
    is_size = re.compile(
        "SIZE|COMPONENTS|VECTORS|LENGTH|WIDTH|HEIGHT|LAYERS|ELEMENT|LOCATIONS|STRIDE"
    )

    def listed(macro: str, sizes: bool) -> str:
        chosen = sorted({values[name] for name in limits if bool(is_size.search(name)) == sizes})
        lines = packed(f"{value}," for value in chosen).splitlines()
        return " \\\n".join([f"#define {macro}", *lines]) + "\n"

    return (
        f"enum {{\n{named}}};\n"
        + listed("RTK_GL_SIZE_LIMITS", True)
        + listed("RTK_GL_COUNT_LIMITS", False)
    )


def source() -> str | None:
    if not REGISTRY.exists():
        return None
    return f"gl.xml {hashlib.sha256(REGISTRY.read_bytes()).hexdigest()[:12]}"


def generate(play: Path) -> list[Generated]:
    version = source()
    assert version
    registry = ET.parse(REGISTRY).getroot()
    commands = read_commands(registry)
    signatures = {name: row(command, commands) for name, command in commands.items()}
    code = "".join(path.read_text(encoding="utf-8") for path in (play / "gl").glob("*.[ch]"))
    used = set(re.findall(r"\bGL_\w+", code))
    return [
        Generated("gl/rows.inc", version, rows(signatures)),
        Generated("gl/constants.inc", version, constants(registry, used)),
    ]
