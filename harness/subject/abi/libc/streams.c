// streams.c: flockfile, as a mutex of the stream's own. libc's real lock would hang the next
// thread.
#include <stdio.h>

#include "subject/abi/libc/sync.h"
#include "subject/base/map.h"

static rtk_map locks;

static pthread_mutex_t *lock_of(FILE *stream) {
    uint64_t *lock = rtk_map_at(&locks, (uintptr_t)stream);
    if (!*lock) {
        pthread_mutex_t *fresh = rtk_take(sizeof *fresh);
        *fresh = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
        *lock = (uintptr_t)fresh;
    }
    return (pthread_mutex_t *)*lock;
}

void flockfile(FILE *stream) {
    if (rtk_self)
        rtk_mutex_lock(rtk_self, lock_of(stream), CLOCK_REALTIME, NULL, RTK_CALLER);
    else
        RTK_REAL(flockfile)(stream);
}

int ftrylockfile(FILE *stream) {
    RTK_CONTROLLED(ftrylockfile, stream);
    return rtk_mutex_try(self, lock_of(stream), pc);
}

void funlockfile(FILE *stream) {
    if (rtk_self)
        rtk_mutex_unlock(rtk_self, lock_of(stream), RTK_CALLER);
    else
        RTK_REAL(funlockfile)(stream);
}

void rtk_stream_use(rtk_thread *self, FILE *stream, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)stream, pc);
    pthread_mutex_t *lock = (pthread_mutex_t *)rtk_map_get(&locks, (uintptr_t)stream);
    if (!lock) return;
    rtk_mutex_take(self, lock, RTK_NEVER, pc);
    rtk_mutex_give(self, lock, pc);
}
