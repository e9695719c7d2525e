"""A replay tells the game the player's paths, and finds the files in this machine's folders."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

from table import build

if TYPE_CHECKING:
    from conftest import Retake


def install(retake: Retake, root: Path, start: Path, outside: Path, time: int) -> None:
    for path in (root / "bin/beside", root / "share/level", start / "here", outside / "far"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(path.name)
        os.utime(path, (time, time))
    (start / "linked").symlink_to(outside)
    shutil.copy(retake.folder / "game", root / "bin")


def test_every_way_to_learn_a_folder_gives_the_players_and_leads_to_ours(retake: Retake) -> None:
    build(retake, "traveller")
    qa, dev = retake.folder / "qa", retake.folder / "a/programmer"
    install(retake, qa / "opt/frog", qa / "start", retake.folder / "elsewhere", 1000)
    install(retake, dev / "src", dev / "work/in", dev / "x", 2000)
    for name in ("home/.gamerc", "home/.local/share/org/game/slot", "settings/keys"):
        retake.write("mine", f"qa/{name}")
    (dev / "h").mkdir()
    env = {key: value for key, value in retake.env.items() if not key.startswith("XDG_")}
    theirs = {"HOME": str(qa / "home"), "XDG_CONFIG_HOME": str(qa / "settings"), "USER": "qa"}
    play = retake.folder / "play.db"
    theirs |= {"SDL_VIDEODRIVER": "dummy"}
    words = ["--db", play, "--", "../opt/frog/bin/game"]
    live = retake.json("record", *words, env=env | theirs, cwd=qa / "start")
    assert (live["verdict"], live["frames"]) == ("ok", 12)
    assert ": -1" not in live["output"]
    assert "\n.\n..\nslot\n" in live["output"]

    def replay() -> dict[str, object]:
        ours = {"HOME": str(dev / "h"), "USER": "dev"}
        words = [play, "--", dev / "src/bin/game"]
        return retake.json("replay", *words, env=env | ours, cwd=dev / "work/in")

    # The player's own files are still there, and mustn't stand in for one that is missing.
    (dev / "src/bin/beside").rename(dev / "beside")
    assert replay()["changed_files"] == ["$ORIGIN/beside"]
    (dev / "beside").rename(dev / "src/bin/beside")

    shutil.rmtree(qa)
    shutil.rmtree(retake.folder / "elsewhere")
    again = replay()
    assert (again["verdict"], again["note"]) == ("ok", None), again["reason"]
    assert again["output"] == live["output"]


def test_a_plugin_and_a_tool_beside_the_program_are_found(retake: Retake) -> None:
    source = """
        #include <assert.h>
        #include <dlfcn.h>
        #include <libgen.h>
        #include <spawn.h>
        #include <stdio.h>
        #include <retake/probe.h>
        int main(int argc, char **argv) {
            rtk_probe_frame_begin(), rtk_probe_frame_end();
            char path[4096], *folder = dirname(argv[0]);
            sprintf(path, "%s/plugin.so", folder);
            assert(dlopen(path, RTLD_NOW));
            sprintf(path, "%s/tool", folder);
            assert(posix_spawn(&(pid_t){0}, path, NULL, NULL, argv, NULL) == 0);
        }
    """
    qa = retake.folder / "qa"
    program = retake.build(source, name="qa/game")
    retake.build("int version;", flags=["-shared", "-fPIC"], name="qa/plugin.so")
    shutil.copy("/bin/true", qa / "tool")
    assert retake.json("record", "--db", "play.db", "--", program)["verdict"] == "ok"
    qa.rename(retake.folder / "programmer")
    replay = retake.json("replay", "play.db", "--", "programmer/game")
    assert replay["verdict"] == "ok", replay["reason"]


def test_the_made_up_process_id_works_in_every_call_that_takes_a_path(retake: Retake) -> None:
    source = """
        #define _GNU_SOURCE
        #include <assert.h>
        #include <dirent.h>
        #include <fcntl.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <sys/stat.h>
        #include <unistd.h>
        #include <retake/probe.h>
        ssize_t __readlink_chk(const char *, char *, size_t, size_t);
        char *__realpath_chk(const char *, char *, size_t);
        int main(void) {
            char exe[64], task[64], own[4096] = "", other[4096] = "", self[16] = "";
            rtk_probe_frame_begin(), rtk_probe_frame_end();
            sprintf(exe, "/proc/%d/exe", getpid());
            sprintf(task, "/proc/%d/task/%d", getpid(), gettid());
            assert(realpath("/proc/self/exe", own));
            assert(__readlink_chk(exe, other, 4096, 4096) > 0 && !strcmp(own, other));
            assert(readlinkat(AT_FDCWD, exe, other, 4096) == (ssize_t)strlen(own));
            assert(!strcmp(__realpath_chk(exe, other, 4096), own));
            assert(readlink("/proc/self", self, 15) > 0 && atoi(self) == getpid());
            assert(!close(open(exe, O_RDONLY)) && !close(open64(exe, O_RDONLY)));
            assert(!fclose(fopen(exe, "r")) && !closedir(opendir(task)));
            assert(!stat(exe, &(struct stat){0}) && !lstat64(task, &(struct stat64){0}));
            assert(!statx(AT_FDCWD, exe, 0, STATX_SIZE, &(struct statx){0}));
            assert(!access(exe, X_OK) && !faccessat(AT_FDCWD, exe, X_OK, 0));
            sprintf(exe, "/proc/%d/exe", getpid() + 1000);
            assert(access(exe, F_OK) != 0);
        }
    """
    program = retake.build(source)
    for words in (["explore", "--runs", 5], ["record"]):
        report = retake.json(*words, "--", program)
        assert report["verdict"] == "ok", report


def test_a_program_that_runs_by_itself_needs_no_more_stack_for_its_paths(retake: Retake) -> None:
    source = """
        #include <pthread.h>
        #include <stdio.h>
        #include <unistd.h>
        static void *work(void *unused) {
            volatile char used[4000];
            for (int i = 0; i < 4000; i++) used[i] = 0;
            return rename("a", "b") + link("a", "b") == -2 ? NULL : "they worked";
        }
        int main(void) {
            pthread_attr_t attributes;
            pthread_t thread;
            void *failure;
            pthread_attr_init(&attributes);
            pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
            pthread_create(&thread, &attributes, work, NULL);
            return pthread_join(thread, &failure) || failure;
        }
    """
    program = retake.build(source, flags=["-D_GNU_SOURCE"])
    assert subprocess.call([program], cwd=retake.folder) == 0
