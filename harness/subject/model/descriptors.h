// descriptors.h: the calls on descriptors. None of them makes a thread wait in the kernel.
//
// A descriptor is the run's *own* if the run made it and holds all that it leads to: a pipe, an
// eventfd, a timerfd, an epoll set or a socket. A thread waits for those in the scheduler. A call
// on any other goes to the kernel, and makes the run inconclusive if it would block there.
// descriptors/table.h explains the design, and descriptors/ has a header for each other group of
// calls.
//
// Each function here is called under control. One that returns `long` returns what the system call
// does: a negative errno on failure.
#ifndef RTK_MODEL_DESCRIPTORS_H
#define RTK_MODEL_DESCRIPTORS_H

#include <sys/socket.h>
#include <time.h>

#include "subject/run/thread.h"

// One call of the program's.
typedef struct rtk_io {
    rtk_thread *self;
    const char *name; // For a message.
    int descriptor;
    uintptr_t pc;
} rtk_io;

bool rtk_descriptors_is_own(int descriptor);

// The three families of calls differ in their errors, and in what a size of 0 means.
typedef enum rtk_transfer_form {
    RTK_AS_READ,    // Or write. The message has one part.
    RTK_AS_READV,   // Or writev.
    RTK_AS_RECVMSG, // Or any other call that only a socket takes.
} rtk_transfer_form;

long rtk_descriptors_receive(const rtk_io *call, rtk_transfer_form form, struct msghdr *message,
                             int flags);
long rtk_descriptors_send(const rtk_io *call, rtk_transfer_form form, const struct msghdr *message,
                          int flags);

// Whether a receive would return an error that the socket holds. recvmmsg leaves it for later.
bool rtk_descriptors_has_error(int descriptor);
// Stores the time until the deadline. False if none is left.
bool rtk_descriptors_time_left(uint64_t deadline_ns, struct timespec *out);

// What is left to do once libc has made a read or a write unseen.
typedef struct rtk_unseen_transfer {
    bool writes;
    bool is_interrupted; // A handler has ended the wait.
    bool is_broken;      // Nobody can read what is written.
    uint64_t real_mask;  // The kernel's mask of signals, if `is_broken`.
} rtk_unseen_transfer;

// These go around a call of stdio's, inside which libc reads or writes one of the run's own
// descriptors unseen. The first returns once such a read or write can begin.
rtk_unseen_transfer rtk_descriptors_before_unseen(const rtk_io *call, bool writes);
void rtk_descriptors_after_unseen(const rtk_io *call, const rtk_unseen_transfer *transfer);
// Just before libc closes one unseen, as fclose does.
void rtk_descriptors_before_unseen_close(const rtk_io *call);

long rtk_descriptors_close(const rtk_io *call);
long rtk_descriptors_close_range(const rtk_io *call, unsigned first, unsigned last, int flags);
long rtk_descriptors_copy(const rtk_io *call);
// As dup3, except that `copy` may be the descriptor itself, as it may for dup2.
long rtk_descriptors_copy_to(const rtk_io *call, int copy, int flags);
// These two take any command.
long rtk_descriptors_fcntl(const rtk_io *call, int command, long argument);
long rtk_descriptors_ioctl(const rtk_io *call, unsigned long request, void *argument);

// What a child process may get of the run's descriptors.
typedef enum rtk_inheritance {
    RTK_INHERITS_UNUSED,  // A shell's command, which isn't told of them.
    RTK_INHERITS_ON_EXEC, // Those without FD_CLOEXEC.
    RTK_INHERITS_ALL,
} rtk_inheritance;

// Before the start of a child. No thread may wait any more for what the child could change.
void rtk_descriptors_share(const char *call, rtk_inheritance inheritance);

// The model's system calls on the run's own descriptors aren't trapped, so it tells resets what
// they need to know. Both functions are NULL unless resets are in use.
typedef struct rtk_reset_hooks {
    bool (*expect_write)(uintptr_t address, size_t size); // The kernel is about to write there.
    void (*distrust)(void);
} rtk_reset_hooks;

extern rtk_reset_hooks rtk_descriptors_reset_hooks;
// For a reset. Like rtk_descriptors_is_listed, it writes no memory.
void rtk_descriptors_close_all(void);
// As rtk_descriptors_is_own, but it may still be true after an unseen close.
bool rtk_descriptors_is_listed(int descriptor);

#endif
