"""Tables from a library's C headers, which clang reads.

subject/play/device/answers.c has the signatures' letters. A header gives all of one but the first,
which says how the call is served.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Node = dict[str, Any]


@dataclass(frozen=True)
class Library:
    package: str  # As pkg-config knows it.
    headers: tuple[str, ...]
    functions: str  # A regular expression for the names to take.
    flags: tuple[str, ...] = ()
    # The letter for a pointer to each of these, as a result. Any other that is opaque gets O.
    results: Mapping[str, str] = field(default_factory=dict)
    only_read: tuple[str, ...] = ()  # Structs that no call fills, though they aren't const.

    def version(self) -> str | None:
        """None unless the headers, and what it takes to read them, are installed."""
        done = subprocess.run(
            ["pkg-config", "--modversion", self.package],
            capture_output=True,
            text=True,
            check=False,
        )
        is_readable = done.returncode == 0 and shutil.which("clang")
        return f"{self.package} {done.stdout.strip()}" if is_readable else None

    def compile(self, code: str, *options: str) -> str:
        flags = subprocess.check_output(["pkg-config", "--cflags", self.package], text=True).split()
        source = "".join(f"#include <{header}>\n" for header in self.headers) + code
        command = ["clang", "-x", "c", "-w", *flags, *self.flags, *options, "-"]
        return subprocess.check_output(command, input=source, text=True)


@dataclass(frozen=True)
class Type:
    base: str  # With no typedef left in it.
    stars: int
    is_const: bool  # Of what it points to.


class Declarations:
    """The functions of a library's headers, and the sizes of their types."""

    def __init__(self, library: Library) -> None:
        self.library = library
        dump = library.compile("", "-fsyntax-only", "-Xclang", "-ast-dump=json")
        nodes: list[Node] = json.loads(dump)["inner"]
        self.typedefs = {
            it["name"]: it["type"]["qualType"] for it in nodes if it["kind"] == "TypedefDecl"
        }
        records = [it for it in nodes if it["kind"] == "RecordDecl" and "name" in it]
        self.opaque = {it["name"] for it in records}
        self.opaque -= {it["name"] for it in records if it.get("completeDefinition")}
        self.functions = {
            it["name"]: self.types_of(it)
            for it in nodes
            if it["kind"] == "FunctionDecl" and re.fullmatch(library.functions, it["name"])
        }
        self.sizes = self.measure({it.base for types in self.functions.values() for it in types})

    def resolve(self, text: str) -> Type:
        if "(" in text or "va_list" in text:
            return Type("void", 1, True)  # Such as a callback, which is only passed on.
        base = " ".join(re.sub(r"\b(const|restrict|volatile)\b|\*", " ", text).split())
        stars, is_const = text.count("*"), text.startswith("const")
        meaning = self.typedefs.get(base, "")
        # A struct or an enum with no tag of its own is known only by its typedef.
        if not meaning or (meaning.split()[-1] == base and base not in self.opaque):
            return Type(base, stars, is_const)
        inner = self.resolve(meaning)
        return Type(inner.base, inner.stars + stars, is_const or inner.is_const)

    def types_of(self, function: Node) -> list[Type]:
        """The result's, and then each parameter's."""
        parameters = (it for it in function.get("inner", []) if it["kind"] == "ParmVarDecl")
        result = function["type"]["qualType"].partition("(")[0]
        return [self.resolve(result), *(self.resolve(it["type"]["qualType"]) for it in parameters)]

    def is_opaque(self, base: str) -> bool:
        return base.removeprefix("struct ") in self.opaque

    def measure(self, bases: set[str]) -> dict[str, int]:
        sized = sorted(
            it for it in bases if it != "void" and "[" not in it and not self.is_opaque(it)
        )
        code = "".join(f"int size{i} = sizeof({it});\n" for i, it in enumerate(sized))
        found = re.findall(
            r"@size(\d+) .* i32 (\d+)", self.library.compile(code, "-S", "-emit-llvm", "-o-")
        )
        return {sized[int(index)]: int(size) for index, size in found}

    def result_letter(self, it: Type) -> str:
        if not it.stars:
            by_name = {"void": "v", "float": "f", "double": "d"}
            size = self.sizes.get(it.base, 0)
            return by_name.get(it.base, "g" if size > 8 else "l" if size > 4 else "i")
        if it.stars == 1 and it.base == "char":
            return "s" if it.is_const else "S"
        otherwise = "O" if it.stars == 1 and self.is_opaque(it.base) else "l"
        return self.library.results.get(it.base.removeprefix("struct "), otherwise)

    def parameter_letter(self, it: Type) -> str:
        if not it.stars:
            return "" if it.base in ("float", "double") else "." if self.sizes[it.base] > 8 else "k"
        if self.is_opaque(it.base):
            return "h" if it.stars == 1 else "o"
        if it.is_const or it.base.removeprefix("struct ") in self.library.only_read:
            return "t" if it.base == "char" and it.stars == 1 else "."
        # Nothing says how much a call puts in a text, or in plain memory.
        if it.stars > 1 or it.base == "char" or it.base not in self.sizes:
            return "?"
        size = self.sizes[it.base]
        return str(size) if size in (1, 2, 4, 8) else f"[{size}]"

    def signatures(self) -> dict[str, str]:
        return {
            name: self.result_letter(result) + "".join(map(self.parameter_letter, parameters))
            for name, (result, *parameters) in self.functions.items()
        }
