// ticks.h: breaks into a light build's code, which may compute or spin for ever with no hook.
//
// A *tick* is a signal that a thread gets each time that it has used a millisecond of
// processor time. The listener hears of it only while the thread is in light code, where it may be
// switched. It can ask for another *look* a few microseconds later, which tells a spin from work: a
// spinning thread's registers stay the same.
#ifndef RTK_SCHED_TICKS_H
#define RTK_SCHED_TICKS_H

#include "subject/run/thread.h"

// The kernel looks at such timers only 100 to 1,000 times a second, so several may come as one.
enum { RTK_TICK_NS = 1000000 };

typedef struct rtk_look {
    rtk_thread *self;
    uintptr_t pc;
    uint32_t ticks; // Since the listener last heard of this thread.
    bool is_spinning;
} rtk_look;

// It may switch threads. It returns whether it wants another look.
typedef bool rtk_tick_listener(const rtk_look *look);

// Only on real threads.
void rtk_ticks_listen(rtk_tick_listener *listener);
// Call it on the running thread at each decision: it starts that thread's ticks, or ends them.
void rtk_ticks_follow(const rtk_thread *self);

#endif
