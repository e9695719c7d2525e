// happens_before_test.c: vector clocks, release sequences, fences and the reuse of slots.
#include "subject/detect/happens_before.h"

#include "support.h"

static rtk_thread *parent, *a, *b, *c;
static char key, other_key;

static void set_up(void) {
    begin_run();
    parent = start_thread(NULL);
    a = start_thread(parent);
    b = start_thread(parent);
    c = start_thread(parent);
}

TestSuite(happens_before, .init = set_up);

// The time of an access.
typedef struct stamp {
    uint32_t slot, epoch;
} stamp;

static stamp now_of(const rtk_thread *thread) {
    return (stamp){thread->detect.slot, thread->clock.epochs[thread->detect.slot]};
}

static bool knows(const rtk_thread *thread, stamp access) {
    return rtk_order_knows(thread, access.slot, access.epoch);
}

Test(happens_before, a_child_follows_what_its_parent_did_before_the_start_and_no_more) {
    stamp before = now_of(parent);
    const rtk_thread *child = start_thread(parent);
    cr_expect(knows(child, before));
    cr_expect_not(knows(child, now_of(parent)));
    cr_expect_not(knows(child, now_of(a)));
    cr_expect_not(knows(parent, now_of(child)));
}

Test(happens_before, an_acquire_follows_what_came_before_the_release_of_the_same_key) {
    stamp before = now_of(a);
    rtk_order_release(a, &key);
    rtk_order_acquire(b, &key);
    rtk_order_acquire(c, &other_key);
    cr_expect(knows(b, before));
    cr_expect_not(knows(b, now_of(a)));
    cr_expect_not(knows(c, before));
}

Test(happens_before, order_passes_along_a_chain_of_threads_wider_than_a_vector) {
    stamp first = now_of(a);
    rtk_thread *last = a;
    static char keys[40];
    for (size_t i = 0; i < sizeof keys; i++) {
        rtk_thread *next = start_thread(parent);
        stamp before = now_of(last);
        rtk_order_release(last, &keys[i]);
        rtk_order_acquire(next, &keys[i]);
        cr_assert(knows(next, before) && knows(next, first) && !knows(next, now_of(b)));
        last = next;
    }
}

Test(happens_before, a_forgotten_key_orders_nothing) {
    stamp before = now_of(a);
    rtk_order_release(a, &key);
    rtk_order_forget(&key);
    rtk_order_acquire(b, &key);
    cr_expect_not(knows(b, before));
}

Test(happens_before, a_relaxed_store_orders_nothing) {
    stamp before = now_of(a);
    rtk_order_store(a, &key, false);
    rtk_order_load(b, &key, true);
    cr_expect_not(knows(b, before));
}

Test(happens_before, a_relaxed_read_modify_write_continues_a_release_sequence) {
    stamp head = now_of(a), middle = now_of(b);
    rtk_order_store(a, &key, true);
    rtk_order_load(b, &key, false);
    rtk_order_update(b, &key, false);
    rtk_order_load(c, &key, true);
    cr_expect(knows(c, head));
    cr_expect_not(knows(c, middle));
}

Test(happens_before, a_store_ends_a_release_sequence_unless_its_thread_began_it) {
    stamp head = now_of(a);
    rtk_order_store(a, &key, true);
    rtk_order_store(a, &key, false);
    rtk_order_load(parent, &key, true);
    cr_expect(knows(parent, head));
    rtk_order_store(b, &key, false);
    rtk_order_load(c, &key, true);
    cr_expect_not(knows(c, head));
}

Test(happens_before, a_pair_of_fences_orders_through_relaxed_atomics) {
    stamp before = now_of(a);
    rtk_order_fence(a, false, true);
    stamp after = now_of(a);
    rtk_order_store(a, &key, false);
    rtk_order_load(b, &key, false);
    cr_expect_not(knows(b, before));
    rtk_order_fence(b, true, false);
    cr_expect(knows(b, before));
    cr_expect_not(knows(b, after));
}

Test(happens_before, a_slot_is_reused_only_by_a_thread_that_follows_its_last_thread) {
    stamp last = now_of(a);
    rtk_order_end(a);
    cr_expect_neq(start_thread(parent)->detect.slot, last.slot);

    rtk_order_acquire(parent, a); // Joins it.
    const rtk_thread *heir = start_thread(parent);
    cr_assert_eq(heir->detect.slot, last.slot);
    cr_expect_not(knows(parent, now_of(heir)));
    cr_expect_eq(rtk_order_thread_name(last.slot, last.epoch), a->name);
    cr_expect_eq(rtk_order_thread_name(last.slot, now_of(heir).epoch), heir->name);
}
