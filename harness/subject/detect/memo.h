// memo.h: a cache of what accesses have done to shared lists of cells.
//
// The outcome of an access follows from its granule's list, from the access and its site, and from
// the thread's clock. So if a loop makes the same access to many granules that share a list, only
// the first needs the race check. Each of the others takes the list that the first came to.
//
// The cache changes no outcome, which lets a search and a detailed run fill it differently. It
// holds only accesses that found nothing, and is emptied when a thread's clock learns something.
#ifndef RTK_DETECT_MEMO_H
#define RTK_DETECT_MEMO_H

#include "subject/base/system.h"
#include "subject/detect/cells.h"
#include "subject/run/effects.h"

typedef struct rtk_memo_key {
    uint64_t place;
    rtk_shadow_cell access; // With the stamp, and with no site.
    uint64_t from;          // The list, and above it the era.
} rtk_memo_key;

typedef struct rtk_memo_entry {
    rtk_memo_key key;
    rtk_cell_list to;
    uint32_t changes; // What the access added to rtk_effects.changes.
} rtk_memo_entry;

enum { RTK_MEMO_BITS = 12 };

extern rtk_memo_entry rtk_memo[1 << RTK_MEMO_BITS];
extern uint64_t rtk_memo_era;

static inline void rtk_memo_forget(void) {
    rtk_memo_era += (uint64_t)1 << 32;
}

static inline rtk_memo_key rtk_memo_key_of(const rtk_thread *thread, rtk_cell_list from,
                                           rtk_shadow_cell access, uintptr_t pc) {
    return (rtk_memo_key){rtk_full_place(thread, pc), access, rtk_memo_era | from};
}

// The only entry that may have the key.
static inline rtk_memo_entry *rtk_memo_entry_for(rtk_memo_key key) {
    // The list comes in last, since it may be the outcome of the access just before.
    uint64_t hash = (key.place + (key.access << 22)) * 0x9e3779b97f4a7c15u;
    return &rtk_memo[((hash >> (64 - RTK_MEMO_BITS)) + key.from) % (1 << RTK_MEMO_BITS)];
}

// Where granules have pasts of their own, the cache mostly misses, and to change a private list is
// cheaper than to make a shared one. So a run goes back and forth. It shares for as long as the
// cache's hits pay for the new lists, and then makes private lists for a spell. It starts with a
// spell, so that a short run writes no page of the cache for a reset to copy.
typedef struct rtk_memo_policy {
    int64_t
        private_left; // Accesses until it tries sharing again. It shares while this is negative.
    int64_t credit;   // Each hit adds one.
    int64_t spell;    // The length of the next.
} rtk_memo_policy;

extern rtk_memo_policy rtk_memo_state;

// NULL if the outcome isn't known. `from` is a shared list.
static inline __attribute__((always_inline)) const rtk_memo_entry *
rtk_memo_recall(const rtk_thread *thread, rtk_cell_list from, rtk_shadow_cell access,
                uintptr_t pc) {
    rtk_memo_key key = rtk_memo_key_of(thread, from, access, pc);
    const rtk_memo_entry *entry = rtk_memo_entry_for(key);
    return RTK_LIKELY(entry->key.from == key.from) && RTK_LIKELY(entry->key.access == key.access) &&
                   RTK_LIKELY(entry->key.place == key.place)
               ? entry
               : NULL;
}

static inline void rtk_memo_apply(const rtk_memo_entry *entry, rtk_cell_list *granule,
                                  rtk_shadow_cell access) {
    *granule = entry->to;
    rtk_memo_state.credit++;
    if (access & RTK_CELL_WRITE) rtk_effects.changes += entry->changes;
}

// Counts an access that the cache didn't serve, and says whether it is to get a shared list.
static inline bool rtk_memo_shares(void) {
    return --rtk_memo_state.private_left < 0;
}

// After an access for which a new shared list had to be made.
void rtk_memo_pay_for_list(void);

#endif
