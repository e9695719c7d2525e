// reuses.c: keeps the latest reuse of each address, and what each thread last read from an atomic.
#include "subject/detect/reuses.h"

#include <sys/uio.h>

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/system.h"
#include "subject/run/rare_causes.h"

typedef enum evidence {
    NONE,
    BY_LIBRARY,
    BY_PROGRAM,
    STILL_HELD,
    SWAPPED,
    SWAPPED_UNAWARE
} evidence;

typedef struct reuse {
    uint32_t number; // From 1, in order of time.
    bool is_by_choice;
    rtk_moment vacated, made;
} reuse;

static struct {
    rtk_map by_address;
    // By thread and word of an atomic: the low half of the value, above the count of reuses then.
    rtk_map reads;
    uint32_t count;
    evidence best;
    size_t scanned_bytes;
    uintptr_t *copy;
} reuses;

enum { MOST_SCANNED = 64 << 20, COPY_SIZE = 1 << 15, LARGEST_SCANNED_BLOCK = 2048 };

static bool holds(const uintptr_t *words, size_t size, uintptr_t address) {
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (rtk_untagged(words[i]) == address) return true;
    return false;
}

// The kernel makes the copy, since the program may have put a guard page among its globals.
static bool is_held_by_global(uintptr_t address) {
    extern char __data_start[], _end[];
    if (!reuses.copy) reuses.copy = rtk_take(COPY_SIZE);
    long process = RTK_SYSCALL(SYS_getpid);
    for (uintptr_t at = (uintptr_t)__data_start & -sizeof at, end = (uintptr_t)_end;
         at < end && reuses.scanned_bytes < MOST_SCANNED; at += COPY_SIZE) {
        struct iovec to = {reuses.copy, COPY_SIZE};
        struct iovec from = {(void *)at, end - at < COPY_SIZE ? end - at : COPY_SIZE};
        long size = RTK_SYSCALL(SYS_process_vm_readv, process, &to, 1, &from, 1, 0);
        reuses.scanned_bytes += COPY_SIZE;
        if (size > 0 && holds(reuses.copy, (size_t)size, address)) return true;
    }
    return false;
}

// A block of less than a page has no guard page.
static bool is_held_by_block(const rtk_heap_block *fresh) {
    uint32_t count;
    const rtk_heap_block *blocks = rtk_heap_blocks(&count);
    for (const rtk_heap_block *it = blocks;
         it < blocks + count && reuses.scanned_bytes < MOST_SCANNED; it++) {
        reuses.scanned_bytes += sizeof *it;
        if (it == fresh || it->freed || it->layer || it->size > LARGEST_SCANNED_BLOCK) continue;
        reuses.scanned_bytes += it->size;
        if (holds((const uintptr_t *)it->address, it->size, fresh->address)) return true;
    }
    return false;
}

static void offer(const reuse *it, evidence weight) {
    if (weight < reuses.best) return;
    reuses.best = weight;
    rtk_rare_cause_set_reuse(
        &it->vacated, &it->made,
        weight >= SWAPPED
            ? "this block gets a freed one's address, and a compare-and-swap then succeeds on it"
            : "this block gets a freed one's address");
}

void rtk_reuses_note(const rtk_heap_block *block, rtk_moment vacated, bool is_by_choice) {
    uint64_t *known = rtk_map_at(&reuses.by_address, block->address);
    if (!*known) *known = (uintptr_t)rtk_take(sizeof(reuse));
    reuse *it = (reuse *)*known;
    *it = (reuse){++reuses.count, is_by_choice, vacated, block->made_at};
    if (!is_by_choice || reuses.best > STILL_HELD) return;
    bool is_held = is_held_by_global(block->address) || is_held_by_block(block);
    offer(it, is_held ? STILL_HELD : block->by_program ? BY_PROGRAM : BY_LIBRARY);
}

static uint64_t key_of(const rtk_thread *thread, const volatile void *atomic, size_t offset) {
    return rtk_hash_pair(thread->id, (uintptr_t)atomic + offset) | 1;
}

static uintptr_t word_at(const volatile void *value, size_t offset) {
    uintptr_t word;
    __builtin_memcpy(&word, (const char *)value + offset, sizeof word);
    return word;
}

void rtk_reuses_note_read(const rtk_thread *thread, const volatile void *atomic,
                          const volatile void *value, size_t size) {
    enum { LOWEST_POINTER = 1 << 16 };
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *))
        if (word_at(value, at) >= LOWEST_POINTER)
            *rtk_map_at(&reuses.reads, key_of(thread, atomic, at)) =
                word_at(value, at) << 32 | reuses.count;
}

// The word may point into its block, and have tags at either end.
static const reuse *reuse_behind(uintptr_t word) {
    uintptr_t address = rtk_untagged(word) & -sizeof word;
    uint64_t found = address ? rtk_map_get(&reuses.by_address, address) : 0;
    const rtk_heap_block *block = found ? NULL : rtk_heap_block_pointed_at(address);
    return (const reuse *)(block ? rtk_map_get(&reuses.by_address, block->address) : found);
}

void rtk_reuses_note_swap(const rtk_thread *thread, const volatile void *atomic, const void *value,
                          size_t size) {
    for (size_t at = 0; reuses.count && at + sizeof(void *) <= size; at += sizeof(void *)) {
        uintptr_t word = word_at(value, at);
        const reuse *it = reuse_behind(word);
        if (!it) continue;
        uint64_t read = rtk_map_get(&reuses.reads, key_of(thread, atomic, at));
        if (read >> 32 == (uint32_t)word && (uint32_t)read < it->number &&
            it->made.thread != thread->name)
            offer(it, SWAPPED_UNAWARE);
        else if (it->is_by_choice)
            offer(it, SWAPPED);
    }
}
