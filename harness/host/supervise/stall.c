// stall.c: finds the thread that is stuck. Threads that wait to be scheduled are parked in the
// harness's own code, so a thread that is blocked anywhere else is the running one.
#include "host/supervise/stall.h"

#include <sys/syscall.h>
#include <sys/uio.h>

#include "common/base/hash.h"
#include "host/binary/unwind.h"
#include "host/supervise/tasks.h"

enum { MOST_DESCRIBED = 3 };

typedef struct call {
    long number;
    const char *name;
    enum { NO_DEADLINE, DEADLINE, DEADLINE_UNLESS_NULL, DEADLINE_UNLESS_NEGATIVE } deadline;
    int argument; // The one that holds it.
} call;

#define CALL(name, ...) \
    { SYS_##name, #name, __VA_ARGS__ }
#define UNTIMED(name) \
    { SYS_##name, #name, NO_DEADLINE, 0 }

// clang-format off
static const call calls[] = {
    UNTIMED(read), UNTIMED(readv), UNTIMED(pread64), UNTIMED(write), UNTIMED(writev),
    UNTIMED(recvfrom), UNTIMED(recvmsg), UNTIMED(sendto), UNTIMED(sendmsg), UNTIMED(accept),
    UNTIMED(accept4), UNTIMED(openat), UNTIMED(flock), UNTIMED(fcntl), UNTIMED(splice),
    UNTIMED(wait4), UNTIMED(waitid), UNTIMED(rt_sigsuspend), UNTIMED(msgrcv), UNTIMED(msgsnd),
    UNTIMED(semop),
    CALL(nanosleep, DEADLINE, 0), CALL(clock_nanosleep, DEADLINE, 0), CALL(connect, DEADLINE, 0),
    CALL(ioctl, DEADLINE, 0), CALL(fsync, DEADLINE, 0), CALL(io_uring_enter, DEADLINE, 0),
    CALL(futex, DEADLINE_UNLESS_NULL, 3), CALL(ppoll, DEADLINE_UNLESS_NULL, 2),
    CALL(pselect6, DEADLINE_UNLESS_NULL, 4), CALL(rt_sigtimedwait, DEADLINE_UNLESS_NULL, 2),
    CALL(semtimedop, DEADLINE_UNLESS_NULL, 3), CALL(mq_timedreceive, DEADLINE_UNLESS_NULL, 4),
    CALL(mq_timedsend, DEADLINE_UNLESS_NULL, 4), CALL(recvmmsg, DEADLINE_UNLESS_NULL, 4),
    CALL(epoll_pwait, DEADLINE_UNLESS_NEGATIVE, 3),
#ifdef SYS_poll // Newer architectures have only the forms above.
    UNTIMED(pause), UNTIMED(open), CALL(poll, DEADLINE_UNLESS_NEGATIVE, 2),
    CALL(select, DEADLINE_UNLESS_NULL, 4), CALL(epoll_wait, DEADLINE_UNLESS_NEGATIVE, 3),
#endif
};
// clang-format on

static const call *call_of(const rtk_kernel_task *task) {
    for (size_t i = 0; i < RTK_COUNT(calls); i++)
        if (calls[i].number == task->call) return &calls[i];
    return NULL;
}

// An unknown system call is assumed to have a deadline.
static bool may_wake_itself(const rtk_kernel_task *task) {
    const call *it = call_of(task);
    if (!it || task->state != 'S') return true;
    uint64_t argument = task->arguments[it->argument];
    if (it->deadline == DEADLINE_UNLESS_NULL) return argument != 0;
    if (it->deadline == DEADLINE_UNLESS_NEGATIVE) return (int32_t)argument >= 0;
    return it->deadline == DEADLINE;
}

uint64_t rtk_stall_sleep_mark(pid_t leader) {
    rtk_tasks tasks = rtk_tasks_of(leader);
    uint64_t mark = 0;
    bool asleep = tasks.count > 0;
    for (size_t i = 0; i < tasks.count && asleep; i++) {
        asleep = !may_wake_itself(&tasks.items[i]);
        mark += rtk_hash_pair((uint64_t)tasks.items[i].thread, tasks.items[i].switches);
    }
    free(tasks.items);
    return asleep ? mark | 1 : 0;
}

uint64_t rtk_stall_peek(pid_t leader, uint64_t address) {
    rtk_tasks tasks = rtk_tasks_of(leader);
    uint64_t sum = 0;
    for (size_t i = 0; i < tasks.count; i++) {
        const rtk_kernel_task *task = &tasks.items[i];
        uint64_t word = 0;
        struct iovec to = {&word, sizeof word}, from = {(void *)address, sizeof word};
        if (!task->in_subject || task->thread != task->process) continue;
        process_vm_readv(task->process, &to, 1, &from, 1, 0);
        sum += word + task->peak_kb;
    }
    free(tasks.items);
    return sum;
}

// A search also waits in the harness, for the process that does the run.
static bool is_parked(const rtk_kernel_task *task) {
    return task->in_harness && (task->call == SYS_futex || task->call == SYS_wait4);
}

static bool is_suspect(const rtk_kernel_task *task) {
    if (!task->in_subject || is_parked(task)) return false;
    return task->state == 'R' ||
           (task->call != RTK_NO_CALL && (task->state == 'S' || task->state == 'D'));
}

static void describe(const rtk_kernel_task *task, rtk_text *out) {
    const call *it = call_of(task);
    if (task->state == 'R')
        rtk_text_puts(out, "is spinning");
    else if (it)
        rtk_text_printf(out, "is blocked in an uncontrolled %s", it->name);
    else
        rtk_text_printf(out, "is blocked in the uncontrolled system call %ld", task->call);
    // A thread that waits for a disk can't be stopped, and the host would wait with it.
    if (task->state != 'D')
        rtk_put_thread_place(out, task->process, task->thread, task->state == 'S');
}

void rtk_stall_describe(pid_t leader, rtk_text *out) {
    rtk_tasks tasks = rtk_tasks_of(leader);
    size_t described = 0;
    for (size_t i = 0; i < tasks.count && described < MOST_DESCRIBED; i++) {
        if (!is_suspect(&tasks.items[i])) continue;
        rtk_text_puts(out, described++ ? "; another thread " : ": it ");
        describe(&tasks.items[i], out);
    }
    free(tasks.items);
}
