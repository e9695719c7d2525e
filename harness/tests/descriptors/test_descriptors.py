"""Descriptors and loopback sockets: as Linux has them, searched like threads, and kept inside."""

import re
import select
import socket
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
LINES = (HERE / "cases.c").read_text().splitlines()
CASES = dict(re.findall(r'^CASE\((\w+), "(.*)"\)', "\n".join(LINES), re.MULTILINE))
BACKENDS = ["threads", "fork", "fibers"]


def build(retake, name, compiler="gcc"):
    return retake.build_once("cc", "-O1", "-g", HERE / f"{name}.c", compiler=compiler, name=name)


@pytest.mark.parametrize("name", CASES)
def test_a_case_gets_its_verdict(retake, name):
    verdict, _, cause = CASES[name].partition(": ")
    program = build(retake, "cases", ["gcc", "clang"][list(CASES).index(name) % 2])
    report = retake.json("explore", "--runs", 60 if verdict == "ok" else 2000, "--", program, name)
    assert report["verdict"] == verdict, report
    if cause:
        assert cause in report["reason"]
    elif verdict != "ok":
        sites = [site for finding in report["findings"] for site in finding["sites"]]
        lines = [LINES[s["line"] - 1] for s in sites if Path(s["file"] or "").name == "cases.c"]
        assert any("// here" in line for line in lines), report["findings"]
        replay = retake.json("replay", report["recording"])
        assert (replay["verdict"], replay["trace_hash"]) == (verdict, report["trace_hash"])


def test_a_race_with_close_names_both_calls(retake):
    name = "a_write_to_a_pipe_and_a_later_close"
    (finding,) = retake.json("run", "--", build(retake, "cases"), name)["findings"]
    assert re.search(r"used descriptor \d+ and main closed it", finding["message"])
    assert [site["role"] for site in finding["sites"]] == ["use", "close"]


@pytest.mark.parametrize(
    "name",
    ["a_client_may_call_before_its_server_listens", "a_stream_keeps_no_message_whole"],
)
def test_a_seed_gives_one_search_and_one_trace_on_every_back_end(retake, name):
    seen = set()
    for backend in [*BACKENDS, BACKENDS[0]]:
        options = ["--seed", 5, "--backend", backend, "--jobs", 1]
        report = retake.json("explore", *options, "--", build(retake, "cases"), name)
        assert report["verdict"] == "assertion"
        seen.add((report["runs"], report["steps"], report["trace_hash"]))
    assert len(seen) == 1


@pytest.mark.parametrize(
    "name", ["a_send_orders_its_receive_on_each_kind", "a_shutdown_ends_an_accept"]
)
def test_a_clean_search_takes_the_same_steps_on_every_back_end(retake, name):
    search = ["--runs", 30, "--jobs", 1, "--", build(retake, "cases"), name]
    reports = [retake.json("explore", "--backend", backend, *search) for backend in BACKENDS]
    assert {(r["verdict"], r["steps"]) for r in reports} == {("ok", reports[0]["steps"])}


@pytest.mark.parametrize(
    "name", ["datagrams_of_two_threads_come_in_either_order", "adding_to_a_set_orders_the_event"]
)
def test_an_exhaustive_search_reorders_calls(retake, name):
    report = retake.json("explore", "--exhaustive", "--", build(retake, "cases"), name)
    assert report["verdict"] == CASES[name]


def test_jobs_collide_on_no_port_or_name(retake):
    name = "every_run_has_a_fixed_port_and_name_to_itself"
    report = retake.json("explore", "--runs", 40, "--jobs", 2, "--", build(retake, "cases"), name)
    assert report["verdict"] == "ok"
    assert not (retake.folder / "console").exists()


@pytest.mark.parametrize("how", ["connect", "sendto", "syscall", "unix"])
def test_a_search_sends_nothing_to_a_server_outside_and_a_run_does(retake, how):
    family = socket.AF_UNIX if how == "unix" else socket.AF_INET
    is_stream = how in ("connect", "unix")
    with socket.socket(family, socket.SOCK_STREAM if is_stream else socket.SOCK_DGRAM) as server:
        server.bind(str(retake.folder / "s") if how == "unix" else ("127.0.0.1", 0))
        place = "s" if how == "unix" else server.getsockname()[1]
        if is_stream:
            server.listen()
        caller = ["--", build(retake, "caller"), how, place]

        real = retake.json("explore", "--every-run", "--runs", 5, "--real-files", *caller)
        assert real["verdict"] == "inconclusive"
        report = retake.json("explore", "--every-run", "--runs", 5, *caller)
        assert report["verdict"] == "inconclusive"
        assert ("connect" if is_stream else "sendto") in report["reason"]
        assert ("'s'" if how == "unix" else f"port {place} of 127.0.0.1") in report["reason"]
        assert not select.select([server], [], [], 0)[0]

        run = retake.json("run", *caller)
        assert run["verdict"] == "ok"
        assert select.select([server], [], [], 60)[0]
        with server.accept()[0] if is_stream else server.dup() as end:
            assert end.recv(9) == b"x"

        assert retake.json("replay", run["recording"])["verdict"] == "inconclusive"
        assert not select.select([server], [], [], 0)[0]


def has_ipv6():
    try:
        with socket.socket(socket.AF_INET6) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return False
    return True


def test_random_calls_get_the_results_that_linux_gives(retake):
    subprocess.run(["cc", HERE / "sequences.c", "-o", retake.folder / "native"], check=True)
    program, hosts = build(retake, "sequences"), 1 + has_ipv6()

    def log_of(command, folder, seeds):
        (retake.folder / folder).mkdir()
        words = [*command, *map(str, [*seeds, hosts])]
        subprocess.run(words, cwd=retake.folder / folder, check=True, timeout=120)
        return (retake.folder / folder / "calls.log").read_text().splitlines()

    ours = log_of([retake.command, "run", "--", program], "run", (0, 140))
    assert len(ours) > 140 * 120
    # A busy kernel may deliver a packet on loopback after the next call, so it gets more tries.
    for attempt in range(3):
        linux = log_of([retake.folder / "native"], f"native{attempt}", (0, 140))
        if linux == ours:
            break
    assert ours == linux

    # A search has private files, and undoes each run before the next.
    first = [line for line in linux if int(line.partition(":")[0]) < 7]
    log = retake.folder / retake.write("\n".join(first) + "\n", "first.log")
    report = retake.json("explore", "--runs", 3, "--", program, 0, 7, hosts, log)
    assert report["verdict"] == "ok", report
