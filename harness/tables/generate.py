#!/usr/bin/env python3
"""Makes the call tables under harness/subject/play from the libraries' headers.

The tables are committed, so a build needs none of those headers. They hold only facts of each
interface: names, sizes and values. With no argument, this rewrites each table whose headers are
installed. With --check, it changes nothing, and fails if a table that came from the same version
of the headers would now come out otherwise.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import gl
import glx
import sdl2
from headers import Declarations, Library
from output import Generated, heading, rows

PLAY = Path(__file__).resolve().parents[1] / "subject/play"


# Each of these becomes the items of an array of rtk_device_row.
ROWS = {
    "sound/alsa_rows.inc": Library(
        "alsa",
        ("alsa/asoundlib.h",),
        r"snd_pcm_[hs]w_params(_(any|current|(get|set|test|can|is)_\w+))?|snd_pcm_info(_[gs]et_\w+)?"
        r"|snd_ctl_card_info_clear|snd_config_update(_free_global)?|snd_lib_error_set_handler"
        r"|snd_pcm_(free_chmaps|hwsync|resume|link|unlink)",
    ),
    "sound/openal_rows.inc": Library("openal", ("AL/al.h", "AL/alc.h"), r"alc?[A-Z]\w+"),
    "pads/udev_rows.inc": Library(
        "libudev",
        ("libudev.h",),
        r"udev_(?!queue|util|[gs]et_(log|userdata))\w+",
        results=dict.fromkeys(["udev_list_entry", "udev_device", "udev_hwdb"], "o"),
    ),
}


def tables() -> Iterator[Generated]:
    if gl.source():
        yield from gl.generate(PLAY)
    if version := sdl2.LIBRARY.version():
        yield sdl2.generate(PLAY, version)
    yield from glx.generate()
    for path, library in ROWS.items():
        if version := library.version():
            signatures = Declarations(library).signatures()
            yield Generated(
                path, version, rows({name: f"A{it}" for name, it in signatures.items()})
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    is_check = parser.parse_args().check
    status = 0
    for table in tables():
        path = PLAY / table.path
        old = path.read_text(encoding="utf-8") if path.exists() else ""
        if old == table.text():
            print(f"{table.path}: current")
        elif not is_check:
            path.write_text(table.text(), encoding="utf-8")
            print(f"{table.path}: written")
        elif old and not old.startswith(heading(table.source)):
            print(f"{table.path}: from another version than {table.source}")
        else:
            print(f"{table.path}: out of date; run harness/tables/generate.py")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
