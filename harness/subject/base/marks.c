// marks.c: reserves, writes and searches the marks. libretake-hooks.so has this file too.
#include "subject/base/marks.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#ifdef RTK_IDLE_HOOKS
#include <unistd.h>
#define SYSTEM(...) (syscall(__VA_ARGS__) == -1 ? -errno : 0)
#else
#define SYSTEM(...) RTK_SYSCALL(__VA_ARGS__)
#endif

#include "subject/base/system.h"

uintptr_t rtk_marks_limit;

void rtk_marks_reserve(void) {
    if (rtk_marks_limit) return;
#if defined(__x86_64__)
    uintptr_t limit = (uintptr_t)1 << 47;
#else // The first thread's stack lies near the top of the addresses that this kernel gives.
    extern void *__libc_stack_end;
    uintptr_t limit = (uintptr_t)1 << (64 - __builtin_clzl((uintptr_t)__libc_stack_end));
#endif
    size_t size = limit / RTK_MARKED_BYTES;
    long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    long result = SYSTEM(SYS_mmap, RTK_MARKS_OFFSET, size, PROT_READ | PROT_WRITE, flags, -1L, 0L);
    // The program and libretake-hooks.so may both come here.
    if (result < 0 && result != -EEXIST) {
        static const char text[] = "retake: can't reserve address space: it needs `ulimit -v "
                                   "unlimited`, and vm.overcommit_memory other than 2\n";
        (void)SYSTEM(SYS_write, 2, text, sizeof text - 1);
        (void)SYSTEM(SYS_exit_group, 127);
    }
    if (result >= 0) {
        (void)SYSTEM(SYS_madvise, RTK_MARKS_OFFSET, size, MADV_NOHUGEPAGE);
        (void)SYSTEM(SYS_madvise, RTK_MARKS_OFFSET, size, MADV_DONTDUMP);
    }
    rtk_marks_limit = limit;
}

void rtk_marks_fill(uintptr_t address, size_t size, uint8_t mark) {
    enum { PAGE = 4096 };
    uint8_t *at = rtk_mark_at(address), *end = rtk_mark_at(address + size + RTK_MARKED_BYTES - 1);
    if (mark || end - at <= PAGE) {
        memset(at, mark, (size_t)(end - at));
        return;
    }
    // Most of a large range is clear already, and a reset would copy each page that was written.
    for (; at < end; at++)
        if (*at) *at = 0;
}

void rtk_marks_add_red_zone(uintptr_t end, uintptr_t limit, rtk_mark mark) {
    uint8_t *at = rtk_mark_at(end);
    if (end % RTK_MARKED_BYTES) *at++ = end % RTK_MARKED_BYTES;
    while (at < rtk_mark_at(limit)) *at++ = mark;
}

static struct { uintptr_t low, high; } poisoned;

void rtk_marks_note_poison(uintptr_t address, size_t size) {
    if (!poisoned.high || address < poisoned.low) poisoned.low = address & -RTK_MARKED_BYTES;
    if (address + size > poisoned.high) poisoned.high = address + size;
}

void rtk_marks_drop_poison(uintptr_t address, size_t size) {
    uintptr_t low = address > poisoned.low ? address : poisoned.low;
    uintptr_t high = address + size < poisoned.high ? address + size : poisoned.high;
    if (low < high) rtk_marks_fill(low, high - low, 0);
}

uintptr_t rtk_marks_find(uintptr_t address, size_t size) {
    if (!size || address >= rtk_marks_limit) return 0;
    uintptr_t end = size < rtk_marks_limit - address ? address + size : rtk_marks_limit;
    for (uintptr_t at = address & -RTK_MARKED_BYTES; at < end; at += RTK_MARKED_BYTES) {
        uint8_t mark = *rtk_mark_at(at);
        uintptr_t first = mark < RTK_MARKED_BYTES ? at + mark : at;
        if (mark && first < end) return first > address ? first : address;
    }
    return 0;
}

rtk_mark rtk_marks_reason(uintptr_t address) {
    const uint8_t *mark = rtk_mark_at(address);
    return *mark < RTK_MARKED_BYTES ? mark[1] : *mark;
}
