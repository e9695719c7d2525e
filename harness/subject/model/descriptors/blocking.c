// blocking.c: the steps, waits and wake-ups that the calls on descriptors share.
#include <fcntl.h>

#include "subject/detect/descriptor_races.h"
#include "subject/detect/happens_before.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/shared_files.h"
#include "subject/run/elapsed.h"
#include "subject/sched/scheduler.h"

static char any_change; // The key of every wait.

void rtk_description_step(const rtk_io *call) {
    rtk_step_call(call->self, call->pc);
    rtk_description_end_call(call->self);
}

rtk_description *rtk_description_use(const rtk_io *call, int number) {
    rtk_descriptor_races_use(call->self, number, call->pc);
    return rtk_description_of(number);
}

rtk_description *rtk_description_enter(const rtk_io *call, unsigned use) {
    if (rtk_description_listed(call->descriptor)) {
        rtk_description_step(call);
        return rtk_description_use(call, call->descriptor);
    }
    rtk_shared_files_use(call->self, call->descriptor, use, call->pc);
    return rtk_description_of(call->descriptor);
}

void rtk_description_wake_all(void) {
    rtk_effects.changes++;
    rtk_wake_all(&any_change);
}

bool rtk_description_is_awaited_by(const rtk_thread *thread) {
    return thread->sched.wait.key == &any_change;
}

void rtk_description_notify(rtk_description *it, uint32_t events) {
    rtk_depend((uintptr_t)it, RTK_EFFECT_WRITE);
    if (it->watchers) rtk_epoll_notify(it, events);
    rtk_description_wake_all();
}

void rtk_description_deliver(rtk_description *it, uint32_t events) {
    if (rtk_self) rtk_order_release(rtk_self, it);
    rtk_description_notify(it, events);
}

uint64_t rtk_description_due_ns(rtk_description *it) {
    return it && it->kind->due_ns ? it->kind->due_ns(it) : RTK_NEVER;
}

bool rtk_description_blocks(const rtk_description *it) {
    return !(RTK_SYSCALL(SYS_fcntl, it->carrier, F_GETFL) & O_NONBLOCK);
}

uint64_t rtk_description_deadline_ns(const rtk_description *it, bool sends) {
    return it->patience_ns[sends] ? rtk_elapsed.now_ns + it->patience_ns[sends] : RTK_NEVER;
}

void rtk_description_require_inside(const rtk_io *call, rtk_description *it, int number) {
    if (it && it->kind->member_outside) {
        number = it->kind->member_outside(it);
        if (number < 0) return;
        it = rtk_description_listed(number);
    }
    if (it && !it->is_shared) return;
    if (!it && rtk_run.is_play && rtk_outside_is_network_socket(number))
        rtk_run_give_up(
            "the game uses the network: '%s' waits for it in %s, " RTK_NO_NETWORK_IN_A_PLAY,
            rtk_name_text(call->self->name), call->name);
    rtk_run_give_up(
        "'%s' would block in %s on descriptor %d, which %s, where retake has no control",
        rtk_name_text(call->self->name), call->name, number,
        it ? "another process can reach" : "leads outside the program");
}

rtk_wait_end rtk_description_await_change(const rtk_io *call, const char *what, uint64_t due_ns,
                                          uint64_t deadline_ns, rtk_restart restart) {
    // It polls because libc may write or close unseen, and so wake nobody.
    rtk_wait wait = {&any_change, due_ns < deadline_ns ? due_ns : deadline_ns, what, .pc = call->pc,
                     .polls = true};
    rtk_wait_end end = rtk_wait_in_call(call->self, wait, restart);
    rtk_description_close_abandoned();
    return end == RTK_WAIT_TIMED_OUT && due_ns < deadline_ns ? RTK_WAIT_WOKEN : end;
}

static long wait_on(const rtk_io *call, rtk_description *it, uint64_t deadline_ns,
                    rtk_restart restart) {
    if (rtk_elapsed.now_ns >= deadline_ns) return -EAGAIN;
    rtk_description_require_inside(call, it, call->descriptor);
    rtk_description_hold(call->self, it);
    rtk_wait_end end = rtk_description_await_change(
        call, it->kind->what, rtk_description_due_ns(it), deadline_ns, restart);
    if (end == RTK_WAIT_INTERRUPTED) return -EINTR;
    if (it->carrier >= 0) return 0;
    // It was disowned, or else closed unseen or by a handler.
    if (rtk_kernel_events(call->descriptor) & POLLNVAL) return -EBADF;
    rtk_description_require_inside(call, rtk_description_of(call->descriptor), call->descriptor);
    return -EBADF;
}

long rtk_description_wait(const rtk_io *call, rtk_description *it, uint64_t deadline_ns) {
    return wait_on(call, it, deadline_ns, rtk_restart_unless_timed(deadline_ns));
}

long rtk_description_wait_for_rest(const rtk_io *call, rtk_description *it, uint64_t deadline_ns) {
    return wait_on(call, it, deadline_ns, RTK_RESTART_NEVER);
}

bool rtk_descriptors_time_left(uint64_t deadline_ns, struct timespec *out) {
    enum { SECOND_NS = 1000000000 };
    if (deadline_ns == RTK_NEVER) return true;
    uint64_t left_ns = deadline_ns > rtk_elapsed.now_ns ? deadline_ns - rtk_elapsed.now_ns : 0;
    *out = (struct timespec){(time_t)(left_ns / SECOND_NS), (long)(left_ns % SECOND_NS)};
    return left_ns > 0;
}

void rtk_description_pass_time(const rtk_io *call, uint64_t due_ns) {
    if (due_ns != RTK_NEVER) rtk_read_clock_ns(call->self, call->pc);
}
