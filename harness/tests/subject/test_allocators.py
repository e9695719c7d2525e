"""The program's own allocator: faults in its blocks are found, and correct code stays clean."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent / "allocators"
BACK_ENDS = ["threads", "fork", "fibers"]


def cases_of(name):
    found = re.findall(r'^CASE\((\w+), "(.*)"\)', (HERE / name).read_text(), re.MULTILINE)
    return [pytest.param(case, verdict, id=case) for case, verdict in found]


def build(retake, name, compiler, *flags):
    command = ["cc", "-std=gnu11"] if name.endswith(".c") else ["c++", "-std=c++20"]
    return retake.build_once(*command, "-w", "-O2", HERE / name, *flags, compiler=compiler)


def judge(retake, name, program, case, expected):
    verdict, _, words = expected.partition(": ")
    report = retake.json("explore", "--runs", 60 if verdict == "ok" else 1000, "--", program, case)
    assert report["verdict"] == verdict, report
    if verdict == "inconclusive":
        assert words in report["reason"]
    elif verdict != "ok":
        lines = (HERE / name).read_text().splitlines()
        sites = [site for finding in report["findings"] for site in finding["sites"]]
        named = [lines[s["line"] - 1] for s in sites if Path(s["file"] or "").name == name]
        assert any("// here" in line for line in named), report["findings"]
        assert words in report["findings"][0]["message"]


@pytest.mark.parametrize(("case", "expected"), cases_of("own_new.cpp"))
def test_a_replaced_new_and_the_pools_of_classes(retake, case, expected):
    judge(retake, "own_new.cpp", build(retake, "own_new.cpp", "gcc"), case, expected)


@pytest.mark.parametrize(("case", "expected"), cases_of("on_allocators.cpp"))
def test_the_interfaces_of_known_libraries(retake, case, expected):
    program = build(retake, "on_allocators.cpp", "clang", "-lmimalloc", "-ljemalloc", "-ltbbmalloc")
    judge(retake, "on_allocators.cpp", program, case, expected)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(("case", "expected"), cases_of("releases.cpp"))
def test_a_release_must_match_its_allocation(retake, case, expected, compiler):
    judge(retake, "releases.cpp", build(retake, "releases.cpp", compiler), case, expected)


def test_a_new_that_calls_malloc_pairs_with_free_and_with_the_standard_delete(retake):
    program = build(retake, "releases.cpp", "gcc", "-DNEW_ON_MALLOC")
    for case, expected in (it.values for it in cases_of("releases.cpp")):
        judge(retake, "releases.cpp", program, case, "ok" if "mixed" in case else expected)


def test_a_bad_free_can_be_ignored(retake):
    program = build(retake, "releases.cpp", "gcc")
    for case in ["array_deleted_as_one", "local_is_deleted"]:
        assert retake.json("run", "--ignore", "bad-free", "--", program, case)["verdict"] == "ok"


def test_mimallocs_own_header_for_new_and_delete(retake):
    source = """
        #include <mimalloc-new-delete.h>
        int main() {
            int *volatile number = new int;
            delete number;
            return *number;
        }
    """
    program = retake.build(source, ".cpp", ["-lmimalloc"])
    # Where the libraries lie differs from process to process.
    assert {retake.json("run", "--", program)["verdict"] for _ in range(4)} == {"use-after-free"}


def with_malloc(retake, way):
    source = HERE / "free_lists.c"
    plain = ["cc", "-O2", "-fno-builtin", "-fPIC", source, "-o"]
    if way == "compiled in":
        return build(retake, "own_malloc.c", "clang", source)
    if way == "shared":
        library = retake.build_once("cc", "-O2", "-fPIC", "-shared", source, name="libmine.so")
    elif way == "plain shared":
        library = retake.folder / "libmine.so"
        subprocess.run([*plain, library, "-shared"], check=True)
    elif way == "plain static":
        library = retake.folder / "mine.o"
        subprocess.run([*plain, library, "-c"], check=True)
    else:
        library = {"static jemalloc": "-l:libjemalloc_pic.a", "mimalloc": "-lmimalloc"}[way]
    return build(retake, "own_malloc.c", "gcc", "-Wl,--no-as-needed", library, "-lm")


@pytest.mark.parametrize(
    "way", ["compiled in", "shared", "plain shared", "plain static", "static jemalloc", "mimalloc"]
)
def test_a_replaced_malloc_however_it_is_linked(retake, way):
    program = with_malloc(retake, way)
    for case in cases_of("own_malloc.c"):
        judge(retake, "own_malloc.c", program, *case.values)
    assert subprocess.run([program, "own_malloc_keeps_its_behaviour"], check=False).returncode == 0


@pytest.mark.parametrize(
    "case", ["own_new_use_after_the_block_is_reused", "own_new_races_with_itself"]
)
def test_a_search_repeats_and_replays_on_every_back_end(retake, case):
    program = build(retake, "own_new.cpp", "gcc")
    searches = [
        retake.json("explore", "--seed", 7, "--backend", end, "--", program, case)
        for end in BACK_ENDS
    ]
    assert searches[0]["findings"]
    assert len({(it["first_failing_run"], it["steps"]) for it in searches}) == 1
    replays = [
        retake.json("replay", searches[-1]["recording"], "--backend", end) for end in BACK_ENDS
    ]
    assert len({(it["verdict"], it["trace_hash"]) for it in searches + replays}) == 1


def reuse_named_by(retake, program, case):
    """The comment on the line of each site of a reuse, by role."""
    report = retake.json("explore", "--", program, case)
    assert report["verdict"] == "assertion"
    lines = (HERE / "reuses.c").read_text().splitlines()
    sites = [it for it in report["findings"][0]["sites"] if it["role"] in {"reused", "vacated"}]
    return {it["role"]: lines[it["line"] - 1].partition("// ")[2] for it in sites}


@pytest.mark.parametrize(
    ("case", "mark", "has_own_malloc"),
    [
        ("a_swap_takes_the_new_job_for_the_old", "a swap", False),
        ("a_swap_takes_the_new_job_for_the_old", "a swap", True),
        ("a_cache_is_keyed_by_address", "a cache", False),
        ("the_fault_needs_no_reuse", None, False),
        ("the_fault_needs_no_reuse", None, True),
    ],
)
def test_a_reused_address_is_named_only_if_the_finding_needs_it(retake, case, mark, has_own_malloc):
    program = build(retake, "reuses.c", "gcc", *[HERE / "free_lists.c"] * has_own_malloc)
    expected = {role: f"{role} by {mark}" for role in ["reused", "vacated"] if mark}
    assert reuse_named_by(retake, program, case) == expected
