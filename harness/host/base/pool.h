// pool.h: does numbered pieces of work on several threads, and tells when each is done.
#ifndef RTK_BASE_POOL_H
#define RTK_BASE_POOL_H

#include "common/base/error.h"

typedef struct rtk_pool rtk_pool;

typedef struct rtk_pool_task {
    void (*work)(void *context, size_t index); // The pieces are begun in order, from 0.
    void *context;
    size_t count;
    size_t jobs; // 0: one a core.
} rtk_pool_task;

// NULL on an error.
rtk_pool *rtk_pool_start(const rtk_pool_task *task, rtk_error *error);
// Waits a moment for piece `index`. True once it is done.
bool rtk_pool_poll(rtk_pool *pool, size_t index);
// How many pieces are done.
size_t rtk_pool_done(rtk_pool *pool);
// Waits for every piece.
void rtk_pool_free(rtk_pool *pool);

#endif
