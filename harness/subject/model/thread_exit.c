// thread_exit.c: a list of destructors for each thread, and one table of them for the pthread keys.
#include "subject/model/thread_exit.h"

#include <limits.h>

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"

typedef struct rtk_destructor {
    void (*destroy)(void *);
    void *object;
    struct rtk_destructor *earlier;
} rtk_destructor;

RTK_APART static void (*key_destructors[PTHREAD_KEYS_MAX])(void *);
static pthread_key_t key_limit;

void rtk_thread_exit_add_key(pthread_key_t key, void (*destroy)(void *)) {
    RTK_ASSERT(key < PTHREAD_KEYS_MAX);
    key_destructors[key] = destroy;
    if (key >= key_limit) key_limit = key + 1;
}

void rtk_thread_exit_add_destructor(rtk_thread *self, void (*destroy)(void *), void *object) {
    rtk_destructor *fresh = rtk_take(sizeof *fresh);
    *fresh = (rtk_destructor){destroy, object, self->model.destructors};
    self->model.destructors = fresh;
}

static void release(void *atomic) {
    rtk_order_release(rtk_self, atomic);
}

void rtk_thread_exit_add_release(rtk_thread *self, void *atomic) {
    rtk_destructor **last = &self->model.destructors;
    while (*last) last = &(*last)->earlier;
    *last = rtk_take(sizeof **last);
    **last = (rtk_destructor){release, atomic, NULL};
}

static void destroy_thread_locals(rtk_thread *self) {
    while (self->model.destructors) {
        rtk_destructor next = *self->model.destructors;
        rtk_give(self->model.destructors, sizeof next);
        self->model.destructors = next.earlier;
        next.destroy(next.object);
    }
}

// Clears the thread's value for each key. False if no key had a value.
static bool destroy_keys(bool calls_destructors) {
    bool found = false;
    for (pthread_key_t key = 0; key < key_limit; key++) {
        void *value = pthread_getspecific(key);
        if (!value) continue;
        found = true;
        pthread_setspecific(key, NULL);
        if (calls_destructors && key_destructors[key]) key_destructors[key](value);
    }
    return found;
}

void rtk_thread_exit_run_destructors(rtk_thread *self) {
    destroy_thread_locals(self);
    // A destructor may set a key again. POSIX allows it only so many rounds.
    for (int round = 0; destroy_keys(round < PTHREAD_DESTRUCTOR_ITERATIONS);) round++;
}
