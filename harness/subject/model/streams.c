// streams.c: a stream gets its mutex when it is first locked, so other streams cost no waiting.
#include "subject/model/streams.h"

#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/lifetimes.h"
#include "subject/model/mutex.h"

static rtk_map locks;

pthread_mutex_t *rtk_stream_mutex(FILE *stream) {
    uint64_t *lock = rtk_map_at(&locks, (uintptr_t)stream);
    if (!*lock) {
        pthread_mutex_t *fresh = rtk_take(sizeof *fresh);
        *fresh = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
        *lock = (uintptr_t)fresh;
    }
    return (pthread_mutex_t *)*lock;
}

void rtk_stream_use(rtk_thread *self, FILE *stream, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)stream, pc);
    pthread_mutex_t *lock = (pthread_mutex_t *)rtk_map_get(&locks, (uintptr_t)stream);
    if (!lock) return;
    rtk_mutex_take(self, lock, RTK_NEVER, pc);
    rtk_mutex_give(self, lock, pc);
}
