// streams.c: flockfile and its companions.
#include "subject/model/streams.h"
#include "subject/abi/shim.h"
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
