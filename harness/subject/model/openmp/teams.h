// teams.h: OpenMP's parallel regions, and the constructs that a whole team meets.
#ifndef RTK_MODEL_OPENMP_TEAMS_H
#define RTK_MODEL_OPENMP_TEAMS_H

#include "subject/model/openmp/state.h"

// The size of the team that a region would get. `asked` is its num_threads, or 0.
int rtk_omp_team_size(int asked);
void rtk_omp_parallel(rtk_thread *self, void (*run)(void *), void *data, int asked, uintptr_t pc);
// A `teams` region on the host. `count` and `thread_limit` are 0 for the default.
void rtk_omp_league(rtk_thread *self, void (*run)(void *), void *data, int count, int thread_limit,
                    uintptr_t pc);
// Around a region that the caller runs by itself. An initial one, such as a `target` region on the
// host, is nested in no other.
void rtk_omp_begin_alone(bool is_initial);
void rtk_omp_end_alone(rtk_thread *self, uintptr_t pc);
// The caller, or its ancestor, at that level. NULL if there is none.
const rtk_omp_member *rtk_omp_ancestor(int level);

// True if the region has been cancelled.
bool rtk_omp_barrier(rtk_thread *self, uintptr_t pc);
// Whether the caller is the one to run a `single` block.
bool rtk_omp_single(rtk_thread *self, uintptr_t pc);
// A barrier, at which one member gives `data` and the others NULL. Each gets the data.
void *rtk_omp_broadcast(rtk_thread *self, void *data, uintptr_t pc);
void rtk_omp_flush(rtk_thread *self, uintptr_t pc);

typedef enum rtk_omp_construct { RTK_OMP_REGION, RTK_OMP_LOOP, RTK_OMP_GROUP } rtk_omp_construct;

// A cancellation point, which first cancels the construct if asked. True if that is cancelled.
bool rtk_omp_cancel(rtk_thread *self, rtk_omp_construct construct, bool cancels, uintptr_t pc);

#endif
