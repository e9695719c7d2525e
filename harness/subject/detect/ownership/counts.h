// counts.h: recognises the control block of a std::shared_ptr.
#ifndef RTK_OWNERSHIP_COUNTS_H
#define RTK_OWNERSHIP_COUNTS_H

#include "subject/run/heap.h"

// libstdc++'s layout. Owners are shared_ptrs and watchers are weak_ptrs; all the owners together
// count as one more watcher.
typedef struct rtk_counts {
    const uintptr_t *table;
    int32_t owners, watchers;
    uintptr_t object; // Unless make_shared has put the object itself here.
} rtk_counts;

// NULL if the block is anything else.
const rtk_counts *rtk_counts_in(const rtk_heap_block *block);

#endif
