// seeking.c: stdio fills its buffer as it seeks. A game that seeks only to learn a file's size has
// still read none of it, so a play mustn't take that for a read.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <errno.h>
#include <stdio.h>

#include "subject/play/file_reads.h"
#include "subject/play/files.h"

static bool is_unread(FILE *stream) {
    if (!rtk_files_are_followed()) return false;
    int error = errno, descriptor = fileno_unlocked(stream);
    errno = error;
    return rtk_file_reads_is_watched(descriptor);
}

static int after_seek(FILE *stream, int result) {
    int error = errno;
    fflush_unlocked(stream); // Empties the buffer, so that the first true read reaches the kernel.
    rtk_file_reads_excuse(fileno_unlocked(stream));
    errno = error;
    return result;
}

int fseek(FILE *stream, long offset, int origin) {
    if (!is_unread(stream)) return RTK_REAL(fseek)(stream, offset, origin);
    return after_seek(stream, RTK_REAL(fseek)(stream, offset, origin));
}

int fseeko(FILE *stream, off_t offset, int origin) RTK_ALIAS(fseek);
int fseeko64(FILE *stream, off64_t offset, int origin) RTK_ALIAS(fseek);
