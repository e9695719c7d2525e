// shuffle.c: makes a seeded random sequence of file calls in its working folder, and logs each
// result and then the whole tree.
//
//     shuffle SEED        prints the log
//     shuffle SEED LOG    compares it with that file, and fails at the first line that differs
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CALLS = 400, SLOTS = 4, SET_TIMES_END = 1000 };

static uint64_t state;
static FILE *expected;
static char top[PATH_MAX];
static int top_folder, slots[SLOTS] = {-1, -1, -1, -1};

static unsigned below(unsigned bound) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % bound;
}

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    char line[512], wanted[512] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    puts(line);
    if (!expected) return;
    if (fgets(wanted, sizeof wanted, expected)) wanted[strcspn(wanted, "\n")] = '\0';
    if (strcmp(line, wanted) == 0) return;
    printf("natively: %s\n", wanted);
    exit(1);
}

static long report(const char *call, const char *first, const char *second, long result) {
    say("%s %s %s: %s", call, first, second, result < 0 ? strerrorname_np(errno) : "ok");
    return result;
}

typedef struct path {
    char text[64];
} path;

// No path can leave the tree: ".." comes only after a name, and links lead only downward or to a
// sibling.
static path any_path(void) {
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    static const char *const forms[] = {"%s",    "%s",    "%s",   "%s",  "%s/%s",    "%s/%s",
                                        "%s/%s", "%s/%s", "./%s", "%s/", "%s/../%s", "%s//%s/%s"};
    const char *form = forms[below(12)], *one = names[below(5)], *two = names[below(5)];
    path result;
    snprintf(result.text, sizeof result.text, form, one, two, names[below(5)]);
    return result;
}

static void say_status(const struct stat *status) {
    bool is_folder = S_ISDIR(status->st_mode);
    say("  mode %o, %ld links, %ld bytes, time %ld", status->st_mode,
        is_folder ? 0 : (long)status->st_nlink, is_folder ? 0 : (long)status->st_size,
        status->st_mtime < SET_TIMES_END ? (long)status->st_mtime : -1);
}

static void say_contents(int descriptor) {
    char bytes[24] = "";
    ssize_t size = report("read", "", "", read(descriptor, bytes, sizeof bytes - 1));
    for (ssize_t i = 0; i < size; i++)
        if (!bytes[i]) bytes[i] = '0';
    say("  '%s'", bytes);
}

static void say_tree(int folder, const char *name, int depth) {
    struct stat status;
    if (report("lstat", name, "", fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW)) < 0) return;
    say_status(&status);
    int descriptor = (int)report("open", name, "", openat(folder, name, O_RDONLY | O_NOFOLLOW));
    if (descriptor < 0) return;
    if (S_ISREG(status.st_mode)) say_contents(descriptor);
    struct dirent **entries = NULL;
    int count = S_ISDIR(status.st_mode) ? scandirat(descriptor, ".", &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        say("  entry %s of type %d", entries[i]->d_name, entries[i]->d_type);
        if (entries[i]->d_name[0] != '.' && depth)
            say_tree(descriptor, entries[i]->d_name, depth - 1);
        free(entries[i]);
    }
    free(entries);
    close(descriptor);
}

static void use_descriptor(int *slot) {
    struct stat status;
    char word[8];
    snprintf(word, sizeof word, "w%u", below(1000));
    switch (below(8)) {
    case 0:
    case 1: report("write", word, "", write(*slot, word, strlen(word))); break;
    case 2: say_contents(*slot); break;
    case 3: report("fchmod", "", "", fchmod(*slot, 0700 | below(64))); break;
    case 4: report("flock", "", "", flock(*slot, LOCK_SH | LOCK_NB)); break;
    case 5:
        if (report("fstat", "", "", fstat(*slot, &status)) == 0) say_status(&status);
        break;
    case 6: report("ftruncate", "", "", ftruncate(*slot, below(9))); break;
    default: {
        if (fstat(*slot, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size) break;
        char *bytes = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, *slot, 0);
        if (report("mmap", "", "", bytes == MAP_FAILED ? -1 : 0) < 0) break;
        bytes[0] = 'M';
        munmap(bytes, 1);
    }
    }
}

static void open_into(int *slot, int folder, const char *name) {
    static const int ways[] = {O_RDONLY,
                               O_RDONLY,
                               O_RDONLY | O_DIRECTORY,
                               O_RDONLY | O_NOFOLLOW,
                               O_RDWR,
                               O_RDWR | O_CREAT,
                               O_RDWR | O_CREAT | O_EXCL,
                               O_RDWR | O_TMPFILE,
                               O_WRONLY | O_CREAT | O_TRUNC,
                               O_WRONLY | O_APPEND};
    int flags = ways[below(10)];
    char text[16];
    snprintf(text, sizeof text, "%#o", flags);
    int descriptor = (int)report("open", name, text, openat(folder, name, flags, 0666));
    if (descriptor < 0) return;
    if (*slot >= 0) close(*slot);
    *slot = descriptor;
}

static void visit(const char *name) {
    char now[PATH_MAX];
    if (report("chdir", name, "", chdir(name)) < 0) return;
    say("  in %s", getcwd(now, sizeof now) ? now + strlen(top) : "nowhere");
    report("mkdir", "c", "", mkdir("c", 0777));
    if (below(2) ? chdir(top) : fchdir(top_folder)) exit(2);
}

static void move(int folder, const char *from, const char *to) {
    static const unsigned ways[] = {0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE};
    int result = renameat2(folder, from, AT_FDCWD, to, ways[below(4)]);
    // Kernels differ in which fault they name, if a wrong slash at the end is one of two.
    if (result < 0 && (from[strlen(from) - 1] == '/' || to[strlen(to) - 1] == '/')) errno = ENOTDIR;
    report("rename", from, to, result);
}

static void make_a_call(void) {
    static const mode_t modes[] = {0755, 0755, 0644, 0555, 0700, 0400};
    path first = any_path(), second = any_path();
    const char *one = first.text, *two = second.text;
    int *slot = &slots[below(SLOTS)];
    int at = below(6) || *slot < 0 ? AT_FDCWD : *slot;
    char text[64] = "";
    struct stat status;
    switch (below(22)) {
    case 0:
    case 1: report("mkdir", one, "", mkdirat(at, one, 0777)); break;
    case 2: report("rmdir", one, "", unlinkat(at, one, AT_REMOVEDIR)); break;
    case 3:
    case 4: report("unlink", one, "", unlinkat(at, one, 0)); break;
    case 5:
    case 6: move(at, one, two); break;
    case 7: report("link", one, two, linkat(at, one, AT_FDCWD, two, 0)); break;
    case 8: report("symlink", one, two, symlinkat(one, at, two)); break;
    case 9: report("truncate", one, "", truncate(one, below(9))); break;
    case 10: report("chmod", one, "", fchmodat(at, one, modes[below(6)], 0)); break;
    case 11: {
        struct timespec time = {below(SET_TIMES_END), 0};
        report("utimensat", one, "", utimensat(at, one, (struct timespec[]){time, time}, 0));
        break;
    }
    case 12:
        if (report("stat", one, "", fstatat(at, one, &status, 0)) == 0) say_status(&status);
        report("access", one, "", faccessat(at, one, (int)below(8), 0));
        if (report("readlink", one, "", readlinkat(at, one, text, sizeof text - 1)) > 0)
            say("  %s", text);
        break;
    case 13: say_tree(at, one, 0); break;
    case 14: visit(one); break;
    case 15:
        snprintf(text, sizeof text, "/proc/self/fd/%d", *slot);
        report("relink", two, "", linkat(AT_FDCWD, text, AT_FDCWD, two, AT_SYMLINK_FOLLOW));
        break;
    case 16:
    case 17:
    case 18: open_into(slot, at, one); break;
    default: use_descriptor(slot);
    }
}

// So that a search has more than one schedule to try.
static void *idle(void *unused) {
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    state = strtoull(argv[1], NULL, 10);
    if (argc > 2 && !(expected = fopen(argv[2], "r"))) return 2;
    if (!getcwd(top, sizeof top) || (top_folder = open(".", O_RDONLY)) < 0) return 2;
    umask(below(2) ? 022 : 077);
    for (int i = 0; i < CALLS; i++) make_a_call();
    say_tree(AT_FDCWD, ".", 8);
    say("the end");
    pthread_join(thread, NULL);
    if (expected) fclose(expected);
}
