"""How long gdb's moves take in a play that has been replayed once."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import RETAKE, Broken
from rows import Row

LONGEST_S = 5
# Each move starts from the end of the play. What comes before its last command isn't timed.
SCRIPT = """
python
import time
def timed(name, *commands):
    gdb.execute("delete")
    gdb.execute("goto-frame {frames}")
    for command in commands:
        start = time.monotonic()
        gdb.execute(command)
    print("took", name, time.monotonic() - start)
for part in range(10):
    timed("frame", "goto-frame %d" % (1 + {frames} * part // 10 + part * 7))
timed("step", "reverse-next")
timed("near", "watch -l 'main.c'::home.state.frog.heading", "reverse-continue")
timed("far", "watch -l 'main.c'::home.steady_flies", "reverse-continue")
end
"""
MOVES = {
    "frame": "gdb: to a frame, the slowest of ten",
    "step": "gdb: reverse-next",
    "near": "gdb: back to the frog's last turn",
    "far": "gdb: back to a change in the set-up",
}


def moves_in(recording: Path, frames: int) -> Iterator[Row]:
    """For a play of FrogFly."""
    done = subprocess.run(
        [RETAKE, "replay", recording, "--gdb"],
        input=SCRIPT.format(frames=frames),
        capture_output=True,
        text=True,
        check=False,
    )
    times = re.findall(r"took (\w+) (\S+)", done.stdout)
    if {name for name, _ in times} != set(MOVES) or done.stdout.count("Old value") != 2:
        raise Broken(f"gdb didn't make its moves: {(done.stdout + done.stderr)[-800:]}")
    for name, work in MOVES.items():
        slowest = max(float(seconds) for move, seconds in times if move == name)
        yield Row(work, slowest, "s", target=("<", LONGEST_S))
