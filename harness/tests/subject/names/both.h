// both.h: runs a function on a new thread and on the present one, so that the two race.
#ifndef BOTH_H
#define BOTH_H

#include <pthread.h>

#include "../programs/cases.h"

#define APART __attribute__((noinline))

static volatile long sink;

APART static void both(void *(*function)(void *), void *argument) {
    pthread_t other;
    pthread_create(&other, NULL, function, argument); // started
    function(argument);
    pthread_join(other, NULL);
}

CASE(together, "") {
    for (int i = 0; i < case_count; i++)
        if (cases[i].run != case_together && strncmp(cases[i].name, "alone", 5) != 0)
            cases[i].run();
}

// A function for `both`, in which `it` points at a TYPE.
#define TOUCH(name, TYPE, ...)                \
    APART static void *name(void *argument) { \
        TYPE *it = (TYPE *)argument;          \
        __VA_ARGS__;                          \
        return NULL;                          \
    }

#endif
