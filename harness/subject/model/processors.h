// processors.h: the machine that the program sees has as many processors as --cores says. A
// thread's affinity is only remembered, and never reaches the kernel.
#ifndef RTK_MODEL_PROCESSORS_H
#define RTK_MODEL_PROCESSORS_H

#include <sched.h>

#include "subject/run/thread.h"

// 0 if the caller is to see the real machine, as a device's threads do.
int rtk_processors_count(void);

// These three need a count above 0. A NULL thread is one outside control, which may run anywhere.
int rtk_processors_current(const rtk_thread *thread);
// Returns an error number.
int rtk_processors_get_affinity(const rtk_thread *thread, size_t size, cpu_set_t *set);
// Returns 0. A set that names only processors beyond the count is ignored rather than refused,
// since the user's machine may have them.
int rtk_processors_set_affinity(const rtk_thread *thread, size_t size, const cpu_set_t *set);

// Gives a new thread the affinity in its attributes, which may be NULL, or else the caller's.
void rtk_processors_inherit(const rtk_thread *thread, const pthread_attr_t *attributes);

#endif
