// outsiders.h: waits that another process may end, by a signal or through shared memory.
//
// Other processes run in real time, so a virtual timeout would beat them, and a thread that waits
// for one would seem deadlocked. While the program has a child and a thread may be waiting for it,
// virtual time therefore passes no faster than real time. That lasts for two seconds in a run. If
// the wait still hasn't ended, the run is inconclusive.
#ifndef RTK_MODEL_OUTSIDERS_H
#define RTK_MODEL_OUTSIDERS_H

#include <stdbool.h>

// Before the first run.
void rtk_outsiders_watch(void);
// The program is about to start a child.
void rtk_outsiders_expect_child(void);
// Whether it has. Then a wake-up must also reach the kernel, where the child may be waiting.
bool rtk_outsiders_may_wait(void);
// It has opened a named semaphore, which any process may post, or has taken one's name away.
void rtk_outsiders_note_name(bool is_opened);

#endif
