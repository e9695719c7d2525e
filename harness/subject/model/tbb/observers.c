// observers.c: an arena has a list of watches, oldest first. One that has been turned off stays in
// the list, since another thread may be passing through it.
#include "subject/model/tbb/observers.h"

#include "subject/model/jobs/jobs.h"
#include "subject/model/sync.h"
#include "subject/model/tbb/arenas.h"

typedef struct rtk_tbb_watch {
    rtk_tbb_observer *observer; // NULL once it is off.
    uint64_t serial;
    int calls; // In progress. Its address is the key of their ends.
    struct rtk_tbb_watch *next;
} watch;

static void tell(rtk_thread *self, watch *it, bool enters, uintptr_t pc) {
    rtk_tbb_observer *observer = it->observer;
    if (!observer) return;
    it->calls++;
    rtk_order_acquire(self, it);
    rtk_lifetimes_check_alive(self, (uintptr_t)observer, pc);
    (enters ? observer->methods->enter : observer->methods->leave)(observer,
                                                                   rtk_tbb_self()->is_worker);
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    rtk_order_release(self, &it->calls);
    it->calls--;
    rtk_jobs_wake(&rtk_tbb_key);
}

void rtk_tbb_observers_enter(rtk_thread *self, rtk_tbb_seat *seat, uintptr_t pc) {
    for (watch *it = seat->arena->watches; it; it = it->next) {
        if (it->serial <= seat->watches_told) continue;
        seat->watches_told = it->serial;
        tell(self, it, true, pc);
    }
}

void rtk_tbb_observers_leave(rtk_thread *self, const rtk_tbb_seat *seat, uintptr_t pc) {
    for (watch *it = seat->arena->watches; it && it->serial <= seat->watches_told; it = it->next)
        tell(self, it, false, pc);
}

static void turn_on(rtk_thread *self, rtk_tbb_observer *observer, uintptr_t pc) {
    enum { INITIALIZED = 2 };
    static uint64_t serials;
    rtk_tbb_seat *seat = rtk_tbb_seated()->scope.seat;
    rtk_tbb_arena *arena = observer->arena ? rtk_tbb_arena_of(observer->arena) : seat->arena;
    if (observer->arena) observer->arena->state = INITIALIZED;
    watch **last = &arena->watches;
    while (*last) last = &(*last)->next;
    *last = observer->watch = rtk_take(sizeof(watch));
    **last = (watch){observer, .serial = ++serials};
    rtk_order_release(self, *last);
    if (seat->arena == arena) rtk_tbb_observers_enter(self, seat, pc);
}

void rtk_tbb_observe(rtk_thread *self, rtk_tbb_observer *observer, bool is_on, uintptr_t pc) {
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    watch *it = observer->watch;
    if (is_on && !it) turn_on(self, observer, pc);
    if (is_on || !it) return;
    observer->watch = NULL;
    it->observer = NULL;
    while (it->calls) rtk_jobs_wait(self, &rtk_tbb_key, "an observer's callback to return", pc);
    rtk_order_acquire(self, &it->calls);
}
