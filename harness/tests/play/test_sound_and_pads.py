"""ALSA, OpenAL and gamepads. The player's devices are files and mocks that each test sets up."""

from __future__ import annotations

import os
import shutil
import struct
import subprocess
from typing import TYPE_CHECKING

import pytest
from table import PROGRAMS, Play, line_of

if TYPE_CHECKING:
    from conftest import Retake

TO_FILE = 'pcm.!default { type file; slave.pcm { type null }; file "heard"; format "raw" }'


@pytest.fixture
def sounds(retake: Retake) -> str:
    built = retake.build_once(
        "cc", "-O1", PROGRAMS / "sounds.c", "-lasound", "-lopenal", name="sounds"
    )
    shutil.copy(built, retake.folder / "sounds")
    # With these, neither library can find the machine's own devices.
    retake.env["ALSA_CONFIG_PATH"] = str(retake.folder / retake.write("", "alsa.conf"))
    retake.env["ALSOFT_DRIVERS"] = "null"
    return "./sounds"


def assert_replays(retake: Retake, output: str) -> None:
    replay = retake.json("replay", "play.db")
    assert (replay["verdict"], replay["output"]) == ("ok", output)


def test_the_player_hears_alsa_and_a_replay_needs_no_card(retake: Retake, sounds: str) -> None:
    retake.write(TO_FILE, "alsa.conf")
    live = retake.json("record", "--db", "play.db", "--", sounds, "alsa")
    assert (live["verdict"], "took" in live["output"]) == ("ok", True), live
    heard = retake.folder / "heard"
    assert heard.read_bytes().count(b"AA") == 6 * 160
    heard.unlink()
    assert_replays(retake, live["output"])
    assert not heard.exists()


def test_a_player_with_no_card_has_none_in_the_replay(retake: Retake, sounds: str) -> None:
    live = retake.json("record", "--db", "play.db", "--", sounds, "alsa")
    told = "opened: No such file or directory\n"
    assert live["output"].endswith(told)  # After the real library's own complaint.
    retake.write(TO_FILE, "alsa.conf")
    assert_replays(retake, told)


def test_openal_streams_the_same_in_a_replay(retake: Retake, sounds: str) -> None:
    live = retake.json("record", "--db", "play.db", "--", sounds, "openal")
    assert (live["verdict"], "took" in live["output"]) == ("ok", True), live
    retake.env["ALSOFT_DRIVERS"] = "none"
    assert_replays(retake, live["output"])


@pytest.mark.parametrize("library", ["alsa", "openal"])
def test_sound_takes_its_own_time_with_no_play(retake: Retake, sounds: str, library: str) -> None:
    retake.env["NO_PLAY"] = "1"
    took_ms = int(retake.json("run", "--", sounds, library)["output"].split()[-2])
    assert 119 <= took_ms <= 126
    found = retake.json("explore", "--every-run", "--runs", 30, "--", sounds, library)
    assert (found["verdict"], found["runs"]) == ("ok", 30), found


def test_a_mixer_races_with_a_game_that_takes_no_lock(retake: Retake, sounds: str) -> None:
    retake.env["NO_PLAY"] = "1"
    found = retake.json("explore", "--", sounds, "alsa", "races")
    assert found["verdict"] == "data-race"
    lines = {site["line"] for site in found["findings"][0]["sites"]}
    assert {line_of("sounds", "the mixer's read"), line_of("sounds", "the game's write")} <= lines


def test_a_gamepad_that_comes_and_goes_replays_with_none(retake: Retake) -> None:
    mock = ["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", PROGRAMS / "pad_mock.c", "-o", "libudev.so"]
    subprocess.run(mock, cwd=retake.folder, check=True)
    source = (PROGRAMS / "pad.c").read_text(encoding="utf-8")
    game = retake.build(source, flags=["-L.", "-ludev", "-Wl,-rpath,$ORIGIN", "-lxcb"])
    folder = retake.folder / "input"
    folder.mkdir()
    (folder / "event0").touch()
    os.mkfifo(retake.folder / "new")
    pad = os.open(retake.folder / "new", os.O_RDWR)

    play = Play(retake, None, "--", game)
    play.wait_for("waiting")
    os.link(retake.folder / "new", folder / "event1")
    play.wait_for("Mock pad (9) goes to 255")
    for buttons in ([304], [305, 307]):
        os.write(pad, b"".join(struct.pack("qqHHi", 0, 0, 1, code, 1) for code in buttons))
        play.wait_for(f"button {buttons[-1]}")
    os.close(pad)
    assert play.end() == 0, play.output
    told = [
        "udev has /dev/input/mice",
        "listed event0",
        "in: event1, /dev/input/event1",
        "gone: No such device",
    ]
    assert [text for text in told if text not in play.output] == []

    shutil.rmtree(folder)
    for words in ([], ["--inputs-only"]):
        replay = retake.json("replay", "play.db", *words)
        assert replay["verdict"] == "ok", replay
        assert "gone" in replay["output"]
        assert play.output.startswith(replay["output"])
    assert retake.json("run", "--", game, "with a display")["output"] == ""


def test_only_a_game_has_libraries_kept_from_it(retake: Retake) -> None:
    source = r"""
        #include <dlfcn.h>
        #include <libudev.h>
        #include <stdio.h>
        #include <xcb/xcb.h>
        int main(int count, char **words) {
            void *gl = dlopen("libGL.so.1", RTLD_NOW), *place;
            if (!dlvsym(gl, "glClear", "1")) return 1;
            if (count > 2) return dlinfo(gl, RTLD_DI_LINKMAP, &place);
            if (count > 1) xcb_disconnect(xcb_connect(NULL, NULL));
            const char *names[] = {"./libusb-1.0.so.0", "./libpulse.so.0", "./libdbus-1.so.3"};
            for (int i = 0; i < 3; i++) printf("%d ", dlopen(names[i], RTLD_NOW) != NULL);
            const char *(*name_of)(void *) =
                dlsym(dlopen("libudev.so.1", RTLD_NOW), "udev_device_get_devnode");
            const char *name = name_of(NULL), *linked = udev_device_get_devnode(NULL);
            printf("%s,%s", name ? name : "", linked ? linked : "");
        }"""
    mock = retake.write('const char *udev_device_get_devnode(void *it) { return "pad"; }', "mock.c")
    subprocess.run(["cc", "-shared", "-fPIC", mock, "-o", "a.so"], cwd=retake.folder, check=True)
    for name in ("libusb-1.0.so.0", "libpulse.so.0", "libdbus-1.so.3", "libudev.so.1"):
        shutil.copy(retake.folder / "a.so", retake.folder / name)
    flags = ["-L.", "-l:libudev.so.1", "-Wl,-rpath,$ORIGIN", "-lxcb", "-D_GNU_SOURCE"]
    tool = retake.build(source, flags=flags)
    assert retake.json("run", "--", tool)["output"] == "1 1 1 pad,pad"
    assert retake.json("explore", "--runs", 3, "--", tool)["verdict"] == "ok"
    assert retake.json("run", "--", tool, "game")["output"] == "0 0 0 ,"
    assert "dlinfo on libGL.so.1" in retake.json("run", "--", tool, "game", "asks")["reason"]
