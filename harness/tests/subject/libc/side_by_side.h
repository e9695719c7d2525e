// side_by_side.h: runs two functions, each on its own thread.
#ifndef SIDE_BY_SIDE_H
#define SIDE_BY_SIDE_H

#include <pthread.h>

#include "../programs/cases.h"

static void *start(void *function) {
    ((void (*)(void))function)();
    return NULL;
}

static void side_by_side(void (*one)(void), void (*other)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, start, (void *)one);
    other();
    pthread_join(thread, NULL);
}

#endif
