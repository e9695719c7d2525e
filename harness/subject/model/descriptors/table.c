// table.c: which description each number refers to, and when a description is closed.
#include "subject/model/descriptors/table.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/detect/descriptor_races.h"
#include "subject/detect/happens_before.h"
#include "subject/run/run.h"
#include "subject/sched/queues.h"

// The model's own descriptors start here: above most programs', and below the usual limit.
enum { FIRST_HIDDEN = 896 };

// The descriptions that a thread's call is waiting for.
typedef struct holds {
    rtk_description **items;
    uint32_t count, capacity;
} holds;

static struct {
    rtk_description **by_number;
    uint32_t capacity;
    holds *by_thread;
    uint32_t thread_capacity;
    // Descriptions that have no number, but that a call still waits for. Each has a hidden carrier.
    rtk_description *lingering;
} table;

static ino_t inode_of(int number) {
    struct stat status = {0};
    RTK_SYSCALL(SYS_fstat, number, &status);
    return status.st_ino;
}

void *rtk_description_new(const rtk_description_kind *kind, size_t size) {
    RTK_ASSERT(kind->what && kind->ready && size >= sizeof(rtk_description));
    rtk_description *it = rtk_take(size);
    it->kind = kind;
    it->carrier = -1;
    return it;
}

rtk_description *rtk_description_listed(int number) {
    return number >= 0 && (uint32_t)number < table.capacity ? table.by_number[number] : NULL;
}

int rtk_description_limit(void) {
    return (int)table.capacity;
}

bool rtk_description_matches(const rtk_description *it, int number) {
    return it->inode == inode_of(number);
}

static bool holds_it(const rtk_thread *thread, const rtk_description *it) {
    // A thread that a handler has made jump out of its call has never ended that call.
    if (!thread || thread->id >= table.thread_capacity) return false;
    if (thread != rtk_self && !rtk_description_is_awaited_by(thread)) return false;
    const holds *held = &table.by_thread[thread->id];
    for (uint32_t i = 0; i < held->count; i++)
        if (held->items[i] == it) return true;
    return false;
}

static bool is_held(const rtk_description *it) {
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (holds_it(thread, it)) return true;
    RTK_EACH (thread, RTK_THREAD_READY)
        if (holds_it(thread, it)) return true;
    return holds_it(rtk_self, it);
}

static bool stop_lingering(rtk_description *it) {
    for (rtk_description **link = &table.lingering; *link; link = &(*link)->next_lingering) {
        if (*link != it) continue;
        *link = it->next_lingering;
        RTK_SYSCALL(SYS_close, it->carrier);
        it->carrier = -1;
        return true;
    }
    return false;
}

static void linger(rtk_description *it, int number) {
    it->carrier = (int)RTK_SYSCALL(SYS_fcntl, number, F_DUPFD_CLOEXEC, FIRST_HIDDEN);
    if (it->carrier < 0)
        rtk_run_give_up("retake needs a descriptor above %d for itself; raise `ulimit -n`",
                        FIRST_HIDDEN);
    it->next_lingering = table.lingering;
    table.lingering = it;
}

void rtk_description_close_if_unused(rtk_description *it) {
    if (it->numbers || it->in_flight || it->carrier >= 0 || it->is_closed) return;
    it->is_closed = true;
    rtk_epoll_forget(it, false);
    if (it->kind->close) it->kind->close(it);
}

static void unlist(int number, bool is_open) {
    rtk_description *it = table.by_number[number];
    RTK_ASSERT(it && it->numbers);
    table.by_number[number] = NULL;
    // Whichever close is the last, the peer sees the end only after all of them.
    if (it->peer && rtk_self) rtk_order_release(rtk_self, it->peer);
    if (--it->numbers == 0) {
        it->carrier = -1;
        if (is_open && is_held(it)) linger(it, number);
        rtk_description_close_if_unused(it);
    } else if (it->carrier == number) {
        for (it->carrier = 0; table.by_number[it->carrier] != it;) it->carrier++;
    }
    rtk_description_wake_all();
}

void rtk_description_remove_number(int number) {
    unlist(number, true);
}

int rtk_description_add_number(rtk_description *it, int number) {
    RTK_ASSERT(number >= 0 && !it->is_closed);
    // The kernel had the number free, so whatever we have under it was closed unseen.
    if (rtk_description_listed(number)) unlist(number, false);
    rtk_descriptor_races_forget(number);
    RTK_RESERVE(table.by_number, table.capacity, (uint32_t)number);
    table.by_number[number] = it;
    if (it->numbers++ == 0) {
        stop_lingering(it);
        it->carrier = number;
        it->inode = inode_of(number);
    }
    return number;
}

void rtk_description_disown(rtk_description *it) {
    for (uint32_t i = 0; i < table.capacity; i++)
        if (table.by_number[i] == it) table.by_number[i] = NULL;
    stop_lingering(it);
    it->numbers = 0;
    it->carrier = -1;
    it->is_closed = true;
    rtk_epoll_forget(it, true);
    rtk_description_wake_all();
}

// libc closes descriptors without our `close`, and the number may since have gone to another file.
rtk_description *rtk_description_of(int number) {
    rtk_description *it = rtk_description_listed(number);
    if (!it || rtk_description_matches(it, number)) return it;
    unlist(number, false);
    return NULL;
}

int rtk_description_next_hidden(unsigned number) {
    int lowest = -1;
    for (const rtk_description *it = table.lingering; it; it = it->next_lingering)
        if ((unsigned)it->carrier >= number && (lowest < 0 || it->carrier < lowest))
            lowest = it->carrier;
    return lowest;
}

void rtk_description_hold(rtk_thread *self, rtk_description *it) {
    if (holds_it(self, it)) return;
    RTK_RESERVE(table.by_thread, table.thread_capacity, self->id);
    holds *held = &table.by_thread[self->id];
    RTK_RESERVE(held->items, held->capacity, held->count);
    held->items[held->count++] = it;
}

void rtk_description_end_call(rtk_thread *self) {
    if (self->id < table.thread_capacity) table.by_thread[self->id].count = 0;
    rtk_description_close_abandoned();
}

void rtk_description_close_abandoned(void) {
    for (rtk_description *it = table.lingering; it;) {
        if (is_held(it)) {
            it = it->next_lingering;
            continue;
        }
        stop_lingering(it);
        rtk_description_close_if_unused(it);
        rtk_description_wake_all();
        it = table.lingering;
    }
}

bool rtk_descriptors_is_own(int descriptor) {
    return rtk_description_of(descriptor) != NULL;
}

bool rtk_descriptors_is_listed(int descriptor) {
    return rtk_description_listed(descriptor) != NULL;
}

void rtk_descriptors_close_all(void) {
    for (uint32_t i = 0; i < table.capacity; i++)
        if (table.by_number[i]) RTK_SYSCALL(SYS_close, i);
    for (const rtk_description *it = table.lingering; it; it = it->next_lingering)
        RTK_SYSCALL(SYS_close, it->carrier);
}
