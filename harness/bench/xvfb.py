"""An X display of one's own, for the benchmarks and the tests that play a game."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def display() -> Iterator[str]:
    """Starts Xvfb on a free display, and gives the value for $DISPLAY."""
    read, write = os.pipe()
    words = ["Xvfb", "-displayfd", str(write), "-screen", "0", "1024x768x24", "-nolisten", "tcp"]
    # With -r a key that is held for long, as on a busy machine, does not repeat.
    with subprocess.Popen(
        [*words, "-noreset", "-r"], pass_fds=[write], stderr=subprocess.DEVNULL
    ) as server:
        os.close(write)
        try:
            with os.fdopen(read) as numbers:
                yield f":{int(numbers.readline())}"
        finally:
            server.terminate()
