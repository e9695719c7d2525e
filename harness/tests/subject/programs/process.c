// Stacks, bad calls, children, and the ids and processors that a process sees.
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

// link: -lm

#define THREAD(name) static void *name(__attribute__((unused)) void *argument)

// Not static, or the compiler could see through them.
void (*hook)(void);
void *kept;
int data;

static void in_a_thread(void *(*run)(void *), size_t stack_size) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_size) pthread_attr_setstacksize(&attributes, stack_size);
    pthread_t thread;
    pthread_create(&thread, &attributes, run, NULL);
    pthread_join(thread, NULL);
}

THREAD(use_110_kb) {                                             // here
    volatile char room[110 << 10];                               // here
    for (int i = sizeof room - 1; i >= 0; i -= 256) room[i] = 1; // here
    return NULL;
}

CASE(a_small_stack_overflows, "crash") {
    in_a_thread(use_110_kb, 64 << 10);
}

CASE(a_stack_that_just_fits_does_not, "ok") {
    in_a_thread(use_110_kb, 128 << 10);
}

THREAD(do_nothing) {
    return NULL;
}

CASE(a_stack_is_whole_again_after_a_small_thread, "ok") {
    in_a_thread(do_nothing, 32 << 10);
    in_a_thread(use_110_kb, 0);
}

static __attribute__((noinline)) int descend_to(const char *bottom) {
    volatile char room[512] = {0};
    return (const char *)room - bottom < 8 << 10 ? 0 : descend_to(bottom) + room[0];
}

THREAD(use_the_whole_stack) {
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    assert(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    assert((size_t)((char *)&size - (char *)bottom) < size);
    data = descend_to(bottom);
    return NULL;
}

CASE(a_thread_has_the_stack_that_it_is_told_of, "ok") {
    in_a_thread(use_the_whole_stack, 64 << 10);
}

// With no red zone, as in a file that is built without them.
__attribute__((no_sanitize_address)) static __attribute__((noinline)) void
overrun(int byte) { // here
    char name[16];  // here
    data = 64;
    kept = name;
    memset(kept, byte, *(volatile int *)&data);
    kept = NULL;
} // here

CASE(a_return_address_overwritten_with_text, "crash") {
    overrun('A');
    data = 1;
}

CASE(a_return_address_overwritten_with_zeros, "crash") {
    overrun(0);
    data = 1;
}

CASE(a_thread_with_no_function, "crash") {
    pthread_t thread;
    pthread_create(&thread, NULL, (void *(*)(void *))kept, NULL); // here
    pthread_join(thread, NULL);
}

CASE(a_call_through_null, "crash") {
    hook(); // here
    data = 1;
}

CASE(a_call_into_data, "crash") {
    hook = (void (*)(void))(kept = malloc(16));
    hook(); // here
    data = 1;
}

CASE(a_call_into_an_unmapped_page, "crash") {
    void *page = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(page, 4096);
    hook = (void (*)(void))page;
    hook(); // here
    data = 1;
}

static int compare_through_null(const void *a, const void *b) {
    hook(); // here
    return a < b;
}

CASE(a_call_through_null_from_a_callback, "crash") {
    int items[2] = {0};
    qsort(items, 2, sizeof *items, compare_through_null);
}

CASE(impossible_sizes_are_refused, "ok") {
    for (int shift = 39; shift < 63; shift++) assert(!(kept = malloc((size_t)1 << shift)));
}

struct __attribute__((packed)) packed {
    char tag;
    void *pointer;
} packed_global;

static __attribute__((noinline)) void fill_packed(void) {
    struct packed *record = malloc(sizeof *record);
    record->pointer = malloc(8);
    packed_global.pointer = record;
}

CASE(packed_pointers_hold_their_blocks, "ok") {
    fill_packed();
}

static __attribute__((noinline)) void lose_packed(void) {
    packed_global.pointer = malloc(8); // here
    __asm__ volatile("" ::: "memory");
    packed_global.pointer = NULL;
}

CASE(a_cleared_packed_pointer_holds_nothing, "leak") {
    lose_packed();
}

THREAD(raise_a_flag) {
    assert(!fetestexcept(FE_OVERFLOW));
    feraiseexcept(FE_OVERFLOW);
    sched_yield();
    assert(fetestexcept(FE_OVERFLOW));
    return NULL;
}

CASE(floating_point_flags_are_each_threads_own, "ok") {
    in_a_thread(raise_a_flag, 0);
    raise_a_flag(NULL);
}

THREAD(take_a_name) {
    prctl(PR_SET_NAME, "other");
    return NULL;
}

CASE(what_fibers_share_is_no_finding, "ok") {
    char name[16];
    prctl(PR_SET_NAME, "first");
    in_a_thread(take_a_name, 0);
    prctl(PR_GET_NAME, name);
    assert(strcmp(name, "first") == 0);
}

THREAD(use_own_ids) {
    struct rlimit limit;
    struct sched_param parameters;
    assert(syscall(SYS_tgkill, getpid(), gettid(), 0) == 0);
    assert(prlimit(getpid(), RLIMIT_NOFILE, NULL, &limit) == 0);
    assert(syscall(SYS_prlimit64, getpid(), RLIMIT_NOFILE, NULL, &limit) == 0);
    assert(sched_getparam(gettid(), &parameters) == 0);
    assert(setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0)) == 0);
    assert(getpgid(getpid()) == getpgrp());
    assert(getpriority(PRIO_PGRP, getpgrp()) == getpriority(PRIO_PGRP, 0));
    char path[64], target[256];
    snprintf(path, sizeof path, "/proc/%d/task/%d/exe", getpid(), gettid());
    assert(syscall(SYS_readlinkat, AT_FDCWD, path, target, sizeof target) > 0);
    int ends[2];
    assert(pipe(ends) == 0);
    assert(fcntl(ends[0], F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0);
    assert(fcntl(ends[0], F_SETOWN, getpid()) == 0 && fcntl(ends[0], F_GETOWN) == getpid());
    return NULL;
}

CASE(ids_work_in_the_kernel, "ok") {
    use_own_ids(NULL);
    in_a_thread(use_own_ids, 0);
}

CASE(credentials_hold_the_id_that_the_program_knows, "ok") {
    int ends[2], on = 1;
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    assert(setsockopt(ends[1], SOL_SOCKET, SO_PASSCRED, &on, sizeof on) == 0);
    struct ucred me = {getpid(), getuid(), getgid()}, peer;
    struct cmsghdr control[4] = {{CMSG_LEN(sizeof me), SOL_SOCKET, SCM_CREDENTIALS}};
    memcpy(CMSG_DATA(control), &me, sizeof me);
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = CMSG_SPACE(sizeof me)};
    assert(sendmsg(ends[0], &message, 0) == 1);
    memset(control, 0, sizeof control);
    assert(recvmsg(ends[1], &message, 0) == 1);
    memcpy(&peer, CMSG_DATA(control), sizeof peer);
    assert(peer.pid == getpid());
    assert(getsockopt(ends[0], SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0);
    assert(peer.pid == getpid());
}

THREAD(check_processor) {
    cpu_set_t set;
    assert(sched_getaffinity(0, sizeof set, &set) == 0);
    assert(CPU_COUNT(&set) == get_nprocs_conf() && sched_getcpu() < get_nprocs_conf());
    return NULL;
}

CASE(every_count_of_processors_agrees, "ok") {
    for (int i = 0; i < 5; i++) in_a_thread(check_processor, 0);
    assert(get_nprocs() == sysconf(_SC_NPROCESSORS_CONF));
}

THREAD(check_pinned) {
    cpu_set_t set;
    assert(pthread_getaffinity_np(pthread_self(), sizeof set, &set) == 0);
    assert(CPU_COUNT(&set) == 1 && CPU_ISSET(2, &set) && sched_getcpu() == 2);
    return NULL;
}

THREAD(pin) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(2, &set);
    assert(sched_setaffinity(gettid(), sizeof set, &set) == 0);
    in_a_thread(check_pinned, 0);
    return check_pinned(NULL);
}

CASE(a_thread_keeps_its_affinity_and_hands_it_on, "ok") {
    in_a_thread(pin, 0);
    check_processor(NULL);
}

static __attribute__((noinline)) void play(void) {
    data++;
}

CASE(a_child_that_does_the_work, "inconclusive: forked a child") {
    if (fork() == 0) {
        play();
        _exit(0);
    }
    wait(NULL);
}

CASE(a_child_whose_work_is_inlined, "inconclusive: forked a child") {
    if (fork() == 0) {
        data++;
        _exit(0);
    }
    wait(NULL);
}

CASE(a_child_from_the_system_call, "inconclusive: forked a child") {
    if (syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL) == 0) {
        play();
        _exit(0);
    }
    wait(NULL);
}

static int play_as_a_clone(void *unused) {
    play();
    return unused != NULL;
}

CASE(a_child_from_clone, "inconclusive: forked a child") {
    static char stack[1 << 16];
    clone(play_as_a_clone, stack + sizeof stack, SIGCHLD, NULL);
    wait(NULL);
}

static char *const own_command[] = {"/proc/self/exe", "a_stack_that_just_fits_does_not", NULL};

CASE(a_child_that_starts_the_program_again, "inconclusive: forked a child") {
    if (fork() == 0) execv(own_command[0], own_command);
    wait(NULL);
}

CASE(the_program_spawns_itself, "inconclusive: forked a child") {
    posix_spawn(NULL, own_command[0], NULL, NULL, own_command, environ);
    wait(NULL);
}

CASE(a_child_that_outlives_the_program, "inconclusive: forked a child") {
    if (fork() == 0) {
        in_a_thread(do_nothing, 0);
        _exit(0);
    }
}

CASE(a_child_that_tries_another_program, "ok") {
    pid_t parent = getpid();
    if (fork() == 0) {
        play();
        if (getppid() != parent || kill(parent, 0) != 0) _exit(1);
        execlp("/nonexistent", "nothing", (char *)NULL);
        _exit(0);
    }
    int status;
    assert(wait(&status) > 0 && status == 0);
}

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_log(void) {
    pthread_mutex_lock(&log_lock);
}

static void unlock_log(void) {
    pthread_mutex_unlock(&log_lock);
}

THREAD(write_log) {
    lock_log();
    usleep(10);
    unlock_log();
    return NULL;
}

CASE(a_fork_handler_waits_for_a_lock, "ok") {
    pthread_atfork(lock_log, unlock_log, unlock_log);
    pthread_t thread;
    pthread_create(&thread, NULL, write_log, NULL);
    sched_yield();
    if (fork() == 0) _exit(0);
    wait(NULL);
    pthread_join(thread, NULL);
}

CASE(a_vfork_child_does_not_end_the_run, "assertion") {
    if (vfork() == 0) _exit(0); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    wait(NULL);
    assert(data); // here
}
