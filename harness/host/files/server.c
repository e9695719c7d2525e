// server.c: a filter belongs to the thread that installs it, and to what that thread starts. So one
// thread installs it and starts the subject, and another, which is free of it, answers the calls.
#include "host/files/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <uv.h>

#include "host/files/answer.h"
#include "host/files/baseline.h"
#include "host/files/filter.h"

// Newer than some headers.
#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

enum { STACK_BYTES = 2 << 20 };

struct rtk_file_server {
    rtk_file_server_desc desc;
    rtk_file_session session;
    int listener;    // Negative: there is none, and the subject guards itself.
    int why_not;     // An errno, if so.
    int stop_signal; // An eventfd.
    uv_thread_t parent_thread, serving_thread;
    uv_sem_t parent_is_ready, parent_may_go_on;
    _Atomic bool has_refused;
    pid_t inferior; // The latest process that a debugger has started.
};

static int install_filter(const rtk_file_server *server) {
    struct sock_filter code[RTK_MAX_FILTER];
    struct sock_fprog filter = {rtk_filter_for_server(code, server->desc.before_input), code};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
    // Without SPEC_ALLOW some kernels slow all the subject's code. With the other, from Linux 5.19,
    // no signal can make the subject repeat a call that is half served.
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                            flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &filter);
    if (listener < 0) listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
    if (listener < 0) return -1;
    // Before Linux 5.9 this request is unknown, and no descriptor can be handed over.
    struct seccomp_notif_addfd probe = {.srcfd = (uint32_t)listener};
    if (ioctl((int)listener, SECCOMP_IOCTL_NOTIF_ADDFD, &probe) < 0 && errno == EINVAL) {
        close((int)listener);
        errno = ENOSYS;
        return -1;
    }
    // From Linux 6.6, the caller and the server then take turns on one core, which is much faster.
    ioctl((int)listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    return (int)listener;
}

// The subject asks to die with its parent, which is this thread, so the thread stays to the end.
static void be_parent(void *context) {
    rtk_file_server *server = context;
    server->listener = install_filter(server);
    server->why_not = errno;
    uv_sem_post(&server->parent_is_ready);
    uv_sem_wait(&server->parent_may_go_on);
    if (server->listener < 0) return;
    server->desc.spawn(server->desc.context);
    uv_sem_post(&server->parent_is_ready);
    uv_sem_wait(&server->parent_may_go_on);
}

// Whether it is the debugger or a command of its user's, such as an editor. Each program that the
// debugger starts anew begins with the real files.
static bool is_debuggers_own(rtk_file_server *server, pid_t thread) {
    rtk_process_facts facts = rtk_process_facts_of(thread);
    while (facts.parent > 1 && facts.parent != getpid() && facts.process != server->inferior) {
        rtk_process_facts parent = rtk_process_facts_of(facts.parent);
        if (parent.parent == getpid() && facts.tracer) {
            server->inferior = facts.process;
            rtk_view_clear(&server->session.view);
            return false;
        }
        facts = parent;
    }
    return facts.parent == getpid();
}

static bool reaches_for_input(const rtk_trapped_call *call, const struct seccomp_data *data) {
    // The filter holds nothing else that isn't in the table.
    if (!call->type) return true;
    if (call->type->effect != RTK_CALL_OPENS) return false;
    char path[sizeof "/proc/self/fd/0"];
    uint64_t address = data->args[rtk_call_argument(call->type, 'p')];
    return rtk_caller_read_text(&call->caller, address, path, sizeof path) == 0 &&
           (strcmp(path, "/dev/stdin") == 0 || strcmp(path, "/dev/fd/0") == 0 ||
            strcmp(path, "/proc/self/fd/0") == 0);
}

static long answer(rtk_file_server *server, const struct seccomp_notif *held) {
    rtk_file_session *session = &server->session;
    pid_t thread = (pid_t)held->pid;
    if (server->desc.spawns_debugger && is_debuggers_own(server, thread))
        return RTK_LEAVE_TO_KERNEL;
    rtk_trapped_call call;
    call.type = NULL;
    call.session = session;
    call.view = &session->view;
    call.caller = (rtk_caller_thread){server->listener, held->id, thread, {0}};
    long result = rtk_answer(&call, &held->data);
    if (result == RTK_LEAVE_TO_KERNEL && server->desc.before_input &&
        reaches_for_input(&call, &held->data)) {
        session->is_busy = true;
        server->desc.before_input(server->desc.context, rtk_proc_link_of(thread, 0).path);
        session->is_busy = false;
    }
    server->desc.state->differs = session->view.differs;
    server->desc.state->needs_rewind = session->view.needs_rewind;
    server->desc.state->has_branched = session->view.depth > RTK_BASELINE_BRANCH;
    return result;
}

static void refuse(rtk_file_server *server, struct seccomp_notif *held) {
    // What fails because its caller was killed is no fault.
    if (ioctl(server->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &held->id) != 0) {
        if (!server->has_refused) rtk_text_free(&server->session.refusal);
        return;
    }
    server->has_refused = true;
    if (!server->desc.spawns_debugger) return;
    // The host never ends a debugger, so it would wait for this call for ever.
    fprintf(stderr, "retake: %s\n", rtk_text_string(&server->session.refusal));
    kill((pid_t)held->pid, SIGKILL);
}

static void serve(void *context) {
    rtk_file_server *server = context;
    struct pollfd waits[] = {{server->listener, POLLIN, 0}, {server->stop_signal, POLLIN, 0}};
    while (!waits[1].revents) {
        if (poll(waits, RTK_COUNT(waits), -1) <= 0 || !(waits[0].revents & POLLIN)) continue;
        struct seccomp_notif held = {0};
        if (ioctl(server->listener, SECCOMP_IOCTL_NOTIF_RECV, &held) != 0) continue;
        long result = answer(server, &held);
        if (result == RTK_REFUSED) {
            refuse(server, &held);
            continue;
        }
        struct seccomp_notif_resp reply = {.id = held.id};
        if (result == RTK_LEAVE_TO_KERNEL)
            reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        else if (result < 0)
            reply.error = (int32_t)result;
        else
            reply.val = result;
        ioctl(server->listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    }
}

static bool start_threads(rtk_file_server *server) {
    server->stop_signal = eventfd(0, EFD_CLOEXEC);
    server->why_not = server->stop_signal < 0 ? errno : EAGAIN;
    if (server->stop_signal < 0 || uv_thread_create(&server->parent_thread, be_parent, server) != 0)
        return false;
    uv_sem_wait(&server->parent_is_ready);
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    if (server->listener >= 0 &&
        uv_thread_create_ex(&server->serving_thread, &options, serve, server) != 0) {
        close(server->listener);
        server->listener = -1;
        server->why_not = EAGAIN;
    }
    server->desc.state->is_served = server->listener >= 0;
    uv_sem_post(&server->parent_may_go_on);
    if (server->listener >= 0)
        uv_sem_wait(&server->parent_is_ready);
    else
        uv_thread_join(&server->parent_thread);
    return server->listener >= 0;
}

rtk_file_server *rtk_file_server_start(const rtk_file_server_desc *desc) {
    rtk_file_server *server = rtk_alloc(sizeof *server);
    server->desc = *desc;
    server->listener = -1;
    uv_sem_init(&server->parent_is_ready, 0);
    uv_sem_init(&server->parent_may_go_on, 0);
    if (start_threads(server)) return server;
    desc->state->is_debugged = desc->spawns_debugger;
    desc->state->guard_size = rtk_filter_for_guard(desc->state->guard);
    desc->spawn(desc->context);
    return server;
}

bool rtk_file_server_is_busy(const rtk_file_server *server) {
    return server->session.is_busy;
}

bool rtk_file_server_has_refused(const rtk_file_server *server) {
    return server->listener < 0 ? server->desc.state->was_stopped : server->has_refused;
}

static void describe_stop(const rtk_file_server *server, rtk_text *out) {
    const rtk_file_state *state = server->desc.state;
    if (state->stopped_call < 0) {
        rtk_text_puts(out, "this system has no seccomp filters, so retake can't keep the program "
                           "from changing your files; --real-files lets every run change them");
        return;
    }
    const rtk_call_type *type = rtk_call_type_of(state->stopped_call);
    char path[sizeof state->stopped_path], why[160];
    snprintf(path, sizeof path, "%.*s", (int)sizeof path - 1, state->stopped_path);
    snprintf(why, sizeof why,
             "that needs Linux 5.9 and a seccomp listener, and retake got none here (%s)",
             strerror(server->why_not));
    rtk_describe_refusal(type ? type->name : "the kernel", path, why, out);
}

bool rtk_file_server_stop(rtk_file_server *server, rtk_text *refusal) {
    if (server->listener >= 0) {
        eventfd_write(server->stop_signal, 1);
        uv_thread_join(&server->serving_thread);
        close(server->listener);
        uv_sem_post(&server->parent_may_go_on);
        uv_thread_join(&server->parent_thread);
    }
    bool has_refused = rtk_file_server_has_refused(server);
    if (has_refused && server->listener < 0) describe_stop(server, refusal);
    if (server->has_refused) rtk_text_puts(refusal, rtk_text_string(&server->session.refusal));
    bool would_change =
        server->session.would_change || has_refused || server->desc.state->would_reach_outside;

    if (server->stop_signal >= 0) close(server->stop_signal);
    uv_sem_destroy(&server->parent_is_ready);
    uv_sem_destroy(&server->parent_may_go_on);
    rtk_view_clear(&server->session.view);
    rtk_text_free(&server->session.refusal);
    free(server);
    return would_change;
}
