// teams.c: each thread that starts regions has a crew of workers, and gives each the same number in
// every region, so that threadprivate data lasts from one region to the next.
#include "subject/model/openmp/teams.h"

#include "subject/base/assert.h"
#include "subject/model/atomics.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/openmp/depend.h"
#include "subject/model/openmp/loops.h"
#include "subject/model/openmp/tasks.h"
#include "subject/model/sync.h"
#include "subject/model/threads.h"

typedef struct worker {
    pthread_t handle;
    rtk_omp_member *assignment;
    bool is_dismissed;
} worker;

typedef struct thread_state {
    rtk_omp_member *member;
    worker **crew;
    uint32_t hired, capacity;
    uint32_t busy; // In the regions that this thread has open.
} thread_state;

static void dismiss_crew(void *record) {
    thread_state *state = record;
    for (uint32_t i = state->busy; i < state->hired; i++) {
        state->crew[i]->is_dismissed = true;
        rtk_jobs_wake(state->crew[i]);
        rtk_join(rtk_self, state->crew[i]->handle, NULL, RTK_NEVER, 0);
    }
}

static thread_state *own_state(void) {
    static rtk_jobs_local local = {.size = sizeof(thread_state), .end = dismiss_crew};
    return rtk_jobs_local_get(&local);
}

static size_t bytes_of_team(int size) {
    return sizeof(rtk_omp_team) + (size_t)size * sizeof(rtk_omp_member);
}

// `outer` is NULL for an initial team.
static rtk_omp_team *new_team(rtk_omp_member *outer, int size) {
    const rtk_omp_environment *environment = rtk_omp_get_environment();
    rtk_omp_team *team = rtk_take(bytes_of_team(size));
    *team = (rtk_omp_team){.size = size, .league_size = 1, .outer = outer, .present = size};
    rtk_omp_settings settings = outer ? outer->task->settings : environment->initial;
    if (outer) {
        team->level = outer->team->level + 1;
        team->active_level = outer->team->active_level + (size > 1);
        team->league_size = outer->team->league_size;
        team->league_number = outer->team->league_number;
    }
    if (team->level < RTK_OMP_LISTED_LEVELS && environment->threads_by_level[team->level])
        settings.threads = environment->threads_by_level[team->level];
    // An earlier record at this address may have left its clocks.
    rtk_order_forget(team);
    rtk_order_forget(&team->barrier_keys[0]);
    rtk_order_forget(&team->barrier_keys[1]);
    for (int i = 0; i < size; i++) {
        rtk_omp_member *member = &team->members[i];
        *member = (rtk_omp_member){team, i, .task = &member->implicit};
        member->implicit = (rtk_omp_task){.team = team, .settings = settings, .references = 1};
        rtk_order_forget(&member->implicit.children);
    }
    return team;
}

static void leave_team(rtk_omp_member *member) {
    rtk_omp_team *team = member->team;
    rtk_omp_history_clear(&member->implicit.history);
    if (--team->present) return;
    rtk_omp_shares_free(team, false);
    rtk_give(team, bytes_of_team(team->size));
}

rtk_omp_member *rtk_omp_self(void) {
    thread_state *state = own_state();
    if (!state->member) state->member = new_team(NULL, 1)->members;
    return state->member;
}

const rtk_omp_member *rtk_omp_ancestor(int level) {
    const rtk_omp_member *member = rtk_omp_self();
    if (level < 0 || level > member->team->level) return NULL;
    while (member->team->level > level) member = member->team->outer;
    return member;
}

typedef struct arrival {
    rtk_omp_team *team;
    uint64_t barrier;
} arrival;

// The first member to see that the barrier is complete ends it.
static bool is_barrier_over(void *argument) {
    const arrival *it = argument;
    rtk_omp_team *team = it->team;
    if (team->barriers != it->barrier || team->is_cancelled) return true;
    if (team->arrived < team->size || team->unfinished) return false;
    team->arrived = 0;
    team->barriers++;
    team->is_loop_cancelled = false;
    rtk_omp_shares_free(team, true);
    rtk_jobs_wake(team);
    return true;
}

bool rtk_omp_barrier(rtk_thread *self, uintptr_t pc) {
    rtk_omp_team *team = rtk_omp_self()->team;
    rtk_jobs_step(self, team, pc);
    const void *key = rtk_omp_barrier_key(team);
    arrival it = {team, team->barriers};
    rtk_order_release(self, key);
    team->arrived++;
    rtk_omp_work_until(self, is_barrier_over, &it, true, "its team at a barrier", pc);
    if (team->barriers == it.barrier) return true;
    rtk_order_acquire(self, key);
    return false;
}

static bool is_region_over(void *argument) {
    const rtk_omp_team *team = argument;
    return team->finished == team->size && !team->unfinished;
}

// The barrier that ends a region is counted apart, since cancellation breaks the others.
static void finish(rtk_thread *self, rtk_omp_member *member, uintptr_t pc) {
    rtk_omp_team *team = member->team;
    rtk_jobs_step(self, team, pc);
    rtk_order_release(self, rtk_omp_barrier_key(team));
    if (++team->finished == team->size) rtk_jobs_wake(team);
    rtk_omp_work_until(self, is_region_over, team, true, "the end of a parallel region", pc);
    rtk_order_acquire(self, rtk_omp_barrier_key(team));
    leave_team(member);
}

static void take_part(rtk_thread *self, rtk_omp_member *member) {
    thread_state *state = own_state();
    rtk_omp_member *outer = state->member;
    const rtk_omp_team *team = member->team;
    state->member = member;
    team->run(team->data);
    finish(self, member, team->pc);
    state->member = outer;
}

static void *work(void *argument) {
    worker *it = argument;
    rtk_thread *self = rtk_self;
    for (;;) {
        rtk_depend((uintptr_t)it, RTK_EFFECT_WRITE);
        while (!it->assignment && !it->is_dismissed)
            rtk_jobs_wait(self, it, "a parallel region", 0);
        rtk_omp_member *member = it->assignment;
        if (!member) return NULL;
        it->assignment = NULL;
        rtk_order_acquire(self, member->team);
        take_part(self, member);
    }
}

static void run_team(rtk_thread *self, int size, void (*run)(void *), void *data, uintptr_t pc) {
    thread_state *state = own_state();
    rtk_omp_team *team = new_team(rtk_omp_self(), size);
    team->run = run;
    team->data = data;
    team->pc = pc;
    rtk_order_release(self, team);
    for (int i = 1; i < size; i++) {
        bool is_new = state->busy == state->hired;
        if (is_new) {
            RTK_RESERVE(state->crew, state->capacity, state->hired);
            state->crew[state->hired++] = rtk_take(sizeof(worker));
        }
        worker *it = state->crew[state->busy++];
        RTK_ASSERT(!it->assignment);
        it->assignment = &team->members[i];
        rtk_jobs_wake(it);
        if (is_new)
            it->handle = rtk_jobs_start_worker(self, "omp", work, it,
                                               rtk_omp_get_environment()->stack_size, pc);
    }
    if (size > 1) rtk_step_on(self, RTK_POINT_CALL, NULL, RTK_EFFECT_NONE, pc);
    take_part(self, team->members);
    state->busy -= (uint32_t)size - 1;
}

int rtk_omp_team_size(int asked) {
    const rtk_omp_member *member = rtk_omp_self();
    const rtk_omp_settings *settings = &member->task->settings;
    if (member->team->active_level >= settings->max_active_levels) return 1;
    int size = asked > 0 ? asked : settings->threads;
    // The limit is shared out evenly among the regions that may be open at this level.
    int room = settings->thread_limit;
    for (; member; member = member->team->outer) room /= member->team->size;
    if (size > room) size = room ? room : 1;
    // One more than can live, so that the run ends at that limit and says so.
    return size > RTK_MAX_LIVE_THREADS ? RTK_MAX_LIVE_THREADS + 1 : size;
}

void rtk_omp_parallel(rtk_thread *self, void (*run)(void *), void *data, int asked, uintptr_t pc) {
    run_team(self, rtk_omp_team_size(asked), run, data, pc);
}

void rtk_omp_begin_alone(bool is_initial) {
    rtk_omp_member *outer = rtk_omp_self();
    rtk_omp_team *team = new_team(is_initial ? NULL : outer, 1);
    team->data = outer;
    own_state()->member = team->members;
}

void rtk_omp_end_alone(rtk_thread *self, uintptr_t pc) {
    rtk_omp_member *member = rtk_omp_self(), *outer = member->team->data;
    RTK_ASSERT(!member->team->run && outer);
    finish(self, member, pc);
    own_state()->member = outer;
}

typedef struct league {
    void (*run)(void *);
    void *data;
    int thread_limit;
} league;

static void lead_team(void *argument) {
    const league *it = argument;
    const rtk_omp_member *leader = rtk_omp_self();
    rtk_omp_begin_alone(true);
    rtk_omp_member *member = rtk_omp_self();
    member->team->league_size = leader->team->size;
    member->team->league_number = leader->number;
    member->task->settings = leader->task->settings;
    if (it->thread_limit > 0) member->task->settings.thread_limit = it->thread_limit;
    it->run(it->data);
    rtk_omp_end_alone(rtk_self, leader->team->pc);
}

void rtk_omp_league(rtk_thread *self, void (*run)(void *), void *data, int count, int thread_limit,
                    uintptr_t pc) {
    enum { FEWEST_THAT_RACE = 2 };
    if (count <= 0) count = rtk_omp_get_environment()->teams;
    if (count > RTK_MAX_LIVE_THREADS) count = RTK_MAX_LIVE_THREADS + 1;
    league it = {run, data, thread_limit};
    run_team(self, count > 0 ? count : FEWEST_THAT_RACE, lead_team, &it, pc);
}

bool rtk_omp_single(rtk_thread *self, uintptr_t pc) {
    rtk_omp_member *member = rtk_omp_self();
    rtk_jobs_step(self, member->team, pc);
    if (member->singles++ != member->team->singles) return false;
    member->team->singles++;
    if (member->team->size > 1) rtk_jobs_share_turn(self, pc);
    return true;
}

void *rtk_omp_broadcast(rtk_thread *self, void *data, uintptr_t pc) {
    rtk_omp_team *team = rtk_omp_self()->team;
    if (data) team->broadcast = data;
    rtk_omp_barrier(self, pc);
    return team->broadcast;
}

void rtk_omp_flush(rtk_thread *self, uintptr_t pc) {
    rtk_atomic_fence(self, __ATOMIC_SEQ_CST, pc);
}

bool rtk_omp_cancel(rtk_thread *self, rtk_omp_construct construct, bool cancels, uintptr_t pc) {
    if (!rtk_omp_get_environment()->can_cancel) return false;
    const rtk_omp_member *member = rtk_omp_self();
    rtk_omp_team *team = member->team;
    rtk_jobs_poll(self, team, pc);
    if (cancels) {
        if (construct == RTK_OMP_REGION) team->is_cancelled = true;
        if (construct == RTK_OMP_LOOP) team->is_loop_cancelled = true;
        if (construct == RTK_OMP_GROUP && member->task->group)
            member->task->group->is_cancelled = true;
        rtk_jobs_wake(team);
        return true;
    }
    if (construct == RTK_OMP_GROUP) return rtk_omp_task_is_cancelled(member->task);
    return construct == RTK_OMP_LOOP ? team->is_loop_cancelled : team->is_cancelled;
}
