"""With no probe, a finding names fields, variables and threads as the source does."""

import re
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent / "names"
C, CXX = FOLDER / "in_c.c", FOLDER / "in_cxx.cpp"


def build(retake, source, compiler, level):
    command = ["cc", "-std=gnu11"] if source == C else ["c++", "-std=c++17"]
    return retake.build_once(*command, "-w", level, source, compiler=compiler, name=source.stem)


def functions_of(finding):
    return {caller["function"] for site in finding["sites"] for caller in site["stack"]}


def line_of(source, mark):
    lines = source.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("source", [C, CXX], ids=lambda source: source.stem)
def test_each_case_gets_its_name(retake, source, compiler, level):
    program = build(retake, source, compiler, level)
    cases = re.findall(r'^CASE\((\w+),\s+"([^;]*?)"\) \{', source.read_text(), re.MULTILINE)
    assert len(cases) == source.read_text().count("\nCASE(")
    shared = retake.json("run", "--ignore", "leak", "--", program, "together")["findings"]
    wrong = {}
    for name, words in cases:
        if name.startswith("alone"):
            findings = retake.json("run", "--", program, name)["findings"]
        else:
            findings = [it for it in shared if f"case_{name}" in functions_of(it)]
        message = findings[0]["message"] if findings else "no finding"
        if re.sub(r'"\s+"', "", words) not in message:
            wrong[name] = message
    assert not wrong, "\n".join(f"{name}: {message}" for name, message in wrong.items())


@pytest.mark.parametrize(
    ("source", "case", "function", "starter", "mark"),
    [
        (C, "cast", "shrink", FOLDER / "both.h", "started"),
        (CXX, "thread_of_a_function", "stream_mips", CXX, "streamer"),
    ],
)
def test_a_thread_is_told_by_its_function_and_its_start(
    retake, source, case, function, starter, mark
):
    program = build(retake, source, "gcc", "-O2")
    report = retake.json("run", "--ignore", "leak", "--", program, case)
    finding, line = report["findings"][0], line_of(starter, mark)
    origin = {"function": function, "started_by": "main", "file": str(starter), "line": line}
    assert finding["threads"] == [{"name": "thread"} | origin]
    assert {site["thread"] for site in finding["sites"]} == {"main", "thread"}
    assert finding["object"] is None  # A name depends on the optimiser, and a rule must not.
    for command in ("show", "replay"):
        again = retake.json(command, report["recording"])["findings"][0]
        assert again | {"replay": None} == finding | {"replay": None}
    text = retake("show", report["recording"]).stdout
    assert f"  thread runs {function}, and was started by main at {starter}:{line}\n" in text


def test_a_local_is_named_on_either_back_end(retake):
    program = build(retake, C, "gcc", "-O2")
    report = retake.json("run", "--", program, "alone_local_of_another_thread")
    for backend in ("fibers", "threads"):
        again = retake.json("replay", report["recording"], "--backend", backend)
        assert "the local 'hero' of own_and_share" in again["findings"][0]["message"]


def test_without_debug_information_the_plain_words_stay(retake):
    program = retake.folder / "bare"
    subprocess.run(["strip", "-g", build(retake, C, "gcc", "-O2"), "-o", program], check=True)
    report = retake.json("run", "--ignore", "leak", "--", program, "cast")
    message = report["findings"][0]["message"]
    assert "wrote a heap block of 16 bytes and thread (shrink) " in message


def test_a_misused_lock_and_unset_bytes_are_named_by_their_fields(retake):
    program = retake.build("""
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        struct World { long id; int level; pthread_mutex_t mutex; };
        int main(int argc, char **argv) {
            struct World *world = malloc(sizeof *world);
            pthread_mutex_init(&world->mutex, NULL);
            if (argc > 1) pthread_mutex_unlock(&world->mutex);
            printf("%d", world->level);
            free(world);
        }""")
    for arguments, words in [([], " bytes ('World::level')"), (["x"], "lock in 'World::mutex' ")]:
        assert words in retake.json("explore", "--", program, *arguments)["findings"][0]["message"]
