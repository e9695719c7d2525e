// races_test.c: the race check against a list of every access, and its fast paths against the slow.
#include <string.h>

#include "common/base/random.h"
#include "subject/detect/access.h"
#include "subject/detect/memo.h"
#include "subject/run/effects.h"
#include "support.h"

enum { THREADS = 6, LOCKS = 3 };

static rtk_thread *threads[THREADS];
static rtk_random seeded = {1};
static uintptr_t address;

static void set_up(void) {
    begin_run();
    rtk_run.accesses_are_steps = true; // So that each `pc` has a site of its own.
    rtk_run.stream = rtk_memory_shared(sizeof *rtk_run.stream);
    for (int i = 0; i < THREADS; i++) {
        threads[i] = start_thread(threads[0]);
        threads[i]->calls = rtk_take(sizeof(rtk_call));
    }
    address = rtk_heap_allocate(RTK_GRANULE, RTK_GRANULE)->address;
}

TestSuite(races, .init = set_up);

static uint64_t below(uint64_t bound) {
    return rtk_random_below(&seeded, bound);
}

// The bytes and flags of an aligned access of 1, 2, 4 or 8 bytes.
static rtk_shadow_cell random_access(void) {
    uint64_t size = 1 << below(4), offset = below(RTK_GRANULE / size) * size;
    rtk_shadow_cell cell = (((rtk_shadow_cell)1 << size) - 1) << offset;
    if (below(2)) cell |= RTK_CELL_WRITE;
    if (below(4) == 0) cell |= RTK_CELL_ATOMIC;
    return cell;
}

static void lock_and_unlock(rtk_thread *thread) {
    static char locks[LOCKS];
    const char *lock = &locks[below(LOCKS)];
    rtk_order_acquire(thread, lock);
    rtk_order_release(thread, lock);
}

static bool is_a_race(rtk_shadow_cell earlier, rtk_shadow_cell access, const rtk_thread *thread) {
    return (earlier & access & RTK_CELL_BYTES) && ((earlier | access) & RTK_CELL_WRITE) &&
           !(earlier & access & RTK_CELL_ATOMIC) &&
           !rtk_order_knows(thread, rtk_cell_slot(earlier), rtk_cell_epoch(earlier));
}

static size_t length_of(rtk_cell_list list) {
    size_t length = 0;
    while (rtk_cells_in(list)[length]) length++;
    return length;
}

Test(races, a_granule_finds_just_the_races_that_a_list_of_every_access_would) {
    enum { HISTORIES = 500, ACCESSES = 24 };
    int races = 0, long_lists = 0;
    for (int history = 0; history < HISTORIES; history++) {
        rtk_granule granule = 0;
        rtk_shadow_cell all[ACCESSES];
        for (int count = 0; count < ACCESSES; count++) {
            for (uint64_t i = below(8); i > 0; i--) lock_and_unlock(threads[below(THREADS)]);
            rtk_thread *thread = threads[below(THREADS)];
            all[count] = random_access() | thread->stamp;
            bool expected = false;
            for (int i = 0; i < count; i++) expected |= is_a_race(all[i], all[count], thread);
            thread->detect.raced = false;
            bool is_clean = rtk_races_access(thread, &granule, address, all[count], below(2), 0);
            if (thread->detect.raced != expected || is_clean == expected)
                cr_assert_fail("history %d, access %d", history, count);
            races += expected;
        }
        long_lists += length_of(granule) > 4;
    }
    cr_expect(races > HISTORIES && races < HISTORIES * (ACCESSES - 4), "%d races", races);
    cr_expect_gt(long_lists, 0, "no granule needed more than four cells");
}

Test(races, a_free_races_with_another_threads_read_until_the_two_synchronise) {
    static char lock;
    rtk_access_check(threads[1], address, RTK_GRANULE, RTK_READ, 0);
    rtk_order_release(threads[1], &lock);
    rtk_order_acquire(threads[2], &lock);
    rtk_races_free(threads[2], *rtk_granule_of(address), address, RTK_CELL_BYTES, 0);
    rtk_races_free(threads[3], *rtk_granule_of(address), address, RTK_CELL_BYTES, 0);
    cr_expect_not(threads[2]->detect.raced);
    cr_expect(threads[3]->detect.raced);
}

// The next test makes loops over an array through the hooks' way in, with its summaries, memo,
// sweeps and collections. It makes each access to a twin of the array too, by the slow way alone,
// and lists each one.
enum { GRANULES = 96, BYTES = GRANULES * RTK_GRANULE, LOOPS = 24, MOST_LISTED = LOOPS * 2 * 8 };

static struct {
    uintptr_t array, twin;
    rtk_shadow_cell all[GRANULES][MOST_LISTED];
    int counts[GRANULES];
} model;

// A plain access repeats only what its thread has done since another last came.
static bool repeats_the_list(size_t granule, rtk_shadow_cell access) {
    rtk_shadow_cell bytes = 0;
    for (int i = model.counts[granule]; i-- > 0;) {
        rtk_shadow_cell earlier = model.all[granule][i];
        if (!(access & RTK_CELL_ATOMIC) && (earlier ^ access) & RTK_CELL_STAMP) break;
        bool is_alike = !((earlier ^ access) & (RTK_CELL_STAMP | RTK_CELL_ATOMIC));
        if (is_alike && !(access & ~earlier & RTK_CELL_WRITE)) bytes |= earlier;
    }
    return !(access & ~bytes & RTK_CELL_BYTES);
}

// Whether the access is in a race that isn't a repeat's.
static bool model_access(rtk_thread *thread, size_t offset, size_t size, rtk_access kind,
                         uintptr_t pc) {
    bool races = false;
    for (size_t part; size; offset += part, size -= part) {
        size_t granule = offset / RTK_GRANULE, room = RTK_GRANULE - offset % RTK_GRANULE;
        part = size < room ? size : room;
        rtk_shadow_cell access = RTK_BYTES_FROM(offset, part) | kind | thread->stamp;
        // The cell of an atomic access may have been superseded since, and then it is made anew.
        if (repeats_the_list(granule, access) &&
            (!(kind & RTK_CELL_ATOMIC) ||
             rtk_races_is_atomic_repeat(*rtk_granule_of(model.twin + offset), access)))
            continue;
        for (int i = 0; i < model.counts[granule]; i++)
            races |= is_a_race(model.all[granule][i], access, thread);
        if (model.counts[granule] == MOST_LISTED) cr_assert_fail("the list is full");
        model.all[granule][model.counts[granule]++] = access;
        rtk_shadow_admit(model.twin + offset);
        rtk_races_access(thread, rtk_granule_of(model.twin + offset), model.twin + offset,
                         access | (rtk_shadow_cell)rtk_site_of(thread, pc) << RTK_CELL_SITE_SHIFT,
                         false, pc);
    }
    return races;
}

static bool compare_access(rtk_thread *thread, size_t offset, size_t size, rtk_access kind,
                           uintptr_t pc) {
    rtk_effects.changes = 0;
    bool expected = model_access(thread, offset, size, kind, pc);
    uint64_t changes = rtk_effects.changes;
    rtk_effects.changes = 0;
    thread->detect.raced = false;
    rtk_access_check(thread, model.array + offset, size, kind, pc);
    if (thread->detect.raced != expected) cr_assert_fail("a race at %zu differs", offset);
    if (rtk_effects.changes != changes) cr_assert_fail("the changes at %zu differ", offset);
    return expected;
}

static void compare_cells(void) {
    for (size_t at = 0; at < BYTES; at += RTK_GRANULE) {
        rtk_cell_list quick = *rtk_granule_of(model.array + at),
                      slow = *rtk_granule_of(model.twin + at);
        if (memcmp(rtk_cells_in(quick), rtk_cells_in(slow),
                   (length_of(slow) + 1) * sizeof(rtk_shadow_cell)) != 0)
            cr_assert_fail("the cells at %zu differ", at);
    }
}

static bool compare_loop(rtk_thread *thread, const char *lock) {
    size_t size = below(3) ? 1u << below(4) : 1 + below(BYTES / 2);
    size_t stride = size << below(2), start = below(2) ? 0 : below(BYTES / 4);
    rtk_access kind = random_access() & RTK_ATOMIC_WRITE;
    uintptr_t pc = 1 + below(2);
    bool races = false;
    rtk_memo_state.private_left = below(2) ? 0 : (int64_t)below(BYTES);
    for (size_t at = start; at + size <= BYTES; at += stride) {
        // An acquire starts no epoch, and yet changes what an access does.
        if (below(BYTES / size + 1) == 0) rtk_order_acquire(thread, lock);
        if (below(BYTES / size * 4) == 0) rtk_shadow_collect();
        races |= compare_access(thread, at, size, kind, pc);
    }
    compare_cells();
    return races;
}

Test(races, the_fast_paths_find_the_same_races_and_leave_the_same_cells) {
    enum { HISTORIES = 150 };
    static char lock;
    int races = 0;
    for (int history = 0; history < HISTORIES; history++) {
        model.array = rtk_heap_allocate(BYTES, 64)->address;
        model.twin = rtk_heap_allocate(BYTES, 64)->address;
        memset(model.counts, 0, sizeof model.counts);
        for (int loop = 0; loop < LOOPS; loop++) {
            rtk_thread *thread = threads[below(3)];
            if (below(8)) rtk_order_acquire(thread, &lock);
            races += compare_loop(thread, &lock);
            if (below(8)) rtk_order_release(thread, &lock);
        }
        rtk_access_free(threads[0], rtk_heap_block_before(model.array), false, 0);
        rtk_access_free(threads[0], rtk_heap_block_before(model.twin), false, 0);
        if (below(16) == 0) rtk_shadow_settle();
    }
    cr_expect(races > HISTORIES && races < HISTORIES * LOOPS * 3 / 4, "%d races", races);
}

Test(races, an_array_that_is_used_alike_shares_its_lists_and_the_old_ones_are_collected) {
    enum { SIZE = 1 << 16, ROUNDS = 100000, MOST_WORDS = 1 << 17 };
    uintptr_t array = rtk_heap_allocate(SIZE, 64)->address;
    for (size_t at = 0; at < SIZE; at += 4)
        rtk_access_check(threads[0], array + at, 4, RTK_WRITE, 1);
    rtk_shadow_collect();
    rtk_shadow_collect();
    cr_expect_lt(rtk_cells.end, 100);
    for (int round = 0; round < ROUNDS; round++) {
        lock_and_unlock(threads[0]);
        rtk_access_check(threads[0], array, 8, RTK_WRITE, 1);
    }
    cr_expect_lt(rtk_cells.end, MOST_WORDS);
    rtk_access_check(threads[1], array + SIZE - 1, 1, RTK_READ, 2);
    cr_expect(threads[1]->detect.raced);
}
