// detour.c: keeps the stubs in areas that a short jump from their functions can reach.
#include "subject/base/detour.h"

#include <sys/mman.h>

#include "subject/base/instructions.h"
#include "subject/base/system.h"

// AREA is a whole number of pages of any size.
enum { AREA = 1 << 16, MOST_AREAS = 64, SLOT = RTK_STUB_SIZE + RTK_LARGEST_MOVED };

RTK_APART static struct area {
    uintptr_t start;
    size_t used;
} areas[MOST_AREAS];

static bool map_at(uintptr_t at) {
    return (uintptr_t)RTK_SYSCALL(SYS_mmap, at, AREA, PROT_READ | PROT_EXEC,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == at;
}

// Below comes first, since libc's heap grows upward from the executable.
static uintptr_t map_near(uintptr_t code) {
    enum { STRIDE = 4 * AREA, FARTHEST = RTK_JUMP_REACH - STRIDE };
    uintptr_t start = code / AREA * AREA;
    for (uintptr_t away = STRIDE; away < FARTHEST && away < start; away += STRIDE)
        if (map_at(start - away)) return start - away;
    for (uintptr_t away = STRIDE; away < FARTHEST; away += STRIDE)
        if (map_at(start + away)) return start + away;
    return 0;
}

static uint8_t *take_slot(uintptr_t code) {
    for (struct area *it = areas; it < areas + MOST_AREAS; it++) {
        if (!it->start && !(it->start = map_near(code))) return NULL;
        uintptr_t distance = code > it->start ? code - it->start : it->start - code;
        if (distance > RTK_JUMP_REACH || it->used + SLOT > AREA) continue;
        it->used += SLOT;
        return (uint8_t *)(it->start + it->used - SLOT);
    }
    return NULL;
}

// The code stays executable, since it may share a page with this function.
static bool allow_writing(uint8_t *code, size_t size, bool allows) {
    if (!allows) __builtin___clear_cache((char *)code, (char *)code + size);
    int protection = PROT_READ | PROT_EXEC | (allows ? PROT_WRITE : 0);
    // The size of a page is found by trial: the kernel refuses an address that doesn't start one.
    for (uintptr_t page = 4096; page <= AREA; page *= 4) {
        uintptr_t start = (uintptr_t)code / page * page;
        if (RTK_SYSCALL(SYS_mprotect, start, (uintptr_t)code + size - start, protection) == 0)
            return true;
    }
    return false;
}

bool rtk_detour_has_room(uintptr_t function) {
    return rtk_code_is_idle(rtk_code_after_landing_pad(function));
}

bool rtk_detour_is_made(uintptr_t function) {
    uintptr_t target = rtk_code_jump_target(rtk_code_after_landing_pad(function));
    for (const struct area *it = areas; it < areas + MOST_AREAS && it->start; it++)
        if (target - it->start < AREA) return true;
    return false;
}

typedef void stub_writer(uint8_t *at, uintptr_t handler, const void *context);

static bool detour(uintptr_t function, size_t size, stub_writer *write_stub, uintptr_t handler,
                   const void *context, uintptr_t *original) {
    enum { USUAL_ALIGNMENT = 16 };
    uint8_t *code = rtk_code_after_landing_pad(function);
    size_t rest = size ? function + size - (uintptr_t)code : 0;
    // Padding follows a tiny function, if functions are aligned at all.
    if (size && rest < RTK_JUMP_SIZE && function % USUAL_ALIGNMENT) return false;

    uint8_t *stub = take_slot(function);
    if (!stub || !allow_writing(stub, SLOT, true)) return false;
    write_stub(stub, handler, context);
    bool is_ready = !original || rtk_code_move_start(stub + RTK_STUB_SIZE, code, rest);
    allow_writing(stub, SLOT, false);
    if (!is_ready || !allow_writing(code, RTK_JUMP_SIZE, true)) return false;
    if (original) *original = (uintptr_t)stub + RTK_STUB_SIZE;
    rtk_code_write_jump(code, (uintptr_t)stub);
    return allow_writing(code, RTK_JUMP_SIZE, false);
}

bool rtk_detour(uintptr_t function, size_t size, uintptr_t handler, const void *context,
                uintptr_t *original) {
    return detour(function, size, rtk_code_write_stub, handler, context, original);
}

bool rtk_detour_keeping_arguments(uintptr_t function, size_t size, bool makes_calls,
                                  uintptr_t handler, const void *context, uintptr_t *original) {
    // The rest of the function is then not searched for jumps, where any byte may look like one.
    const uint8_t *code = rtk_code_after_landing_pad(function);
    size_t start = (uintptr_t)code + RTK_JUMP_SIZE - function;
    if ((makes_calls || rtk_code_sets_frame_pointer(code)) && size > start) size = start;
    return !rtk_detour_is_made(function) &&
           detour(function, size, rtk_code_write_keeping_stub, handler, context, original);
}
