// Threads that meet at descriptors and sockets.
#define _GNU_SOURCE 1
#include "../subject/programs/cases.h"

#include <aio.h>
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#define THREAD(name) static void *name(__attribute__((unused)) void *argument)

// Not static, or the compiler could see through them.
int data, other_data, ends[2], listener, set;
char large[1 << 20];
struct sockaddr_in home;

static pthread_t start(void *(*run)(void *)) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, run, NULL) == 0);
    return thread;
}

static void join(pthread_t thread) {
    assert(pthread_join(thread, NULL) == 0);
}

static int bound(int type, uint16_t port) {
    int it = socket(AF_INET, type, 0);
    home = (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    assert(bind(it, (struct sockaddr *)&home, sizeof home) == 0);
    assert(getsockname(it, (struct sockaddr *)&home, &(socklen_t){sizeof home}) == 0);
    return it;
}

static int connected(void) {
    int it = socket(AF_INET, SOCK_STREAM, 0);
    assert(connect(it, (struct sockaddr *)&home, sizeof home) == 0); // here
    return it;
}

static void connect_ends(void) {
    listener = bound(SOCK_STREAM, 0);
    assert(listen(listener, 1) == 0);
    ends[1] = connected();
    ends[0] = accept(listener, NULL, NULL);
}

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// What a descriptor orders

THREAD(hand_over) {
    data = 1;
    assert(write(ends[1], "12345678", 8) == 8);
    return NULL;
}

static void take_over(void) {
    pthread_t thread = start(hand_over);
    char bytes[8];
    assert(read(ends[0], bytes, 8) == 8 && data == 1);
    // The write has begun, so these don't race with it.
    assert(close(ends[0]) == 0 && close(ends[1]) == 0);
    join(thread);
}

CASE(a_send_orders_its_receive_on_each_kind, "ok") {
    assert(pipe(ends) == 0);
    take_over();
    assert(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    take_over();
    ends[0] = eventfd(0, 0);
    ends[1] = fcntl(ends[0], F_DUPFD_CLOEXEC, 30);
    take_over();
    connect_ends();
    take_over();
    ends[0] = bound(SOCK_DGRAM, 0);
    ends[1] = socket(AF_INET, SOCK_DGRAM, 0);
    assert(connect(ends[1], (struct sockaddr *)&home, sizeof home) == 0);
    take_over();
}

THREAD(write_too_late) {
    assert(send(ends[1], "x", 1, 0) == 1);
    data = 1; // here
    return NULL;
}

CASE(a_send_orders_nothing_that_follows_it, "data-race") {
    connect_ends();
    pthread_t thread = start(write_too_late);
    assert(recv(ends[0], large, 1, 0) == 1);
    other_data = data;
    join(thread);
}

CASE(a_send_orders_no_send_in_the_other_direction, "data-race") {
    connect_ends();
    pthread_t thread = start(hand_over);
    usleep(1000);
    assert(send(ends[0], "x", 1, 0) == 1);
    other_data = data; // here
    join(thread);
}

THREAD(add_to_set) {
    data = 1;
    assert(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN, {0}}) == 0);
    return NULL;
}

CASE(adding_to_a_set_orders_the_event, "ok") {
    set = epoll_create1(0);
    ends[0] = eventfd(1, 0);
    pthread_t thread = start(add_to_set);
    assert(epoll_wait(set, &(struct epoll_event){0}, 1, -1) == 1 && data == 1);
    assert(close(ends[0]) == 0);
    join(thread);
}

// Waits

THREAD(send_large) {
    static const char zeros[sizeof large];
    assert(send(ends[1], zeros, sizeof zeros, 0) == sizeof zeros); // here
    return NULL;
}

CASE(a_receive_waits_for_all_of_a_large_send, "ok") {
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pthread_t thread = start(send_large);
    for (size_t done = 0; done < sizeof large; done += sizeof large / 4)
        assert(recv(ends[0], large, sizeof large / 4, MSG_WAITALL) == sizeof large / 4);
    join(thread);
}

CASE(a_large_send_that_nobody_receives, "deadlock") {
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    join(start(send_large));
}

CASE(timeouts_and_timers_take_virtual_time, "ok") {
    connect_ends();
    long begun_ms = now_ms();
    struct timeval patience = {1000, 0};
    assert(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    assert(recv(ends[0], large, 1, 0) == -1 && errno == EAGAIN);
    assert(poll(&(struct pollfd){listener, POLLIN, 0}, 1, 1000000) == 0);
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    assert(timerfd_settime(timer, 0, &(struct itimerspec){{100, 0}, {1000, 0}}, NULL) == 0);
    set = epoll_create1(0);
    assert(epoll_ctl(set, EPOLL_CTL_ADD, timer, &(struct epoll_event){EPOLLIN, {0}}) == 0);
    assert(epoll_wait(set, &(struct epoll_event){0}, 1, -1) == 1);
    assert((now_ms() - begun_ms) / 1000 == 3000);
    sleep(250);
    uint64_t expiries = 0;
    assert(read(timer, &expiries, sizeof expiries) == sizeof expiries && expiries == 3);
}

THREAD(greet_until_shut) {
    for (int guest; (guest = accept(listener, NULL, NULL)) >= 0;) close(guest); // here
    return NULL;
}

CASE(a_shutdown_ends_an_accept, "ok") {
    assert(listen(listener = bound(SOCK_STREAM, 0), 1) == 0);
    pthread_t thread = start(greet_until_shut);
    assert(read(connected(), large, 1) == 0);
    assert(shutdown(listener, SHUT_RDWR) == 0);
    join(thread);
    assert(close(listener) == 0);
}

CASE(a_listener_that_nobody_calls, "deadlock") {
    assert(listen(listener = bound(SOCK_STREAM, 0), 1) == 0);
    join(start(greet_until_shut));
}

CASE(a_send_to_a_peer_that_has_gone, "crash") {
    connect_ends();
    close(ends[0]);
    for (int i = 0; i < 2; i++) send(ends[1], "x", 1, 0); // here
}

static void on_alarm(int number) {
    (void)number;
}

CASE(a_signal_interrupts_a_receive_and_cancelling_ends_an_accept, "ok") {
    connect_ends();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    alarm(1);
    assert(recv(ends[0], large, 1, 0) == -1 && errno == EINTR);
    pthread_t thread = start(greet_until_shut);
    assert(pthread_cancel(thread) == 0);
    join(thread);
    assert(close(listener) == 0);
}

// Servers

THREAD(serve_one) {
    assert(listen(listener, 1) == 0);
    close(accept(listener, NULL, NULL));
    return NULL;
}

CASE(a_client_may_call_before_its_server_listens, "assertion") {
    listener = bound(SOCK_STREAM, 0);
    pthread_t thread = start(serve_one);
    usleep(100);
    close(connected());
    join(thread);
}

THREAD(say_one) {
    assert(write(ends[1], "1", 1) == 1);
    usleep(100);
    assert(write(ends[1], "2", 1) == 1);
    return NULL;
}

CASE(a_stream_keeps_no_message_whole, "assertion") {
    connect_ends();
    pthread_t thread = start(say_one);
    usleep(1000);
    assert(read(ends[0], large, 2) == 2); // here
    join(thread);
}

THREAD(ping) {
    int it = socket(AF_INET, SOCK_DGRAM, 0);
    assert(sendto(it, argument, 1, 0, (struct sockaddr *)&home, sizeof home) == 1);
    return NULL;
}

CASE(datagrams_of_two_threads_come_in_either_order, "assertion") {
    int it = bound(SOCK_DGRAM, 0);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, ping, i ? "b" : "a");
    for (int i = 0; i < 2; i++) join(threads[i]);
    assert(recv(it, large, 9, 0) == 1 && large[0] == 'a'); // here
}

CASE(the_name_localhost_leads_to_the_program, "ok") {
    assert(listen(listener = bound(SOCK_STREAM, 0), 1) == 0);
    struct addrinfo *found, hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    assert(getaddrinfo("localhost", NULL, &hints, &found) == 0);
    home.sin_addr = ((struct sockaddr_in *)found->ai_addr)->sin_addr;
    freeaddrinfo(found);
    assert(home.sin_addr.s_addr == htonl(INADDR_LOOPBACK) && connected() >= 0);
}

THREAD(call_by_name) {
    int it = socket(AF_UNIX, SOCK_STREAM, 0);
    data = 1;
    assert(connect(it, argument, sizeof(struct sockaddr_un)) == 0);
    return NULL;
}

CASE(every_run_has_a_fixed_port_and_name_to_itself, "ok") {
    assert(listen(bound(SOCK_STREAM, 27015), 1) == 0);
    struct sockaddr_un name = {AF_UNIX, "console"};
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    assert(bind(listener, (struct sockaddr *)&name, sizeof name) == 0 && listen(listener, 1) == 0);
    pthread_t thread;
    pthread_create(&thread, NULL, call_by_name, &name);
    assert(accept(listener, NULL, NULL) >= 0 && data == 1);
    join(thread);
    unlink("console");
}

CASE(a_file_is_sent_to_a_socket, "ok") {
    connect_ends();
    FILE *file = tmpfile();
    assert(fputs("level", file) >= 0 && fflush(file) == 0);
    assert(sendfile(ends[1], fileno(file), &(off_t){1}, 99) == 4 && fclose(file) == 0);
    assert(read(ends[0], large, 99) == 4 && strcmp(large, "evel") == 0);
}

// The memory that a call uses

THREAD(wait_on_list) {
    poll(argument, 1, 100); // here
    return NULL;
}

CASE(a_list_is_freed_during_its_poll, "use-after-free") {
    struct pollfd *list = malloc(sizeof *list);
    *list = (struct pollfd){eventfd(0, 0), POLLIN, 0};
    pthread_t thread;
    pthread_create(&thread, NULL, wait_on_list, list);
    free(list);
    join(thread);
}

THREAD(make_ends) {
    assert(pipe(ends) == 0); // here
    return NULL;
}

CASE(a_pipe_is_used_as_it_is_made, "data-race") {
    pthread_t thread = start(make_ends);
    sleep(1);
    data = ends[0];
    join(thread);
}

// Races with close

THREAD(write_to_it) {
    other_data = (int)write(ends[1], "x", 1); // here
    return NULL;
}

THREAD(poll_it) {
    poll(&(struct pollfd){ends[1], POLLIN, 0}, 1, 10); // here
    return NULL;
}

THREAD(close_it) {
    close(ends[1]); // here
    return NULL;
}

static void close_during(void *(*run)(void *), useconds_t delay_us) {
    pthread_t thread = start(run);
    if (delay_us) usleep(delay_us);
    close(ends[1]);
    join(thread);
}

CASE(a_write_to_a_pipe_and_a_later_close, "data-race") {
    assert(pipe(ends) == 0);
    close_during(write_to_it, 1000000);
}

CASE(a_close_of_a_file_and_a_later_write, "data-race") {
    ends[1] = open("/dev/null", O_WRONLY);
    close_during(write_to_it, 0);
}

CASE(a_close_during_a_poll, "data-race") {
    ends[1] = bound(SOCK_DGRAM, 0);
    close_during(poll_it, 1000);
}

CASE(two_closes, "data-race") {
    ends[1] = eventfd(0, 0);
    close_during(close_it, 0);
}

CASE(a_write_and_the_close_of_its_stream, "data-race") {
    FILE *stream = fopen("/dev/null", "w");
    ends[1] = fileno(stream);
    pthread_t thread = start(write_to_it);
    sleep(1);
    fclose(stream);
    join(thread);
}

THREAD(replace_it) {
    dup2(STDIN_FILENO, ends[1]); // here
    return NULL;
}

CASE(a_replacement_and_a_close, "data-race") {
    ends[1] = open("/dev/null", O_WRONLY);
    close_during(replace_it, 1000000);
}

CASE(a_replacement_and_a_write, "ok") {
    ends[1] = open("/dev/null", O_WRONLY);
    pthread_t thread = start(write_to_it);
    replace_it(NULL);
    join(thread);
    close(ends[1]);
}

CASE(a_write_and_the_close_of_a_copy, "ok") {
    assert(pipe(ends) == 0);
    int copy = dup(ends[1]);
    pthread_t thread = start(write_to_it);
    close(copy);
    join(thread);
}

THREAD(open_use_and_close) {
    for (int i = 0; i < 3; i++) {
        // The last of these is one that retake doesn't see opened.
        int it = i == 0   ? open("/dev/null", O_WRONLY)
                 : i == 1 ? eventfd(0, 0)
                          : memfd_create("", 0);
        assert(write(it, "12345678", 8) == 8 && close(it) == 0);
    }
    return NULL;
}

CASE(threads_get_each_others_old_numbers, "ok") {
    pthread_t thread = start(open_use_and_close);
    open_use_and_close(NULL);
    join(thread);
}

// The memory that a call uses

struct answers {
    fd_set set;
    struct timeval patience;
    struct pollfd asked;
    struct stat status;
    socklen_t size;
} answers[2];

static void ask(struct answers *it) {
    switch (data) {
    case 0: select(ends[0] + 1, &it->set, NULL, NULL, &(struct timeval){0}); break;        // here
    case 1: select(0, NULL, NULL, NULL, &it->patience); break;                             // here
    case 2: poll(&it->asked, 1, 0); break;                                                 // here
    case 3: fstat(ends[0], &it->status); break;                                            // here
    default: getsockname(ends[0], (struct sockaddr *)&(struct sockaddr_in){0}, &it->size); // here
    }
}

THREAD(ask_too) {
    ask(&answers[other_data]);
    return NULL;
}

static void ask_twice(int question) {
    connect_ends();
    data = question;
    answers[0] = answers[1] =
        (struct answers){.patience = {0, 1000}, .asked = {ends[0], POLLIN, 0}};
    pthread_t thread = start(ask_too);
    ask(&answers[0]);
    join(thread);
}

CASE(two_threads_share_a_set_of_selects, "data-race") {
    ask_twice(0);
}

CASE(two_threads_share_a_timeout_of_selects, "data-race") {
    ask_twice(1);
}

CASE(two_threads_share_a_list_of_polls, "data-race") {
    ask_twice(2);
}

CASE(two_threads_share_a_files_status, "data-race") {
    ask_twice(3);
}

CASE(two_threads_share_the_size_of_an_address, "data-race") {
    ask_twice(4);
}

CASE(each_thread_has_its_own_answers, "ok") {
    other_data = 1;
    for (int question = 0; question < 5; question++) ask_twice(question);
}

CASE(a_loop_of_polls_on_a_global_list_gets_nowhere, "livelock") {
    assert(pipe(ends) == 0);
    answers->asked = (struct pollfd){ends[0], POLLIN, 0};
    while (poll(&answers->asked, 1, 0) == 0) { // here
    }
}

enum { MORE_THAN_A_PIPE = 100000 };
char *volatile blob;

THREAD(send_blob) {
    assert(write(ends[1], blob, MORE_THAN_A_PIPE) == MORE_THAN_A_PIPE); // here
    return NULL;
}

static void receive_blob(size_t freed_after) {
    assert(pipe(ends) == 0);
    blob = calloc(1, MORE_THAN_A_PIPE);
    pthread_t thread = start(send_blob);
    size_t done = 0;
    while (done < freed_after) done += (size_t)read(ends[0], large, sizeof large);
    free(blob);
    while (done < MORE_THAN_A_PIPE) done += (size_t)read(ends[0], large, sizeof large);
    join(thread);
}

CASE(a_buffer_is_freed_while_its_send_waits, "use-after-free") {
    receive_blob(1);
}

CASE(a_buffer_is_freed_once_it_has_all_arrived, "ok") {
    receive_blob(MORE_THAN_A_PIPE);
}

CASE(a_streams_buffer_is_freed_before_its_close, "use-after-free") {
    FILE *stream = fopen("/dev/null", "w");
    setvbuf(stream, blob = malloc(BUFSIZ), _IOFBF, BUFSIZ);
    fputs("one", stream);
    free(blob);
    fclose(stream); // here
}

CASE(libc_would_read_on_a_thread_of_its_own, "inconclusive: aio_read") {
    static struct aiocb request = {.aio_buf = large, .aio_nbytes = 1};
    aio_read(&request);
}

// A thread that reloads assets

THREAD(await_change) {
    assert(read(set, large, sizeof large) > 0 && data == 1); // here
    return NULL;
}

static void stop_watching(int removes_watch) {
    set = inotify_init();
    int watch = inotify_add_watch(set, "/", IN_DELETE_SELF);
    assert(poll(&(struct pollfd){set, POLLIN, 0}, 1, 1000) == 0);
    pthread_t thread = start(await_change);
    data = 1;
    if (removes_watch) assert(inotify_rm_watch(set, watch) == 0);
    join(thread);
}

CASE(removing_a_watch_wakes_and_orders_its_reader, "ok") {
    stop_watching(1);
}

CASE(nothing_wakes_the_reader_of_a_watch, "deadlock") {
    stop_watching(0);
}
