// shared_files.h: files as state that threads share. The kernel still makes each call. Just before
// that, the model takes a step, notes what the call depends on, and orders what it hands over.
//
// Calls depend on each other if they touch the same thing, and one changes it:
//
//   thing                   changed by                     read by
//   a description's offset  read, write, lseek, close      any call through the description
//   a file's contents       write, truncate                read, stat
//   a name in a folder      creating, rename, unlink       any path that goes through it
//   a folder's listing      a change to any of its names   readdir, rmdir
//
// Order follows what a thread can learn. A call that changes a thing happens before a later call
// that sees the change, so a write orders a read and a rename orders an open. A write sees nothing.
// So two threads that log to one file aren't ordered, and their races still show.
//
// The functions here are for a descriptor that is no pipe, socket or the like; shared_paths.h has
// those for a path. Call each under control, and let no step come between it and the kernel's call.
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
    RTK_READS_LISTING = 16,
    RTK_ONLY_LOOKS = 32, // As fstat does. Made again and again, such a call is a wait.
    RTK_USE_READ = RTK_READS_CONTENTS | RTK_READS_OFFSET | RTK_WRITES_OFFSET, // As `read` does.
    RTK_USE_WRITE = RTK_WRITES_CONTENTS | RTK_WRITES_OFFSET,                  // As `write` does.
    RTK_USE_LIST = RTK_READS_LISTING | RTK_READS_OFFSET | RTK_WRITES_OFFSET,  // As `readdir` does.
};

static inline unsigned rtk_use_of_seek(off_t offset, int origin) {
    if (origin == SEEK_CUR) return RTK_READS_OFFSET | (offset ? RTK_WRITES_OFFSET : 0);
    return RTK_WRITES_OFFSET | (origin == SEEK_SET ? 0 : RTK_READS_CONTENTS);
}

// Before a call on the descriptor, which need not be open. `use` is 0 for a call such as dup, which
// only needs it to be.
void rtk_shared_files_use(rtk_thread *self, int descriptor, unsigned use, uintptr_t pc);
// The two halves of that, for a call that has more to do after its step.
void rtk_shared_files_step(rtk_thread *self, int descriptor, unsigned use, uintptr_t pc);
void rtk_shared_files_touch(rtk_thread *self, int descriptor, unsigned use);
// After a read that was at the end of the file. Made again and again, such a read is a wait.
void rtk_shared_files_found_nothing(rtk_thread *self, int descriptor);

// After any call that opens a file. Does nothing for a descriptor of -1.
void rtk_shared_files_opened(rtk_thread *self, int descriptor, bool is_new_file);
// Before close.
void rtk_shared_files_close(rtk_thread *self, int descriptor, uintptr_t pc);
// The same with no step, and for the number that dup2 will replace.
void rtk_shared_files_forget(rtk_thread *self, int descriptor);
// After dup or the like. Does nothing for a `copy` of -1.
void rtk_shared_files_copied(rtk_thread *self, int descriptor, int copy);

// file_locks.c makes these calls itself, and waits in the scheduler for a lock that the program
// holds. The last two return what fcntl and flock do, and set errno.

// Whether the command of fcntl is about a lock.
bool rtk_shared_files_is_lock(int command);
int rtk_shared_files_lock(rtk_thread *self, int descriptor, int command, struct flock *lock,
                          uintptr_t pc);
int rtk_shared_files_flock(rtk_thread *self, int descriptor, int operation, uintptr_t pc);
// Whether the run has locked any file.
bool rtk_file_locks_were_taken(void);
// The descriptor is about to be closed, which may give up locks.
void rtk_shared_files_drop_locks(rtk_thread *self, int descriptor);

#endif
