// hidden_state.c: sums a hash of each word that isn't zero, so a page that has never been written
// counts the same whether or not it is read.
#include "subject/sched/hidden_state.h"

#include <link.h>
#include <sys/auxv.h>

#include "common/base/hash.h"
#include "subject/base/maps.h"
#include "subject/base/marks.h"
#include "subject/base/system.h"
#include "subject/run/callers.h"
#include "subject/run/fake_stack.h"
#include "subject/run/heap.h"
#include "subject/run/user_fibers.h"
#include "subject/sched/threads.h"

enum { PAGES_AT_ONCE = 256, SMALLEST_SPARSE = 1 << 20 };

extern const char rtk_own_data[], rtk_own_data_end[], rtk_own_tables[], rtk_own_tables_end[];

static uint64_t sum;
static bool is_whole;

static bool is_own(const char *at) {
    return (at >= rtk_own_data && at < rtk_own_data_end) ||
           (at >= rtk_own_tables && at < rtk_own_tables_end);
}

// A fiber's stack may be any memory, and the harness's own calls run on it too.
static bool is_on_running_fiber(uintptr_t address) {
    const rtk_user_fiber *fiber = rtk_user_fiber_at(address);
    return fiber && fiber->runner && !fiber->owner;
}

static void add_words(uintptr_t start, uintptr_t end, void *unused) {
    (void)unused;
    for (uintptr_t at = start - start % sizeof at; at < end; at += sizeof at) {
        uintptr_t word = *(const uintptr_t *)at;
        if (word && !is_own((const char *)at) && !is_on_running_fiber(at))
            sum += rtk_hash_pair(at, word);
        rtk_run_pulse(at);
    }
}

// A program may reserve far more than it touches.
static void add_touched(uintptr_t start, uintptr_t end) {
    if (end - start < SMALLEST_SPARSE) return add_words(start, end, NULL);
    size_t page = getauxval(AT_PAGESZ), span = PAGES_AT_ONCE * page;
    for (uintptr_t first = start - start % page; first < end; first += span) {
        unsigned char resident[PAGES_AT_ONCE] = {0};
        size_t size = end - first < span ? end - first : span;
        bool is_known = RTK_SYSCALL(SYS_mincore, first, size, resident) == 0;
        for (size_t at = 0; at < size; at += page)
            if (!is_known || resident[at / page] & 1)
                add_words(first + at, first + at + page, NULL);
    }
}

static int add_module(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    for (const ElfW(Phdr) *at = module->dlpi_phdr; at < module->dlpi_phdr + module->dlpi_phnum;
         at++) {
        uintptr_t start = at->p_type == PT_TLS ? (uintptr_t)module->dlpi_tls_data
                          : at->p_type == PT_LOAD && at->p_flags & PF_W
                              ? module->dlpi_addr + at->p_vaddr
                              : 0;
        if (start) add_words(start, start + at->p_memsz, NULL);
    }
    return 0;
}

// The program's own mappings and libc's heap. The highest are the loader's, and in one of those the
// kernel notes each move to another processor.
static void add_mapping(const rtk_mapping *mapping) {
    bool is_programs = mapping->start < RTK_HEAP || (mapping->start >= RTK_WIDE_MAPPINGS &&
                                                     mapping->start < RTK_WIDE_MAPPINGS_END);
    if (is_programs && !mapping->has_file && !rtk_is_in_marks(mapping->start))
        add_touched(mapping->start, mapping->end);
}

static void add_all(void *self) {
    dl_iterate_phdr(add_module, NULL);
    rtk_maps_each_private(add_mapping);
    uint32_t count;
    const rtk_heap_block *blocks = rtk_heap_blocks(&count);
    for (const rtk_heap_block *block = blocks; block < blocks + count; block++)
        if (block->layer == RTK_LAYER_RETAKE && !block->freed)
            add_touched(block->address, block->address + block->size);
    for (uint32_t id = 0; id < rtk_threads_started(); id++) {
        const rtk_thread *thread = rtk_thread_with_id(id);
        if (!thread || thread == self || !thread->life.alive || !thread->call_depth) continue;
        // Below the program's frames, a real thread may still be on its way to sleep.
        uintptr_t bottom = rtk_call_at(thread, thread->call_depth)->stack_pointer;
        if (!bottom) continue;
        rtk_fake_stack_each_in_use(thread, rtk_user_fibers_home_in_use(thread, bottom),
                                   thread->locals_low + thread->locals_size, add_words, NULL);
    }
    is_whole = true;
}

uint64_t rtk_hidden_state_print(const rtk_thread *self) {
    // The first walk changes libc's memory itself, as the functions that it calls are looked up.
    if (!is_whole) rtk_callers_try(add_all, (void *)self);
    sum = 0;
    is_whole = false;
    rtk_callers_try(add_all, (void *)self);
    return is_whole ? sum | 1 : 0;
}
