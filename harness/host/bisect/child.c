// child.c: a child has a session of its own, so that Ctrl-C reaches only us, and we can end all
// that it started before we remove the folder under it.
#include "host/bisect/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/supervise/input.h"
#include "host/supervise/interrupt.h"

enum { NOT_STARTED = 127, POLL_NS = 50000000, GRACE_POLLS = 40 };

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static struct sigaction saved[RTK_COUNT(endings)];

static void note(int number) {
    rtk_interrupted = number;
}

// As SIGHUP is under nohup.
static bool is_left_ignored(size_t ending) {
    return endings[ending] == SIGHUP && saved[ending].sa_handler == SIG_IGN;
}

void rtk_children_catch_signals(void) {
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < RTK_COUNT(endings); i++) {
        sigaction(endings[i], NULL, &saved[i]);
        if (!is_left_ignored(i)) sigaction(endings[i], &action, NULL);
    }
    signal(SIGCHLD, SIG_DFL); // Were it ignored, there would be no status to wait for.
}

void rtk_children_release_signals(void) {
    for (size_t i = 0; i < RTK_COUNT(endings); i++) sigaction(endings[i], &saved[i], NULL);
}

// What the child does: either starts a program, or calls one of our functions.
typedef struct work {
    const char *const *words;
    int (*function)(void *context);
    void *context;
} work;

static _Noreturn void call_and_exit(const work *it) {
    // There is no exec to take our handlers away.
    for (size_t i = 0; i < RTK_COUNT(endings); i++)
        if (!is_left_ignored(i)) signal(endings[i], SIG_DFL);
    rtk_input_forget();
    int status = it->function(it->context);
    fflush(stdout);
    _exit(status);
}

static _Noreturn void become(const rtk_child *child, const work *it, int input, int out,
                             int errors) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(input < 0 ? open("/dev/null", O_RDONLY | O_CLOEXEC) : input, STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(child->one_stream ? out : errors, STDERR_FILENO);
    if (child->path) setenv("PATH", child->path, 1);
    if (child->folder) setenv("PWD", child->folder, 1);
    if (child->folder && chdir(child->folder) != 0) {
        dprintf(STDERR_FILENO, "can't enter %s: %s\n", child->folder, strerror(errno));
        _exit(NOT_STARTED);
    }
    if (!it->words) call_and_exit(it);
    signal(SIGXFSZ, SIG_DFL);
    execvp(it->words[0], (char *const *)it->words);
    dprintf(STDERR_FILENO, "can't run %s: %s\n", it->words[0], strerror(errno));
    _exit(NOT_STARTED);
}

static int wait_for(const rtk_child *child, pid_t pid) {
    sigset_t ended, before;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, &before);
    siginfo_t info = {0};
    int polls = 0;
    // It isn't reaped yet, so that no other process can take its group's number.
    while (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid) {
        if (rtk_interrupted && !child->must_finish) {
            if (polls == 0) kill(-pid, SIGTERM);
            if (polls++ >= GRACE_POLLS) kill(-pid, SIGKILL);
        }
        sigtimedwait(&ended, NULL, &(struct timespec){.tv_nsec = POLL_NS});
    }
    if (polls) kill(-pid, SIGKILL);
    waitpid(pid, NULL, 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

static void take_output(int fd, rtk_text *out) {
    if (fd < 0) return;
    char bytes[16384];
    off_t at = 0;
    for (ssize_t size; (size = pread(fd, bytes, sizeof bytes, at)) > 0; at += size)
        rtk_text_add(out, bytes, (size_t)size);
    close(fd);
}

// Files and not pipes, which a compiler's cache server would hold open after the build has ended.
static int open_output(void) {
    int fd = memfd_create("retake-output", MFD_CLOEXEC);
    if (fd >= 0) fcntl(fd, F_SETFL, O_APPEND);
    return fd;
}

static bool start_and_wait(rtk_child *child, const work *it) {
    rtk_child_free(child);
    child->status = NOT_STARTED;
    if (rtk_interrupted && !child->must_finish) return false;
    int out = open_output(), errors = open_output();
    int input = it->function ? rtk_input_for_child() : -1;
    fflush(stdout); // Or the child would write our buffered output again.
    pid_t pid = out < 0 || errors < 0 ? -1 : fork();
    if (pid == 0) become(child, it, input, out, errors);
    if (input >= 0) close(input);
    if (pid > 0)
        child->status = wait_for(child, pid);
    else
        rtk_text_printf(&child->errors, "can't start %s: %s",
                        it->words ? it->words[0] : "a process", strerror(errno));
    take_output(out, &child->out);
    take_output(errors, &child->errors);
    return child->status == 0;
}

bool rtk_child_run(rtk_child *child, const char *const *words) {
    return start_and_wait(child, &(work){.words = words});
}

bool rtk_child_call(rtk_child *child, int (*function)(void *context), void *context) {
    return start_and_wait(child, &(work){.function = function, .context = context});
}

bool rtk_git_run(rtk_child *child, const char *const *words) {
    // These suit the user's own checkout, and would act on it or leave ours incomplete.
    static const char *const settings[] = {"core.hooksPath=/dev/null",
                                           "core.fsmonitor=", "core.sparseCheckout=false",
                                           "submodule.recurse=false"};
    rtk_strings all = {0};
    RTK_PUSH(&all, "git");
    for (size_t i = 0; i < RTK_COUNT(settings); i++) {
        RTK_PUSH(&all, "-c");
        RTK_PUSH(&all, settings[i]);
    }
    for (; *words; words++) RTK_PUSH(&all, *words);
    RTK_PUSH(&all, NULL);
    bool ok = rtk_child_run(child, all.items);
    free(all.items);
    rtk_text *out = &child->out;
    if (out->size && out->bytes[out->size - 1] == '\n') out->bytes[--out->size] = '\0';
    return ok;
}

bool rtk_child_fail(const rtk_child *child, const char *doing, rtk_error *error) {
    const rtk_text *said = child->errors.size ? &child->errors : &child->out;
    size_t size = said->size;
    while (size && said->bytes[size - 1] == '\n') size--;
    return rtk_fail(error, NULL, RTK_NOWHERE, "can't %s: %.*s", doing, (int)size,
                    rtk_text_string(said));
}

void rtk_child_free(rtk_child *child) {
    rtk_text_free(&child->out);
    rtk_text_free(&child->errors);
    child->out = child->errors = (rtk_text){0};
}

const char *rtk_format_in(rtk_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = rtk_arena_alloc(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
