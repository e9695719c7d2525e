// lives.h: the objects that have had a `new` event, so that each gets a `free` when its memory
// goes.
#ifndef RTK_RUN_LIVES_H
#define RTK_RUN_LIVES_H

#include "subject/run/thread.h"

typedef struct rtk_life {
    uintptr_t address;
    rtk_name name, kind;
    uint32_t announced; // Its index in objects.h, if a probe announced it.
    uintptr_t table;    // Its pointer into a virtual table, as it was first seen; or 0.
    bool is_over;
    struct rtk_life *older; // At the same address, as a struct and its first member are.
} rtk_life;

// Logs `new`. The result lasts for the run, and is NULL for what no free can end.
rtk_life *rtk_life_begin(const rtk_thread *thread, rtk_life life);
// The newest at exactly this address, or NULL. Neither it nor an older one is over.
rtk_life *rtk_life_at(uintptr_t address);
// Ends it with no event.
void rtk_life_forget(rtk_life *life);
// Each logs `free`, unless the program has done so itself.
void rtk_life_end(const rtk_thread *thread, rtk_life *life);
void rtk_lives_end_in(const rtk_thread *thread, uintptr_t address, size_t size);

#endif
