"""A private run gets the answers that a native one does, and leaves the real files alone."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from trees import snapshot

SEEDS = range(int(os.environ.get("RETAKE_TEST_SEEDS", "8")))
NOBODY = 65534


def plant(top, user):
    (top / "a/b").mkdir(parents=True)
    (top / "e").mkdir()
    for name in ["a/a", "a/b/c", "b", "e/d"]:
        (top / name).write_text(f"real {name}")
    os.link(top / "b", top / "a/d")
    (top / "c").symlink_to("a/b")
    (top / "e/d").chmod(0o444)
    for path in [top, *top.rglob("*")]:
        os.utime(path, (500, 500), follow_symlinks=False)
        os.chown(path, user, -1, follow_symlinks=False)


@pytest.fixture
def open_folder():
    """pytest's own folders are closed to other users."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o777)
    yield folder
    subprocess.run(["chmod", "-R", "u+rwx", folder], check=True)
    shutil.rmtree(folder)


@pytest.mark.parametrize("who", ["this user", "nobody"])
def test_random_file_calls_go_as_they_do_natively(retake, open_folder, who):
    user = os.geteuid()
    options = {}
    if who == "nobody":
        if user != 0:
            pytest.skip("only root can be another user")
        user = NOBODY
        options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        if subprocess.run(["test", "-x", retake.command], check=False, **options).returncode:
            pytest.skip("other users can't reach this build")
    source = (Path(__file__).parent / "programs/shuffle.c").read_text()
    shuffle = shutil.copy(retake.build(source, flags=["-w"]), open_folder)

    for seed in SEEDS:
        native, private, log = (open_folder / f"{name}{seed}" for name in ["n", "p", "log"])
        plant(native, user)
        plant(private, user)
        done = subprocess.run([shuffle, str(seed)], cwd=native, capture_output=True, **options)
        assert done.stdout.endswith(b"the end\n")
        log.write_bytes(done.stdout)
        log.chmod(0o644)
        before = snapshot(private)

        words = ["--runs", 2, "--db", open_folder / "found.db", "--", shuffle, seed, log]
        done = retake("explore", "--no-shrink", *words, cwd=private, **options)
        assert done.returncode == 0, f"seed {seed}: {done.stdout[-900:]}{done.stderr}"
        assert snapshot(private) == before
