// polling.h: the calls that wait for several descriptors. Each is as the system call of its name.
#ifndef RTK_MODEL_DESCRIPTORS_POLLING_H
#define RTK_MODEL_DESCRIPTORS_POLLING_H

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "subject/model/descriptors.h"

// How such a call waits.
typedef struct rtk_patience {
    struct timespec *span; // NULL never ends. The call leaves the time that remains there.
    const sigset_t *mask;  // May be NULL.
} rtk_patience;

long rtk_poll(const rtk_io *call, struct pollfd *list, nfds_t count, rtk_patience patience);
long rtk_select(const rtk_io *call, int count, fd_set *sets[3], rtk_patience patience);

// In the last two, the call's descriptor is the set.
long rtk_epoll_create(const rtk_io *call, int flags);
long rtk_epoll_control(const rtk_io *call, int operation, int number,
                       const struct epoll_event *event);
long rtk_epoll_wait(const rtk_io *call, struct epoll_event *events, int capacity,
                    rtk_patience patience);

// The loop that all three share. Only the model uses the rest of this file.
typedef struct rtk_poller {
    const char *what; // Completes "waits for".
    // Returns the call's result as things stand. `is_last`: it won't wait for more.
    long (*look)(struct rtk_poller *it, const rtk_io *call, bool is_last);
    // Before a wait: holds the descriptions, and requires that they are inside the program.
    void (*prepare)(struct rtk_poller *it, const rtk_io *call);
    uint64_t due_ns; // `look` sets it.
} rtk_poller;

// Call it after the step.
long rtk_poller_run(rtk_poller *it, const rtk_io *call, rtk_patience patience);

#endif
