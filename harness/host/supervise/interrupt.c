// interrupt.c: the host's signal handler. A flag, not a libuv handle, since it must also hold
// between subjects and reach every thread of `check`.
#include "host/supervise/interrupt.h"

#include <signal.h>
#include <stddef.h>

atomic_int rtk_interrupted;
atomic_uint rtk_interrupt_count;

static void note(int number) {
    rtk_interrupt_count++;
    rtk_interrupted = number;
}

static void handle_with(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void rtk_interrupt_catch(void) {
    handle_with(note);
}

void rtk_interrupt_release(void) {
    handle_with(SIG_DFL);
}
