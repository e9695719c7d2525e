// temporaries.c: libc names a temporary file by the real clock, and opens it unseen. In a play the
// name comes from the play's random numbers, and the file is followed like any other.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "subject/abi/shim.h"
#include "subject/model/entropy.h"
#include "subject/play/files.h"

enum { LETTERS = 6, MOST_TRIES = 100 };

// Returns what `open` or `mkdir` does.
static int make(char *pattern, int suffix_length, int flags, bool is_folder) {
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    size_t length = strlen(pattern);
    if (suffix_length < 0 || length < LETTERS + (size_t)suffix_length) return rtk_fail_with(EINVAL);
    char *letters = pattern + length - suffix_length - LETTERS;
    if (strspn(letters, "X") < LETTERS) return rtk_fail_with(EINVAL);
    for (int i = 0; i < MOST_TRIES; i++) {
        uint64_t number = rtk_entropy_draw(rtk_self, 0);
        for (int k = 0; k < LETTERS; k++, number /= sizeof alphabet - 1)
            letters[k] = alphabet[number % (sizeof alphabet - 1)];
        int result = is_folder
                         ? mkdir(pattern, 0700)
                         : open(pattern, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
        if (result >= 0 || errno != EEXIST) return result;
    }
    return -1;
}

int mkostemps(char *pattern, int suffix_length, int flags) {
    return rtk_files_are_followed() ? make(pattern, suffix_length, flags, false)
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
    if (!rtk_files_are_followed()) return RTK_REAL(mkdtemp)(pattern);
    return make(pattern, 0, 0, true) == 0 ? pattern : NULL;
}
