"""The scenario library's bugs are found soon, replay exactly, and don't depend on the build."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
LOADER = ROOT / "scenarios/threads/loader.scn"
KINDS = {
    "use-after-free",
    "use-after-dispose",
    "double-free",
    "data-race",
    "deadlock",
    "livelock",
    "leak",
    "wrong-thread",
    "assertion",
    "crash",
}


def variants(retake):
    for scenario in retake.json("list", ROOT / "scenarios")["scenarios"]:
        for variant in scenario["variants"]:
            yield scenario["file"], variant


def test_each_expected_finding_takes_under_100_schedules_on_average(retake):
    means = {}
    for file, variant in variants(retake):
        for kind in {expected["kind"] for expected in variant["expect"]}:
            ignore = [
                "--ignore",
                ",".join(KINDS - {kind} if kind == "data-race" else ["data-race"]),
            ]
            firsts = []
            for seed in range(1, 21):
                args = ["--variant", variant["variant"], "--seed", seed, *ignore]
                if seed > 1:  # Shrinking would take most of the time, and comes after the count.
                    args.append("--no-shrink")
                report = retake.json("explore", file, *args)
                assert report["verdict"] == kind, (file, args)
                firsts.append(report["first_failing_run"])
                if firsts == [1]:  # The first run is the same for every seed.
                    break
            means[Path(file).stem, variant["variant"], kind] = statistics.mean(firsts)
    print(json.dumps({" ".join(key): mean for key, mean in means.items()}, indent=1))
    assert means
    assert {key: mean for key, mean in means.items() if mean > 100} == {}


def test_a_threaded_finding_replays_anywhere_under_load(retake, tmp_path):
    found = retake.json("explore", LOADER, "--variant", "before-fix", "--ignore", "data-race")
    elsewhere = tmp_path / "a b"
    elsewhere.mkdir()
    shutil.copy(tmp_path / found["recording"], elsewhere / "copy.db")
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        replays = [
            retake.json("replay", "copy.db", cwd=elsewhere, env={"PADDING": "x" * 97 * i})
            for i in range(int(os.environ.get("RETAKE_TEST_REPLAYS", "25")))
        ]
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert {(r["verdict"], r["trace_hash"]) for r in replays} == {
        ("use-after-free", found["trace_hash"])
    }


@pytest.mark.parametrize(
    ("compiler", "level"), [("gcc", "-O0"), ("clang", "-O0"), ("clang", "-O2")]
)
def test_goldens_are_the_same_from_every_build(retake, tmp_path, compiler, level):
    build = tmp_path / "build"
    options = [f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_C_FLAGS={level}", "-DRETAKE_TESTS=OFF"]
    subprocess.run(["cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *options], check=True)
    subprocess.run(["cmake", "--build", build, "--target", "retake-player"], check=True)
    (build / "bin").mkdir(exist_ok=True)
    seeded = ["run", LOADER, "--variant", "fixed", "--seed", 7]
    expected = retake.json(*seeded)["trace_hash"]

    retake.command = Path(shutil.copy(retake.command, build / "bin"))
    results = retake.json("check", ROOT / "scenarios", "--runs", 1)["results"]
    assert {result["golden_status"] for result in results} == {"same"}
    assert retake.json(*seeded)["trace_hash"] == expected
