// only_schedule.c: what the first run showed decides how many more are needed.
#include "subject/search/workers/only_schedule.h"

#include "subject/base/memory.h"
#include "subject/run/run.h"

enum { RUNS_WITH_OTHER_DRAWS = 3 };

static struct first_run {
    uint64_t steps;
    uint32_t one_offs, runs_needed;
} * first;

void rtk_only_schedule_open(bool may_stop) {
    first = rtk_memory_shared(sizeof *first);
    rtk_run.search->only.is_possible = may_stop;
}

void rtk_only_schedule_begin_run(bool is_rerun) {
    rtk_only_schedule *only = &rtk_run.search->only;
    only->is_counting = only->is_possible && !is_rerun;
    if (!is_rerun) only->one_offs = 0;
}

bool rtk_only_schedule_is_covered(void) {
    const rtk_search_state *search = rtk_run.search;
    rtk_only_schedule *only = &rtk_run.search->only;
    if (!only->is_possible) return false;
    if (search->number == 1)
        *first =
            (struct first_run){search->steps, only->one_offs,
                               1 + only->one_offs + only->framework_drew * RUNS_WITH_OTHER_DRAWS};
    bool went_otherwise = !only->odd_one_off && search->steps != first->steps;
    if (search->had_choice || went_otherwise || first->runs_needed > RTK_WARM_UP_RUNS) {
        *only = (rtk_only_schedule){0};
        return false;
    }
    only->odd_one_off = search->number <= first->one_offs ? (uint32_t)search->number : 0;
    return search->number >= first->runs_needed;
}
