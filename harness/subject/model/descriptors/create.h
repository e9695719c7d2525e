// create.h: makes pipes, eventfds, timerfds, signalfds and inotify's queues. Each function is as
// the system call of its name.
#ifndef RTK_MODEL_DESCRIPTORS_CREATE_H
#define RTK_MODEL_DESCRIPTORS_CREATE_H

#include <signal.h>
#include <sys/timerfd.h>

#include "subject/model/descriptors.h"

long rtk_pipe_create(const rtk_io *call, int ends[2], int flags);
long rtk_eventfd_create(const rtk_io *call, unsigned count, int flags);
long rtk_timerfd_create(const rtk_io *call, clockid_t clock, int flags);
// With no `setting`, it is timerfd_gettime.
long rtk_timerfd_set(const rtk_io *call, int flags, const struct itimerspec *setting,
                     struct itimerspec *before);
// The call's descriptor is -1 for a new one.
long rtk_signalfd_set(const rtk_io *call, const sigset_t *mask, int flags);
long rtk_inotify_create(const rtk_io *call, int flags);
// Before a watch is added.
void rtk_inotify_note_watch(int number);
long rtk_inotify_remove_watch(const rtk_io *call, int watch);

#endif
