// caller.h: the thread that waits in a system call: its memory, its descriptors and its process.
#ifndef RTK_FILES_CALLER_H
#define RTK_FILES_CALLER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct rtk_process_facts {
    pid_t process, parent, tracer; // All are 0 if the thread is gone.
    uid_t user;
    mode_t umask;
} rtk_process_facts;

rtk_process_facts rtk_process_facts_of(pid_t thread);

typedef struct rtk_caller_thread {
    int listener;
    uint64_t notification;
    pid_t thread;
    rtk_process_facts facts; // Read when first asked for.
} rtk_caller_thread;

const rtk_process_facts *rtk_caller_facts(rtk_caller_thread *caller);

// Each of these returns a negative errno on failure.
long rtk_caller_read(const rtk_caller_thread *caller, uint64_t address, void *out, size_t size);
long rtk_caller_read_text(const rtk_caller_thread *caller, uint64_t address, char *out,
                          size_t room);
long rtk_caller_write(const rtk_caller_thread *caller, uint64_t address, const void *bytes,
                      size_t size);
// Moves one of the host's descriptors to the caller, and returns its number there. That is
// `number`, in place of whatever had it, or the lowest free one if `number` is negative.
long rtk_caller_give(const rtk_caller_thread *caller, int descriptor, int number, int flags);
// The host's own descriptor for one of the caller's.
long rtk_caller_borrow(rtk_caller_thread *caller, int descriptor);

typedef struct rtk_descriptor_state {
    off_t offset;
    int flags; // Those of open, with O_CLOEXEC. Negative: it isn't open.
} rtk_descriptor_state;

rtk_descriptor_state rtk_descriptor_state_of(pid_t thread, int descriptor);
// Puts `path`, newly opened in this state, in the place of the caller's descriptor.
long rtk_caller_reopen(const rtk_caller_thread *caller, int descriptor, const char *path,
                       rtk_descriptor_state state);

// A link under /proc to the thread's descriptor, or for AT_FDCWD to its working folder.
typedef struct rtk_proc_link {
    char path[48];
} rtk_proc_link;

rtk_proc_link rtk_proc_link_of(pid_t thread, int descriptor);

#endif
