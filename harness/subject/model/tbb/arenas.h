// arenas.h: TBB's arenas. Whatever changes one must follow a step on rtk_tbb_key.
#ifndef RTK_MODEL_TBB_ARENAS_H
#define RTK_MODEL_TBB_ARENAS_H

#include "subject/model/tbb/state.h"

rtk_tbb_arena *rtk_tbb_arena_new(int concurrency, int reserved);
// Makes the arena if the handle has none.
rtk_tbb_arena *rtk_tbb_arena_of(rtk_tbb_arena_handle *handle);
// Points the handle at the caller's arena. False if there is none.
bool rtk_tbb_arena_attach(rtk_tbb_arena_handle *handle);
// NULL stands for the caller's arena.
int rtk_tbb_arena_concurrency(const rtk_tbb_arena_handle *handle);
// The caller's slot, or RTK_TBB_NO_SLOT. With an arena, only its slot in that one.
int rtk_tbb_arena_slot(const rtk_tbb_arena *arena);

// A free slot for the thread, or -1.
int rtk_tbb_arena_vacancy(const rtk_thread *self, const rtk_tbb_arena *arena, bool is_worker);
void rtk_tbb_arena_occupy(rtk_thread *self, const rtk_tbb_seat *seat);
void rtk_tbb_arena_vacate(rtk_thread *self, const rtk_tbb_seat *seat);

// The first of the arenas that have jobs, which `next_busy` links.
rtk_tbb_arena *rtk_tbb_busy_arenas(void);
void rtk_tbb_arena_push(rtk_thread *self, rtk_tbb_arena *arena, rtk_tbb_deque *deque,
                        rtk_tbb_job job);
// Takes a job that a thread in this scope may run. False if there is none.
bool rtk_tbb_arena_take(rtk_thread *self, const rtk_tbb_scope *scope, rtk_tbb_job *out);

#endif
