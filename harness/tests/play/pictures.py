"""Plays of programs/sketcher.c, and the PNG files that retake makes of them."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from table import build

if TYPE_CHECKING:
    from conftest import Report, Retake

GROUND, GREEN, MAGENTA = 0x1E1E1E, 0x00FF00, 0xFF00FF


def record(retake: Retake, *words: object, db: str = "play.db", **devices: str) -> Report:
    game = "./game" if (retake.folder / "game").exists() else build(retake, "sketcher")
    env = retake.env | (devices or {"SDL_VIDEODRIVER": "dummy"})
    return retake.json("record", "--db", db, "--", game, *words, env=env)


def hashes(retake: Retake, recording: str) -> list[int]:
    sql = "SELECT picture FROM frames WHERE run = (SELECT max(id) FROM runs) ORDER BY frame"
    return [row[0] for row in retake.query(recording, sql)]


def rows_of(path: Path) -> list[list[int]]:
    """Each pixel as 0xRRGGBB. retake writes 8-bit RGB, and filters no row."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height, depth, colour = struct.unpack(">IIBB", data[16:26])
    assert (data[:4], depth, colour) == (b"\x89PNG", 8, 2)
    while at < len(data):
        size, kind = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    raw, pitch = zlib.decompress(packed), 3 * width + 1
    assert set(raw[::pitch]) == {0}
    starts = [range(y * pitch + 1, (y + 1) * pitch, 3) for y in range(height)]
    return [[int.from_bytes(raw[i : i + 3], "big") for i in row] for row in starts]


def places_of(colour: int, path: Path) -> set[tuple[int, int]]:
    rows = enumerate(rows_of(path))
    return {(x, y) for y, row in rows for x, pixel in enumerate(row) if pixel == colour}


def square(frame: int, stride: int = 1, shift: int = 0) -> set[tuple[int, int]]:
    """Where `sketcher walk` draws in this frame."""
    x = shift + (30 if frame < 5 else 30 + stride * ((frame - 4) % 25))
    return {(x + dx, frame % 48 + dy) for dx in (0, 1) for dy in (0, 1) if frame % 48 + dy < 48}
