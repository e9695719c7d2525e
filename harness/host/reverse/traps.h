// traps.h: breakpoints and watchpoints, and how they are set in a process.
//
// A breakpoint is a trap instruction in the code. Watchpoints use the debug registers while those
// suffice, and otherwise write-protect their pages, which is far slower if a page is busy.
#ifndef RTK_REVERSE_TRAPS_H
#define RTK_REVERSE_TRAPS_H

#include "common/base/alloc.h"
#include "host/reverse/tracee.h"

typedef enum rtk_trap_kind {
    RTK_TRAP_STEP,   // Fires after each instruction. It is never set, and only names instants.
    RTK_TRAP_CODE,   // Fires before the instruction at its address.
    RTK_TRAP_CHANGE, // Fires once its bytes have changed.
    RTK_TRAP_ACCESS, // Fires once they have been read or written.
} rtk_trap_kind;

typedef struct rtk_trap {
    rtk_trap_kind kind;
    uint64_t address, size; // The size is 0 for code.
} rtk_trap;

typedef RTK_ARRAY(rtk_trap) rtk_traps;

enum { RTK_LARGEST_WATCH = 1 << 20 };

bool rtk_traps_are_same(const rtk_trap *a, const rtk_trap *b);
// NULL if it isn't among them.
rtk_trap *rtk_traps_find(const rtk_traps *traps, const rtk_trap *trap);
// Whether they can be set together. Reads can be seen only with debug registers.
bool rtk_traps_fit(const rtk_traps *traps);

typedef struct rtk_set_trap {
    rtk_trap trap;
    bool has_fired;
    uint64_t count, counted_since; // For the cursor.
    // For code, the bytes that it has replaced. Otherwise the watched bytes, as last seen.
    uint8_t *bytes;
    size_t known;       // How many of those are valid. None if the memory isn't mapped.
    unsigned registers; // A bit for each of its debug registers. 0: it guards its pages.
} rtk_set_trap;

// Zero is none.
typedef struct rtk_set_traps {
    RTK_ARRAY(rtk_set_trap) code, watches; // The first by address.
    bool uses_registers, sees_reads, guards_pages;
} rtk_set_traps;

void rtk_traps_set(rtk_set_traps *set, rtk_tracee *tracee, const rtk_traps *traps);
void rtk_traps_clear(rtk_set_traps *set, rtk_tracee *tracee);

// NULL if there is none.
rtk_set_trap *rtk_breakpoint_at(const rtk_set_traps *set, uint64_t address);
// Takes it out of the code, or puts it back.
void rtk_breakpoint_lift(rtk_set_trap *breakpoint, rtk_tracee *tracee);
void rtk_breakpoint_lower(rtk_set_trap *breakpoint, rtk_tracee *tracee);

bool rtk_traps_guard(const rtk_set_traps *set, uint64_t address);
void rtk_traps_protect(const rtk_set_traps *set, rtk_tracee *tracee, bool is_protected);
// After an instruction or a system call: sets `has_fired` in each watchpoint. False if none has.
bool rtk_traps_look(rtk_set_traps *set, rtk_tracee *tracee);

#endif
