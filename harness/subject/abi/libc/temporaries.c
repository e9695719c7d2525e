// temporaries.c: libc names a temporary file by the real clock, and opens it unseen. Under control
// the name is the same in every run, and the file is opened like any other.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "subject/abi/libc/paths.h"
#include "subject/model/entropy.h"
#include "subject/play/files.h"

enum { LETTERS = 6, MOST_TRIES = 100 };

static uint64_t number_for_a_name(int attempt) {
    if (rtk_run.is_play) return rtk_entropy_draw(rtk_self, 0);
    // Among the real files, an earlier run may have left the same name behind.
    return rtk_shared_paths_fresh_number(rtk_self) + (attempt < 2 ? 0 : rtk_real_now_ns());
}

// Returns what `open` or `mkdir` does.
static int make(char *pattern, int suffix_length, int flags, bool is_folder, uintptr_t pc) {
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    size_t length = strlen(pattern);
    if (suffix_length < 0 || length < LETTERS + (size_t)suffix_length) return rtk_fail_with(EINVAL);
    char *letters = pattern + length - suffix_length - LETTERS;
    if (strspn(letters, "X") < LETTERS) return rtk_fail_with(EINVAL);
    for (int i = 0; i < MOST_TRIES; i++) {
        uint64_t number = number_for_a_name(i);
        for (int k = 0; k < LETTERS; k++, number /= sizeof alphabet - 1)
            letters[k] = alphabet[number % (sizeof alphabet - 1)];
        int result = is_folder
                         ? rtk_make_folder_in(AT_FDCWD, pattern, 0700, pc)
                         : rtk_open_in(AT_FDCWD, pattern,
                                       (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600, pc);
        if (result >= 0 || errno != EEXIST) return result;
    }
    return -1;
}

int mkostemps(char *pattern, int suffix_length, int flags) {
    return rtk_self ? make(pattern, suffix_length, flags, false, RTK_CALLER)
                    : RTK_REAL(mkostemps)(pattern, suffix_length, flags);
}

int mkostemp(char *pattern, int flags) {
    return mkostemps(pattern, 0, flags);
}

int mkstemps(char *pattern, int suffix_length) {
    return mkostemps(pattern, suffix_length, 0);
}

int mkstemp(char *pattern) {
    return mkostemps(pattern, 0, 0);
}

int mkostemps64(char *pattern, int suffix_length, int flags) RTK_ALIAS(mkostemps);
int mkostemp64(char *pattern, int flags) RTK_ALIAS(mkostemp);
int mkstemps64(char *pattern, int suffix_length) RTK_ALIAS(mkstemps);
int mkstemp64(char *pattern) RTK_ALIAS(mkstemp);

char *mkdtemp(char *pattern) {
    if (!rtk_self) return RTK_REAL(mkdtemp)(pattern);
    return make(pattern, 0, 0, true, RTK_CALLER) == 0 ? pattern : NULL;
}

// These two make a file that has no name.

FILE *tmpfile(void) {
    RTK_CONTROLLED(tmpfile);
    rtk_shared_files_step(self, -1, 0, pc);
    FILE *stream = RTK_REAL(tmpfile)();
    if (stream) rtk_shared_files_opened(self, fileno_unlocked(stream), true);
    return stream;
}

FILE *tmpfile64(void) RTK_ALIAS(tmpfile);

int memfd_create(const char *name, unsigned flags) {
    RTK_CONTROLLED(memfd_create, name, flags);
    rtk_shared_files_step(self, -1, 0, pc);
    int descriptor = RTK_REAL(memfd_create)(name, flags);
    rtk_shared_files_opened(self, descriptor, true);
    return descriptor;
}
