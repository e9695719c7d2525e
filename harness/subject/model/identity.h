// identity.h: the process and thread ids that the program sees.
//
// They are made up, so that they are the same in every run: a program may hash them, or seed its
// random numbers with them. The kernel has never heard of them, so every call that hands an id back
// to the kernel must translate it first.
#ifndef RTK_MODEL_IDENTITY_H
#define RTK_MODEL_IDENTITY_H

#include <limits.h>
#include <sys/types.h>

#include "subject/run/variation.h"

// Above any id that Linux gives out, so an untranslated one can reach no other process.
#define RTK_PROCESS_ID (4200000 + rtk_varied_ids)

// Main's id is the process's.
static inline pid_t rtk_identity_of(const rtk_thread *thread) {
    return RTK_PROCESS_ID + (pid_t)thread->id;
}

// These work on any thread, inside or outside control, and leave a real id as it is.
pid_t rtk_identity_real_process(pid_t id);
pid_t rtk_identity_real_thread(pid_t id);
// Translates the ids in a path such as /proc/PID/task/TID/stat. Returns `out`, or else `path`
// itself, which may be NULL, if that holds none.
const char *rtk_identity_real_path(const char *path, char out[PATH_MAX]);

// The thread with a made-up id, or with a handle. NULL if there is none, or if it has ended and
// been joined or detached. By handle, it is also NULL outside control.
const rtk_thread *rtk_identity_thread(pid_t id);
const rtk_thread *rtk_identity_thread_with_handle(pthread_t handle);

// The id that the program knows for one that the kernel has given.
pid_t rtk_identity_seen(pid_t real);

#endif
