// shared_files.c: each call is a step that may depend on any other.
#include "subject/model/shared_files.h"

#include <unistd.h>

#include "subject/sched/scheduler.h"
#include "subject/sched/threads.h"

void rtk_shared_files_use(rtk_thread *self, int descriptor, unsigned use, uintptr_t pc) {
    bool is_output = descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
    if (rtk_threads_live() > 1 && !is_output) rtk_step_call(self, pc);
    rtk_effects.changes += (use & (RTK_WRITES_CONTENTS | RTK_WRITES_OFFSET)) != 0;
}

void rtk_shared_files_close(rtk_thread *self, int descriptor, uintptr_t pc) {
    rtk_shared_files_use(self, descriptor, 0, pc);
}

void rtk_shared_files_copied(rtk_thread *self, int descriptor, int copy) {
    (void)self, (void)descriptor, (void)copy;
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
}

bool rtk_shared_files_is_lock(int command) {
    return command == F_GETLK || command == F_SETLK || command == F_SETLKW ||
           command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW;
}

int rtk_shared_files_lock(rtk_thread *self, int descriptor, int command, struct flock *lock,
                          uintptr_t pc) {
    rtk_shared_files_use(self, descriptor, 0, pc);
    return RTK_REAL(fcntl)(descriptor, command, lock);
}
