// identity.c: translates between made-up ids and the kernel's. Fibers all share one real thread.
#include "subject/model/identity.h"

#include <stdlib.h>
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/system.h"
#include "subject/run/process.h"
#include "subject/sched/threads.h"

static bool is_made_up(long id) {
    return id >= RTK_PROCESS_ID && id - RTK_PROCESS_ID < rtk_threads_started();
}

pid_t rtk_identity_real_process(pid_t id) {
    if (id != RTK_PROCESS_ID) return rtk_identity_real_thread(id);
    if (!is_made_up(id)) return id;
    // In a child of the program's, the id still means the parent.
    return rtk_process.parent ? rtk_process.parent : (pid_t)RTK_SYSCALL(SYS_getpid);
}

pid_t rtk_identity_real_thread(pid_t id) {
    const rtk_thread *thread = is_made_up(id) ? rtk_thread_with_id(id - RTK_PROCESS_ID) : NULL;
    if (!thread || !thread->life.alive) return id;
    return thread->backend.kernel_id ? thread->backend.kernel_id
                                     : rtk_identity_real_process(RTK_PROCESS_ID);
}

const rtk_thread *rtk_identity_thread(pid_t id) {
    return id < RTK_PROCESS_ID ? NULL : rtk_thread_with_id(id - RTK_PROCESS_ID);
}

const rtk_thread *rtk_identity_thread_with_handle(pthread_t handle) {
    return rtk_self ? rtk_thread_with_handle(handle) : NULL;
}

pid_t rtk_identity_seen(pid_t real) {
    return rtk_self && real == RTK_SYSCALL(SYS_getpid) ? RTK_PROCESS_ID : real;
}

// Moves past the text if it comes next, and past the slashes that follow it.
static bool skip(const char **at, const char *text) {
    size_t length = strlen(text);
    if (strncmp(*at, text, length) != 0 || (*at)[length] != '/') return false;
    *at += length + strspn(*at + length, "/");
    return true;
}

// Moves past a whole part of a path that is a number. 0 if it is none.
static pid_t take_id(const char **at) {
    size_t digits = strspn(*at, "0123456789");
    if (!digits || digits > 9 || ((*at)[digits] && (*at)[digits] != '/')) return 0;
    *at += digits;
    return (pid_t)strtol(*at - digits, NULL, 10);
}

const char *rtk_identity_real_path(const char *path, char out[PATH_MAX]) {
    const char *at = path;
    if (!path || !skip(&at, "") || !skip(&at, "proc")) return path;
    bool is_self = skip(&at, "self");
    pid_t process = is_self ? RTK_PROCESS_ID : take_id(&at);
    if (!is_made_up(process)) return path;

    const char *rest = at + strspn(at, "/"), *past_task = rest;
    pid_t thread = skip(&past_task, "task") ? take_id(&past_task) : 0;
    if (is_self && !is_made_up(thread)) return path;
    process = is_self ? (pid_t)RTK_SYSCALL(SYS_getpid) : rtk_identity_real_process(process);
    if (thread)
        rtk_format(out, PATH_MAX, "/proc/%d/task/%d%s", process, rtk_identity_real_thread(thread),
                   past_task);
    else
        rtk_format(out, PATH_MAX, "/proc/%d%s", process, at);
    return out;
}
