// lifetimes.h: detects a use after free, a use after dispose and a double free.
#ifndef RTK_DETECT_LIFETIMES_H
#define RTK_DETECT_LIFETIMES_H

#include "common/base/verdict.h"
#include "subject/detect/bounds.h"
#include "subject/run/heap.h"

typedef struct rtk_lifetime_report {
    rtk_verdict kind;
    uintptr_t address; // 0 for an object that is known by its name alone.
    rtk_name object;
    const char *unnamed;  // What to call it if it has neither.
    const char *happened; // Follows "'name' was".
    const rtk_moment *made_at, *ended_at;
    const char *ended_role, *role;
    const rtk_moment *at; // NULL: now.
    uintptr_t touched;    // The byte that was used, if its field is to be named.
} rtk_lifetime_report;

// Each of these returns if its kind of finding is ignored.

void rtk_lifetimes_tell(const rtk_thread *thread, uintptr_t pc, rtk_lifetime_report report);

// An access to a part of the heap that holds no live block.
void rtk_lifetimes_bad_access(rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc);
// Some word of this freed block was read, and has led to a fault.
void rtk_lifetimes_poison_used(rtk_thread *thread, const rtk_heap_block *block, uintptr_t pc);
static inline void rtk_lifetimes_check_alive(rtk_thread *thread, uintptr_t address, uintptr_t pc) {
    if (rtk_heap_owns(address) && *rtk_unit_state_of(address) == RTK_UNIT_FREED)
        rtk_lifetimes_bad_access(thread, address, false, pc);
    rtk_bounds_check_small(thread, address, 1, false, pc);
}
// The live block that starts at the address. Otherwise the free is a finding, and the result NULL.
rtk_heap_block *rtk_lifetimes_block_to_free(rtk_thread *thread, uintptr_t address,
                                            const rtk_heap_form *form, uintptr_t pc);
void rtk_lifetimes_block_freed(rtk_thread *thread, rtk_heap_block *block, uintptr_t pc);

void rtk_lifetimes_lock_destroyed(rtk_thread *thread, uintptr_t address, uintptr_t pc);
void rtk_lifetimes_destroyed_lock_used(rtk_thread *thread, uintptr_t address, const char *sort,
                                       uintptr_t pc);

// Follows a named object through `initialize`, `dispose` and `free`, and judges its other events.
void rtk_lifetimes_event(rtk_thread *thread, uint32_t object, rtk_name event, uintptr_t pc);
void rtk_lifetimes_callback_ended(rtk_thread *thread, const rtk_callback *callback, uintptr_t pc);

#endif
