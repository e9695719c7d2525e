// streams.c: the calls that make, lock, flush, ask about and close a stream.
#include "subject/abi/libc/streams.h"

#include "subject/model/mutex.h"

void flockfile(FILE *stream) {
    if (rtk_self)
        rtk_mutex_lock(rtk_self, rtk_stream_mutex(stream), CLOCK_REALTIME, NULL, RTK_CALLER);
    else
        RTK_REAL(flockfile)(stream);
}

int ftrylockfile(FILE *stream) {
    RTK_CONTROLLED(ftrylockfile, stream);
    return rtk_mutex_try(self, rtk_stream_mutex(stream), pc);
}

void funlockfile(FILE *stream) {
    if (rtk_self)
        rtk_mutex_unlock(rtk_self, rtk_stream_mutex(stream), RTK_CALLER);
    else
        RTK_REAL(funlockfile)(stream);
}

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions) {
    FILE *stream = RTK_REAL(fopencookie)(cookie, mode, functions);
    if (rtk_self && stream) rtk_stream_add_custom(stream, -1);
    return stream;
}

int fclose(FILE *stream) {
    RTK_CONTROLLED(fclose, stream);
    RTK_HOLDS_STREAM(rtk_stream_enter_to_close(self, stream, pc));
    int result = RTK_REAL(fclose)(stream);
    rtk_stream_forget(stream);
    return result;
}

#define FLUSHES(name, how)                                                    \
    int name(FILE *stream) {                                                  \
        if (rtk_self && !stream) rtk_streams_flush_all(rtk_self, RTK_CALLER); \
        if (!stream) return RTK_REAL(name)(NULL);                             \
        RTK_ON_STREAM(stream, RTK_WRITES_OFFSET | RTK_DRAINS_BUFFER | (how)); \
        return RTK_REAL(name)(stream);                                        \
    }

FLUSHES(fflush, 0)
FLUSHES(fflush_unlocked, RTK_SKIPS_LOCK)

RTK_STREAM_CALL(int, feof, RTK_READS_OFFSET, (FILE * stream), (stream))
RTK_STREAM_CALL(int, ferror, RTK_READS_OFFSET, (FILE * stream), (stream))
RTK_STREAM_CALL(int, setvbuf, RTK_WRITES_OFFSET,
                (FILE * stream, char *buffer, int mode, size_t size), (stream, buffer, mode, size))

void clearerr(FILE *stream) {
    RTK_ON_STREAM(stream, RTK_WRITES_OFFSET);
    RTK_REAL(clearerr)(stream);
}
