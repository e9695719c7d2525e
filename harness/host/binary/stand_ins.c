// stand_ins.c: a descriptor keeps a private file's bytes after its folder has been removed.
#include "host/binary/stand_ins.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"

// Only the latest are kept, since each run may give its copy a new name.
enum { MOST_STAND_INS = 64 };

typedef struct stand_in {
    char *path; // NULL: the place is free.
    int descriptor;
} stand_in;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stand_in all[MOST_STAND_INS];
static size_t added;

bool rtk_is_elf(int descriptor) {
    char start[SELFMAG];
    return pread(descriptor, start, SELFMAG, 0) == SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
}

static stand_in *find(const char *path) {
    for (size_t i = 0; i < MOST_STAND_INS; i++)
        if (all[i].path && strcmp(all[i].path, path) == 0) return &all[i];
    return NULL;
}

// Not a dup, which would share the program's offset and keep its lock.
static int reopen(int descriptor) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return open(link, O_RDONLY | O_CLOEXEC);
}

void rtk_stand_in_add(const char *path, int descriptor) {
    int own = reopen(descriptor);
    if (own < 0) return;
    pthread_mutex_lock(&lock);
    stand_in *it = find(path);
    if (!it) it = &all[added++ % MOST_STAND_INS];
    if (it->path) close(it->descriptor);
    free(it->path);
    *it = (stand_in){rtk_strdup(path), own};
    pthread_mutex_unlock(&lock);
}

// The path with its folder resolved, if that is a real one. False if it has no folder.
static bool plain_form(const char *path, char out[PATH_MAX]) {
    const char *name = strrchr(path, '/');
    if (!name) return false;
    char folder[PATH_MAX], resolved[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(name - path), path);
    return realpath(folder, resolved) && snprintf(out, PATH_MAX, "%s%s", resolved, name) < PATH_MAX;
}

int rtk_stand_in_open(const char *path) {
    char plain[PATH_MAX];
    pthread_mutex_lock(&lock);
    const stand_in *it = find(path);
    if (!it && added && plain_form(path, plain)) it = find(plain);
    int descriptor = it ? reopen(it->descriptor) : -1;
    pthread_mutex_unlock(&lock);
    return descriptor;
}
