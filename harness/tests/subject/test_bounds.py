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


OVERFLOWS = """
    char table[5];
    char *volatile at = table;
    int main(void) {
        char local[5];
        at[5] = 1;
        at = local;
        at[5] = 1;
    }
"""


def test_a_run_goes_on_past_an_overflow_that_is_ignored_and_past_one_outside_retake(retake):
    program = retake.build(OVERFLOWS, flags=["-flto"])
    assert retake.json("run", "--", program).kinds == ["out-of-bounds"]
    done = retake("run", "--ignore", "out-of-bounds", "--", program)
    assert "verdict: ok" in done.stdout
    assert "red zones" not in done.stdout
    assert subprocess.run([retake.folder / program], check=False).returncode == 0


def test_ok_says_so_if_gcc_takes_no_plugins(retake):
    script = '#!/bin/sh\ncase "$*" in *-fplugin*) exit 1;; esac\nexec gcc "$@"\n'
    compiler = retake.folder / retake.write(script, "plain-gcc")
    compiler.chmod(0o755)
    source = retake.write("int main(void) {}", "empty.c")
    assert (
        retake(
            "cc", source, "-o", "empty", env=retake.env | {"RETAKE_CC": str(compiler)}
        ).returncode
        == 0
    )
    for command in ["run", "explore"]:
        assert "this build has no red zones" in retake(command, "--", "./empty").stdout


@pytest.mark.parametrize(("library", "program"), [("gcc", "clang"), ("clang", "gcc")])
def test_a_librarys_globals_have_bounds_wherever_they_lie(retake, library, program):
    shared = """
        char copied[5];
        static char own[5];
        char *own_table(void) { return own; }
    """
    main = """
        extern char copied[5];
        char neighbour[64], *own_table(void), *volatile at;
        int main(int count, char **words) {
            for (int i = 0; i < 64; i++) (at = neighbour)[i] = copied[i % 5];
            return own_table()[3 + count];
        }
    """
    words = ["-shared", "-fPIC", retake.write(shared, "shared.c"), "-o", "libshared.so"]
    assert retake("cc", *words, env=retake.env | {"RETAKE_CC": library}).returncode == 0
    words = [retake.write(main, "main.c"), retake.folder / "libshared.so", "-o", "main"]
    assert retake("cc", *words, env=retake.env | {"RETAKE_CC": program}).returncode == 0
    assert retake.json("run", "--", "./main")["verdict"] == "ok"
    (finding,) = retake.json("run", "--", "./main", "further")["findings"]
    assert "the global 'own' was read out of bounds" in finding["message"]


def test_a_program_may_have_its_own_strtol(retake):
    program = retake.build("""
        long strtol(const char *text, char **end, int base) { return 0; }
        int main(void) { return strtol("1", 0, 10); }
    """)
    assert retake.json("run", "--", program)["verdict"] == "ok"
