// light.h: whether the program is a light build, and whether this run's schedule is portable.
//
// A *light* build has no hooks at plain accesses or calls, so it runs at nearly native speed and no
// detector sees much of it. Its plays are meant for a *checked* build of the same source. The two
// count different steps, so such a play has a *portable* schedule (sched/portable.h).
#ifndef RTK_RUN_LIGHT_H
#define RTK_RUN_LIGHT_H

#include "subject/run/thread.h"

typedef struct rtk_light_state {
    bool is_light; // Some of the program's code is.
    bool is_portable;
    // In a light build, the running thread may make this many atomic operations with no step.
    uint32_t free_atomics;
    bool is_first_look; // The next point is one, and so isn't counted (sched/portable.h).
} rtk_light_state;

extern rtk_light_state rtk_light;

// Notes the code of one module that was linked by `retake cc --retake-light`.
void rtk_light_add_code(uintptr_t start, uintptr_t end);
bool rtk_light_has_code(uintptr_t pc);
// Call it once the libraries' constructors have run. Sets `is_light`.
void rtk_light_look(void);
// For a finding of the running thread's in a light build, which keeps no stack of calls: fills that
// in by unwinding. `pc` is the finding's place, or 0.
void rtk_light_recall_calls(rtk_thread *self, uintptr_t pc);

// One compiler may guard a static local that another initializes with a constant, so a portable
// schedule doesn't count the loads of a guard. A guard has this mark from its first use on.
enum { RTK_GUARD_MARK = 0xa75e };

static inline bool rtk_is_guard(const volatile void *at) {
    enum { DONE_OR_RUNNING = 0x101 };
    return (uintptr_t)at % sizeof(uint64_t) == 0 &&
           ((const volatile uint16_t *)at)[1] == RTK_GUARD_MARK &&
           !(((const volatile uint16_t *)at)[0] & ~DONE_OR_RUNNING);
}

#endif
