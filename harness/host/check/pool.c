// pool.c: each thread takes the next test. Trials share nothing, so --jobs changes no result.
#include "host/check/pool.h"

#include <uv.h>

enum { POLL_NS = 50 * 1000 * 1000 };

typedef struct slot {
    bool ready;
    rtk_result result;
} slot;

struct rtk_pool {
    const rtk_trial_setup *setup;
    const rtk_suite *suite;
    RTK_ARRAY(uv_thread_t) threads;
    atomic_size_t next, done;
    uv_mutex_t lock; // Guards the slots.
    uv_cond_t changed;
    slot slots[];
};

static void work(void *context) {
    rtk_pool *pool = context;
    for (size_t index; (index = pool->next++) < pool->suite->tests.count;) {
        rtk_result result = rtk_trial_run(pool->setup, &pool->suite->tests.items[index]);
        uv_mutex_lock(&pool->lock);
        pool->slots[index] = (slot){true, result};
        pool->done++;
        uv_cond_signal(&pool->changed);
        uv_mutex_unlock(&pool->lock);
    }
}

rtk_pool *rtk_pool_start(const rtk_trial_setup *setup, const rtk_suite *suite, rtk_error *error) {
    rtk_pool *pool = rtk_alloc(sizeof *pool + suite->tests.count * sizeof(slot));
    pool->setup = setup;
    pool->suite = suite;
    if (uv_mutex_init(&pool->lock) != 0 || uv_cond_init(&pool->changed) != 0) abort();

    size_t jobs = setup->task->jobs ? setup->task->jobs : uv_available_parallelism();
    int status = 0;
    while (status == 0 && pool->threads.count < jobs && pool->threads.count < suite->tests.count) {
        uv_thread_t thread;
        status = uv_thread_create(&thread, work, pool);
        if (status == 0) RTK_PUSH(&pool->threads, thread);
    }
    if (pool->threads.count || suite->tests.count == 0) return pool;
    rtk_pool_free(pool);
    rtk_fail(error, NULL, RTK_NOWHERE, "can't start a thread: %s", uv_strerror(status));
    return NULL;
}

const rtk_result *rtk_pool_poll(rtk_pool *pool, size_t index) {
    const slot *wanted = &pool->slots[index];
    uv_mutex_lock(&pool->lock);
    if (!wanted->ready) uv_cond_timedwait(&pool->changed, &pool->lock, POLL_NS);
    bool ready = wanted->ready;
    uv_mutex_unlock(&pool->lock);
    return ready ? &wanted->result : NULL;
}

size_t rtk_pool_done(rtk_pool *pool) {
    return pool->done;
}

void rtk_pool_free(rtk_pool *pool) {
    for (size_t i = 0; i < pool->threads.count; i++) uv_thread_join(&pool->threads.items[i]);
    for (size_t i = 0; i < pool->suite->tests.count; i++) rtk_result_free(&pool->slots[i].result);
    uv_cond_destroy(&pool->changed);
    uv_mutex_destroy(&pool->lock);
    free(pool->threads.items);
    free(pool);
}
