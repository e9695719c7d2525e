// campaign.h: a series of runs with one aim, and the workers that make them.
#ifndef RTK_SEARCH_CAMPAIGN_H
#define RTK_SEARCH_CAMPAIGN_H

#include "subject/sched/strategy.h"
#include "subject/sched/threads.h"

// `next` runs in whichever process is at hand, so a campaign keeps its state in shared memory.
typedef struct rtk_campaign {
    void (*open)(void);
    // Weighs the run that has ended, if any, and sets the shared state's `number`. False if there
    // is no next.
    bool (*next)(void);
    // In the run's own process, just before it.
    const rtk_strategy *(*plan)(void);
    // Whether the run that has ended can be repeated with no effect on the campaign, to check the
    // resets. NULL: none can.
    bool (*can_repeat)(void);
    void (*close)(void);
    // The key of the next run's set-up (strategies/setups.h), or 0. With a key, `plan_setup` is
    // called before the run, and `plan` only as the set-up ends.
    uint64_t (*setup_key)(void);
    const rtk_strategy *(*plan_setup)(uint64_t key);
} rtk_campaign;

extern const rtk_campaign rtk_campaign_search, rtk_campaign_shrink;

// `floor` is the lowest address of the program's arguments, on the process's first stack.
void rtk_workers_serve(const rtk_campaign *campaign, rtk_thread_body *program, uintptr_t floor);
noreturn void rtk_workers_serve_once(rtk_thread_body *program);
// The request's `from_frame` has begun. Up to here a worker has followed the given choices, and
// from here the campaign's own strategies decide. It does nothing in a single run.
void rtk_workers_branch(void);

#endif
