// call.h: one system call of the subject's, in the form that all of its variants share, and the
// functions that serve it.
#ifndef RTK_FILES_CALL_H
#define RTK_FILES_CALL_H

#include <linux/seccomp.h>

#include "common/base/text.h"
#include "host/files/caller.h"
#include "host/files/view.h"

// A serving function returns the system call's result, with a negative errno for failure, or one of
// these. It never leaves to the kernel a call that could change one of the user's files. Where a
// helper in this folder returns "what the call should", it means such a value.
#define RTK_LEAVE_TO_KERNEL LONG_MIN
#define RTK_REFUSED (LONG_MIN + 1)

enum { RTK_RECENT_THREADS = 32 };

// What lasts from call to call.
typedef struct rtk_file_session {
    rtk_view view;
    pid_t recent[RTK_RECENT_THREADS]; // Those that have opened files in this run, or 0.
    size_t next_recent;
    _Atomic bool is_busy; // With work that may take long, while the subject rightly stands still.
    bool would_change;    // With real files, the subject would have changed some.
    rtk_text refusal;
} rtk_file_session;

typedef struct rtk_path_argument {
    int folder;    // A descriptor, or AT_FDCWD.
    bool is_given; // If not, the call is about the descriptor itself.
    char text[PATH_MAX];
} rtk_path_argument;

typedef struct rtk_trapped_call {
    const struct rtk_call_type *type;
    rtk_file_session *session;
    rtk_view *view;
    rtk_caller_thread caller;
    rtk_path_argument paths[2];
    int flags;
    uint64_t values[4]; // The other arguments, in order.
} rtk_trapped_call;

typedef enum rtk_call_effect {
    RTK_CALL_READS,   // The kernel's answer is right until the subject has changed something.
    RTK_CALL_OPENS,   // It reads or changes, as its flags say.
    RTK_CALL_CHANGES, // It changes a file, or may.
    RTK_CALL_MATTERS, // It changes no file, but the server must always hear of it.
} rtk_call_effect;

typedef struct rtk_call_type {
    int number;
    rtk_call_effect effect;
    const char *name;
    long (*serve)(rtk_trapped_call *call);
    // A letter for each argument: `d` is a descriptor and `p` the path that starts from it, `D` and
    // `P` are a second such pair, `f` is the flags, and `v` is any other value.
    const char *arguments;
    int flags; // Those that this variant implies.
} rtk_call_type;

extern const rtk_call_type rtk_call_types[];
extern const size_t rtk_call_type_count;

// NULL if it has nothing to do with files.
const rtk_call_type *rtk_call_type_of(int number);
// The index of the argument with this letter, or -1.
int rtk_call_argument(const rtk_call_type *type, char letter);
// Fills in the paths, the flags and the values. 0, or what the call should return.
long rtk_call_decode(rtk_trapped_call *call, const struct seccomp_data *data);

// Ends the run, since the call can't be kept private. Returns RTK_REFUSED.
long rtk_refuse_change(rtk_trapped_call *call, const char *why, ...)
    __attribute__((format(printf, 2, 3)));
// The same, when one of the host's own calls has failed with errno.
long rtk_refuse_for_errno(rtk_trapped_call *call);
// Appends the sentence that tells the user of a refusal. `path` may be empty.
void rtk_describe_refusal(const char *call, const char *path, const char *why, rtk_text *out);

// opening.c
long rtk_serve_open(rtk_trapped_call *call);
long rtk_serve_openat2(rtk_trapped_call *call);
long rtk_serve_truncate(rtk_trapped_call *call);
long rtk_serve_flock(rtk_trapped_call *call);
// names.c
long rtk_serve_mkdir(rtk_trapped_call *call);
long rtk_serve_mknod(rtk_trapped_call *call);
long rtk_serve_symlink(rtk_trapped_call *call);
long rtk_serve_link(rtk_trapped_call *call);
long rtk_serve_unlink(rtk_trapped_call *call);
long rtk_serve_rename(rtk_trapped_call *call);
// attributes.c
long rtk_serve_chmod(rtk_trapped_call *call);
long rtk_serve_chown(rtk_trapped_call *call);
long rtk_serve_utime(rtk_trapped_call *call);
long rtk_serve_utimes(rtk_trapped_call *call);
long rtk_serve_utimensat(rtk_trapped_call *call);
long rtk_serve_setxattr(rtk_trapped_call *call);
long rtk_serve_removexattr(rtk_trapped_call *call);
long rtk_serve_ioctl(rtk_trapped_call *call);
// queries.c
long rtk_serve_stat(rtk_trapped_call *call);
long rtk_serve_statx(rtk_trapped_call *call);
long rtk_serve_statfs(rtk_trapped_call *call);
long rtk_serve_access(rtk_trapped_call *call);
long rtk_serve_readlink(rtk_trapped_call *call);
long rtk_serve_getxattr(rtk_trapped_call *call);
long rtk_serve_listxattr(rtk_trapped_call *call);
long rtk_serve_exec(rtk_trapped_call *call);
long rtk_serve_watch(rtk_trapped_call *call);
long rtk_serve_if_unchanged(rtk_trapped_call *call);
// listing.c
long rtk_serve_getdents(rtk_trapped_call *call);
// working_folder.c
long rtk_serve_chdir(rtk_trapped_call *call);
long rtk_serve_getcwd(rtk_trapped_call *call);
// sockets.c
long rtk_serve_bind(rtk_trapped_call *call);
long rtk_serve_connect(rtk_trapped_call *call);

#endif
