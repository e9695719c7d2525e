// portable.h: a schedule that fits any build of the same source, by either compiler.
//
// An ordinary choice is placed by its thread's count of steps, most of which are plain accesses. A
// portable one is placed by what the source names. A thread's *position* has three counts, each of
// which starts again when the one before it moves:
//
//   beats   Its waits, yields, clock reads and ends of frames.
//   syncs   Its locks, unlocks, atomics, and the other points that name an object.
//   calls   Its allocations, frees, calls of a device and one-time initializations. They are no
//           points, but their order decides addresses, input and who waits.
//
// Builds can differ in the later counts, as when one compiler does without a copy of a shared_ptr.
// Such a difference lasts only to the next beat, and a choice whose position is missed is made
// there.
//
// The canonical schedule won't serve between choices, since it counts accesses and proves spins. So
// the *usual* pick is simpler: a thread keeps its turn until it waits, yields or ends a frame, and
// the thread that has been ready longest goes on. Every other switch is a choice, of two kinds:
//
//   RTK_CHOICE_AT_SYNC        The switch came at the point that has this position.
//   RTK_CHOICE_BETWEEN_SYNCS  A tick (ticks.h) broke in at some instruction after this position.
//
// No other build has that instruction. But what a thread does between two positions can matter to
// another thread only through a data race. So a replay makes the switch just before the thread
// leaves the position, or sooner if it spins there, and gets the same result unless the program has
// a race.
//
// The list of choices begins with one that has no position and does nothing, and so tells its kind.
#ifndef RTK_SCHED_PORTABLE_H
#define RTK_SCHED_PORTABLE_H

#include "subject/base/memory.h"
#include "subject/run/light.h"
#include "subject/sched/scheduler.h"

typedef struct rtk_position {
    uint32_t beats, syncs, calls;
} rtk_position;

typedef enum rtk_weight { RTK_UNCOUNTED, RTK_SYNC, RTK_BEAT } rtk_weight;

// A choice's `step` has the beats in its high half and the syncs in its low half. Its `value` has
// the calls and the thread that goes on.
static inline uint64_t rtk_position_step(const rtk_position *position) {
    return (uint64_t)position->beats << 32 | position->syncs;
}

static inline rtk_position rtk_position_of_choice(const rtk_choice *choice) {
    return (rtk_position){choice->step >> 32, (uint32_t)choice->step, choice->value >> 32};
}

// For the running thread. It includes the free atomics that the thread has made.
rtk_position *rtk_position_of(const rtk_thread *self);
// Moves its position past a point of this weight.
void rtk_position_advance(const rtk_thread *self, rtk_weight weight);
// Lets the thread that is about to run make so many atomic operations with no step, if it is light.
void rtk_portable_grant(const rtk_thread *next, uint32_t atomics);
rtk_thread *rtk_portable_usual(const rtk_decision *decision);

// Takes a step that isn't counted, at which `next` goes on. That may be `self`.
void rtk_portable_switch(rtk_thread *self, rtk_thread *next, uintptr_t pc);
// For a strategy's `pick`: that thread, if the decision is of such a step. Otherwise NULL.
rtk_thread *rtk_portable_forced(void);

// May be NULL. Is told just before each of the calls is counted, and may switch threads.
extern void (*rtk_portable_before_call)(rtk_thread *self, uintptr_t pc);

// The rest is for the model.

void rtk_portable_count_call(rtk_thread *self, uintptr_t pc);

static inline void rtk_portable_call(rtk_thread *self, uintptr_t pc) {
    if (RTK_UNLIKELY(rtk_light.is_portable)) rtk_portable_count_call(self, pc);
}

// Before an allocation or a free. A library may hold a lock that we can't see, so only the
// executable's own calls count.
static inline void rtk_portable_heap_call(rtk_thread *self, uintptr_t pc) {
    if (RTK_UNLIKELY(rtk_light.is_portable) && pc && pc < RTK_RESERVED && !rtk_is_own_code(pc))
        rtk_portable_count_call(self, pc);
}

// Before work that depends on the other threads, and has no point ahead of it. A switch that is due
// must come first.
static inline void rtk_portable_beat(rtk_thread *self, uintptr_t pc) {
    if (RTK_UNLIKELY(rtk_light.is_portable)) rtk_step_sync(self, pc);
}

// After work whose count of beats depends on the machine.
void rtk_portable_round_up(const rtk_thread *self);
// Until its first use, a static local's guard can't be told from an atomic flag, and some builds
// load it while others don't. So the first look at any global byte counts only as a call. Returns
// whether this is such a look, and has counted it.
bool rtk_portable_first_look(rtk_thread *self, const volatile void *byte, uintptr_t pc);

#endif
