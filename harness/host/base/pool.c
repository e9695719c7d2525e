// pool.c: each thread takes the next piece.
#include "host/base/pool.h"

#include <stdatomic.h>
#include <uv.h>

#include "common/base/alloc.h"

enum { POLL_NS = 50 * 1000 * 1000 };

struct rtk_pool {
    rtk_pool_task task;
    RTK_ARRAY(uv_thread_t) threads;
    atomic_size_t next, done;
    uv_mutex_t lock; // Guards `is_done`.
    uv_cond_t changed;
    bool is_done[];
};

static void work(void *context) {
    rtk_pool *pool = context;
    for (size_t index; (index = pool->next++) < pool->task.count;) {
        pool->task.work(pool->task.context, index);
        uv_mutex_lock(&pool->lock);
        pool->is_done[index] = true;
        pool->done++;
        uv_cond_signal(&pool->changed);
        uv_mutex_unlock(&pool->lock);
    }
}

rtk_pool *rtk_pool_start(const rtk_pool_task *task, rtk_error *error) {
    rtk_pool *pool = rtk_alloc(sizeof *pool + task->count * sizeof *pool->is_done);
    pool->task = *task;
    if (uv_mutex_init(&pool->lock) != 0 || uv_cond_init(&pool->changed) != 0) abort();

    size_t jobs = task->jobs ? task->jobs : uv_available_parallelism();
    int status = 0;
    while (status == 0 && pool->threads.count < jobs && pool->threads.count < task->count) {
        uv_thread_t thread;
        status = uv_thread_create(&thread, work, pool);
        if (status == 0) RTK_PUSH(&pool->threads, thread);
    }
    if (pool->threads.count || task->count == 0) return pool;
    rtk_pool_free(pool);
    rtk_fail(error, NULL, RTK_NOWHERE, "can't start a thread: %s", uv_strerror(status));
    return NULL;
}

bool rtk_pool_poll(rtk_pool *pool, size_t index) {
    uv_mutex_lock(&pool->lock);
    if (!pool->is_done[index]) uv_cond_timedwait(&pool->changed, &pool->lock, POLL_NS);
    bool is_done = pool->is_done[index];
    uv_mutex_unlock(&pool->lock);
    return is_done;
}

size_t rtk_pool_done(rtk_pool *pool) {
    return pool->done;
}

void rtk_pool_free(rtk_pool *pool) {
    for (size_t i = 0; i < pool->threads.count; i++) uv_thread_join(&pool->threads.items[i]);
    uv_cond_destroy(&pool->changed);
    uv_mutex_destroy(&pool->lock);
    free(pool->threads.items);
    free(pool);
}
