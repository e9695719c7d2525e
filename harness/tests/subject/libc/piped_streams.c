// stdio on pipes and sockets that the program has made.
#define _GNU_SOURCE 1
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wchar.h>

#include "side_by_side.h"

int data; // Not static, or the compiler could drop its reads.
static int ends[2];
static FILE *in, *out;

static void open_streams(void) {
    in = fdopen(ends[0], "r");
    out = fdopen(ends[1], "w");
    assert(fileno(in) == ends[0] && fileno(out) == ends[1]);
}

static void send_a_line_in_halves(void) {
    fputs("spawn ", out);
    fflush(out);
    data = 1;
    fprintf(out, "%d\n", 7);
    fclose(out);
}

static void receive_a_line(void) {
    char line[16];
    assert(fgets(line, sizeof line, in) && strcmp(line, "spawn 7\n") == 0 && data == 1);
    assert(getc(in) == EOF && feof(in));
    fclose(in);
}

CASE(a_line_comes_through_a_pipe_in_halves, "ok") {
    pipe(ends);
    open_streams();
    side_by_side(send_a_line_in_halves, receive_a_line);
    assert(fcntl(ends[0], F_GETFD) < 0 && fcntl(ends[1], F_GETFD) < 0);
}

CASE(a_line_comes_through_a_connection_in_halves, "ok") {
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert(bind(listener, (struct sockaddr *)&address, size) == 0);
    listen(listener, 1);
    getsockname(listener, (struct sockaddr *)&address, &size);
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    assert(connect(ends[1], (struct sockaddr *)&address, size) == 0);
    ends[0] = accept(listener, NULL, NULL);
    open_streams();
    side_by_side(send_a_line_in_halves, receive_a_line);
}

static char level[200000];

static void send_a_level(void) {
    assert(fwrite(level, sizeof level, 1, out) == 1 && fclose(out) == 0);
}

static void receive_a_level(void) {
    char part[50000];
    for (int i = 0; i < 4; i++) assert(fread(part, sizeof part, 1, in) == 1);
}

CASE(more_than_a_pipe_holds_goes_through_a_stream, "ok") {
    pipe(ends);
    open_streams();
    side_by_side(send_a_level, receive_a_level);
}

static void forget_to_flush(void) {
    fputs("quit\n", out);
}

static void await_a_command(void) {
    getc(in); // here
}

CASE(a_command_stays_in_the_buffer, "deadlock") {
    pipe(ends);
    open_streams();
    side_by_side(forget_to_flush, await_a_command);
}

static void send_too_soon(void) {
    fputs("spawn 7\n", out);
    fflush(out);
    data = 1; // here
}

static void act_on_a_command(void) {
    getc(in);
    assert(data < 2);
}

CASE(a_write_after_the_flush_races, "data-race") {
    pipe(ends);
    open_streams();
    side_by_side(send_too_soon, act_on_a_command);
}

CASE(a_stream_on_a_pipe_fails_as_it_does_natively, "ok") {
    pipe2(ends, O_NONBLOCK);
    assert(!fdopen(ends[0], "w") && errno == EINVAL && !fdopen(ends[1], "r+"));
    assert(!fdopen(ends[1], "?") && errno == EINVAL);
    open_streams();
    assert(getc(in) == EOF && ferror(in) && errno == EAGAIN);
    assert(ftell(in) < 0 && errno == ESPIPE);
    assert(fputc('x', in) == EOF && errno == EBADF);
    fputs("left for exit to flush", out);
}

CASE(wide_characters_go_to_a_pipe, "inconclusive: wide characters") {
    pipe(ends);
    open_streams();
    fputws(L"é", out);
}

static void print_a_line(void) {
    data = 1;
    printf("spawn %d\n", 7);
    fclose(stdout);
}

CASE(a_console_reads_the_standard_streams_through_a_pipe, "ok") {
    pipe(ends);
    dup2(ends[0], STDIN_FILENO), dup2(ends[1], STDOUT_FILENO);
    close(ends[0]), close(ends[1]);
    in = stdin;
    side_by_side(print_a_line, receive_a_line);
}

static void complain(void) {
    data = 1;
    fputs("!", stderr);
}

static void capture(void) {
    char byte;
    assert(read(ends[0], &byte, 1) == 1 && data == 1);
}

CASE(a_thread_captures_the_standard_error, "ok") {
    pipe(ends);
    dup2(ends[1], STDERR_FILENO);
    side_by_side(complain, capture);
}
