// file_locks.c: the kernel keeps the locks, and is only ever asked to try for one. The model knows
// just enough to say whether the program itself may hold what is wanted. If it does, the thread
// waits in the scheduler. If not, another process does, and the thread waits in the kernel.
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "subject/model/files/open_files.h"
#include "subject/model/shared_files.h"
#include "subject/model/waits.h"
#include "subject/sched/scheduler.h"

static bool has_locked; // Any file, in this run.

bool rtk_file_locks_were_taken(void) {
    return has_locked;
}

// One call of flock, or of fcntl if there is a `range`.
typedef struct request {
    int descriptor;
    int command, trying_command;
    struct flock *range;
    bool is_for_process, unlocks;
} request;

static int ask_kernel(const request *it, int command) {
    return it->range ? RTK_REAL(fcntl)(it->descriptor, command, it->range)
                     : RTK_REAL(flock)(it->descriptor, command);
}

static rtk_file_node *node_at(int descriptor) {
    rtk_open_file *file = rtk_open_file_at(descriptor);
    return file ? rtk_open_file_node(file, descriptor) : NULL;
}

static void set_holding(rtk_open_file *file, bool holds) {
    file->node->lock_holders += holds - file->holds_lock;
    file->holds_lock = holds;
}

static void give_way(rtk_thread *self, rtk_file_node *node, bool is_for_process) {
    rtk_shared_touch(self, is_for_process ? &node->process_locks : &node->locks, RTK_CHANGES);
    rtk_effects.changes++;
    rtk_wake_all((const void *)node->locks.key);
}

static void note_success(rtk_thread *self, const request *it, rtk_open_file *file) {
    const struct flock *range = it->range;
    bool is_whole = !range || (range->l_whence == SEEK_SET && !range->l_start && !range->l_len);
    bool held = it->is_for_process ? file->node->has_process_lock : file->holds_lock;
    bool holds = !it->unlocks || (held && !is_whole);
    if (!it->unlocks) rtk_shared_touch(self, &file->node->locks, RTK_EXCLUSIVE | RTK_LEARNS);
    if (!it->unlocks && !it->is_for_process)
        rtk_shared_touch(self, &file->node->process_locks, RTK_LEARNS);
    // A new lock may replace a stronger one.
    if (held) give_way(self, file->node, it->is_for_process);
    if (it->is_for_process)
        file->node->has_process_lock = holds;
    else
        set_holding(file, holds);
    has_locked = true;
}

static bool may_be_held_here(const request *it, const rtk_open_file *file) {
    if (it->is_for_process) return file->node->lock_holders;
    return file->node->lock_holders > file->holds_lock ||
           (it->range && file->node->has_process_lock);
}

static int make(rtk_thread *self, const request *it, uintptr_t pc) {
    int error = errno;
    for (rtk_shared_files_use(self, it->descriptor, 0, pc);;) {
        rtk_file_node *node = node_at(it->descriptor);
        if (!node) return ask_kernel(it, it->command);
        rtk_open_file *file = rtk_open_file_at(it->descriptor);
        rtk_shared_touch(self, &node->locks, RTK_EXCLUSIVE);
        int result = ask_kernel(it, it->trying_command);
        bool is_taken = result != 0 && (errno == EAGAIN || errno == EACCES);
        // flock gives up the old lock before it tries for one of the other kind.
        if (is_taken && !it->range && file->holds_lock) {
            set_holding(file, false);
            give_way(self, node, false);
        }
        bool waits = is_taken && it->command != it->trying_command;
        if (waits) errno = error;
        if (waits && may_be_held_here(it, file)) {
            rtk_wait wait = {(const void *)node->locks.key, RTK_NEVER, "a file's lock", .pc = pc};
            if (rtk_wait_in_call(self, wait, RTK_RESTART_IF_ASKED) == RTK_WAIT_WOKEN) continue;
            errno = EINTR;
            return -1;
        }
        if (waits) result = ask_kernel(it, it->command);
        if (result == 0) note_success(self, it, file);
        if (is_taken && !waits) rtk_shared_note_look(self, node->locks.key);
        return result;
    }
}

bool rtk_shared_files_is_lock(int command) {
    return command == F_GETLK || command == F_SETLK || command == F_SETLKW ||
           command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW;
}

int rtk_shared_files_lock(rtk_thread *self, int descriptor, int command, struct flock *lock,
                          uintptr_t pc) {
    if (lock && command != F_GETLK && command != F_OFD_GETLK) {
        bool is_for_process = command == F_SETLK || command == F_SETLKW;
        return make(self,
                    &(request){descriptor, command, is_for_process ? F_SETLK : F_OFD_SETLK, lock,
                               is_for_process, .unlocks = lock->l_type == F_UNLCK},
                    pc);
    }
    rtk_shared_files_use(self, descriptor, 0, pc);
    rtk_file_node *node = node_at(descriptor);
    if (node) rtk_shared_touch(self, &node->locks, RTK_LEARNS);
    if (node) rtk_shared_note_look(self, node->locks.key);
    return RTK_REAL(fcntl)(descriptor, command, lock);
}

int rtk_shared_files_flock(rtk_thread *self, int descriptor, int operation, uintptr_t pc) {
    return make(
        self,
        &(request){descriptor, operation, operation | LOCK_NB, .unlocks = operation & LOCK_UN}, pc);
}

void rtk_shared_files_drop_locks(rtk_thread *self, int descriptor) {
    rtk_file_node *node = has_locked ? node_at(descriptor) : NULL;
    if (!node) return;
    rtk_open_file *file = rtk_open_file_at(descriptor);
    // A process loses its locks on a file when it closes any descriptor of that file.
    rtk_shared_touch(self, &node->locks, node->has_process_lock ? RTK_EXCLUSIVE : 0);
    if (node->has_process_lock) give_way(self, node, true);
    node->has_process_lock = false;
    if (!file->holds_lock || file->descriptors > 1) return;
    set_holding(file, false);
    give_way(self, node, false);
}
