// fallback.c: fibers share what the kernel keeps for one thread, such as its name and its priority,
// and a reset may leave something behind. A program can fail of that alone. So when a finding
// doesn't come back in a fresh process, the search is made again on real threads.
#include "host/engine/fallback.h"

#include <uv.h>

#include "host/supervise/interrupt.h"

static bool comes_back(const rtk_subject *subject, const rtk_run_result *seen) {
    rtk_subject quiet = *subject;
    quiet.progress = (rtk_progress_sink){0};
    rtk_run_result again;
    rtk_supervise_once(&quiet, &(rtk_once_task){.follow = &seen->choices}, &again);
    bool is_same = !rtk_first_lost(seen, &again);
    rtk_run_free(&again);
    return is_same;
}

static bool is_suspect(const rtk_subject *subject, const rtk_search *search) {
    // The built-in player does nothing that fibers can't.
    if (!subject->target.binary || subject->backend != RTK_BACKEND_AUTO) return false;
    if (search->backend == RTK_BACKEND_THREADS) return false;
    for (size_t i = 0; i < search->reported.count && !rtk_interrupted; i++) {
        const rtk_run_result *run = &search->reported.items[i];
        bool died_unseen = run->reason && !run->stopped_itself;
        if (died_unseen || (run->findings.count && !comes_back(subject, run)))
            return !rtk_interrupted;
    }
    return false;
}

void rtk_search_with_fallback(rtk_subject *subject, const rtk_budget *budget, rtk_search *out) {
    uint64_t start_ns = uv_hrtime();
    rtk_supervise_search(subject, budget, out);
    if (!is_suspect(subject, out)) return;
    rtk_budget left = rtk_budget_left(budget, start_ns);
    subject->backend = RTK_BACKEND_THREADS;
    rtk_search_free(out);
    rtk_supervise_search(subject, &left, out);
}

rtk_budget rtk_budget_left(const rtk_budget *budget, uint64_t start_ns) {
    enum { LEAST_PART = 10 };
    rtk_budget left = *budget;
    uint64_t spent_ns = uv_hrtime() - start_ns, least_ns = budget->time_ns / LEAST_PART + 1;
    if (budget->time_ns)
        left.time_ns =
            spent_ns + least_ns < budget->time_ns ? budget->time_ns - spent_ns : least_ns;
    return left;
}
