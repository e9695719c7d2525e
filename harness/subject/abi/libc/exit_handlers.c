// exit_handlers.c: an exit handler that was registered outside control runs outside it.
//
// A device's library, such as Mesa, starts real threads and stops them from an exit handler. Under
// control that handler would signal only the model of a condition variable, and then wait for ever.
#include <stdlib.h>

#include "subject/abi/shim.h"

int __cxa_atexit(void (*run)(void *), void *argument, void *module);

// On libc's own heap. One of the two functions is set.
typedef struct handler {
    void (*run)(void *argument);
    void (*run_with_status)(int status, void *argument);
    void *argument;
} handler;

static void run_outside_with_status(int status, void *registered) {
    rtk_thread *self = rtk_leave_control();
    bool was_in_device = rtk_is_in_device;
    rtk_is_in_device = true;
    handler it = *(handler *)registered;
    free(registered);
    if (it.run) it.run(it.argument);
    if (it.run_with_status) it.run_with_status(status, it.argument);
    rtk_is_in_device = was_in_device;
    rtk_self = self;
}

static void run_outside(void *registered) {
    run_outside_with_status(0, registered);
}

// NULL when out of memory.
static handler *copy_of(handler it) {
    handler *copy = malloc(sizeof *copy);
    if (copy) *copy = it;
    return copy;
}

// What atexit and the destructors of C++'s statics come down to.
int __cxa_atexit(void (*run)(void *), void *argument, void *module) {
    if (!rtk_is_in_device) return RTK_REAL(__cxa_atexit)(run, argument, module);
    handler *it = copy_of((handler){.run = run, .argument = argument});
    return it ? RTK_REAL(__cxa_atexit)(run_outside, it, module) : -1;
}

int on_exit(void (*run)(int, void *), void *argument) {
    if (!rtk_is_in_device) return RTK_REAL(on_exit)(run, argument);
    handler *it = copy_of((handler){.run_with_status = run, .argument = argument});
    return it ? RTK_REAL(on_exit)(run_outside_with_status, it) : -1;
}
