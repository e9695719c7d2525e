// handles.c: numbers each kind of a device's objects in the order of their making. A handle points
// at zeros, which fail SDL's own check if one reaches a function of SDL's that we don't know.
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/play/device/call.h"

enum { SPACING = 8, MOST_OF_A_KIND = 1 << 23 };

_Static_assert((uintptr_t)RTK_HANDLE_KINDS *MOST_OF_A_KIND *SPACING <= RTK_KEPT - RTK_HANDLES,
               "the handles fit their region");

static struct {
    long *reals;
    uint32_t count, capacity;
    rtk_map handles;
} kinds[RTK_HANDLE_KINDS];

long rtk_handle_make_up(rtk_handle_kind kind) {
    uint32_t number = kinds[kind].count++;
    if (number == MOST_OF_A_KIND)
        rtk_run_give_up("the program has made more than %d objects of devices", MOST_OF_A_KIND);
    RTK_RESERVE(kinds[kind].reals, kinds[kind].capacity, number);
    return (long)(RTK_HANDLES + ((uintptr_t)kind * MOST_OF_A_KIND + number) * SPACING);
}

long rtk_handle_make(rtk_handle_kind kind, long real) {
    if (!real) return 0;
    long handle = rtk_handle_make_up(kind);
    kinds[kind].reals[rtk_handle_number(handle)] = real;
    *rtk_map_at(&kinds[kind].handles, (uint64_t)real) = (uint64_t)handle;
    return handle;
}

long rtk_handle_find(rtk_handle_kind kind, long real) {
    long handle = real ? (long)rtk_map_get(&kinds[kind].handles, (uint64_t)real) : 0;
    return handle ? handle : rtk_handle_make(kind, real);
}

long rtk_handle_number(long handle) {
    return (long)(((uintptr_t)handle - RTK_HANDLES) / SPACING % MOST_OF_A_KIND);
}

long rtk_handle_real(long word) {
    uintptr_t kind = ((uintptr_t)word - RTK_HANDLES) / SPACING / MOST_OF_A_KIND;
    if (kind >= RTK_HANDLE_KINDS || !rtk_run.request) return word;
    long number = rtk_handle_number(word);
    return number < kinds[kind].count ? kinds[kind].reals[number] : 0;
}
