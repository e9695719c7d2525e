// history.h: the last few stores to each atomic that was written lately.
//
// To forget a store is always sound: every thread is then taken to have seen a later one. So a
// history is short, few are kept, and one is dropped at any doubt that it describes the atomic.
#ifndef RTK_MODEL_WEAK_HISTORY_H
#define RTK_MODEL_WEAK_HISTORY_H

#include <stdalign.h>

#include "subject/run/thread.h"
#include "subject/sched/strategy.h"

enum { RTK_WIDEST_ATOMIC = 16 };

// A thread's first load of a store.
typedef struct rtk_reader {
    uint32_t slot, epoch;
    uint32_t stale_loads; // How often it has read the store since that was overwritten.
} rtk_reader;

typedef struct rtk_store {
    alignas(RTK_WIDEST_ATOMIC) unsigned char value[RTK_WIDEST_ATOMIC];
    uint32_t slot, epoch; // Of its writer.
    uint32_t fences;      // How many seq_cst fences came before it.
    uint32_t position;    // In the seq_cst order: its own, or else the latest when it was made.
    uint32_t flushes;     // How many flushes came before it.
    uint64_t made_ns;
    int order;
    bool is_update;
    rtk_moment made; // Detailed runs only.
    rtk_reader *readers;
    uint32_t reader_count, reader_capacity;
} rtk_store;

typedef struct rtk_history {
    uintptr_t address;
    uint32_t size, count;
    // The last in modification order comes first, so an index is a distance from that. Of the
    // oldest, only the value is known.
    rtk_store *stores[RTK_WEAK_DEPTH];
    struct rtk_history *neighbour;     // The next in the same 16 bytes.
    struct rtk_history *newer, *older; // By the time of their latest write.
} rtk_history;

// NULL if there is none. A size of 0 matches any atomic that starts at the address.
rtk_history *rtk_history_find(uintptr_t address, size_t size);
// For a write. A new history holds the atomic's present value.
rtk_history *rtk_history_open(uintptr_t address, size_t size);
// Adds a store just after the one at `distance`, which must not be the oldest that can be kept.
// The new one has that store's value and sync clock, and the caller fills in the rest.
rtk_store *rtk_history_insert(rtk_history *history, uint32_t distance);

// The thread's entry among the store's readers, or NULL.
rtk_reader *rtk_store_reader(const rtk_store *store, const rtk_thread *thread);
rtk_reader *rtk_store_note_reader(rtk_store *store, const rtk_thread *thread);

#endif
