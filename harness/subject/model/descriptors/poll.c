// poll.c: poll and select, which both become a list of watches.
#include <limits.h>
#include <sys/resource.h>

#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/access.h"
#include "subject/model/descriptors/polling.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/time.h"
#include "subject/run/elapsed.h"

typedef struct watch {
    int number;
    uint32_t wanted, found;
    rtk_description *description; // As of the last time that the number was looked up.
} watch;

typedef struct watch_list {
    rtk_poller poller;
    watch *watches;
    size_t count;
    bool is_select, has_waited;
} watch_list;

long rtk_poller_run(rtk_poller *it, const rtk_io *call, rtk_patience patience) {
    struct timespec *span = patience.span;
    if (span && (span->tv_sec < 0 || !rtk_time_is_valid(span))) return -EINVAL;
    uint64_t deadline_ns = rtk_deadline_after(span);
    uint64_t saved_mask = rtk_wait_swap_mask(call->self, patience.mask);
    bool is_last = deadline_ns <= rtk_elapsed.now_ns, never_waits = is_last;
    long result;
    while ((result = it->look(it, call, is_last)) == 0) {
        // Even a call that doesn't wait lets in the signals that its mask allows.
        if (is_last && !(never_waits && patience.mask)) break;
        if (!is_last) it->prepare(it, call);
        rtk_wait_end end = rtk_description_await_change(call, it->what, it->due_ns, deadline_ns,
                                                        RTK_RESTART_NEVER);
        if (end == RTK_WAIT_INTERRUPTED) result = -EINTR;
        if (is_last || result) break;
        is_last = end == RTK_WAIT_TIMED_OUT;
    }
    rtk_description_end_call(call->self);
    if (span) rtk_descriptors_time_left(deadline_ns, span);
    rtk_wait_restore_mask(call->self, saved_mask, call->pc);
    if (result == 0 && never_waits) rtk_description_pass_time(call, it->due_ns);
    return result;
}

static void note_due(watch_list *list, rtk_description *description) {
    uint64_t due_ns = rtk_description_due_ns(description);
    if (due_ns < list->poller.due_ns) list->poller.due_ns = due_ns;
}

// The kernel sleeps on descriptions, not on numbers. So to close a number doesn't wake the call.
static bool would_be_woken(watch_list *list) {
    for (watch *it = list->watches; it < list->watches + list->count; it++) {
        rtk_description *held = it->description;
        if (held && (held->is_closed || held->kind->ready(held) & it->wanted)) return true;
        note_due(list, held);
    }
    return false;
}

static long look(rtk_poller *poller, const rtk_io *call, bool is_last) {
    watch_list *list = (watch_list *)poller;
    poller->due_ns = RTK_NEVER;
    if (list->has_waited && !is_last && !would_be_woken(list)) return 0;
    long count = 0;
    for (watch *it = list->watches; it < list->watches + list->count; it++) {
        if (it->number < 0) continue;
        rtk_description *own = it->description = list->has_waited
                                                     ? rtk_description_of(it->number)
                                                     : rtk_description_use(call, it->number);
        it->found = (own ? own->kind->ready(own) : rtk_kernel_events(it->number)) & it->wanted;
        if (it->found & POLLNVAL && list->is_select && !list->has_waited) return -EBADF;
        if (own && it->found & ~(RTK_WRITABLE | POLLWRBAND)) rtk_order_acquire(call->self, own);
        note_due(list, own);
        count += it->found != 0;
    }
    return count;
}

static void prepare(rtk_poller *poller, const rtk_io *call) {
    watch_list *list = (watch_list *)poller;
    list->has_waited = true;
    for (watch *it = list->watches; it < list->watches + list->count; it++) {
        if (it->number < 0) continue;
        rtk_description_require_inside(call, it->description, it->number);
        rtk_description_hold(call->self, it->description);
    }
}

static watch_list begin(const rtk_io *call, size_t most) {
    rtk_step_sync(call->self, call->pc);
    rtk_cancellation_point(call->self, call->pc);
    rtk_description_end_call(call->self);
    return (watch_list){{"a descriptor to be ready", look, prepare, RTK_NEVER},
                        .watches = rtk_take(most * sizeof(watch))};
}

static size_t most_descriptors(void) {
    struct rlimit limit = {0};
    RTK_SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
    return limit.rlim_cur;
}

long rtk_poll(const rtk_io *call, struct pollfd *list, nfds_t count, rtk_patience patience) {
    if (count > FD_SETSIZE && count > most_descriptors()) return -EINVAL;
    if (count && !list) return -EFAULT;
    rtk_on_call_range(list, count * sizeof *list, RTK_READ, call->pc);
    watch_list it = begin(call, count);
    for (; it.count < count; it.count++)
        it.watches[it.count] =
            (watch){list[it.count].fd,
                    .wanted = (uint16_t)list[it.count].events | POLLHUP | POLLERR | POLLNVAL};
    long result = rtk_poller_run(&it.poller, call, patience);
    for (size_t i = 0; i < count && result != -EINVAL; i++) {
        rtk_on_call_answer(call->self, &list[i].revents, sizeof list[i].revents, call->pc);
        list[i].revents = (short)it.watches[i].found;
    }
    rtk_give(it.watches, count * sizeof(watch));
    return result;
}

// A set may be shorter or longer than an fd_set, so it is read in words, and only as far as needed.
enum { WORD_BITS = sizeof(unsigned long) * CHAR_BIT };

static bool has(const fd_set *set, int number) {
    return set && ((const unsigned long *)set)[number / WORD_BITS] >> number % WORD_BITS & 1;
}

// Leaves in the set those of its descriptors that have any of `events`. Returns how many.
static long fill_set(const rtk_io *call, fd_set *set, int count, const watch_list *list,
                     uint32_t mark, uint32_t events) {
    unsigned long *words = (unsigned long *)set;
    const watch *at = list->watches, *end = at + list->count;
    long ready = 0;
    for (int word = 0; word * WORD_BITS < count; word++) {
        unsigned long bits = 0;
        for (; at < end && at->number / WORD_BITS == word; at++)
            if (at->wanted & mark && at->found & events) bits |= 1ul << at->number % WORD_BITS;
        rtk_on_call_answer(call->self, &words[word], sizeof bits, call->pc);
        words[word] = bits;
        ready += __builtin_popcountl(bits);
    }
    return ready;
}

long rtk_select(const rtk_io *call, int count, fd_set *sets[3], rtk_patience patience) {
    // Each set's first event is one that no other set has, and marks a watch as being in that set.
    static const uint32_t marks[3] = {POLLIN, POLLOUT, POLLPRI};
    static const uint32_t others[3] = {POLLRDNORM | POLLRDBAND | POLLHUP | POLLERR | POLLNVAL,
                                       POLLWRNORM | POLLWRBAND | POLLERR | POLLNVAL, POLLNVAL};
    if (count < 0) return -EINVAL;
    // The kernel stops at the end of its table, so programs get away with passing their limit.
    int highest = rtk_description_limit() > FD_SETSIZE ? rtk_description_limit() : FD_SETSIZE;
    if (count > highest) count = highest;
    size_t most = 0, words = ((size_t)count + WORD_BITS - 1) / WORD_BITS;
    for (int i = 0; i < 3; i++)
        if (sets[i]) rtk_on_call_range(sets[i], words * sizeof(long), RTK_READ, call->pc);
    for (int number = 0; number < count; number++)
        most += has(sets[0], number) || has(sets[1], number) || has(sets[2], number);
    watch_list it = begin(call, most);
    it.is_select = true;
    for (int number = 0; number < count && it.count < most; number++) {
        uint32_t wanted = 0;
        for (int i = 0; i < 3; i++) wanted |= has(sets[i], number) ? marks[i] | others[i] : 0;
        if (wanted) it.watches[it.count++] = (watch){number, .wanted = wanted};
    }
    long result = rtk_poller_run(&it.poller, call, patience);
    if (result > 0) result = 0;
    for (int i = 0; i < 3 && result >= 0; i++)
        if (sets[i]) result += fill_set(call, sets[i], count, &it, marks[i], marks[i] | others[i]);
    rtk_give(it.watches, most * sizeof(watch));
    return result;
}
