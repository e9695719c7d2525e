// descriptors.c: every waiter is woken by any change to any channel, and asks the kernel again.
#include "subject/model/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/time.h"
#include "subject/run/effects.h"
#include "subject/sched/scheduler.h"

typedef struct end {
    const void *key; // Orders the accesses, and is the same for both ends. NULL: no channel.
    ino_t inode;
} end;

static struct {
    end *ends; // By descriptor.
    uint32_t capacity;
} table;

static const void *key_of(int descriptor) {
    return descriptor >= 0 && (uint32_t)descriptor < table.capacity ? table.ends[descriptor].key
                                                                    : NULL;
}

static ino_t inode_of(int descriptor) {
    struct stat status = {0};
    RTK_SYSCALL(SYS_fstat, descriptor, &status);
    return status.st_ino;
}

// Does nothing for a descriptor of -1.
static void remember(int descriptor, const void *key) {
    if (descriptor < 0 || (!key && !key_of(descriptor))) return;
    RTK_RESERVE(table.ends, table.capacity, (uint32_t)descriptor);
    table.ends[descriptor] = (end){key, key ? inode_of(descriptor) : 0};
}

void rtk_descriptors_add_channel(int one_end, int other_end) {
    const void *key = rtk_take(1);
    remember(one_end, key);
    remember(other_end, key);
}

void rtk_descriptors_add_copy(int descriptor, int copy) {
    remember(copy, key_of(descriptor));
}

// The inode is compared because fclose closes a descriptor without our `close`, and the number may
// since have gone to another file.
static bool is_channel(int descriptor) {
    return key_of(descriptor) && table.ends[descriptor].inode == inode_of(descriptor);
}

void rtk_descriptors_share(void) {
    for (uint32_t i = 0; i < table.capacity; i++) table.ends[i].inode = 0;
}

// Waits for any channel to change. False if the deadline came first.
static bool await_change(rtk_thread *self, uint64_t deadline_ns, uintptr_t pc) {
    return rtk_block_on(
        self, (rtk_wait){&table, deadline_ns, "a pipe or an eventfd", .pc = pc, .polls = true});
}

void rtk_descriptors_require_channel(const char *call, int descriptor) {
    if (is_channel(descriptor)) return;
    rtk_run_give_up(
        "'%s' would block in %s on descriptor %d, which leads outside the program, where "
        "retake has no control",
        rtk_name_text(rtk_self->name), call, descriptor);
}

static bool would_block(int descriptor, short event) {
    struct pollfd asked = {descriptor, event, 0};
    return RTK_SYSCALL(SYS_ppoll, &asked, 1, &(struct timespec){0}) == 0 &&
           !(RTK_SYSCALL(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK);
}

static void changed(void) {
    rtk_effects.changes++;
    rtk_wake_all(&table);
}

void rtk_descriptors_before_read(rtk_thread *self, const char *call, int descriptor, int flags,
                                 uintptr_t pc) {
    if (key_of(descriptor)) rtk_step_sync(self, pc);
    while (!(flags & MSG_DONTWAIT) && would_block(descriptor, POLLIN)) {
        rtk_descriptors_require_channel(call, descriptor);
        await_change(self, RTK_NEVER, pc);
    }
}

ssize_t rtk_descriptors_after_read(rtk_thread *self, int descriptor, ssize_t size) {
    const void *key = key_of(descriptor);
    // A size of 0 acquires too: the end of the file comes after the writer's close.
    if (key && size >= 0) rtk_order_acquire(self, key);
    if (key && size > 0) changed();
    rtk_effects.changes += size > 0;
    return size;
}

void rtk_descriptors_before_write(rtk_thread *self, int descriptor, int flags, uintptr_t pc) {
    rtk_effects.changes++;
    if (!key_of(descriptor)) return;
    rtk_step_call(self, pc);
    while (!(flags & MSG_DONTWAIT) && would_block(descriptor, POLLOUT) && is_channel(descriptor))
        await_change(self, RTK_NEVER, pc);
    if (key_of(descriptor)) rtk_order_release(self, key_of(descriptor));
    changed();
}

size_t rtk_descriptors_largest_write(int descriptor, size_t size) {
    // A writable channel has room for PIPE_BUF bytes, and the kernel would wait to take more.
    return key_of(descriptor) ? PIPE_BUF : size;
}

void rtk_descriptors_before_close(rtk_thread *self, int descriptor, uintptr_t pc) {
    if (!key_of(descriptor)) return;
    rtk_step_call(self, pc);
    if (key_of(descriptor)) rtk_order_release(self, key_of(descriptor));
    changed();
    remember(descriptor, NULL);
}

int rtk_descriptors_poll(rtk_thread *self, const rtk_poll *poll, const struct timespec *span,
                         uintptr_t pc) {
    rtk_step_sync(self, pc);
    uint64_t deadline_ns = rtk_deadline_after(span);
    bool waits = !span || span->tv_sec || span->tv_nsec;
    for (;;) {
        int ready = poll->ask(poll);
        if (ready != 0 || !waits) return ready;
        poll->vet(poll);
        waits = await_change(self, deadline_ns, pc);
    }
}
