// reader.c: a game that does one thing with each file that its arguments name. The file's own name
// says what, and the game prints what it learns.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <retake/probe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char text[64];

static long size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static long load(const char *path) {
    FILE *file = fopen(path, "r");
    long count = fscanf(file, "%63s", text);
    fclose(file);
    return count;
}

static long put(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    fputs("new", file);
    return fclose(file);
}

static long measure(const char *path, int then_reads) {
    FILE *file = fopen(path, "r");
    fseek(file, 0, SEEK_END);
    long size = ftell(file);
    rewind(file);
    if (then_reads && !fgets(text, sizeof text, file)) abort();
    fclose(file);
    return size;
}

static long move(const char *path, int then_reads) {
    char other[4096];
    snprintf(other, sizeof other, "%s.old", path);
    if (rename(path, other) != 0) abort();
    return then_reads ? load(other) : size_of(other);
}

static long with_descriptor(const char *path, const char *deed) {
    int descriptor = open(path, O_RDWR);
    if (strstr(deed, "cut") && ftruncate(descriptor, 0) != 0) abort();
    if (strstr(deed, "write") && write(descriptor, "new", 3) != 3) abort();
    if (strstr(deed, "pread") && pread(descriptor, text, sizeof text - 1, 0) < 0) abort();
    if (strstr(deed, "map")) {
        void *bytes = mmap(NULL, sizeof text, PROT_READ, MAP_PRIVATE, descriptor, 0);
        memcpy(text, bytes, sizeof text - 1);
        munmap(bytes, sizeof text);
    }
    return close(descriptor);
}

static long act(const char *path) {
    const char *deed = basename(path);
    long size = size_of(path);
    if (!strcmp(deed, "open")) return fclose(fopen(path, "r"));
    if (!strcmp(deed, "measure")) return measure(path, 0);
    if (!strcmp(deed, "append")) return put(path, "a");
    if (!strcmp(deed, "replace")) return put(path, "w") + load(path);
    if (!strcmp(deed, "truncate")) return truncate(path, 4);
    if (!strcmp(deed, "rename")) return move(path, 0);
    if (!strcmp(deed, "remove")) return remove(path);
    if (!strncmp(deed, "fd-", 3)) return with_descriptor(path, deed);
    if (!strcmp(deed, "measure-load")) return measure(path, 1);
    if (!strcmp(deed, "append-load")) return put(path, "a") + load(path);
    if (!strcmp(deed, "rename-load")) return move(path, 1);
    if (!strcmp(deed, "load-replace")) return load(path) + put(path, "w");
    if (!strcmp(deed, "load-crash") && load(path) && text[0]) abort();
#ifdef READS_ALL
    load(path);
#endif
    return size;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        memset(text, 0, sizeof text);
        long result = act(argv[i]);
        printf("%ld %s %ld\n", result, text, size_of(argv[i]));
    }
    rtk_probe_frame_begin(); // A play needs a frame.
    rtk_probe_frame_end();
    return 0;
}
