// atomics.c: remembers the latest atomic stores, by their address and their place in the code.
#include "subject/model/atomics.h"

#include "common/base/hash.h"
#include "subject/base/system.h"
#include "subject/run/site.h"

// Each row has two entries, so that two stores in one spin can't keep pushing each other out.
enum { ROWS = 256 };

RTK_APART static uint64_t recent[ROWS][2];

bool rtk_atomic_store_is_first(const volatile void *at, uintptr_t pc) {
    if (rtk_run.request->is_built_in) return false; // Its old recordings must keep their steps.
    uint64_t key = rtk_hash_pair(rtk_stable_pc((uintptr_t)at), rtk_stable_pc(pc));
    uint64_t *row = recent[key % ROWS];
    if (row[0] == key || row[1] == key) return false;
    row[1] = row[0];
    row[0] = key;
    return true;
}
