// children.c: fork, exec and spawn.
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/model/children.h"
#include "subject/model/descriptors.h"
#include "subject/play/file_names.h"

static pid_t fork_with(pid_t (*real_fork)(void), bool runs_handlers) {
    if (rtk_self) rtk_descriptors_share("fork", RTK_INHERITS_ALL);
    return rtk_children_fork(real_fork, runs_handlers);
}

pid_t fork(void) {
    rtk_children_note_caller(RTK_CALLER);
    return fork_with(RTK_REAL(fork), true);
}

pid_t _Fork(void) {
    return fork_with(RTK_REAL(_Fork), false);
}

// A real vfork's child shares our memory, so its `_exit` would end the run. It may do nothing that
// a fork's child can't, and like `_Fork` it runs no handlers.
pid_t vfork(void) {
    return _Fork();
}

// GoogleTest's death tests start their child this way.
int clone(int (*run)(void *), void *stack, int flags, void *argument, ...) {
    if (rtk_self) {
        rtk_children_note_caller(RTK_CALLER);
        pid_t child = (pid_t)syscall(SYS_clone, flags, NULL);
        if (child == 0) _exit(run(argument));
        return child;
    }
    va_list rest;
    va_start(rest, argument);
    void *parent_id = va_arg(rest, void *), *tls = va_arg(rest, void *);
    void *child_id = va_arg(rest, void *);
    va_end(rest);
    return RTK_REAL(clone)(run, stack, flags, argument, parent_id, tls, child_id);
}

#define SPAWN(name)                                                                                \
    int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,            \
             const posix_spawnattr_t *attributes, char *const argv[], char *const environment[]) { \
        if (rtk_self)                                                                              \
            rtk_descriptors_share(#name, actions ? RTK_INHERITS_ALL : RTK_INHERITS_ON_EXEC);       \
        char real[PATH_MAX];                                                                       \
        path = rtk_real_path(path, real);                                                          \
        rtk_children_note_spawn(path);                                                             \
        return RTK_REAL(name)(child, path, actions, attributes, argv, environment);                \
    }

SPAWN(posix_spawn)
SPAWN(posix_spawnp)

// These two spawn inside libc.
int system(const char *command) {
    if (rtk_self && command) rtk_descriptors_share("system", RTK_INHERITS_UNUSED);
    return RTK_REAL(system)(command);
}

FILE *popen(const char *command, const char *mode) {
    if (rtk_self) rtk_descriptors_share("popen", RTK_INHERITS_UNUSED);
    return RTK_REAL(popen)(command, mode);
}

typedef int exec_function(const char *path, char *const argv[], char *const environment[]);

static int exec_with(exec_function *real_exec, const char *path, char *const argv[],
                     char *const environment[]) {
    char real[PATH_MAX];
    path = rtk_real_path(path, real);
    rtk_child_note_exec(path);
    return real_exec(path, argv, environment);
}

int execve(const char *path, char *const argv[], char *const environment[]) {
    return exec_with(RTK_REAL(execve), path, argv, environment);
}

int execvpe(const char *name, char *const argv[], char *const environment[]) {
    return exec_with(RTK_REAL(execvpe), name, argv, environment);
}

int execv(const char *path, char *const argv[]) {
    return execve(path, argv, environ);
}

int execvp(const char *name, char *const argv[]) {
    return execvpe(name, argv, environ);
}

int fexecve(int file, char *const argv[], char *const environment[]) {
    rtk_child_note_exec(NULL);
    return RTK_REAL(fexecve)(file, argv, environment);
}

// `rest` holds the arguments after `first`, a NULL, and perhaps the environment.
static int exec_listed(exec_function *exec, const char *path, const char *first, va_list rest,
                       bool has_environment) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counting, const char *)) count++;
    va_end(counting);
    char *argv[count];
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++) argv[i] = va_arg(rest, char *);
    return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LISTED(name, exec, has_environment)                            \
    int name(const char *path, const char *first, ...) {                    \
        va_list rest;                                                       \
        va_start(rest, first);                                              \
        int result = exec_listed(exec, path, first, rest, has_environment); \
        va_end(rest);                                                       \
        return result;                                                      \
    }

EXEC_LISTED(execl, execve, false)
EXEC_LISTED(execlp, execvpe, false)
EXEC_LISTED(execle, execve, true)
