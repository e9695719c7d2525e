// pool.h: runs a suite's trials on several threads, and hands their results back in order.
#ifndef RTK_CHECK_POOL_H
#define RTK_CHECK_POOL_H

#include "host/check/trial.h"

typedef struct rtk_pool rtk_pool;

// Borrows both arguments. NULL on an error.
rtk_pool *rtk_pool_start(const rtk_trial_setup *setup, const rtk_suite *suite, rtk_error *error);
// Waits a moment for the result of test `index`, which the pool owns. NULL if it isn't ready.
const rtk_result *rtk_pool_poll(rtk_pool *pool, size_t index);
// How many trials have ended.
size_t rtk_pool_done(rtk_pool *pool);
// Waits for every trial.
void rtk_pool_free(rtk_pool *pool);

#endif
