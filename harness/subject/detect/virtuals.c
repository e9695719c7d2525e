// virtuals.c: remembers the latest changes of objects' tables, a few hundred of them.
#include "subject/detect/virtuals.h"

#include "subject/detect/lifetimes.h"
#include "subject/run/site.h"

enum { REMEMBERED = 509 };

typedef struct change {
    const void *object;
    rtk_moment at;
    bool is_first; // The memory held no table before.
} change;

// Not a global array, whose addresses the leak check would take for pointers to the objects.
static change *changes;

static change *change_of(const void *object) {
    if (!changes) changes = rtk_take(REMEMBERED * sizeof *changes);
    return &changes[(uintptr_t)object / sizeof object % REMEMBERED];
}

void rtk_virtuals_note_change(rtk_thread *thread, void *const *object, uintptr_t pc) {
    uintptr_t old = (uintptr_t)*object;
    bool is_first = old == 0 || old == UINTPTR_MAX / 0xff * RTK_HEAP_PATTERN;
    *change_of((const void *)object) =
        (change){(const void *)object, rtk_moment_of(thread, pc), is_first};
}

void rtk_virtuals_report(rtk_thread *thread, const void *object, uintptr_t pc) {
    const change *latest = change_of(object)->object == object ? change_of(object) : NULL;
    const rtk_heap_block *block = rtk_heap_block_before((uintptr_t)object);
    bool too_soon = latest && latest->is_first;
    rtk_lifetimes_tell(
        thread, pc,
        (rtk_lifetime_report){
            .kind = too_soon ? RTK_CRASH : RTK_USE_AFTER_FREE,
            .address = (uintptr_t)object,
            .happened = too_soon ? "called before it was whole: a pure virtual call"
                                 : "called while it was being destroyed: a pure virtual call",
            .made_at = too_soon ? &latest->at
                       : block  ? &block->made_at
                                : NULL,
            .ended_at = latest && !too_soon ? &latest->at : NULL,
            .ended_role = "destroyed",
            .role = "use",
        });
    rtk_run_end_at_ignored(too_soon ? RTK_CRASH : RTK_USE_AFTER_FREE, pc);
}
