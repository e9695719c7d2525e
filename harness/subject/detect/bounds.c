// bounds.c: finds the byte that may not be accessed, and lets its mark say who is to judge it.
#include "subject/detect/bounds.h"

#include <stdlib.h>
#include <string.h>

#include "subject/base/format.h"
#include "subject/detect/bounds_globals.h"
#include "subject/detect/bounds_locals.h"
#include "subject/detect/lifetimes.h"
#include "subject/run/finding.h"
#include "subject/run/trailing_arrays.h"

static void tell_poisoned(const rtk_bad_access *access) {
    const rtk_heap_block *block = rtk_heap_block_before(access->address);
    rtk_lifetimes_tell(access->thread, access->pc,
                       (rtk_lifetime_report){
                           .kind = RTK_USE_AFTER_FREE,
                           .address = access->address,
                           .happened = access->write ? "written where the program had poisoned it"
                                                     : "read where the program had poisoned it",
                           .made_at = block ? &block->made_at : NULL,
                           .role = "use"});
}

// False if the mark is stale: no variable that is there now has made it.
static bool judge(const rtk_bad_access *access) {
    const rtk_heap_block *block = rtk_heap_own_block_before(access->address);
    if (block && rtk_heap_is_in_tail(block, access->address)) {
        rtk_lifetimes_bad_access(access->thread, access->address, access->write, access->pc);
        return true;
    }
    switch (rtk_marks_reason(access->address)) {
    case RTK_MARK_AFTER_GLOBAL: return rtk_globals_judge(access);
    case RTK_MARK_POISONED: tell_poisoned(access); return true;
    default: return rtk_locals_judge(access);
    }
}

void rtk_bounds_check(rtk_thread *thread, uintptr_t address, size_t size, bool write,
                      uintptr_t pc) {
    uintptr_t end = address + size < address ? UINTPTR_MAX : address + size;
    for (uintptr_t bad = address; (bad = rtk_marks_find(bad, end - bad));) {
        if (judge(&(rtk_bad_access){thread, bad, write, pc})) return;
        *rtk_mark_at(bad) = 0;
    }
}

static bool has_true_size(const char *type, uintptr_t pc) {
    const char *size = strchr(type, '[');
    if (!size) return false;
    if (size[1] < '0' || size[1] > '9') return true; // Its length is variable.
    // One element or none is the old way to declare an array whose size isn't known.
    uint64_t count = strtoul(size + 1, NULL, 10);
    return count > 1 && !rtk_array_may_be_trailing(pc, count);
}

void rtk_bounds_bad_index(rtk_thread *thread, const char *type, int64_t index, uintptr_t pc) {
    if (!has_true_size(type, pc)) return;
    char what[RTK_MAX_NAME * 2], happened[64];
    rtk_format(what, sizeof what, "an array of type %s", type);
    rtk_format(happened, sizeof happened, "indexed out of bounds, by %ld", index);
    rtk_lifetimes_tell(
        thread, pc,
        (rtk_lifetime_report){
            .kind = RTK_OUT_OF_BOUNDS, .unnamed = what, .happened = happened, .role = "use"});
}
