// arenas.c: an arena lasts for the run, since its tasks may outlive its handle.
#include "subject/model/tbb/arenas.h"

#include "subject/base/assert.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/processors.h"
#include "subject/model/sync.h"
#include "subject/model/tbb/floating_point.h"

uint64_t rtk_tbb_key;

static rtk_tbb_arena *busy;

rtk_tbb_arena *rtk_tbb_arena_new(int concurrency, int reserved) {
    int slots = concurrency == 1 && reserved ? 2 : concurrency;
    if (slots > RTK_MAX_LIVE_THREADS) slots = RTK_MAX_LIVE_THREADS;
    rtk_tbb_arena *arena = rtk_take(sizeof *arena + (size_t)slots * sizeof *arena->slots);
    arena->concurrency = concurrency;
    arena->reserved = reserved < concurrency ? reserved : concurrency;
    arena->slot_count = slots;
    arena->floating_point = rtk_tbb_floating_point();
    return arena;
}

// A shared library's constructor runs outside control, and gets its arenas from the real library.
static bool is_modelled(const rtk_tbb_arena *arena) {
    return (uintptr_t)arena - RTK_OWN < RTK_RESERVED_END - RTK_OWN;
}

rtk_tbb_arena *rtk_tbb_arena_of(rtk_tbb_arena_handle *handle) {
    if (is_modelled(handle->arena)) return handle->arena;
    if (handle->concurrency < 1) handle->concurrency = rtk_processors_count();
    return handle->arena = rtk_tbb_arena_new(handle->concurrency, (int)handle->reserved);
}

bool rtk_tbb_arena_attach(rtk_tbb_arena_handle *handle) {
    const rtk_tbb_seat *seat = rtk_tbb_self()->scope.seat;
    if (!seat) return false;
    handle->arena = seat->arena;
    handle->concurrency = seat->arena->concurrency;
    handle->reserved = (unsigned)seat->arena->reserved;
    return true;
}

int rtk_tbb_arena_concurrency(const rtk_tbb_arena_handle *handle) {
    const rtk_tbb_seat *seat = rtk_tbb_self()->scope.seat;
    const rtk_tbb_arena *arena = handle ? handle->arena : seat ? seat->arena : NULL;
    if (!is_modelled(arena))
        return handle && handle->concurrency > 0 ? handle->concurrency : rtk_processors_count();
    return arena->concurrency == 1 && arena->needs_a_worker ? arena->slot_count
                                                            : arena->concurrency;
}

int rtk_tbb_arena_slot(const rtk_tbb_arena *arena) {
    const rtk_tbb_seat *seat = rtk_tbb_self()->scope.seat;
    return seat && (!arena || seat->arena == arena) ? seat->slot : RTK_TBB_NO_SLOT;
}

// To take over another thread's slot orders the two, which could hide a race. So a worker looks
// first for the slot that it had before, and then for one that nobody has had.
int rtk_tbb_arena_vacancy(const rtk_thread *self, const rtk_tbb_arena *arena, bool is_worker) {
    int end = is_worker || arena->slot_count < arena->concurrency ? arena->slot_count
                                                                  : arena->concurrency;
    int found = -1;
    for (int i = is_worker ? arena->reserved : 0; i < end; i++) {
        const rtk_tbb_slot *slot = &arena->slots[i];
        if (slot->is_taken) continue;
        if (!is_worker || slot->user == self->id + 1) return i;
        if (found < 0 || (arena->slots[found].user && !slot->user)) found = i;
    }
    return found;
}

void rtk_tbb_arena_occupy(rtk_thread *self, const rtk_tbb_seat *seat) {
    rtk_tbb_slot *slot = &seat->arena->slots[seat->slot];
    RTK_ASSERT(!slot->is_taken);
    if (slot->user)
        rtk_order_acquire(self, slot);
    else
        rtk_order_forget(slot);
    slot->is_taken = true;
    slot->user = self->id + 1;
}

void rtk_tbb_arena_vacate(rtk_thread *self, const rtk_tbb_seat *seat) {
    rtk_tbb_slot *slot = &seat->arena->slots[seat->slot];
    slot->is_taken = false;
    rtk_order_release(self, slot);
    rtk_jobs_wake(&rtk_tbb_key);
}

rtk_tbb_arena *rtk_tbb_busy_arenas(void) {
    return busy;
}

static rtk_tbb_arena **place_among_busy(const rtk_tbb_arena *arena) {
    rtk_tbb_arena **place = &busy;
    while (*place != arena) place = &(*place)->next_busy;
    return place;
}

void rtk_tbb_arena_push(rtk_thread *self, rtk_tbb_arena *arena, rtk_tbb_deque *deque,
                        rtk_tbb_job job) {
    rtk_tbb_job *it = rtk_take(sizeof *it);
    *it = job;
    it->older = deque->newest;
    *(deque->newest ? &deque->newest->newer : &deque->oldest) = it;
    deque->newest = it;
    if (arena->pending++ == 0) {
        arena->next_busy = NULL;
        *place_among_busy(NULL) = arena;
    }
    rtk_order_forget(it);
    rtk_order_release(self, it);
    rtk_jobs_wake(&rtk_tbb_key);
}

typedef struct candidate {
    rtk_tbb_deque *deque;
    rtk_tbb_job *job;
} candidate;

static candidate look_in(rtk_tbb_deque *deque, const rtk_tbb_scope *scope, bool is_own) {
    rtk_tbb_job *job = is_own ? deque->newest : deque->oldest;
    while (job && scope->isolation && job->isolation != scope->isolation)
        job = is_own ? job->older : job->newer;
    return (candidate){deque, job};
}

static candidate steal(rtk_thread *self, const rtk_tbb_scope *scope) {
    enum { MOST_VICTIMS = 16 };
    rtk_tbb_arena *arena = scope->seat->arena;
    candidate found[MOST_VICTIMS + 1];
    size_t count = 0;
    // A wait inside a task leaves the queue alone, as in TBB.
    if (!scope->context) count += (found[count] = look_in(&arena->queue, scope, false)).job != NULL;
    for (int i = 0; i < arena->slot_count && count < MOST_VICTIMS; i++)
        count += (found[count] = look_in(&arena->slots[i].jobs, scope, false)).job != NULL;
    return count ? found[rtk_choose(self, count)] : (candidate){0};
}

bool rtk_tbb_arena_take(rtk_thread *self, const rtk_tbb_scope *scope, rtk_tbb_job *out) {
    rtk_tbb_arena *arena = scope->seat->arena;
    if (!arena->pending) return false;
    candidate it = look_in(&arena->urgent, scope, false);
    if (!it.job) it = look_in(&arena->slots[scope->seat->slot].jobs, scope, true);
    if (!it.job) it = steal(self, scope);
    if (!it.job) return false;

    *(it.job->older ? &it.job->older->newer : &it.deque->oldest) = it.job->newer;
    *(it.job->newer ? &it.job->newer->older : &it.deque->newest) = it.job->older;
    if (--arena->pending == 0) *place_among_busy(arena) = arena->next_busy;
    rtk_order_acquire(self, it.job);
    *out = *it.job;
    rtk_give(it.job, sizeof *it.job);
    return true;
}
