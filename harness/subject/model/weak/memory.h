// memory.h: C11's weak memory, for the runs of a search that ask for it.
//
// The model is RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, 2017), made operational in the way of
// C11Tester (Luo and Demsky, 2021). Each atomic has a history of its last few stores, in
// modification order (history.h), and memory itself always holds the last of them. A store is
// *visible* to a thread once the thread can't have missed it:
//
// - The store, or a load of it, happens before the thread's present. That is coherence.
// - It was visible before a seq_cst fence that precedes one of the thread's own (seq_cst.h).
// - It is seq_cst, and comes before the operation at hand in the single order of those. Stores take
//   their places in that order as they run, which is a little stricter than RC11.
// - It was made more than --slack ago. A long sleep orders a store as it does anything else.
// - There has been a *flush* since: a barrier that C11 doesn't know, from membarrier or in
//   assembly. It shows every store to every thread, which is more than a processor promises.
//
// An operation may use the last visible store or any later one. A load reads that store. A write
// takes the place just after it, unless that would part a read-modify-write from the store that it
// read; a write that doesn't come last is *overtaken*, and never reaches memory. For example, with
// relaxed operations and the history x: 0, 1, 2, a thread that has read 1 may read 1 or 2 next.
//
// A thread reads each overwritten store at most twice, and a weak compare-and-swap never fails by
// chance twice in a row. So every spin ends.
//
// The canonical outcome is always the last store, and costs no choice. Any other is logged as a
// switch is, at the operation's own step. A run that makes none keeps no history.
#ifndef RTK_MODEL_WEAK_MEMORY_H
#define RTK_MODEL_WEAK_MEMORY_H

#include "subject/base/system.h"
#include "subject/run/run.h"
#include "subject/sched/strategy.h"

// Not on the built-in loop, whose steps are only those that its recordings count.
static inline bool rtk_memory_may_be_weak(void) {
    return !rtk_run.request->is_built_in;
}

static inline bool rtk_memory_is_weak(void) {
    return RTK_UNLIKELY(rtk_stops.at_atomics) && rtk_memory_may_be_weak();
}

// Each of these is called after the operation's step, and only if memory is weak. It returns the
// *cell* on which to carry the operation out: the atomic itself, or a store in its history. The
// cell's address is also the key of the clock that the store releases.
volatile void *rtk_weak_load(rtk_thread *self, const volatile void *at, size_t size, int order,
                             uintptr_t pc);
volatile void *rtk_weak_write(rtk_thread *self, volatile void *at, size_t size, int order,
                              bool is_update, uintptr_t pc);
volatile void *rtk_weak_swap(rtk_thread *self, volatile void *at, size_t size, const void *expected,
                             int order, int failure_order, uintptr_t pc);

// Whether the weak compare-and-swap that comes next fails by chance. Call it in every run.
bool rtk_weak_swap_fails(rtk_thread *self, uintptr_t pc);

void rtk_weak_flush(void);
// The system call of that name, which is a flush.
void rtk_membarrier(rtk_thread *self, uintptr_t pc);

// A write has been carried out on its cell.
void rtk_weak_note_written(void);
// The thread has read the last store in a way that offers no choice, as the kernel does at a futex.
void rtk_weak_note_seen(rtk_thread *self, const volatile void *at);

#endif
