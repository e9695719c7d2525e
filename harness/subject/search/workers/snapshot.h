// snapshot.h: stops a run where its set-up ends, so that all the runs with that set-up
// (search/strategies/setups.h) can start from there.
//
// The process that has made the set-up is the keeper. It leaves the program's thread suspended,
// and forks workers just as the first process does. A worker resumes the thread for each run, and
// is reset in place between them if it can be. So a run that no reset can undo costs a fork, and
// not another set-up.
//
//   first process ─┬─ worker: main ... end, reset, main ... end
//                  └─ keeper: main ... set-up ─┬─ worker: ... end, reset, ... end
//                                              └─ worker: ... end
//
// Forks share what the kernel holds for a process. So there is no snapshot of a set-up that leaves
// a pipe, a socket, a lock on a file, shared memory, a child or a real thread, and its runs start
// from `main`.
#ifndef RTK_SEARCH_WORKERS_SNAPSHOT_H
#define RTK_SEARCH_WORKERS_SNAPSHOT_H

#include "subject/run/thread.h"

// Before the campaign's first run.
void rtk_snapshot_open(void);
// For a run that would otherwise start from `main`, and whose set-up has this key: whether to make
// a keeper for it. That takes a few milliseconds, so a short set-up is first repeated for as long.
bool rtk_snapshot_is_due(uint64_t key);
// A run starts from `main`, and has a key.
void rtk_snapshot_note_setup(void);

// In the keeper, before its set-up.
void rtk_snapshot_begin(uint64_t key);
// As that set-up ends. False if it can't be shared, and the run must go on by itself. Otherwise
// rtk_threads_run_main returns, and this returns true once in each run that is resumed.
bool rtk_snapshot_take(rtk_thread *self);
// In a keeper or its worker: the key. Elsewhere 0.
uint64_t rtk_snapshot_key(void);
// In a keeper's worker, before its first run.
void rtk_snapshot_enter_worker(void);
// As rtk_reset_arm, for the snapshot if there is one.
bool rtk_snapshot_arm_reset(uintptr_t floor);
// Makes the rest of a run. It returns only by rtk_fibers_go_back.
void rtk_snapshot_resume(void);

#endif
