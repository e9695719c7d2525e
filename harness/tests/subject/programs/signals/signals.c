// Signals that a program sends itself: actions, masks, delivery and waiting.
#define _GNU_SOURCE 1
#include "signals.h"

#include <linux/futex.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <ucontext.h>

THREAD(signal_main) {
    pthread_kill(main_thread, SIGUSR1);
    return NULL;
}

THREAD(signal_main_later) {
    sleep(1);
    return signal_main(NULL);
}

THREAD(signal_process) {
    kill(getpid(), SIGUSR1); // here
    return NULL;
}

// Where a handler runs.

static void count_under_lock(int number) {
    pthread_mutex_lock(&lock); // here
    data++;
    pthread_mutex_unlock(&lock);
}

static void lock_beside_a_signal(bool blocks_it) {
    handle(SIGUSR1, count_under_lock, 0);
    pthread_t sender = start(signal_main);
    if (blocks_it) mask(SIG_BLOCK, SIGUSR1);
    count_under_lock(0);
    mask(SIG_UNBLOCK, SIGUSR1);
    join(sender);
    assert(data == 2);
}

CASE(a_handler_takes_the_lock_that_it_interrupted, "deadlock") {
    lock_beside_a_signal(false);
}

CASE(a_handler_is_blocked_while_its_lock_is_held, "ok") {
    lock_beside_a_signal(true);
}

static volatile int left, right;

static void check_balance(int number) {
    assert(left == right); // here
}

CASE(a_handler_runs_between_two_plain_writes, "assertion") {
    handle(SIGUSR1, check_balance, 0);
    pthread_t sender = start(signal_main);
    for (int i = 0; i < 20; i++) data += i;
    left = 1;
    right = 1;
    join(sender);
}

static void update_around_mask(bool is_whole) {
    handle(SIGUSR1, check_balance, 0);
    mask(SIG_BLOCK, SIGUSR1);
    pthread_t sender = start(signal_main);
    if (!is_whole) mask(SIG_UNBLOCK, SIGUSR1);
    left = 1;
    right = 1;
    mask(SIG_UNBLOCK, SIGUSR1);
    join(sender);
}

CASE(a_signal_is_let_in_before_an_update, "assertion") {
    update_around_mask(false);
}

CASE(a_signal_is_let_in_after_an_update, "ok") {
    update_around_mask(true);
}

THREAD(signal_and_post) {
    signal_main(NULL);
    sem_post(&semaphore);
    return NULL;
}

CASE(a_signal_comes_before_what_its_sender_does_next, "ok") {
    handle(SIGUSR1, tally, SA_RESTART);
    pthread_t sender = start(signal_and_post);
    assert(sem_wait(&semaphore) == 0);
    assert(usleep(10) == 0 && count == 1);
    join(sender);
}

CASE(a_spin_on_a_flag_ends, "ok") {
    handle(SIGUSR1, tally, 0);
    pthread_t sender = start(signal_main_later);
    while (!count) continue;
    join(sender);
}

THREAD(poll_flag) {
    while (!count) usleep(1000);
    return NULL;
}

CASE(a_flag_is_no_race_whichever_thread_sets_it, "ok") {
    handle(SIGUSR1, tally, 0);
    pthread_t worker = start(poll_flag), sender = start(signal_process);
    poll_flag(NULL);
    join(worker), join(sender);
}

static void write_data(int number) {
    data = number; // here
}

THREAD(read_data) {
    return (void *)(long)data;
}

CASE(a_handlers_plain_write_races_with_another_thread, "data-race") {
    handle(SIGUSR1, write_data, 0);
    pthread_t reader = start(read_data);
    raise(SIGUSR1);
    join(reader);
}

THREAD(write_and_signal) {
    data = 1;
    return signal_main(NULL);
}

CASE(sending_orders_the_handler, "ok") {
    handle(SIGUSR1, write_data, 0);
    join(start(write_and_signal));
    assert(data == SIGUSR1);
}

static void require_main(int number) {
    assert(pthread_equal(pthread_self(), main_thread)); // here
}

CASE(any_thread_may_take_a_signal_for_the_process, "assertion") {
    handle(SIGUSR1, require_main, 0);
    join(start(signal_process));
}

THREAD(nap) {
    sleep(1);
    return NULL;
}

CASE(main_takes_the_signal_that_it_sends_the_process, "ok") {
    handle(SIGUSR1, tally, 0);
    pthread_t other = start(nap);
    assert(kill(getpid(), SIGUSR1) == 0 && count == 1);
    join(other);
}

static pthread_barrier_t barrier;

static void linger(int number) {
    sleep(1);
    count++;
}

THREAD(signal_and_arrive) {
    signal_main_later(NULL);
    pthread_barrier_wait(&barrier);
    return NULL;
}

CASE(a_wake_up_during_a_handler_is_kept, "ok") {
    handle(SIGUSR1, linger, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t sender = start(signal_and_arrive);
    pthread_barrier_wait(&barrier);
    assert(count == 1);
    join(sender);
}

// Default actions.

CASE(a_signal_with_no_handler_kills, "crash") {
    join(start(signal_process));
}

CASE(a_blocked_signal_kills_when_it_is_let_in, "crash") {
    mask(SIG_BLOCK, SIGRTMIN);
    raise(SIGRTMIN); // here
    mask(SIG_UNBLOCK, SIGRTMIN);
}

CASE(a_handler_is_installed_too_late, "crash") {
    pthread_t sender = start(signal_process);
    signal(SIGUSR1, tally);
    join(sender);
}

CASE(some_signals_are_ignored, "ok") {
    raise(SIGWINCH), raise(SIGCHLD), raise(SIGURG), raise(SIGCONT);
    mask(SIG_BLOCK, SIGUSR1);
    raise(SIGUSR1);
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR1, SIG_DFL);
    mask(SIG_UNBLOCK, SIGUSR1);
}

CASE(a_program_stops_itself, "inconclusive: SIGSTOP") {
    raise(SIGSTOP);
}

// Actions and masks.

static siginfo_t seen[4];

static void keep_info(int number, siginfo_t *info, void *context) {
    assert(is_blocked(number) && !sigismember(&((ucontext_t *)context)->uc_sigmask, number));
    seen[count++] = *info;
}

CASE(a_handler_is_told_who_sent_what, "ok") {
    handle(SIGUSR1, keep_info, SA_SIGINFO);
    raise(SIGUSR1);
    syscall(SYS_kill, getpid(), SIGUSR1);
    pthread_sigqueue(main_thread, SIGUSR1, (union sigval){.sival_int = 7});
    syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1);
    const int codes[] = {SI_TKILL, SI_USER, SI_QUEUE, SI_TKILL};
    for (int i = 0; i < 4; i++)
        assert(seen[i].si_signo == SIGUSR1 && seen[i].si_code == codes[i] &&
               seen[i].si_pid == getpid() && seen[i].si_uid == getuid());
    assert(seen[2].si_value.sival_int == 7 && !is_blocked(SIGUSR1));
}

CASE(standard_signals_merge_and_real_time_ones_queue, "ok") {
    const int numbers[] = {SIGUSR1, SIGRTMIN};
    for (int i = 0; i < 2; i++) {
        handle(numbers[i], keep_info, SA_SIGINFO);
        mask(SIG_BLOCK, numbers[i]);
        for (int value = 1; value <= 3; value++)
            sigqueue(getpid(), numbers[i], (union sigval){value});
        sigset_t pending;
        assert(!sigpending(&pending) && sigismember(&pending, numbers[i]) && count == i);
        mask(SIG_UNBLOCK, numbers[i]);
    }
    assert(count == 4 && seen[0].si_value.sival_int == 1);
    for (int i = 1; i < 4; i++) assert(seen[i].si_value.sival_int == i);
}

static void raise_again(int number) {
    if (count++) return;
    raise(number);
    data = count;
}

static void raise_other(int number) {
    raise(SIGUSR2);
    data = count;
}

CASE(an_actions_flags_and_mask_are_honoured, "ok") {
    handle(SIGUSR1, raise_again, 0);
    assert(!raise(SIGUSR1) && data == 1 && count == 2);
    handle(SIGUSR1, raise_again, SA_NODEFER);
    count = 0;
    assert(!raise(SIGUSR1) && data == 2);

    count = 0;
    sysv_signal(SIGUSR2, tally);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = raise_other, .sa_mask = only(SIGUSR2)}, 0);
    assert(!raise(SIGUSR1) && data == 0 && count == 1);
    assert(signal(SIGUSR2, SIG_IGN) == SIG_DFL);
}

CASE(bad_requests_about_signals_fail, "ok") {
    assert(signal(SIGKILL, tally) == SIG_ERR && errno == EINVAL);
    assert(signal(0, tally) == SIG_ERR && signal(NSIG, tally) == SIG_ERR);
    assert(raise(NSIG) == -1 && pthread_kill(main_thread, -1) == EINVAL);
    assert(kill(getpid(), 0) == 0 && tgkill(getpid(), 1, 0) == -1 && errno == ESRCH);
    sigset_t set = mask(SIG_BLOCK, SIGKILL);
    assert(!is_blocked(SIGKILL) && pthread_sigmask(99, &set, NULL) == EINVAL);
}

static char other_stack[1 << 16];

static void look_at_stack(int number) {
    stack_t now;
    assert(!sigaltstack(NULL, &now) && now.ss_sp == other_stack);
    data = now.ss_flags;
}

CASE(a_handler_asks_for_the_other_stack, "ok") {
    assert(sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = 1}, NULL) && errno == ENOMEM);
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    handle(SIGUSR1, look_at_stack, SA_ONSTACK);
    assert(!raise(SIGUSR1) && data == SS_ONSTACK);
    handle(SIGUSR1, look_at_stack, 0);
    assert(!raise(SIGUSR1) && data == 0);
}

// Jumping out of a handler.

static sigjmp_buf place;

static void jump_out(int number) {
    siglongjmp(place, 1);
}

CASE(a_jump_from_a_handler_restores_the_mask_only_if_it_was_saved, "ok") {
    handle(SIGUSR1, jump_out, 0);
    for (volatile int saves = 1; saves >= 0; saves--) {
        if (!sigsetjmp(place, saves)) raise(SIGUSR1), abort();
        assert(is_blocked(SIGUSR1) == !saves);
    }
}

CASE(a_timeout_jumps_out_of_a_wait, "ok") {
    handle(SIGALRM, jump_out, SA_RESTART);
    for (volatile int i = 0; i < 2; i++)
        if (!sigsetjmp(place, 1)) ualarm(1000, 0), sem_wait(&semaphore), abort();
    join(start(nap));
}

CASE(a_failure_after_a_timeouts_jump_is_its_own, "assertion") {
    handle(SIGALRM, jump_out, 0);
    if (!sigsetjmp(place, 1)) alarm(1), sem_wait(&semaphore);
    assert(data); // here
}

static ucontext_t scheduler, job;

static void preempt(int number) {
    swapcontext(&job, &scheduler);
}

static void run_job(void) {
    while (count < 2) data++;
}

CASE(a_timers_handler_preempts_a_fiber, "ok") {
    handle(SIGALRM, preempt, 0);
    getcontext(&job);
    job.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    makecontext(&job, run_job, 0);
    mask(SIG_BLOCK, SIGALRM);
    for (int turn = 0; turn < 2; turn++) {
        ualarm(100, 0);
        swapcontext(&scheduler, &job);
        assert(is_blocked(SIGALRM));
    }
}

// Waiting for a signal.

THREAD(await_signal) {
    sigset_t set = only(SIGUSR1);
    int number;
    assert(sigwait(&set, &number) == 0 && number == SIGUSR1 && data == 1);
    return NULL;
}

CASE(a_thread_takes_the_signals_that_all_block, "ok") {
    mask(SIG_BLOCK, SIGUSR1);
    pthread_t waiter = start(await_signal);
    data = 1;
    kill(getpid(), SIGUSR1);
    join(waiter);
}

THREAD(block_and_await) {
    mask(SIG_BLOCK, SIGUSR1);
    return await_signal(NULL);
}

CASE(a_waiter_blocks_its_signal_too_late, "crash") {
    data = 1;
    pthread_t waiter = start(block_and_await);
    usleep(100);
    pthread_kill(waiter, SIGUSR1); // here
    join(waiter);
}

CASE(a_timed_wait_for_a_signal_ends_in_three_ways, "ok") {
    sigset_t set = mask(SIG_BLOCK, SIGUSR2);
    siginfo_t info;
    assert(sigtimedwait(&set, &info, &(struct timespec){0, 1000}) == -1 && errno == EAGAIN);
    raise(SIGUSR2);
    assert(sigtimedwait(&set, &info, &(struct timespec){0}) == SIGUSR2 && info.si_code == SI_USER);
    handle(SIGUSR1, tally, SA_RESTART);
    pthread_t sender = start(signal_main_later);
    assert(sigwaitinfo(&set, &info) == -1 && errno == EINTR && count == 1);
    join(sender);
}

CASE(a_signal_slips_in_before_pause, "deadlock") {
    handle(SIGUSR1, tally, 0);
    pthread_t sender = start(signal_main);
    while (!count) pause(); // here
    join(sender);
}

CASE(sigsuspend_loses_no_signal, "ok") {
    handle(SIGUSR1, tally, SA_RESTART);
    mask(SIG_BLOCK, SIGUSR1);
    pthread_t sender = start(signal_main);
    sigset_t none = only(0);
    assert(sigsuspend(&none) == -1 && errno == EINTR && count == 1 && is_blocked(SIGUSR1));
    join(sender);
}

CASE(a_server_waits_to_be_stopped, "inconclusive: called sigwait") {
    mask(SIG_BLOCK, SIGUSR1);
    join(start(await_signal));
}

// Interrupted calls.

CASE(a_sleep_is_cut_short_and_says_what_is_left, "ok") {
    handle(SIGUSR1, tally, SA_RESTART);
    pthread_t sender = start(signal_main_later);
    struct timespec rest;
    assert(nanosleep(&(struct timespec){5, 500000000}, &rest) == -1 && errno == EINTR);
    assert(rest.tv_sec == 4 || rest.tv_sec == 3);
    join(sender);
}

CASE(a_semaphore_wait_forgets_eintr, "assertion") {
    handle(SIGUSR1, tally, 0);
    pthread_t sender = start(signal_and_post);
    assert(sem_wait(&semaphore) == 0); // here
    join(sender);
}

CASE(a_wait_with_a_timeout_never_restarts, "ok") {
    handle(SIGUSR1, tally, SA_RESTART);
    pthread_t sender = start(signal_main_later);
    struct timespec limit = in_seconds(9);
    assert(sem_timedwait(&semaphore, &limit) == -1 && errno == EINTR);
    join(sender);
}

CASE(a_futex_wait_is_interrupted, "ok") {
    handle(SIGUSR1, tally, 0);
    pthread_t sender = start(signal_main_later);
    while (syscall(SYS_futex, &data, FUTEX_WAIT_PRIVATE, 0, NULL) == 0) continue;
    assert(errno == EINTR && count == 1);
    join(sender);
}
