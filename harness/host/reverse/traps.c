// traps.c: sets traps in a stopped process, and tells which have fired.
#include "host/reverse/traps.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct registers {
    rtk_debug_range ranges[RTK_DEBUG_REGISTERS + 1];
    size_t count;
} registers;

bool rtk_traps_are_same(const rtk_trap *a, const rtk_trap *b) {
    return a->kind == b->kind && a->address == b->address && a->size == b->size;
}

rtk_trap *rtk_traps_find(const rtk_traps *traps, const rtk_trap *trap) {
    for (size_t i = 0; i < traps->count; i++)
        if (rtk_traps_are_same(&traps->items[i], trap)) return &traps->items[i];
    return NULL;
}

// Returns a bit for each register that it has taken, or 0 if too few are left.
static unsigned take_registers(registers *taken, const rtk_trap *trap) {
    size_t count = taken->count;
    unsigned bits = 0;
    for (uint64_t at = trap->address, end = at + trap->size; at < end;) {
        if (count == RTK_DEBUG_REGISTERS) return 0;
        uint64_t size = 8;
        while (at % size || at + size > end) size /= 2;
        bits |= 1u << count;
        taken->ranges[count++] = (rtk_debug_range){at, size, trap->kind == RTK_TRAP_ACCESS};
        at += size;
    }
    taken->count = count;
    return bits;
}

bool rtk_traps_fit(const rtk_traps *traps) {
    registers taken = {0};
    for (const rtk_trap *it = traps->items; it < traps->items + traps->count; it++)
        if (it->size > RTK_LARGEST_WATCH ||
            (it->kind == RTK_TRAP_ACCESS && !take_registers(&taken, it)))
            return false;
    return true;
}

static int by_address(const void *a, const void *b) {
    uint64_t left = ((const rtk_set_trap *)a)->trap.address;
    uint64_t right = ((const rtk_set_trap *)b)->trap.address;
    return (left > right) - (left < right);
}

rtk_set_trap *rtk_breakpoint_at(const rtk_set_traps *set, uint64_t address) {
    if (!set->code.count) return NULL;
    return bsearch(&(rtk_set_trap){.trap.address = address}, set->code.items, set->code.count,
                   sizeof *set->code.items, by_address);
}

void rtk_breakpoint_lower(rtk_set_trap *it, rtk_tracee *tracee) {
    it->known = rtk_tracee_read(tracee, it->trap.address, it->bytes, RTK_TRAP_SIZE);
    if (it->known) rtk_tracee_write(tracee, it->trap.address, RTK_TRAP_INSTRUCTION, RTK_TRAP_SIZE);
}

void rtk_breakpoint_lift(rtk_set_trap *it, rtk_tracee *tracee) {
    if (it->known) rtk_tracee_write(tracee, it->trap.address, it->bytes, it->known);
    it->known = 0;
}

static void set_breakpoints(rtk_set_traps *set, rtk_tracee *tracee) {
    rtk_set_trap *all = set->code.items;
    if (!all) return;
    qsort(all, set->code.count, sizeof *all, by_address);
    size_t count = 0;
    for (size_t i = 0; i < set->code.count; i++) {
        if (count && all[count - 1].trap.address == all[i].trap.address) continue;
        all[count] = (rtk_set_trap){all[i].trap, .bytes = rtk_alloc(RTK_TRAP_SIZE)};
        rtk_breakpoint_lower(&all[count++], tracee);
    }
    set->code.count = count;
}

static void set_watchpoints(rtk_set_traps *set, rtk_tracee *tracee) {
    registers taken = {0};
    rtk_set_trap *first = set->watches.items, *end = first + set->watches.count;
    // Those that have no other way come first.
    for (rtk_trap_kind kind = RTK_TRAP_ACCESS; kind >= RTK_TRAP_CHANGE; kind--)
        for (rtk_set_trap *it = first; it < end; it++)
            if (it->trap.kind == kind) it->registers = take_registers(&taken, &it->trap);
    set->uses_registers =
        taken.count && rtk_debug_registers_set(tracee->process, taken.ranges, taken.count);
    for (rtk_set_trap *it = first; it < end; it++) {
        if (!set->uses_registers) it->registers = 0;
        set->guards_pages |= !it->registers;
        set->sees_reads |= it->trap.kind == RTK_TRAP_ACCESS;
        it->bytes = rtk_alloc(2 * it->trap.size); // The second half is for comparing.
        it->known = rtk_tracee_read(tracee, it->trap.address, it->bytes, it->trap.size);
    }
    rtk_traps_protect(set, tracee, true);
}

void rtk_traps_set(rtk_set_traps *set, rtk_tracee *tracee, const rtk_traps *traps) {
    for (const rtk_trap *it = traps->items; it < traps->items + traps->count; it++) {
        if (it->kind == RTK_TRAP_CODE) RTK_PUSH(&set->code, (rtk_set_trap){.trap = *it});
        if (it->kind > RTK_TRAP_CODE && rtk_traps_find(traps, it) == it)
            RTK_PUSH(&set->watches, (rtk_set_trap){.trap = *it});
    }
    set_breakpoints(set, tracee);
    set_watchpoints(set, tracee);
}

void rtk_traps_clear(rtk_set_traps *set, rtk_tracee *tracee) {
    for (size_t i = 0; i < set->code.count; i++) {
        rtk_breakpoint_lift(&set->code.items[i], tracee);
        free(set->code.items[i].bytes);
    }
    if (set->uses_registers) rtk_debug_registers_set(tracee->process, NULL, 0);
    rtk_traps_protect(set, tracee, false);
    for (size_t i = 0; i < set->watches.count; i++) free(set->watches.items[i].bytes);
    free(set->code.items);
    free(set->watches.items);
    *set = (rtk_set_traps){0};
}

// Returns their size, or 0 for a watchpoint that has registers.
static uint64_t pages_of(const rtk_set_trap *it, uint64_t *start) {
    uint64_t page = (uint64_t)getpagesize();
    *start = it->trap.address & -page;
    return it->registers ? 0 : ((it->trap.address + it->trap.size + page - 1) & -page) - *start;
}

bool rtk_traps_guard(const rtk_set_traps *set, uint64_t address) {
    for (size_t i = 0; i < set->watches.count; i++) {
        uint64_t start = 0, size = pages_of(&set->watches.items[i], &start);
        if (address - start < size) return true;
    }
    return false;
}

void rtk_traps_protect(const rtk_set_traps *set, rtk_tracee *tracee, bool is_protected) {
    uint64_t rights = is_protected ? PROT_READ : PROT_READ | PROT_WRITE;
    for (size_t i = 0; i < set->watches.count; i++) {
        uint64_t start = 0, size = pages_of(&set->watches.items[i], &start);
        if (size)
            rtk_tracee_make_call(tracee, (rtk_system_call){SYS_mprotect, {start, size, rights}});
    }
}

bool rtk_traps_look(rtk_set_traps *set, rtk_tracee *tracee) {
    unsigned hits = set->sees_reads ? rtk_debug_registers_take_hits(tracee->process) : 0;
    bool has_any = false;
    for (size_t i = 0; i < set->watches.count; i++) {
        rtk_set_trap *it = &set->watches.items[i];
        uint8_t *now = it->bytes + it->trap.size;
        size_t known = rtk_tracee_read(tracee, it->trap.address, now, it->trap.size);
        it->has_fired = known != it->known || memcmp(now, it->bytes, known) != 0 ||
                        (it->trap.kind == RTK_TRAP_ACCESS && hits & it->registers);
        memcpy(it->bytes, now, known);
        it->known = known;
        has_any |= it->has_fired;
    }
    return has_any;
}
