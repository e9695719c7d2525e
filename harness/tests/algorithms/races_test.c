// races_test.c: the race check against a list of every access, and its fast path against the slow.
#include <string.h>

#include "common/base/random.h"
#include "subject/detect/quick.h"
#include "subject/detect/races.h"
#include "subject/run/effects.h"
#include "support.h"

enum { THREADS = 6, LOCKS = 3 };

static rtk_thread *threads[THREADS];
static rtk_random seeded = {1};
static uintptr_t address;

static void set_up(void) {
    begin_run();
    for (int i = 0; i < THREADS; i++) threads[i] = start_thread(threads[0]);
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

Test(races, a_granule_finds_just_the_races_that_a_list_of_every_access_would) {
    enum { HISTORIES = 500, ACCESSES = 24 };
    int races = 0, extended = 0;
    for (int history = 0; history < HISTORIES; history++) {
        rtk_granule granule = {0};
        rtk_shadow_cell all[ACCESSES];
        for (int count = 0; count < ACCESSES; count++) {
            for (uint64_t i = below(8); i > 0; i--) lock_and_unlock(threads[below(THREADS)]);
            rtk_thread *thread = threads[below(THREADS)];
            all[count] = random_access() | thread->stamp;
            bool expected = false;
            for (int i = 0; i < count; i++) expected |= is_a_race(all[i], all[count], thread);
            thread->detect.raced = false;
            rtk_races_access(thread, &granule, address, all[count], 0);
            if (thread->detect.raced != expected)
                cr_assert_fail("history %d, access %d", history, count);
            races += expected;
        }
        extended += rtk_granule_next(&granule) != NULL;
        rtk_granule_clear(&granule);
    }
    cr_expect(races > HISTORIES && races < HISTORIES * (ACCESSES - 4), "%d races", races);
    cr_expect_gt(extended, 0, "no granule needed more than four cells");
}

Test(races, a_free_races_with_another_threads_read_until_the_two_synchronise) {
    static char lock;
    rtk_granule granule = {0};
    rtk_races_access(threads[1], &granule, address, RTK_CELL_BYTES | threads[1]->stamp, 0);
    rtk_order_release(threads[1], &lock);
    rtk_order_acquire(threads[2], &lock);
    rtk_races_free(threads[2], &granule, address, 0);
    rtk_races_free(threads[3], &granule, address, 0);
    cr_expect_not(threads[2]->detect.raced);
    cr_expect(threads[3]->detect.raced);
}

#ifdef __SSE2__

static rtk_shadow_cell site_bits(rtk_thread *thread) {
    thread->line = 1 + (uint32_t)below(2);
    return (rtk_shadow_cell)rtk_site_of(thread, 0) << RTK_CELL_SITE_SHIFT;
}

// Empty, poison, or a recent access: often by `self`, so that cells are superseded and widened.
static rtk_shadow_cell random_cell(rtk_thread *self) {
    if (below(4) == 0) return 0;
    if (below(32) == 0) return random_access() & RTK_CELL_BYTES;
    rtk_thread *thread = below(2) ? self : threads[below(THREADS)];
    uint32_t epoch = thread->clock.epochs[thread->detect.slot], age = (uint32_t)below(3);
    return random_access() | rtk_cell_stamp(thread->detect.slot, epoch > age ? epoch - age : 1) |
           site_bits(thread);
}

// The bytes that the granule remembers for the cell's kind, thread, epoch and site.
static rtk_shadow_cell bytes_like(const rtk_granule *granule, rtk_shadow_cell cell) {
    rtk_shadow_cell bytes = 0;
    for (int i = 0; i < RTK_CELLS; i++)
        if ((granule->cells[i] ^ cell) <= RTK_CELL_BYTES) bytes |= granule->cells[i];
    return bytes & RTK_CELL_BYTES;
}

// The two checks may put an access in different cells.
static bool remember_the_same(const rtk_granule *a, const rtk_granule *b) {
    for (int i = 0; i < RTK_CELLS; i++)
        if (bytes_like(a, a->cells[i]) != bytes_like(b, a->cells[i]) ||
            bytes_like(a, b->cells[i]) != bytes_like(b, b->cells[i]))
            return false;
    return true;
}

Test(races, the_sse2_check_does_as_the_scalar_check_or_leaves_the_granule_alone) {
    enum { TRIALS = 200000 };
    int taken = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        lock_and_unlock(threads[below(THREADS)]);
        rtk_thread *thread = threads[below(THREADS)];
        _Alignas(16) rtk_granule quick;
        for (int i = 0; i < RTK_CELLS; i++) quick.cells[i] = random_cell(thread);
        rtk_granule slow = quick;
        rtk_shadow_cell access = random_access() | thread->stamp,
                        stored = access | site_bits(thread);
        thread->observing = below(8) == 0;

        rtk_effects.changes = 0;
        if (rtk_races_quickly(thread, &quick, stored)) {
            taken++;
            uint64_t changes = rtk_effects.changes;
            rtk_effects.changes = 0;
            rtk_races_access(thread, &slow, address, access, 0);
            if (thread->detect.raced) cr_assert_fail("trial %d: it missed a race", trial);
            if (changes != rtk_effects.changes)
                cr_assert_fail("trial %d: the changes differ", trial);
            if (!remember_the_same(&quick, &slow))
                cr_assert_fail("trial %d: the cells differ", trial);
        } else if (memcmp(&quick, &slow, sizeof slow) != 0) {
            cr_assert_fail("trial %d: it refused, but changed the granule", trial);
        }
        thread->observing = false;
    }
    cr_expect(taken > TRIALS / 4 && taken < TRIALS * 9 / 10, "it took %d accesses", taken);
}

Test(races, the_sse2_check_refuses_a_granule_that_links_to_more_cells) {
    _Alignas(16) rtk_granule granule = {0};
    for (int i = 1; i < THREADS; i++)
        rtk_races_access(threads[i], &granule, address, 1 | threads[i]->stamp, 0);
    cr_assert_not_null(rtk_granule_next(&granule));
    cr_expect_not(rtk_races_quickly(threads[1], &granule, 2 | threads[1]->stamp));
}

#endif
