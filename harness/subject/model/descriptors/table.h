// table.h: the run's own descriptors, and the operations that each kind of them has.
//
// As in the kernel, a descriptor is a number that refers to an open file *description*, and dup
// makes a second number for the same one. Each number is a real descriptor too. So the kernel hands
// out the numbers, keeps O_NONBLOCK and FD_CLOEXEC, and answers fstat.
//
// For pipes, eventfds and Unix sockets the kernel also carries the data, since it does so at once
// and the same way each time. TCP, UDP and timers depend there on real time and on the machine's
// ports. The model keeps all their state, and the real descriptor only holds the number.
//
// No operation of a kind waits. It returns -EAGAIN, and the call that used it then waits in
// rtk_description_wait and tries again. Every waiter is woken by any change to any description.
//
// A description is its own key, for happens-before and for the exhaustive search. Whoever sends to
// it releases that key, and whoever receives from it acquires the key. So the two directions of a
// connection order nothing for each other. Descriptions are never freed, which keeps keys apart.
//
// To add a kind, define an rtk_description_kind in a new file, as eventfd.c does.
#ifndef RTK_MODEL_DESCRIPTORS_TABLE_H
#define RTK_MODEL_DESCRIPTORS_TABLE_H

#include <errno.h>
#include <poll.h>
#include <sys/types.h>

#include "subject/base/system.h"
#include "subject/model/descriptors.h"
#include "subject/model/waits.h"

typedef struct rtk_description rtk_description;

enum { RTK_READABLE = POLLIN | POLLRDNORM, RTK_WRITABLE = POLLOUT | POLLWRNORM };

// Only `what` and `ready` are required.
typedef struct rtk_description_kind {
    const char *what;  // Completes "waits for".
    bool is_in_kernel; // The kernel carries the data, so libc and a child process can reach it.
    // The events that poll would report.
    uint32_t (*ready)(rtk_description *it);
    // As recvmsg and sendmsg with MSG_DONTWAIT and MSG_NOSIGNAL.
    long (*receive)(const rtk_io *call, rtk_description *it, struct msghdr *message, int flags);
    long (*send)(const rtk_io *call, rtk_description *it, const struct msghdr *message, int flags);
    // When time alone will next change what `ready` returns, or RTK_NEVER.
    uint64_t (*due_ns)(rtk_description *it);
    // The answer to FIONREAD, where the kernel doesn't have it.
    long (*unread)(rtk_description *it);
    // Any other ioctl of a device.
    long (*control)(rtk_description *it, unsigned request, void *argument);
    // For a set of descriptors: a member that leads outside the program, or -1.
    int (*member_outside)(rtk_description *it);
    // The last reference has gone.
    void (*close)(rtk_description *it);
    const struct rtk_socket_operations *socket;
} rtk_description_kind;

// A kind's own struct starts with this.
struct rtk_description {
    const rtk_description_kind *kind;
    rtk_description *peer;           // The other end of a pipe or a connection. May be closed.
    struct rtk_epoll_item *watchers; // Its places in epoll sets.
    rtk_description *next_lingering;
    uint64_t patience_ns[2]; // SO_RCVTIMEO and SO_SNDTIMEO. 0: no timeout.
    ino_t inode;
    int carrier;         // A real descriptor for it, or -1 if it has none just now.
    uint32_t numbers;    // How many of the program's descriptors refer to it.
    uint32_t in_flight;  // How many messages with SCM_RIGHTS do.
    bool is_byte_stream; // A send may take a part of the message, and MSG_WAITALL applies.
    bool is_shared;      // A child process may change it.
    bool awaits_room;    // A send on it is blocked.
    bool is_closed;
};

// table.c

// A zeroed description of `size` bytes, with no number yet.
void *rtk_description_new(const rtk_description_kind *kind, size_t size);
// Lets a descriptor that the kernel has just made refer to the description. Returns the number.
int rtk_description_add_number(rtk_description *it, int number);
// Call it just before the kernel closes the number.
void rtk_description_remove_number(int number);
// Closes the description if nothing refers to it any more.
void rtk_description_close_if_unused(rtk_description *it);
// Leaves the description to the kernel: its numbers are no longer the run's own.
void rtk_description_disown(rtk_description *it);
// NULL unless the descriptor is the run's own.
rtk_description *rtk_description_of(int number);
// The same with no system call, so it may be out of date after an unseen close.
rtk_description *rtk_description_listed(int number);
// No own descriptor is this high.
int rtk_description_limit(void);
// The lowest descriptor from `number` on that the model has opened for itself, or -1.
int rtk_description_next_hidden(unsigned number);
// Whether the kernel's descriptor could refer to the description.
bool rtk_description_matches(const rtk_description *it, int number);

// As in the kernel, the description stays open while the thread's call waits, even if another
// thread closes its last number. That lasts until rtk_description_end_call.
void rtk_description_hold(rtk_thread *self, rtk_description *it);
void rtk_description_end_call(rtk_thread *self);
// Closes what only the call of a thread that has since been cancelled kept open.
void rtk_description_close_abandoned(void);

// blocking.c

// Takes the step of a call whose effect on other threads isn't known.
void rtk_description_step(const rtk_io *call);
// After the step: as rtk_description_of, for a number that the call uses. That may race with its
// close.
rtk_description *rtk_description_use(const rtk_io *call, int number);
// Takes the step, and returns the call's description. For a descriptor that isn't the run's own it
// takes the step of a file, with `use` as for rtk_shared_files_use, and returns NULL.
rtk_description *rtk_description_enter(const rtk_io *call, unsigned use);

// In transfers.c: the same for a read or a write, which is a cancellation point too.
rtk_description *rtk_description_enter_transfer(const rtk_io *call, bool sends);

// Tells waiters and epoll sets that the description may now have these events.
void rtk_description_notify(rtk_description *it, uint32_t events);
// The same, and what the running thread has done so far happens before the call that sees them.
void rtk_description_deliver(rtk_description *it, uint32_t events);
// Wakes every waiter, to look again.
void rtk_description_wake_all(void);
bool rtk_description_is_awaited_by(const rtk_thread *thread);
uint64_t rtk_description_due_ns(rtk_description *it);
bool rtk_description_blocks(const rtk_description *it);
// When a call that begins now will time out.
uint64_t rtk_description_deadline_ns(const rtk_description *it, bool sends);
// Makes the run inconclusive if something outside the program could end a wait for the description,
// which may be NULL.
void rtk_description_require_inside(const rtk_io *call, rtk_description *it, int number);
// Waits for any change. `due_ns` ends the wait as a wake-up does.
rtk_wait_end rtk_description_await_change(const rtk_io *call, const char *what, uint64_t due_ns,
                                          uint64_t deadline_ns, rtk_restart restart);
// The wait of a blocking call on one description. Returns 0 if the call should try again, and
// otherwise its error: EAGAIN at the deadline, EINTR, or EBADF.
long rtk_description_wait(const rtk_io *call, rtk_description *it, uint64_t deadline_ns);
// The same, for a call that has moved some of its bytes. Any handler ends it, even with SA_RESTART.
long rtk_description_wait_for_rest(const rtk_io *call, rtk_description *it, uint64_t deadline_ns);
// A call has found nothing and won't wait. If a timer is running, the call takes time, or a loop of
// such calls would never reach the timer.
void rtk_description_pass_time(const rtk_io *call, uint64_t due_ns);

// messages.c

size_t rtk_message_size(const struct msghdr *message);
// Each copies at most `size` bytes, and returns their number.
size_t rtk_message_gather(const struct msghdr *message, void *out, size_t size);
size_t rtk_message_scatter(const struct msghdr *message, const void *bytes, size_t size);
// Stores an address as accept or getsockname does: cut to fit, with its whole size.
void rtk_message_put_address(void *out, socklen_t *room, const void *address, socklen_t size);

// kernel.c: the real descriptors.

// What poll says of one at once.
uint32_t rtk_kernel_events(int number);
// The `ready` of a kind that is in the kernel.
uint32_t rtk_kernel_ready(rtk_description *it);
// Call it before the kernel writes to memory that may be the program's.
void rtk_kernel_will_write(const void *memory, size_t size);
void rtk_kernel_will_fill(const struct msghdr *message);
// The run has changed something in the kernel that no reset will undo.
void rtk_kernel_note_lasting_change(void);
// Makes a system call on the description that fails with EAGAIN where it would have blocked.
long rtk_kernel_call_at_once(const rtk_description *it, long number, const void *data, size_t size);
// As RTK_SYSCALL, for a descriptor that isn't the run's own. Resets trap it, as they do any call of
// the program's.
long rtk_kernel_call_outside(long number, long a, long b, long c, long d, long e, long f);
#define RTK_OUTSIDE_CALL(...) RTK_OUTSIDE_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define RTK_OUTSIDE_CALL_PADDED(number, a, b, c, d, e, f, ...)                             \
    rtk_kernel_call_outside(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), \
                            (long)(f))

// epoll.c

void rtk_epoll_notify(rtk_description *it, uint32_t events);
// Takes the description out of every set. If it is disowned, it stays as one that leads outside.
void rtk_epoll_forget(rtk_description *it, bool is_disowned);
// The same, when a descriptor that isn't the run's own is closed.
void rtk_epoll_forget_outside(int number);

#endif
