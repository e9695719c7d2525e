// descriptors.h: reads, writes and polls. The kernel carries the bytes, but never makes a thread
// wait.
//
// A *channel* is a pipe, an eventfd or a socket pair that this run made, so that the run holds both
// its ends. A thread waits for a channel in the scheduler, and a write to one happens before the
// read that follows. A call that would block on any other descriptor makes the run inconclusive.
#ifndef RTK_MODEL_DESCRIPTORS_H
#define RTK_MODEL_DESCRIPTORS_H

#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/types.h>
#include <time.h>

#include "subject/run/thread.h"

// Each is called under control, after the kernel's call. A descriptor of -1 is left out.
void rtk_descriptors_add_channel(int one_end, int other_end);
void rtk_descriptors_add_copy(int descriptor, int copy);
// A child process may now hold any channel's end, so no thread may wait for those channels.
void rtk_descriptors_share(void);

// These go around the kernel's call. Each `before` returns once that call won't block. `call` names
// it for a message, and `flags` are those of recv or send.
void rtk_descriptors_before_read(rtk_thread *self, const char *call, int descriptor, int flags,
                                 uintptr_t pc);
// Takes the call's result, and returns it.
ssize_t rtk_descriptors_after_read(rtk_thread *self, int descriptor, ssize_t size);
void rtk_descriptors_before_write(rtk_thread *self, int descriptor, int flags, uintptr_t pc);
void rtk_descriptors_before_close(rtk_thread *self, int descriptor, uintptr_t pc);
// The most that one write may pass to the kernel, when `size` bytes are to be written.
size_t rtk_descriptors_largest_write(int descriptor, size_t size);

// A call that waits for several descriptors: poll, epoll_wait or select.
typedef struct rtk_poll {
    const char *call;
    // Makes the call with a timeout of 0, and returns its result.
    int (*ask)(const struct rtk_poll *self);
    // Calls rtk_descriptors_require_channel for each descriptor that the call waits for.
    void (*vet)(const struct rtk_poll *self);
    // The call's arguments, for those two.
    int count;
    union {
        struct pollfd *list;
        struct {
            int set;
            struct epoll_event *events;
        };
        fd_set *sets[3];
    };
} rtk_poll;

// Returns the first result of `ask` that isn't 0, or 0 after the span. A NULL span never ends.
int rtk_descriptors_poll(rtk_thread *self, const rtk_poll *poll, const struct timespec *span,
                         uintptr_t pc);
// Ends the run as inconclusive, unless the descriptor is a channel.
void rtk_descriptors_require_channel(const char *call, int descriptor);

#endif
