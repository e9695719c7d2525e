// shared_files.h: files as state that threads share. The kernel still makes each call. Just before
// that, the model takes a step, notes what the call depends on, and orders what it hands over.
//
// The functions here are for a descriptor that is no pipe, socket or the like. Call each under
// control, and let no step come between it and the kernel's call.
#ifndef RTK_MODEL_SHARED_FILES_H
#define RTK_MODEL_SHARED_FILES_H

#include <fcntl.h>

#include "subject/run/thread.h"

// What a call does through a descriptor, as a set of these.
enum {
    RTK_READS_CONTENTS = 1,
    RTK_WRITES_CONTENTS = 2,
    RTK_READS_OFFSET = 4, // Or the flags of the open file description.
    RTK_WRITES_OFFSET = 8,
    RTK_USE_READ = RTK_READS_CONTENTS | RTK_READS_OFFSET | RTK_WRITES_OFFSET, // As `read` does.
    RTK_USE_WRITE = RTK_WRITES_CONTENTS | RTK_WRITES_OFFSET,                  // As `write` does.
};

// Before a call on the descriptor, which need not be open. `use` is 0 for a call such as dup, which
// only needs it to be.
void rtk_shared_files_use(rtk_thread *self, int descriptor, unsigned use, uintptr_t pc);
// Before close, and before dup2 for the number that it will replace.
void rtk_shared_files_close(rtk_thread *self, int descriptor, uintptr_t pc);
// After dup or the like. Does nothing for a `copy` of -1.
void rtk_shared_files_copied(rtk_thread *self, int descriptor, int copy);
// Whether the command of fcntl is about a lock. Then rtk_shared_files_lock makes the whole call.
bool rtk_shared_files_is_lock(int command);
// Returns what fcntl does, and sets errno.
int rtk_shared_files_lock(rtk_thread *self, int descriptor, int command, struct flock *lock,
                          uintptr_t pc);

#endif
