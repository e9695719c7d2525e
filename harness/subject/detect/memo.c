// memo.c: the cache's memory, and when to fill it.
#include "subject/detect/memo.h"

#include "subject/base/system.h"

enum { MISSES_BEFORE_CACHING = 8 };

RTK_APART _Alignas(64) rtk_memo_entry rtk_memo[1 << RTK_MEMO_BITS];
uint64_t rtk_memo_era;

bool rtk_memo_pays_off(const rtk_thread *thread) {
    static uint64_t stamp, misses;
    misses = stamp == thread->stamp ? misses + 1 : 0;
    stamp = thread->stamp;
    return misses >= MISSES_BEFORE_CACHING;
}
