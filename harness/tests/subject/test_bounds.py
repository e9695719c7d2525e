"""Accesses outside a block or a variable, and to locals that are gone, under each compiler."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent / "bounds"
CASES = [
    pytest.param(source, name, expected, id=name)
    for source in sorted(HERE.glob("*.c*"))
    for name, expected in re.findall(r'^CASE\((\w+),\s+"(.*)"\)', source.read_text(), re.MULTILINE)
]
VARIABLES = HERE / "variables.c"


def build(retake, source, compiler, *flags):
    command = ["cc", "-std=gnu11"] if source.suffix == ".c" else ["c++", "-std=c++20"]
    if compiler == "clang-19" and source.suffix != ".c":
        compiler = "clang++-19"
    return retake.build_once(*command, "-w", *flags, source, compiler=compiler, name=source.stem)


@pytest.mark.parametrize(
    ("compiler", "level"), [("gcc", "-O2"), ("gcc", "-O0"), ("clang", "-O0"), ("clang-19", "-O2")]
)
@pytest.mark.parametrize(("source", "name", "expected"), CASES)
def test_a_case_gets_its_verdict(retake, source, name, expected, compiler, level):
    verdict, _, words = expected.partition(": ")
    report = retake.json("explore", "--runs", 8, "--", build(retake, source, compiler, level), name)
    assert report["verdict"] == verdict, report
    if verdict != "ok":
        (finding,) = report["findings"]
        assert words in finding["message"]
        lines = source.read_text().splitlines()
        sites = [site for site in finding["sites"] if Path(site["file"] or "").name == source.name]
        assert any("// here" in lines[site["line"] - 1] for site in sites), finding
