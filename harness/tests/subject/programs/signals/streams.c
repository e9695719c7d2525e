// Signals and cancellation in calls on streams, and in transfers that are under way.
#define _GNU_SOURCE 1
#include "signals.h"

#include <stdio.h>
#include <sys/socket.h>

static int ends[2];
static FILE *stream;
static atomic_bool is_done;
static char large[1 << 17];

static void lead_to_pipe(FILE *standard) {
    assert(pipe(ends) == 0 && dup2(ends[standard != stdin], fileno(standard)) >= 0);
}

static void cancel(void *(*body)(void *)) {
    pthread_t thread = start(body);
    usleep(1000);
    pthread_cancel(thread);
    assert(join(thread) == PTHREAD_CANCELED);
    pthread_mutex_lock(&lock); // here
    pthread_mutex_unlock(&lock);
}

static void *interrupt(void *(*body)(void *), int flags) {
    handle(SIGUSR1, tally, flags);
    pthread_t thread = start(body);
    for (; !is_done; usleep(1000)) pthread_kill(thread, SIGUSR1);
    return join(thread);
}

THREAD(read_commands) {
    char line[16];
    while (fgets(line, sizeof line, stdin)) {
    }
    data = errno;
    is_done = true;
    return NULL;
}

CASE(a_cancelled_reader_lets_go_of_its_stream, "ok") {
    lead_to_pipe(stdin);
    cancel(read_commands);
    assert(write(ends[1], "q", 1) == 1 && getchar() == 'q');
}

CASE(a_handler_interrupts_a_read_of_the_standard_input, "ok") {
    lead_to_pipe(stdin);
    interrupt(read_commands, 0);
    assert(data == EINTR && ferror(stdin));
}

THREAD(log_under_lock) {
    for (int i = 0; i < 3; i++, usleep(500)) {
        pthread_mutex_lock(&lock);
        fputs(".", stream);
        if (data) fflush(stream);
        pthread_mutex_unlock(&lock);
    }
    for (;;) pause();
}

CASE(a_logger_is_cancelled_as_it_prints, "deadlock") {
    stream = stderr;
    cancel(log_under_lock);
}

CASE(a_logger_is_cancelled_as_it_flushes, "deadlock") {
    stream = fopen("/dev/null", "w");
    data = true;
    cancel(log_under_lock);
}

CASE(a_write_that_stays_in_the_buffer_is_no_cancellation_point, "ok") {
    stream = fopen("/dev/null", "w");
    cancel(log_under_lock);
}

THREAD(stream_music) {
    char block[64];
    while (fread(block, 1, sizeof block, stream)) sched_yield();
    return NULL;
}

CASE(a_loop_of_reads_from_a_stream_can_be_cancelled, "ok") {
    stream = fopen("/dev/zero", "r");
    pthread_t thread = start(stream_music);
    pthread_cancel(thread);
    assert(join(thread) == PTHREAD_CANCELED && fclose(stream) == 0);
}

static int print_to_nobody(void) {
    lead_to_pipe(stdout);
    close(ends[0]);
    fputs("lost", stdout);
    assert(count == 0);
    return fflush(stdout); // here
}

CASE(the_standard_output_breaks_its_pipe, "crash") {
    signal(SIGPIPE, SIG_DFL);
    print_to_nobody();
}

CASE(a_handler_hears_of_the_standard_outputs_broken_pipe, "ok") {
    handle(SIGPIPE, tally, 0);
    assert(print_to_nobody() == EOF && errno == EPIPE && count == 1);
}

THREAD(write_too_much) {
    ssize_t size = write(ends[1], large, sizeof large);
    is_done = true;
    assert(size > 0 && size < (ssize_t)sizeof large);
    return NULL;
}

CASE(a_write_that_has_begun_is_not_restarted, "ok") {
    assert(pipe(ends) == 0);
    interrupt(write_too_much, SA_RESTART);
}

THREAD(receive_too_much) {
    assert(recv(ends[0], large, 8, MSG_WAITALL) == 4);
    is_done = true;
    return NULL;
}

CASE(a_receive_that_has_begun_is_not_restarted, "ok") {
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && write(ends[1], "half", 4) == 4);
    interrupt(receive_too_much, SA_RESTART);
}
