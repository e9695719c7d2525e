// files.h: what a subject and the host's file server (host/files/) share. The state lies in the
// last bytes of the stream's memory.
#ifndef RTK_STREAM_FILES_H
#define RTK_STREAM_FILES_H

#include <linux/filter.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A baseline is a state of the private files that each run of a search starts from.
typedef enum rtk_baseline {
    RTK_BASELINE_START,  // Before the program's own constructors.
    RTK_BASELINE_BRANCH, // At the request's `from_frame`.
    RTK_BASELINES,
} rtk_baseline;

// A subject gives the server an order with faccessat(ORDER, NULL, BASELINE).
enum { RTK_FILES_KEEP = -0x52544b, RTK_FILES_REWIND = -0x52544c };

// As the sixth argument, this takes a call that changes nothing straight to the kernel. Use it only
// in a signal handler, whose return clears the register: a later call would pass with it too.
enum { RTK_FILES_PASS = 0x52544b50 };

// Where no server can listen, the subject installs the guard, a filter that turns each change into
// a SIGSYS. The signal's si_errno holds these bits.
enum {
    RTK_GUARD_PATH_MASK = 7, // One more than the index of the argument that is a path, or 0.
    RTK_GUARD_OPENS = 8,
};

enum { RTK_MAX_FILTER = 512 };

typedef struct rtk_file_state {
    _Atomic bool differs;      // The private files aren't the same as the real ones.
    _Atomic bool needs_rewind; // They may not be the same as the latest baseline.
    _Atomic bool has_branched; // That is the one at the branch.
    bool is_served;

    uint16_t guard_size; // 0: there is no need for it.
    // The subject has held back a call that would have left the program. To `run`, that is one more
    // change that only the real run may make.
    _Atomic bool would_reach_outside;
    struct sock_filter guard[RTK_MAX_FILTER];
    bool is_debugged;         // Then the host won't kill a subject that the guard has stopped.
    _Atomic bool was_stopped; // By the guard, at this call.
    int32_t stopped_call;     // Negative: the guard couldn't be installed.
    char stopped_path[1024];
} rtk_file_state;

static inline rtk_file_state *rtk_file_state_of(void *stream, size_t stream_size) {
    return (rtk_file_state *)((char *)stream + stream_size) - 1;
}

#endif
