"""The generated call tables are what their generator makes of this machine's headers."""

import subprocess
import sys
from pathlib import Path

GENERATOR = Path(__file__).resolve().parents[1] / "tables/generate.py"


def test_each_table_is_current():
    done = subprocess.run(
        [sys.executable, "-B", GENERATOR, "--check"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "gl/rows.inc" in done.stdout
