// Signals and cancellation, where they meet descriptors.
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "signals.h"

static int ends[2];

THREAD(signal_and_write) {
    pthread_kill(main_thread, SIGUSR1);
    assert(write(ends[1], "x", 1) == 1);
    return NULL;
}

static void read_beside_a_signal(int flags) {
    handle(SIGUSR1, tally, flags);
    assert(pipe(ends) == 0);
    pthread_t sender = start(signal_and_write);
    assert(read(ends[0], &(char){0}, 1) == 1); // here
    join(sender);
}

CASE(a_read_forgets_eintr, "assertion") {
    read_beside_a_signal(0);
}

CASE(a_read_restarts, "ok") {
    read_beside_a_signal(SA_RESTART);
}

CASE(poll_never_restarts_and_ppoll_lets_a_signal_in, "ok") {
    handle(SIGALRM, tally, SA_RESTART);
    ualarm(500000, 0);
    assert(poll(NULL, 0, -1) == -1 && errno == EINTR && count == 1);
    mask(SIG_BLOCK, SIGALRM);
    raise(SIGALRM);
    sigset_t none = only(0);
    assert(ppoll(NULL, 0, &(struct timespec){0}, &none) == -1 && errno == EINTR);
    assert(count == 2 && is_blocked(SIGALRM));
}

static void write_to_self(int number) {
    assert(write(ends[1], "x", 1) == 1);
}

CASE(a_handler_writes_to_the_pipe_that_it_interrupted, "ok") {
    assert(pipe(ends) == 0);
    signal(SIGALRM, write_to_self);
    ualarm(100, 0);
    assert(read(ends[0], &(char){0}, 1) == 1);
}

CASE(a_send_to_a_closed_peer_kills, "crash") {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    close(ends[1]);
    assert(send(ends[0], "x", 1, MSG_NOSIGNAL) == -1 && errno == EPIPE);
    send(ends[0], "x", 1, 0); // here
}

THREAD(read_for_ever) {
    assert(read(ends[0], &(char){0}, 1) == 1);
    return NULL;
}

THREAD(open_for_ever) {
    for (;;) open("", O_RDONLY);
}

CASE(read_and_open_are_cancellation_points, "ok") {
    assert(pipe(ends) == 0);
    pthread_t reader = start(read_for_ever), opener = start(open_for_ever);
    pthread_cancel(reader), pthread_cancel(opener);
    assert(join(reader) == PTHREAD_CANCELED && join(opener) == PTHREAD_CANCELED);
}

static int listen_for(int number, int flags) {
    sigset_t set = mask(SIG_BLOCK, number);
    return signalfd(-1, &set, flags);
}

CASE(a_signalfd_reads_what_is_pending, "ok") {
    int signals = listen_for(SIGRTMIN, SFD_NONBLOCK);
    struct signalfd_siginfo got[3];
    assert(read(signals, got, sizeof got) == -1 && errno == EAGAIN);
    for (int value = 1; value <= 2; value++) sigqueue(getpid(), SIGRTMIN, (union sigval){value});
    assert(read(signals, got, 1) == -1 && errno == EINVAL);
    assert(read(signals, got, sizeof got) == 2 * sizeof *got);
    assert(got[1].ssi_signo == (unsigned)SIGRTMIN && got[1].ssi_code == SI_QUEUE &&
           got[1].ssi_int == 2);
    assert(got[0].ssi_pid == (unsigned)getpid());

    sigset_t other = mask(SIG_BLOCK, SIGUSR1);
    raise(SIGUSR1);
    assert(poll(&(struct pollfd){signals, POLLIN}, 1, 0) == 0);
    assert(signalfd(signals, &other, 0) == signals);
    assert(poll(&(struct pollfd){signals, POLLIN}, 1, 0) == 1);
}

THREAD(ask_to_quit) {
    data = 1;
    kill(getpid(), SIGTERM);
    return NULL;
}

static void serve(int signals) {
    int set = epoll_create1(0);
    struct epoll_event event = {EPOLLIN | EPOLLET};
    epoll_ctl(set, EPOLL_CTL_ADD, signals, &event);
    assert(epoll_wait(set, &event, 1, -1) == 1); // here
    struct signalfd_siginfo got;
    assert(read(signals, &got, sizeof got) == sizeof got && got.ssi_signo == SIGTERM && data == 1);
}

CASE(a_signalfd_wakes_and_orders_an_event_loop, "ok") {
    int signals = listen_for(SIGTERM, 0);
    pthread_t sender = start(ask_to_quit);
    serve(signals);
    join(sender);
}

CASE(an_event_loop_waits_to_be_stopped, "inconclusive: signalfd") {
    serve(listen_for(SIGTERM, 0));
}

CASE(an_event_loop_waits_for_a_signal_that_it_has_taken, "deadlock") {
    int signals = listen_for(SIGTERM, 0);
    ask_to_quit(NULL);
    serve(signals);
    serve(signals);
}
