"""What the tests of private files share."""

from __future__ import annotations

import os
import stat
from pathlib import Path

HEADERS = """
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int holds(const char *path, const char *text) {
    char bytes[64] = "";
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || read(descriptor, bytes, sizeof bytes - 1) < 0) return 0;
    close(descriptor);
    return strcmp(bytes, text) == 0;
}
"""


def program(body: str, before: str = "") -> str:
    """A program with two threads, so that a search makes many runs of `body`."""
    return f"""{HEADERS}{before}
static atomic_int ticks;
static void *tick(void *unused) {{ ticks++; return unused; }}
int main(void) {{
    pthread_t thread;
    pthread_create(&thread, NULL, tick, NULL);
    ticks++;
    pthread_join(thread, NULL);
    {body}
}}
"""


def snapshot(top: Path) -> dict[str, object]:
    """All that a change would alter. The time of the last change of status shows nearly any."""
    found: dict[str, object] = {}
    for path in [top, *top.rglob("*")]:
        status = path.lstat()
        is_file = stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK)
        contents = path.read_bytes() if is_file else None
        found[str(path)] = (status.st_mode, status.st_ino, status.st_ctime_ns, contents)
    return found
