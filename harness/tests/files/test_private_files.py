"""Each run starts from the same files, sees its own changes, and leaves none."""

import os
import shutil
import subprocess

import pytest
from trees import program, snapshot

ADD_A_COIN = """
    int coins = 0;
    FILE *save = fopen("data/save", "r");
    assert(save && fscanf(save, "%d", &coins) == 1 && fclose(save) == 0);
    char text[16];
    sprintf(text, "%d", coins + 1);
    put("data/save", text);
"""

# Every change asserts that it starts from the real files, and that it then sees its own work.
WAYS = {
    "mkstemp and rename": """
        char name[] = "data/new.XXXXXX";
        int file = mkstemp(name);
        assert(holds("data/save", "5") && write(file, "6", 1) == 1 && !rename(name, "data/save"));
        assert(holds("data/../data/save", "6") && access(name, F_OK) && !close(file));
        FILE *nameless = tmpfile();
        assert(nameless && fputs("x", nameless) >= 0 && !fclose(nameless));
    """,
    "a raw system call": """
        assert(holds("data/save", "5") && !syscall(SYS_unlinkat, AT_FDCWD, "data/save", 0));
        assert(access("data/save", F_OK));
    """,
    "openat2": """
        unsigned long how[3] = {O_WRONLY | O_TRUNC};
        assert(holds("data/save", "5") && syscall(437, AT_FDCWD, "data/save", how, sizeof how) > 0);
        assert(holds("data/save", ""));
    """,
    "a shared mapping": """
        char *bytes = mmap(0, 1, PROT_WRITE, MAP_SHARED, open("data/save", O_RDWR), 0);
        assert(++*bytes == '6' && holds("data/save", "6"));
    """,
    "a descriptor for reading": """
        int reader = open("data/save", O_RDONLY), twin = dup(reader);
        char link[32], byte, name[256] = "";
        struct stat before, after;
        assert(!fstat(reader, &before) && before.st_mode & 0444 && holds("data/save", "5"));
        sprintf(link, "/proc/self/fd/%d", reader);
        put(link, "67");
        assert(read(reader, &byte, 1) == 1 && byte == '6');
        assert(read(twin, &byte, 1) == 1 && byte == '7');
        assert(!fchmod(reader, 0200) && !fstat(twin, &after) && after.st_ino == before.st_ino);
        assert((after.st_mode & 0777) == 0200);
        assert(readlink(link, name, 255) > 0 && strstr(name, "/data/save"));
    """,
    "an extended attribute": """
        char byte = 0;
        assert(getxattr("data/save", "user.level", &byte, 1) < 0);
        if (errno == ENOTSUP) return 0;
        assert(!setxattr("data/save", "user.level", "x", 1, XATTR_CREATE));
        assert(getxattr("data/save", "user.level", &byte, 1) == 1 && byte == 'x');
    """,
    "a lock file": """
        int lock = open("data/save", O_RDONLY), rival = open("data/save", O_RDONLY);
        assert(!flock(lock, LOCK_EX | LOCK_NB) && flock(rival, LOCK_EX | LOCK_NB));
    """,
    "shared memory": """
        assert(shm_open("/retake-test-of-private-files", O_RDWR | O_CREAT | O_EXCL, 0600) >= 0);
    """,
    "a FIFO": """
        assert(!mkfifo("data/fifo", 0600));
        int in = open("data/fifo", O_RDONLY | O_NONBLOCK);
        int out = open("data/fifo", O_WRONLY | O_NONBLOCK);
        char byte;
        assert(write(out, "x", 1) == 1 && read(in, &byte, 1) == 1);
    """,
    "a socket": """
        struct sockaddr_un address = {AF_UNIX, "data/socket"};
        int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
        assert(!bind(server, (void *)&address, sizeof address) && !listen(server, 1));
        assert(!connect(client, (void *)&address, sizeof address) && accept(server, 0, 0) >= 0);
    """,
    "a child's tools": """
        assert(holds("data/save", "5"));
        assert(!system("cd data && mkdir -p a/b && cd a && cp -p ../save b && sed -i s/5/6/ b/save"
                       " && mv b/save .. && cd .. && rm -r a && test \\"$(ls)\\" = save"));
        assert(holds("data/save", "6"));
    """,
    "a folder that is emptied while it is listed": """
        char name[300];
        assert(!mkdir("data/many", 0777) && !chdir("data/many"));
        for (int i = 0; i < 300; i++) sprintf(name, "%0200d", i), put(name, "");
        DIR *folder = opendir(".");
        int removed = 0;
        for (struct dirent *entry; (entry = readdir(folder));) removed += !unlink(entry->d_name);
        assert(removed == 300 && !closedir(folder) && !chdir("..") && !rmdir("many"));
    """,
}

REFUSED = {
    "execve on 'data/tool'": 'put("data/tool", "#!/bin/sh"), chmod("data/tool", 0700);'
    'system("data/tool");',
    "openat on 'data/huge'": 'open("data/huge", O_RDWR);',
    "openat on 'data/save'": 'mmap(0, 1, PROT_READ, MAP_SHARED, open("data/save", O_RDONLY), 0);'
    'put("data/save", "6");',
    "openat on 'data/new'": 'inotify_add_watch(inotify_init(), "data", IN_CREATE);'
    'put("data/new", "");',
}


@pytest.fixture
def data(retake):
    """The user's files. retake's own go elsewhere, and must be gone afterwards."""
    retake.write("5", "data/save")
    scratch = retake.folder / "scratch"
    scratch.mkdir()
    retake.env["TMPDIR"] = str(scratch)
    yield retake.folder / "data"
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("way", WAYS)
def test_a_search_leaves_no_change(retake, data, way):
    game = retake.build(program(WAYS[way]), flags=["-O0", "-w"])
    before = snapshot(data)
    report = retake.json("explore", "--every-run", "--runs", 4, "--", game)
    assert (report["verdict"], report["runs"]) == ("ok", 4), report
    assert snapshot(data) == before


@pytest.mark.parametrize("backend", ["threads", "fork", "fibers"])
def test_every_job_starts_from_the_same_files(retake, data, backend):
    game = retake.build(program(ADD_A_COIN + 'assert(coins == 5 && holds("data/save", "6"));'))
    report = retake.json(
        "explore", "--every-run", "--runs", 60, "--jobs", 2, "--backend", backend, "--", game
    )
    assert report["verdict"] == "ok"
    assert (data / "save").read_text() == "5"


@pytest.mark.parametrize("call", REFUSED)
def test_what_cant_be_private_is_inconclusive(retake, data, call):
    game = retake.build(program(REFUSED[call]), flags=["-w"])
    with (data / "huge").open("w") as huge:
        huge.truncate((1 << 30) + 1)
    report = retake.json("explore", "--", game)
    assert report["verdict"] == "inconclusive"
    assert call in report["reason"]
    assert "--real-files" in report["reason"]
    assert sorted(os.listdir(data)) == ["huge", "save"]
    assert (data / "save").read_text() == "5"
    assert retake.json("run", "--", game)["verdict"] == "ok"


def test_real_files_lets_every_run_change_them(retake, data):
    game = retake.build(program(ADD_A_COIN))
    assert (
        retake.json("explore", "--every-run", "--runs", 3, "--real-files", "--", game)["verdict"]
        == "ok"
    )
    assert (data / "save").read_text() == "8"


def test_run_changes_files_once_and_confirms_from_the_same_ones(retake, data):
    game = retake.build(program(ADD_A_COIN + "assert(coins != 5);"))
    report = retake.json("run", "--", game)
    assert (report["verdict"], report["run"]) == ("assertion", 1)
    assert (data / "save").read_text() == "6"

    retake.write("5", "data/save")
    for words in [["replay", report["recording"]], ["why", report["recording"], "x"]]:
        retake(*words)
    assert retake.json("replay", report["recording"])["verdict"] == "assertion"
    assert retake.json("explore", "--", game)["verdict"] == "assertion"
    retake("check", "--golden", "game.golden", "--update", "--", game)
    assert (data / "save").read_text() == "5"


def test_run_runs_a_program_that_changes_nothing_once(retake, data):
    os.mkfifo(data / "fifo")
    reader = os.open(data / "fifo", os.O_RDWR)
    game = retake.build(program('put("data/fifo", "x"); put("/dev/null", "x");'))
    assert retake.json("run", "--", game)["verdict"] == "ok"
    assert os.read(reader, 9) == b"x"
    os.close(reader)


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_under_gdb_the_programs_changes_are_private_and_gdbs_are_not(retake, data):
    game = retake.build(program(ADD_A_COIN + "assert(coins != 5);"))
    recording = retake.json("explore", "--", game)["recording"]
    commands = retake.write("shell echo mine > data/notes\nrun\nbt\nkill\nquit\n", "commands")
    with (retake.folder / commands).open() as typed:
        done = retake("replay", recording, "--gdb", stdin=typed)
    assert "in main" in done.stdout
    assert (data / "notes").read_text() == "mine\n"
    assert (data / "save").read_text() == "5"


def test_what_a_librarys_constructor_opened_is_the_same_in_each_run(retake, data):
    retake.write(
        """
        #include <fcntl.h>
        #include <unistd.h>
        int journal;
        __attribute__((constructor)) static void begin(void) {
            journal = open("data/journal", O_RDWR | O_CREAT | O_EXCL, 0600);
            if (write(journal, "a", 1) != 1) _exit(9);
        }
        """,
        "early.c",
    )
    library = retake.folder / "libearly.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, retake.folder / "early.c"], check=True)
    body = """
        assert(holds("data/journal", "a") && write(journal, "b", 1) == 1);
        assert(holds("data/journal", "ab") && !unlink("data/journal"));
    """
    game = retake.build(program(body, "extern int journal;"), flags=[library])
    assert retake.json("explore", "--every-run", "--runs", 20, "--", game)["verdict"] == "ok"
    assert os.listdir(data) == ["save"]


def test_a_finding_in_a_library_that_the_run_copied_has_its_line(retake, data):
    source = "int *nowhere;\nvoid update(void) { *nowhere = 1; }"
    retake.build(source, flags=["-shared", "-fPIC"], name="logic")
    body = """
        assert(!system("cp logic data/live.so"));
        ((void (*)(void))dlsym(dlopen("./data/live.so", RTLD_NOW), "update"))();
    """
    report = retake.json("explore", "--", retake.build(program(body, "#include <dlfcn.h>")))
    site = report["findings"][0]["sites"][0]
    assert (report["verdict"], site["function"], site["line"]) == ("crash", "update", 2)
    assert os.listdir(data) == ["save"]


def test_a_branch_keeps_the_files_of_its_frame(retake, data):
    body = """
        int log = open("data/log", O_RDWR | O_CREAT | O_EXCL, 0600);
        for (int frame = 1; frame <= 4; frame++) {
            rtk_probe_frame_begin();
            pthread_create(&thread, NULL, tick, NULL);
            ticks++;
            pthread_join(thread, NULL);
            assert(write(log, "x", 1) == 1 && holds("data/log", &"xxxx"[4 - frame]));
            if (frame == 3) assert(!mkdir("data/late", 0777));
            rtk_probe_frame_end();
        }
    """
    game = retake.build(program(body, "#include <retake/probe.h>"))
    recording = retake.json("run", "--", game)["recording"]
    (data / "log").unlink()
    (data / "late").rmdir()
    for backend in ["fork", "threads"]:
        words = ["--from", recording, "--frame", 3, "--runs", 20, "--backend", backend]
        assert retake.json("explore", *words)["verdict"] == "ok"
    assert os.listdir(data) == ["save"]


@pytest.mark.parametrize(("wanted", "verdict"), [("6", "ok"), ("7", "inconclusive")])
def test_a_scripts_changes_are_private_too_and_its_status_counts(retake, data, wanted, verdict):
    retake.build(program(ADD_A_COIN + 'printf("%d", coins + 1);'))
    script = retake.write(f"#!/bin/sh\n./test > data/out\ngrep -qx {wanted} data/out\n", "test.sh")
    (retake.folder / script).chmod(0o755)
    assert (
        retake.json("explore", "--every-run", "--runs", 9, "--", "./test.sh")["verdict"] == verdict
    )
    assert os.listdir(data) == ["save"]
    assert retake.json("run", "--", "./test.sh")["verdict"] == verdict
    assert (data / "out").read_text() == (data / "save").read_text() == "6"


# Linux allows a process only one listener, so this leaves none for retake.
TAKE_THE_LISTENER = """
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int main(int argc, char **argv) {
        struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        dup2(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                     &(struct sock_fprog){1, &allow}), 99);
        return execv(argv[1], argv + 1);
    }
"""


def test_with_no_listener_only_a_change_is_inconclusive(retake, data):
    reader = retake.build(program('assert(holds("data/save", "5")); put("/dev/null", "x");'))
    writer = retake.build(program(ADD_A_COIN), name="writer")
    source = retake.write(TAKE_THE_LISTENER, "outer.c")
    subprocess.run(["cc", source, "-o", "outer"], cwd=retake.folder, check=True)
    command, retake.command = retake.command, retake.folder / "outer"

    assert (
        retake.json(command, "explore", "--every-run", "--runs", 20, "--", reader)["verdict"]
        == "ok"
    )
    report = retake.json(command, "explore", "--", writer)
    assert report["verdict"] == "inconclusive"
    assert "openat on 'data/save'" in report["reason"]
    assert (data / "save").read_text() == "5"
    (retake.folder / retake.write("#!/bin/sh\n./test", "test.sh")).chmod(0o755)
    assert "changes to files are real" in retake(command, "run", "--", "./test.sh").stderr
    assert retake.json(command, "run", "--", writer)["verdict"] == "ok"
    assert (data / "save").read_text() == "6"


@pytest.mark.parametrize(("status", "coins"), [(1, "6"), (0, "5")])
def test_run_prints_a_finding_that_it_cant_record(retake, data, status, coins):
    game = retake.build(program(f"{ADD_A_COIN} return {status};"))
    retake.write("in the way", ".retake")
    done = retake("run", "--", game)
    assert (done.returncode, "verdict: assertion" in done.stdout) == (status or 2, bool(status))
    assert "can't write the recording" in done.stderr
    assert (data / "save").read_text() == coins


def test_a_childs_signal_makes_no_call_about_a_file_fail(retake, data):
    before = "#include <signal.h>\n#include <spawn.h>\nstatic void note(int number) {}"
    body = """
        struct sigaction action = {.sa_handler = note};
        assert(!sigaction(SIGCHLD, &action, NULL) && !sigaction(SIGCHLD, NULL, &action));
        assert(!(action.sa_flags & SA_RESTART));
        for (int i = 0; i < 20; i++) {
            pid_t child;
            assert(!posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ));
            while (!waitpid(child, NULL, WNOHANG)) assert(!access("data/save", R_OK));
        }
    """
    assert retake.json("run", "--", retake.build(program(body, before)))["verdict"] == "ok"
