// state.h: the model of OpenMP, which serves both gcc's calls and clang's. The words are those of
// the OpenMP specification.
//
// A parallel region has a team, with a member for each thread. Each member runs its implicit task,
// and at a barrier or another wait, the team's explicit tasks. A thread that is in no region is the
// one member of its initial team. The team's address is the key that guards all of this, and that
// its members wait on.
//
//   teams.c       regions, workers, barriers, single and cancellation
//   loops.c       worksharing loops and sections, with their ordering
//   tasks.c       explicit tasks and taskgroups
//   depend.c      the dependences between sibling tasks
//   reductions.c  the private copies of task reductions
//
// Only what the specification orders is ordered:
//
//   the start of a region                   its implicit tasks
//   each arrival, and each task's end       the end of the barrier
//   a task's creation                       its start
//   a task's end                            its parent's taskwait, the end of its taskgroup, and
//                                           the start of a task that depends on it
//   the end of an ordered or locked block   the start of the next
#ifndef RTK_MODEL_OPENMP_STATE_H
#define RTK_MODEL_OPENMP_STATE_H

#include "subject/base/map.h"
#include "subject/model/openmp/settings.h"
#include "subject/run/thread.h"

typedef struct rtk_omp_group {
    struct rtk_omp_group *outer;
    uint32_t unfinished;
    bool is_cancelled;
    struct rtk_omp_reduction *reductions;
} rtk_omp_group;

// For the children of one task.
typedef struct rtk_omp_history {
    rtk_map latest; // By address.
    struct rtk_omp_generation *all;
} rtk_omp_history;

typedef struct rtk_omp_task {
    void (*run)(void *data);
    void (*destroy)(void *data); // Called even if the task is discarded. May be NULL.
    void *data;
    size_t size; // Of `data`.
    bool is_final;
    bool must_run; // Even if it is cancelled, since `run` destroys its data.
    bool runs_again;

    struct rtk_omp_team *team;
    struct rtk_omp_task *parent; // NULL for an implicit task.
    rtk_omp_group *group;        // The innermost.
    rtk_omp_settings settings;
    uint32_t holds;      // What must end before it is complete: its body, and perhaps its event.
    uint32_t children;   // Those that are incomplete. Its address is the key of their ends.
    uint32_t references; // Its own until it is complete, and one from each child's record.
    struct rtk_omp_task *older, *newer; // In the team's queue.
    struct rtk_omp_task *suspended;     // What its thread was running when it started.

    struct rtk_omp_dependence *dependences;
    uint32_t dependence_count, dependence_capacity;
    rtk_omp_history history;
} rtk_omp_task;

typedef struct rtk_omp_member {
    struct rtk_omp_team *team;
    int number;
    rtk_omp_task implicit, *task; // The second is the one that it is running.
    uint64_t singles;             // How many it has met.

    struct rtk_omp_share *share;    // Of the latest worksharing construct that it has met.
    struct rtk_omp_share *doacross; // Which has the table of its doacross loop.
    uint64_t chunks;                // How many it has had of that construct.
    uint64_t from, to;              // Its chunk, while the next has yet to be let into `ordered`.

    int asked_threads, asked_teams, asked_limit; // For its next region. 0: the default.
} rtk_omp_member;

typedef struct rtk_omp_team {
    int size, level, active_level;
    int league_size, league_number;
    rtk_omp_member *outer; // Who started the region.
    void (*run)(void *data);
    void *data;
    uintptr_t pc;
    int present; // Members that have yet to leave.

    int arrived, finished; // At the current barrier, and at the one that ends the region.
    uint64_t barriers;     // How many are over.
    // The keys of barriers, by turns. With only one, a member that is slow to leave a barrier would
    // be ordered after a member that has reached the next.
    char barrier_keys[2];
    bool is_cancelled, is_loop_cancelled;
    uint64_t singles;
    void *broadcast;

    struct rtk_omp_share *shares;  // Oldest first.
    rtk_omp_task *oldest, *newest; // The queue of tasks that have yet to start.
    uint32_t queued, unfinished;

    rtk_omp_member members[];
} rtk_omp_team;

static inline const void *rtk_omp_barrier_key(const rtk_omp_team *team) {
    return &team->barrier_keys[team->barriers % 2];
}

// The calling thread, in its innermost team.
rtk_omp_member *rtk_omp_self(void) __attribute__((returns_nonnull));

#endif
