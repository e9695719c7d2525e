// seeking.c: the calls that move a stream's position, or tell it.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <errno.h>
#include <stdio.h>

#include "subject/abi/libc/streams.h"
#include "subject/play/file_reads.h"
#include "subject/play/files.h"

// stdio fills its buffer as it seeks. A game that seeks only to learn a file's size has still read
// none of it, so a play mustn't take that for a read.
static bool is_unread(FILE *stream) {
    return rtk_files_are_followed() && rtk_file_reads_is_watched(rtk_stream_descriptor(stream));
}

static int after_seek(FILE *stream, int result) {
    int error = errno;
    // Empties the buffer, so that the first true read reaches the kernel.
    RTK_REAL(fflush_unlocked)(stream);
    rtk_file_reads_excuse(fileno_unlocked(stream));
    errno = error;
    return result;
}

int fseek(FILE *stream, long offset, int origin) {
    // It may fill the buffer.
    RTK_ON_STREAM(stream, RTK_READS_CONTENTS | rtk_use_of_seek(offset, origin));
    if (!is_unread(stream)) return RTK_REAL(fseek)(stream, offset, origin);
    return after_seek(stream, RTK_REAL(fseek)(stream, offset, origin));
}

int fseeko(FILE *stream, off_t offset, int origin) RTK_ALIAS(fseek);
int fseeko64(FILE *stream, off64_t offset, int origin) RTK_ALIAS(fseek);

// A stream that appends asks the kernel where its file ends.
enum { TELLS = RTK_READS_OFFSET | RTK_READS_CONTENTS };

RTK_STREAM_CALL(long, ftell, TELLS, (FILE * stream), (stream))
RTK_STREAM_CALL(off_t, ftello, TELLS, (FILE * stream), (stream))
RTK_STREAM_CALL(off64_t, ftello64, TELLS, (FILE * stream), (stream))
RTK_STREAM_CALL(int, fgetpos, TELLS, (FILE * stream, fpos_t *out), (stream, out))
RTK_STREAM_CALL(int, fgetpos64, TELLS, (FILE * stream, fpos64_t *out), (stream, out))
RTK_STREAM_CALL(int, fsetpos, RTK_WRITES_OFFSET, (FILE * stream, const fpos_t *to), (stream, to))
RTK_STREAM_CALL(int, fsetpos64, RTK_WRITES_OFFSET, (FILE * stream, const fpos64_t *to),
                (stream, to))

void rewind(FILE *stream) {
    RTK_ON_STREAM(stream, RTK_WRITES_OFFSET);
    RTK_REAL(rewind)(stream);
}
