// delivery.c: chooses the step at which a handler runs, and calls it as the kernel would.
//
// The search switches threads at points, and seldom between plain accesses. A handler can break an
// invariant anywhere, with no data race to give it away. So when a thread finds that it has been
// interrupted, the search may put the interrupt off to any step up to the thread's next point. That
// is as if the signal had been sent later. So it is no longer allowed once the thread has
// synchronised with something that the sender did afterwards.
#include "subject/model/signals/delivery.h"

#include <errno.h>
#include <ucontext.h>

#include "subject/detect/happens_before.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/shadow.h"
#include "subject/model/annotations.h"
#include "subject/model/calls.h"
#include "subject/model/cancellation.h"
#include "subject/model/identity.h"
#include "subject/model/signal_flags.h"
#include "subject/model/signals/actions.h"
#include "subject/model/signals/kernel.h"
#include "subject/model/signals/pending.h"
#include "subject/model/waits.h"
#include "subject/run/callers.h"
#include "subject/run/rare_causes.h"
#include "subject/run/thread_table.h"
#include "subject/sched/backend.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/stuck.h"

// As far as from one checkpoint to the next, at which alone a timer can expire in a long loop.
enum { LONGEST_DELAY = 4096 };

typedef struct rtk_handler_frame {
    rtk_thread *thread;
    rtk_thread_signals interrupted; // As it was before the handler.
    const rtk_standstill *standstill;
    uint32_t call_depth;
    bool is_on_other_stack;
    rtk_ignores ignores; // What annotations hide of the interrupted code, and not of the handler.
} handler_frame;

// The thread has let go of an interrupt, or has seen to it.
static void calm(rtk_thread *self) {
    rtk_thread_signals *it = &self->model.signals;
    self->sched.is_interrupted = it->is_urgent = false;
    it->sender_stamp = it->places_passed = it->steps_to_spare = 0;
    rtk_plan_next_stop(self);
}

void rtk_delivery_note_sender(rtk_thread *thread, const rtk_thread *sender, bool is_urgent) {
    rtk_thread_signals *it = &thread->model.signals;
    it->is_urgent |= is_urgent || sender == thread || (sender && it->sender_stamp);
    if (sender) it->sender_stamp = sender->stamp;
}

bool rtk_delivery_is_overdue(const rtk_thread *self) {
    uint64_t stamp = self->model.signals.sender_stamp;
    return self->model.signals.is_urgent ||
           (stamp && rtk_order_knows(self, rtk_cell_slot(stamp), rtk_cell_epoch(stamp)));
}

void rtk_signals_replace_mask(rtk_thread *self, uint64_t mask) {
    mask &= RTK_BLOCKABLE_SIGNALS;
    if (mask == self->signal_mask) return;
    uint64_t opened = self->signal_mask & ~mask;
    self->signal_mask = mask;
    rtk_kernel_copy_mask(self);
    rtk_pending_review(self);
    self->model.signals.is_urgent |= (rtk_pending_due(self) & opened) != 0;
}

int rtk_signals_set_mask(rtk_thread *self, int how, const sigset_t *set, sigset_t *old,
                         uintptr_t pc) {
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return EINVAL;
    if (set) rtk_delivery_step(self, pc);
    uint64_t before = self->signal_mask, bits = set ? rtk_signal_bits(set) : 0;
    if (old) rtk_signal_bits_store(old, before);
    if (!set) return 0;
    uint64_t mask = how == SIG_BLOCK ? before | bits : how == SIG_UNBLOCK ? before & ~bits : bits;
    // The kernel would act on a real signal itself, as soon as its mask let that in.
    if (before & ~mask) rtk_signals_collect();
    rtk_signals_replace_mask(self, mask);
    rtk_deliver(self, pc);
    if (before & ~mask & rtk_actions_handled()) rtk_delivery_open_window(self, pc);
    return 0;
}

static stack_t other_stack_of(const rtk_thread *thread) {
    const rtk_thread_signals *it = &thread->model.signals;
    bool is_on_it = it->handler && it->handler->is_on_other_stack;
    return (stack_t){.ss_sp = it->other_stack,
                     .ss_size = it->other_stack_size,
                     .ss_flags = !it->other_stack_size ? SS_DISABLE
                                 : is_on_it            ? SS_ONSTACK
                                                       : 0};
}

int rtk_signals_set_stack(rtk_thread *self, const stack_t *stack, stack_t *old) {
    enum { SMALLEST_STACK = 2048, AUTODISARM = INT32_MIN };
    stack_t before = other_stack_of(self);
    if (stack) {
        int mode = stack->ss_flags & ~AUTODISARM;
        if (before.ss_flags == SS_ONSTACK) return EPERM;
        if (mode && mode != SS_DISABLE && mode != SS_ONSTACK) return EINVAL;
        if (mode != SS_DISABLE && stack->ss_size < SMALLEST_STACK) return ENOMEM;
        self->model.signals.other_stack = mode == SS_DISABLE ? NULL : stack->ss_sp;
        self->model.signals.other_stack_size = mode == SS_DISABLE ? 0 : stack->ss_size;
    }
    if (old) *old = before;
    return 0;
}

// Also as an exception or a cancellation unwinds through the handler.
static void leave_handler(const handler_frame *frame) {
    rtk_thread *self = frame->thread;
    rtk_thread_signals *it = &self->model.signals;
    it->handler = frame->interrupted.handler;
    it->awaited = frame->interrupted.awaited;
    it->call_mask = frame->interrupted.call_mask;
    it->has_call_mask = frame->interrupted.has_call_mask;
    self->call_depth = frame->call_depth;
    rtk_annotate_set_ignores(self, frame->ignores);
}

// `pc` is where the thread was interrupted, or 0.
static void call_handler(rtk_thread *self, const struct sigaction *action, rtk_signal *signal,
                         void *context, uintptr_t pc) {
    rtk_thread_signals *it = &self->model.signals;
    int number = signal->info.si_signo;
    bool is_on_other_stack = other_stack_of(self).ss_flags == SS_ONSTACK ||
                             (action->sa_flags & SA_ONSTACK && it->other_stack_size);
    // The kernel would write the handler's frame there.
    if (is_on_other_stack && pc)
        rtk_lifetimes_check_alive(self, (uintptr_t)it->other_stack + it->other_stack_size - 1, pc);
    __attribute__((cleanup(leave_handler))) handler_frame frame = {
        self, *it, &signal->standstill, self->call_depth, is_on_other_stack, self->model.ignoring};
    rtk_annotate_set_ignores(self, (rtk_ignores){0});
    it->handler = &frame;
    it->awaited = it->has_call_mask = false;
    rtk_signal_flags_are_watched = true;
    // So a backtrace goes on from the handler to the line that it interrupted.
    if (pc && self->call_depth > self->call_floor)
        rtk_calls_enter(self, pc, rtk_call_at(self, self->call_depth)->entry, (uintptr_t)&frame);

    uint64_t own = action->sa_flags & SA_NODEFER ? 0 : RTK_SIGNAL_BIT(number);
    rtk_signals_replace_mask(self, self->signal_mask | rtk_signal_bits(&action->sa_mask) | own);
    // Linux stacks the frames of all signals that are due, so the last one's handler runs first.
    rtk_deliver(self, pc);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, &signal->info, context);
    else // The kernel passes all three in any case, and some programs count on that.
        ((void (*)(int, siginfo_t *, void *))(void (*)(void))action->sa_handler)(
            number, &signal->info, context);
}

// A profiler reads where the thread was. Its other registers aren't known here.
static void fill_context(ucontext_t *out, const rtk_thread *self, uint64_t mask, uintptr_t pc) {
    *out = (ucontext_t){.uc_stack = other_stack_of(self)};
    rtk_signal_bits_store(&out->uc_sigmask, mask);
    uintptr_t stack_pointer = self->call_depth ? rtk_call_at(self, self->call_depth)->stack_pointer
                                               : (uintptr_t)(out + 1);
#if defined(__x86_64__)
    out->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
    out->uc_mcontext.gregs[REG_RSP] = (greg_t)stack_pointer;
#else
    out->uc_mcontext.pc = pc;
    out->uc_mcontext.sp = stack_pointer;
#endif
}

static bool must_end_at_once(const rtk_thread *self) {
    return self->model.signals.cancels_at_once && rtk_cancel_is_due(self);
}

// A finding in a handler, or after an EINTR, would otherwise not mention the signal.
static void note_for_findings(const rtk_thread *self, int number, uintptr_t pc) {
    char name[32];
    rtk_signal_name(number, name, sizeof name);
    rtk_rare_cause_drop_latest(RTK_ROLE_SIGNAL);
    rtk_rare_cause_note(self, pc, RTK_ROLE_SIGNAL, "the handler of %s runs", name);
}

// Apart, so that only a thread with a signal to take needs the room for these locals.
static __attribute__((noinline)) rtk_delivered deliver_one(rtk_thread *self, uint64_t mask_after,
                                                           uintptr_t pc) {
    rtk_signal signal;
    rtk_pending_take(self, rtk_pending_due(self), &signal);
    rtk_disposition disposition = rtk_disposition_of(signal.info.si_signo);
    if (disposition == RTK_SIGNAL_IGNORED) return RTK_NO_HANDLER_RAN;
    if (disposition != RTK_SIGNAL_HANDLED) rtk_pending_report_fatal(&signal);
    struct sigaction action = rtk_action_use(self, signal.info.si_signo);
    if (rtk_run.detailed && pc) note_for_findings(self, signal.info.si_signo, pc);
    ucontext_t context;
    fill_context(&context, self, mask_after, pc);
    call_handler(self, &action, &signal, &context, pc);
    rtk_signals_replace_mask(self, rtk_signal_bits(&context.uc_sigmask));
    return action.sa_flags & SA_RESTART ? RTK_HANDLER_RESTARTS : RTK_HANDLER_INTERRUPTS;
}

static rtk_delivered deliver_signals(rtk_thread *self, uint64_t mask, uintptr_t pc) {
    rtk_delivered first = RTK_NO_HANDLER_RAN;
    for (;;) {
        calm(self);
        rtk_kernel_collect_caught();
        if (!rtk_pending_due(self)) return first;
        rtk_delivered latest = deliver_one(self, first ? self->signal_mask : mask, pc);
        if (!first) first = latest;
    }
}

rtk_delivered rtk_deliver_and_restore(rtk_thread *self, uint64_t mask, uintptr_t pc) {
    rtk_delivered delivered = deliver_signals(self, mask, pc);
    if (!delivered) rtk_signals_replace_mask(self, mask);
    if (!must_end_at_once(self)) return delivered;
    self->model.signals.was_cancelled_at_once = true;
    rtk_cancellation_point(self, pc);
    __builtin_unreachable();
}

rtk_delivered rtk_deliver(rtk_thread *self, uintptr_t pc) {
    return rtk_deliver_and_restore(self, self->signal_mask, pc);
}

void rtk_delivery_step(rtk_thread *self, uintptr_t pc) {
    rtk_step_call(self, pc);
    if (self->sched.is_interrupted && !self->sched.keeps_turn) rtk_deliver(self, pc);
}

void rtk_delivery_open_window(rtk_thread *self, uintptr_t pc) {
    if (rtk_live_threads > 1) rtk_step_call(self, pc);
}

// Only the offset in its page counts, which is the same wherever a library is loaded.
static bool passes_again(rtk_thread *self, uintptr_t pc) {
    uint64_t *passed = &self->model.signals.places_passed, before = *passed;
    *passed |= (uint64_t)1 << ((pc & 0xfff) * 0x9e3779b97f4a7c15u >> 58);
    return *passed == before;
}

static bool puts_off(rtk_thread *self, bool is_point, uintptr_t pc) {
    uint32_t *spare = &self->model.signals.steps_to_spare;
    if (rtk_delivery_is_overdue(self)) return false;
    if (*spare) {
        if (is_point || !--*spare) return false;
        return !rtk_chance(self, passes_again(self, pc) ? RTK_RARE_INTERRUPT_IN_LOOP
                                                        : RTK_RARE_INTERRUPT_NOW);
    }
    if (rtk_chance(self, RTK_RARE_LATE_INTERRUPT)) *spare = LONGEST_DELAY;
    return *spare;
}

static bool at_step(rtk_thread *self, bool is_point, uintptr_t pc) {
    // A thread that hasn't begun can't yet leave by pthread_exit. And an access that a library
    // makes through retake, such as a `free` from stdio, may be under a lock of libc's.
    if (!self->model.exit_buffer || (!is_point && !rtk_is_instrumented(self, pc))) return false;
    rtk_kernel_collect_caught();
    bool is_due = rtk_pending_due(self) || must_end_at_once(self);
    return !(is_due && puts_off(self, is_point, pc)) && rtk_deliver(self, pc);
}

static bool in_wait(rtk_thread *self, const rtk_wait *wait) {
    // Such a wait has to tidy up before the thread ends, whatever the type of its cancellation.
    if (!wait->is_cancellable) return rtk_deliver(self, wait->pc), false;
    deliver_signals(self, self->signal_mask, wait->pc);
    return rtk_cancel_is_due(self);
}

void rtk_delivery_prepare(void) {
    rtk_interrupts.at_step = at_step;
    rtk_interrupts.in_wait = in_wait;
}

bool rtk_signals_call_handler(rtk_thread *self, siginfo_t *info, void *context) {
    int number = info->si_signo;
    rtk_disposition disposition = rtk_disposition_of(number);
    // The kernel lets a program ignore a signal that is sent, but not a fault.
    if (disposition == RTK_SIGNAL_IGNORED) return info->si_code <= 0 && number != SIGABRT;
    if (disposition != RTK_SIGNAL_HANDLED) return false;
    // Fibers share main's signal stack, where their handlers' locals would seem to race.
    if (rtk_backend_in_use == &rtk_backend_fibers && rtk_self->stack_index)
        rtk_run_ask_for_threads("handles a signal in a second thread");
    struct sigaction action = rtk_action_use(self, number);
    rtk_signal signal = {.info = *info};
    if (info->si_code <= 0) signal.info.si_pid = rtk_identity_seen(info->si_pid);
    uint64_t mask = self->signal_mask;
    rtk_kernel_copy_mask(self); // The kernel has blocked the signal, which must get through again.
    call_handler(self, &action, &signal, context, 0);
    rtk_signals_replace_mask(self, mask);
    return true;
}

void rtk_signals_blame_deadlock(rtk_thread *self) {
    const handler_frame *frame = self->model.signals.handler;
    while (frame && frame->standstill->thread != self) frame = frame->interrupted.handler;
    if (!frame) return;
    const rtk_standstill *was = frame->standstill;
    self->call_depth = was->call_depth;
    self->library_call = was->library_call;
    self->sched.wait = was->wait;
    rtk_queue_move(self, was->state);
    rtk_stuck_report();
}
