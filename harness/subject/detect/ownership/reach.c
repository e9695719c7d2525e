// reach.c: a conservative mark from globals, TLS and stacks. Any word that points into a block
// holds it, so a leak can be missed but not made up. Words are taken to be aligned at first. Only
// if that leaves a block unmarked does a second, slower pass look at every byte, for packed
// structs.
#include "subject/detect/ownership/reach.h"

#include <link.h>
#include <sys/auxv.h>

#include "subject/base/assert.h"
#include "subject/base/maps.h"
#include "subject/base/marks.h"
#include "subject/base/system.h"
#include "subject/detect/allocator_state.h"
#include "subject/detect/ownership/forest.h"
#include "subject/detect/ownership/stale.h"
#include "subject/run/fake_stack.h"
#include "subject/run/inner_blocks.h"
#include "subject/run/run.h"
#include "subject/run/user_fibers.h"

enum { PAGES_AT_ONCE = 1024 };

static struct {
    const rtk_heap_block *blocks;
    uint32_t count;
    uint32_t missing; // The program's blocks that aren't marked yet.
    bool *marks;
    size_t stride;               // Between the words that are looked at.
    bool is_short, grows_forest; // See forest.h.
    struct {
        uintptr_t start, end;
    } * pending;
    uint32_t pending_count, pending_capacity;
} survey;

static struct {
    uintptr_t *items;
    uint32_t count, capacity;
} added_roots;

static void (*holders[4])(void);

void rtk_reach_on_survey(void (*add_roots)(void)) {
    size_t i = 0;
    while (holders[i] && holders[i] != add_roots) i++;
    RTK_ASSERT(i + 1 < sizeof holders / sizeof *holders);
    holders[i] = add_roots;
}

void rtk_reach_add_root(uintptr_t address) {
    RTK_RESERVE(added_roots.items, added_roots.capacity, added_roots.count);
    added_roots.items[added_roots.count++] = address;
}

static void read_later(uintptr_t start, uintptr_t end) {
    RTK_RESERVE(survey.pending, survey.pending_capacity, survey.pending_count);
    survey.pending[survey.pending_count].start = start;
    survey.pending[survey.pending_count++].end = end;
}

static void mark(const rtk_heap_block *block, uintptr_t slot) {
    uint32_t index = (uint32_t)(block - survey.blocks);
    if (survey.is_short) {
        survey.missing -= rtk_forest_reach(index, read_later);
        return;
    }
    if (survey.marks[index]) return;
    survey.marks[index] = true;
    survey.missing -= block->by_program;
    if (survey.grows_forest) rtk_forest_add(index, slot);
    read_later(block->address, block->address + block->size);
}

// The program's own allocator hands out parts of globals, mappings and other blocks. Such a part
// holds nothing while it is freed, and otherwise only once it is marked itself.
static bool is_in_other_block(uintptr_t slot) {
    const rtk_heap_block *block = slot ? rtk_inner_around(slot) : NULL;
    return block && (block->freed || (block->by_program && !survey.marks[block - survey.blocks]));
}

static void visit_layers(uintptr_t word, uintptr_t slot) {
    if (is_in_other_block(slot)) return;
    // A call that wasn't observed may have put the block's header on a free list.
    const rtk_heap_block *behind =
        slot && rtk_allocator_has_state_at(word) && !rtk_allocator_wrote(slot)
            ? rtk_live_block_behind(word)
            : NULL;
    if (behind) mark(behind, slot);
    for (rtk_heap_layer layer = 0; layer < RTK_LAYER_COUNT; layer++) {
        const rtk_heap_block *block =
            layer ? rtk_inner_last_in(layer, word, 1) : rtk_heap_own_block_before(word);
        if (!block || block->freed || word - block->address > block->size) continue;
        // An allocator that lists its live blocks would otherwise keep them all.
        if (!layer || !block->by_program || !slot || !rtk_allocator_wrote(slot)) mark(block, slot);
    }
}

// `slot` is where the word lies, or 0.
static void visit(uintptr_t word, uintptr_t slot) {
    const rtk_heap_block *block = rtk_heap_block_pointed_at(word);
    if (rtk_has_inner_blocks && (block || rtk_allocator_has_state_at(word)))
        visit_layers(rtk_untagged(word), slot);
    else if (block)
        mark(block, slot);
}

// Most words are no pointers into the heap, and this tells so at once.
static inline bool may_hold_block(uintptr_t word) {
    return rtk_heap_owns(rtk_untagged(word)) || (word && rtk_has_inner_blocks);
}

static void visit_words(uintptr_t start, uintptr_t end) {
    start = (start + survey.stride - 1) & ~(survey.stride - 1);
    for (uintptr_t word; start + sizeof word <= end && survey.missing; start += survey.stride) {
        __builtin_memcpy(&word, (const void *)start, sizeof word);
        if (may_hold_block(word)) visit(word, start);
        rtk_run_pulse(start);
    }
}

static void mark_pending(void) {
    while (survey.pending_count) {
        uint32_t last = --survey.pending_count;
        visit_words(survey.pending[last].start, survey.pending[last].end);
    }
}

static void mark_from(uintptr_t start, uintptr_t end) {
    visit_words(start, end);
    mark_pending();
}

static void mark_from_globals(uintptr_t start, uintptr_t end) {
    RTK_ASSERT(start > sizeof start);
    if (survey.stride == 1) return mark_from(start, end);
    uintptr_t *word = (uintptr_t *)((start + sizeof start - 1) & ~(sizeof start - 1));
    for (uintptr_t *last = (uintptr_t *)end - 1; word <= last && survey.missing; word++) {
        if (!*word) continue;
        if (word < last && may_hold_block(word[1])) rtk_stale_clear(word + 1);
        if (may_hold_block(*word)) visit(*word, (uintptr_t)word);
    }
    mark_pending();
}

// The harness's own globals, which are part of the executable's. They seldom hold what nothing else
// does, so they are read last.
extern const char rtk_own_data[], rtk_own_data_end[], rtk_own_tables[], rtk_own_tables_end[];
static const char *const own_globals[][2] = {{rtk_own_data, rtk_own_data_end},
                                             {rtk_own_tables, rtk_own_tables_end}};
enum { OWN_PARTS = sizeof own_globals / sizeof *own_globals };

static void mark_from_segment(uintptr_t start, uintptr_t end) {
    for (size_t i = 0; i < OWN_PARTS; i++) {
        if ((uintptr_t)own_globals[i][0] < start || (uintptr_t)own_globals[i][1] > end) continue;
        mark_from_globals(start, (uintptr_t)own_globals[i][0]);
        start = (uintptr_t)own_globals[i][1];
    }
    mark_from_globals(start, end);
}

static int mark_from_module(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    const ElfW(Phdr) *first = module->dlpi_phdr, *last = first + module->dlpi_phnum - 1;
    // The executable's tables that are read-only once it is loaded start a writable segment.
    uintptr_t fixed_start = 0, fixed_end = 0;
    for (const ElfW(Phdr) *at = first; at <= last; at++)
        if (at->p_type == PT_GNU_RELRO) fixed_end = (fixed_start = at->p_vaddr) + at->p_memsz;
    for (const ElfW(Phdr) *at = first; at <= last; at++) {
        if (at->p_type != PT_LOAD || !(at->p_flags & PF_W)) continue;
        bool skips = at->p_vaddr == fixed_start && !module->dlpi_addr;
        uintptr_t start = skips ? fixed_end : at->p_vaddr, end = at->p_vaddr + at->p_memsz;
        if (start < end) mark_from_segment(module->dlpi_addr + start, module->dlpi_addr + end);
    }
    return !survey.missing;
}

// A program may reserve far more than it touches.
static void mark_from_resident(uintptr_t start, uintptr_t end) {
    size_t page = getauxval(AT_PAGESZ);
    for (; start < end; start += PAGES_AT_ONCE * page) {
        unsigned char resident[PAGES_AT_ONCE] = {0};
        size_t size = end - start < PAGES_AT_ONCE * page ? end - start : PAGES_AT_ONCE * page;
        bool known = RTK_SYSCALL(SYS_mincore, start, size, resident) == 0;
        for (size_t i = 0; i < size / page; i++)
            if (!known || (resident[i] & 1)) mark_from(start + i * page, start + (i + 1) * page);
    }
}

// The program's own mappings, and libc's heap, which libraries used before `main`.
static void mark_from_mapping(const rtk_mapping *mapping) {
    if (!mapping->has_file && !rtk_is_in_marks(mapping->start))
        mark_from_resident(mapping->start, mapping->end);
}

static void mark_from_stack(uintptr_t start, uintptr_t end, void *unused) {
    (void)unused;
    mark_from(start, end);
}

static void mark_from_thread(const rtk_thread *thread) {
    visit((uintptr_t)(thread->state == RTK_THREAD_ENDED ? thread->life.result
                                                        : thread->life.argument),
          0);
    bool has_stack = thread->state != RTK_THREAD_ENDED && thread->stack_pointer;
    // It may be on a fiber's stack, and that may be a block.
    if (has_stack) visit(thread->stack_pointer, 0);
    // Its TLS lies above its stack.
    if (has_stack)
        rtk_fake_stack_each_in_use(thread,
                                   rtk_user_fibers_home_in_use(thread, thread->stack_pointer),
                                   thread->stack_base + RTK_STACK_SPAN, mark_from_stack, NULL);
    mark_pending();
}

// Its stack and its other registers are in memory that is read anyway, if it can be resumed.
static void mark_from_fiber(const rtk_user_fiber *fiber, void *unused) {
    (void)unused;
    if (!fiber->runner && fiber->call_depth > !fiber->owner) visit(fiber->mangled_register, 0);
    mark_pending();
}

static void mark_from_roots(const rtk_thread *const *threads, size_t stride) {
    survey.stride = stride;
    for (uint32_t i = 0; i < added_roots.count; i++) visit(added_roots.items[i], 0);
    for (; *threads; threads++) mark_from_thread(*threads);
    rtk_user_fibers_each(mark_from_fiber, NULL);
    if (survey.missing) dl_iterate_phdr(mark_from_module, NULL);
    for (size_t i = 0; i < OWN_PARTS; i++)
        mark_from_globals((uintptr_t)own_globals[i][0], (uintptr_t)own_globals[i][1]);
    if (survey.missing) rtk_maps_each_private(mark_from_mapping);
}

static void mark_unaligned(const rtk_thread *const *threads) {
    mark_from_roots(threads, 1);
    for (uint32_t i = 0; i < survey.count && survey.missing; i++) {
        const rtk_heap_block *block = &survey.blocks[i];
        if (survey.marks[i]) mark_from(block->address, block->address + block->size);
    }
}

static bool passes_short_check(const rtk_thread *const *threads) {
    survey.is_short = rtk_forest_begin_check(&survey.missing);
    if (!survey.is_short) return false;
    if (survey.missing) mark_from_roots(threads, sizeof(void *));
    survey.is_short = false;
    return !survey.missing;
}

static void check_in_full(const rtk_thread *const *threads) {
    survey.missing = 0;
    for (uint32_t i = 0; i < survey.count; i++)
        survey.missing += survey.blocks[i].by_program && !survey.blocks[i].freed;
    survey.grows_forest = rtk_forest_begin_growing();
    if (survey.missing) {
        survey.marks = rtk_take(survey.count);
        mark_from_roots(threads, sizeof(void *));
    }
    if (survey.grows_forest && !survey.missing) rtk_forest_finish_growing();
    survey.grows_forest = false;
    if (survey.missing) mark_unaligned(threads);
}

const bool *rtk_reach_survey(const rtk_thread *const *threads) {
    for (size_t i = 0; holders[i]; i++) holders[i]();
    survey.blocks = rtk_heap_blocks(&survey.count);
    rtk_thread *self = rtk_leave_control();
    if (!passes_short_check(threads)) check_in_full(threads);
    rtk_self = self;
    return survey.missing ? survey.marks : NULL;
}
