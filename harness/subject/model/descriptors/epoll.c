// epoll.c: an epoll set, with a ready list as the kernel has.
//
// An item goes on the list when its description is notified. epoll_wait asks each listed item what
// events it has now, and puts it back unless it is edge-triggered.
//
// Each item is in the kernel's set too, always edge-triggered and with the item's address as its
// data. That gives epoll_ctl the kernel's own errors. And it tells us of the edges on descriptions
// that the kernel carries, even those of a write that we didn't see.
#include <limits.h>

#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/ownership/reach.h"
#include "subject/model/access.h"
#include "subject/model/descriptors/polling.h"
#include "subject/model/descriptors/table.h"

typedef struct rtk_epoll_item item;

typedef struct epoll_set {
    rtk_description description;
    item *items;
    item *first_ready, *last_ready;
} epoll_set;

// An item is the key by which epoll_ctl happens before the epoll_wait that returns it.
struct rtk_epoll_item {
    epoll_set *set;          // NULL once it is removed.
    rtk_description *target; // NULL for a descriptor that isn't the run's own.
    int number;
    uint32_t events; // 0 once a one-shot item has fired.
    epoll_data_t data;
    bool is_listed;
    item *next, *next_ready, *next_watcher;
};

static const rtk_description_kind kind;
static item *outside_watchers; // The items that have no target.

static item **watchers_of(rtk_description *target) {
    return target ? &target->watchers : &outside_watchers;
}

static void append(item *it) {
    epoll_set *set = it->set;
    it->is_listed = true;
    it->next_ready = NULL;
    *(set->first_ready ? &set->last_ready->next_ready : &set->first_ready) = it;
    set->last_ready = it;
}

static void list(item *it) {
    if (!it->set || !it->events) return;
    if (!it->is_listed) append(it);
    rtk_description_notify(&it->set->description, POLLIN);
}

void rtk_epoll_notify(rtk_description *it, uint32_t events) {
    for (item *watcher = it->watchers; watcher; watcher = watcher->next_watcher)
        if (watcher->events & events) list(watcher);
}

// The item may stay on the ready list, and the kernel may still name it, so it is never freed.
static void remove_item(item *it) {
    item **link = &it->set->items;
    while (*link != it) link = &(*link)->next;
    *link = it->next;
    for (link = watchers_of(it->target); *link != it;) link = &(*link)->next_watcher;
    *link = it->next_watcher;
    it->set = NULL;
}

static void watch(item *it, rtk_description *target) {
    it->target = target;
    it->next_watcher = *watchers_of(target);
    *watchers_of(target) = it;
}

void rtk_epoll_forget(rtk_description *it, bool is_disowned) {
    for (item *watcher; (watcher = it->watchers);) {
        if (!is_disowned) {
            remove_item(watcher);
            continue;
        }
        it->watchers = watcher->next_watcher;
        watch(watcher, NULL);
    }
}

void rtk_epoll_forget_outside(int number) {
    for (item *it = outside_watchers, *next; it; it = next) {
        next = it->next_watcher;
        if (it->number == number) remove_item(it);
    }
}

static uint32_t events_of(const item *it) {
    if (!it->set || !it->events) return 0;
    rtk_description *target = it->target;
    return (target ? target->kind->ready(target) : rtk_kernel_events(it->number)) & it->events &
           ~POLLNVAL;
}

// Lists the items whose edges nobody has told us of: the kernel's, and those of time.
static void catch_up(epoll_set *set) {
    enum { BATCH = 32 };
    struct epoll_event edges[BATCH];
    for (long count = BATCH; count == BATCH;) {
        count = RTK_SYSCALL(SYS_epoll_pwait, set->description.carrier, edges, BATCH, 0);
        for (long i = 0; i < count; i++) {
            item *it = edges[i].data.ptr;
            if (!it->target || it->target->kind->is_in_kernel) list(it);
        }
    }
    for (item *it = set->items; it; it = it->next)
        if (it->target && it->target->kind->due_ns) it->target->kind->ready(it->target);
}

static uint32_t ready(rtk_description *description) {
    epoll_set *set = (epoll_set *)description;
    catch_up(set);
    for (const item *it = set->first_ready; it; it = it->next_ready)
        if (events_of(it)) return RTK_READABLE;
    return 0;
}

static uint64_t due_ns(rtk_description *description) {
    uint64_t first_ns = RTK_NEVER;
    for (const item *it = ((epoll_set *)description)->items; it; it = it->next) {
        uint64_t its_ns = it->events ? rtk_description_due_ns(it->target) : RTK_NEVER;
        if (its_ns < first_ns) first_ns = its_ns;
    }
    return first_ns;
}

static int member_outside(rtk_description *description) {
    for (const item *it = ((epoll_set *)description)->items; it; it = it->next) {
        if (!it->events) continue;
        if (!it->target || it->target->is_shared) return it->number;
        int inner = it->target->kind == &kind ? member_outside(it->target) : -1;
        if (inner >= 0) return inner;
    }
    return -1;
}

static void close_set(rtk_description *description) {
    epoll_set *set = (epoll_set *)description;
    while (set->items) remove_item(set->items);
}

static const rtk_description_kind kind = {"an epoll set", .ready = ready, .due_ns = due_ns,
                                          .member_outside = member_outside, .close = close_set};

// epoll_wait would give the program each item's data back.
static void add_roots(void) {
    for (int number = 0; number < rtk_description_limit(); number++) {
        const rtk_description *listed = rtk_description_listed(number);
        if (!listed || listed->kind != &kind) continue;
        for (const item *it = ((const epoll_set *)listed)->items; it; it = it->next)
            rtk_reach_add_root((uintptr_t)it->data.ptr);
    }
}

long rtk_epoll_create(const rtk_io *call, int flags) {
    rtk_reach_on_survey(add_roots);
    rtk_description_step(call);
    long number = RTK_SYSCALL(SYS_epoll_create1, flags);
    if (number < 0) return number;
    return rtk_description_add_number(rtk_description_new(&kind, sizeof(epoll_set)), (int)number);
}

static item *find(const epoll_set *set, rtk_description *target, int number) {
    item *it = *watchers_of(target);
    while (it && (it->set != set || it->number != number)) it = it->next_watcher;
    return it;
}

long rtk_epoll_control(const rtk_io *call, int operation, int number,
                       const struct epoll_event *event) {
    if (event && operation != EPOLL_CTL_DEL)
        rtk_on_call_range(event, sizeof *event, RTK_READ, call->pc);
    rtk_description *description = rtk_description_enter(call, 0);
    rtk_description *target = rtk_description_use(call, number);
    if (!description || description->kind != &kind) {
        long result = RTK_OUTSIDE_CALL(SYS_epoll_ctl, call->descriptor, operation, number, event);
        if (result == 0 && target && !target->kind->is_in_kernel)
            rtk_run_give_up("'%s' called %s on a set that was made outside control",
                            rtk_name_text(call->self->name), call->name);
        return result;
    }
    if (!event && operation != EPOLL_CTL_DEL) return -EFAULT;
    epoll_set *set = (epoll_set *)description;
    item *known = find(set, target, number);
    bool is_new = !known || operation == EPOLL_CTL_ADD;
    item *it = is_new ? rtk_take(sizeof *it) : known;
    uint32_t events = event ? event->events : 0;
    // One-shot is the model's work, but the kernel must still refuse it beside EPOLLEXCLUSIVE.
    struct epoll_event edge = {
        (events & EPOLLEXCLUSIVE ? events : events & ~EPOLLONESHOT) | EPOLLET, {.ptr = it}};
    long error = RTK_SYSCALL(SYS_epoll_ctl, call->descriptor, operation, number, &edge);
    if (error && is_new) rtk_give(it, sizeof *it);
    if (error) return error;
    // To add succeeds for an item that we know only if its descriptor was closed unseen.
    if (known && operation != EPOLL_CTL_MOD) remove_item(known);
    if (operation == EPOLL_CTL_DEL) return 0;
    if (is_new) {
        *it = (item){set, .number = number, .next = set->items};
        set->items = it;
        watch(it, target);
    }
    it->events = events | EPOLLERR | EPOLLHUP;
    it->data = event->data;
    rtk_order_release(call->self, it);
    // The kernel reports an edge for what it carries, and one is all that the item may get.
    if (target && !target->kind->is_in_kernel && events_of(it)) list(it);
    rtk_description_wake_all();
    return 0;
}

typedef struct collector {
    rtk_poller poller;
    epoll_set *set;
    struct epoll_event *events;
    int capacity;
} collector;

static long collect(rtk_poller *poller, const rtk_io *call, bool is_last) {
    (void)is_last;
    const collector *into = (collector *)poller;
    epoll_set *set = into->set;
    if (set->description.is_closed) return -EBADF;
    catch_up(set);
    long count = 0;
    for (const item *last = set->last_ready, *done = NULL;
         set->first_ready && done != last && count < into->capacity;) {
        item *it = set->first_ready;
        uint32_t events = events_of(it);
        set->first_ready = it->next_ready;
        it->is_listed = false;
        done = it;
        if (!events) continue;
        into->events[count++] = (struct epoll_event){events, it->data};
        rtk_order_acquire(call->self, it);
        if (it->target && events & ~(RTK_WRITABLE | POLLWRBAND))
            rtk_order_acquire(call->self, it->target);
        rtk_effects.changes += (it->events & (EPOLLONESHOT | EPOLLET)) != 0;
        if (it->events & EPOLLONESHOT) it->events = 0;
        if (it->events && !(it->events & EPOLLET)) append(it);
    }
    poller->due_ns = due_ns(&set->description);
    return count;
}

static void prepare(rtk_poller *poller, const rtk_io *call) {
    rtk_description *set = &((collector *)poller)->set->description;
    rtk_description_require_inside(call, set, call->descriptor);
    rtk_description_hold(call->self, set);
}

static long wait_outside(const rtk_io *call, struct epoll_event *events, int capacity,
                         const struct timespec *span) {
    long count = RTK_OUTSIDE_CALL(SYS_epoll_pwait, call->descriptor, events, capacity, 0);
    if (count == 0 && (!span || span->tv_sec || span->tv_nsec))
        rtk_description_require_inside(call, NULL, call->descriptor);
    return count;
}

long rtk_epoll_wait(const rtk_io *call, struct epoll_event *events, int capacity,
                    rtk_patience patience) {
    rtk_step_sync(call->self, call->pc);
    rtk_cancellation_point(call->self, call->pc);
    rtk_description_end_call(call->self);
    rtk_description *description = rtk_description_use(call, call->descriptor);
    if (!description) return wait_outside(call, events, capacity, patience.span);
    if (description->kind != &kind || capacity <= 0 || capacity > INT_MAX / (int)sizeof *events)
        return -EINVAL;
    if (!events) return -EFAULT;
    collector it = {
        {kind.what, collect, prepare, RTK_NEVER}, (epoll_set *)description, events, capacity};
    long count = rtk_poller_run(&it.poller, call, patience);
    if (count > 0) rtk_on_call_range(events, (size_t)count * sizeof *events, RTK_WRITE, call->pc);
    return count;
}
