// lessons.c: watches a lesson, hands on what it has taught, and spaces the lessons out.
#include "subject/search/strategies/lessons.h"

#include "subject/base/memory.h"
#include "subject/detect/racy.h"
#include "subject/run/elapsed.h"
#include "subject/search/learning/behaviour.h"
#include "subject/search/learning/corpus.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/mix.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

// Costs are in the units of --max-steps, of which about 100 million take a second.
enum {
    LEAST_COST = 4000, // For what a run does without taking steps.
    // Until the lessons have cost this much, it is no loss for every job to make every run.
    FREE_COST = 1 << 20,
    // From then on one run in so many is a lesson. The gap grows by one for each so much cost, so
    // that a long search scales to many jobs, and for each so many lessons that taught nothing.
    GAP = 15,
    COST_FOR_A_WIDER_GAP = 1 << 27,
    DRY_LESSONS_FOR_A_WIDER_GAP = 16,
};

static struct course {
    uint64_t due, cost;
    uint64_t dry_lessons; // Since the last that had new behaviour.
    rtk_novelty novelty;  // Of the lesson that has just ended.
} * course;

static const rtk_strategy *watched;

void rtk_lessons_open(void) {
    course = rtk_memory_shared(sizeof *course);
    course->due = 1;
    rtk_behaviour_open();
    rtk_corpus_open();
    rtk_mix_open();
    rtk_sites_open();
}

uint64_t rtk_lesson_due(void) {
    return course ? course->due : 0;
}

static rtk_thread *observe(const rtk_decision *decision) {
    if (decision->point.kind == RTK_POINT_ACCESS) rtk_sites_note_access(decision);
    if (rtk_sites_matter(decision)) {
        rtk_behaviour_note(decision);
        if (rtk_run.number > RTK_WARM_UP_RUNS) rtk_warm_up_note_late(decision);
    }
    return rtk_strategy_pick(watched, decision);
}

static void take_effect(void) {
    course->novelty = rtk_behaviour_learn(&rtk_strategy_run.random);
    rtk_racy_learn_deferred();
    rtk_sites_learn();
    rtk_warm_up_learn_late();
}

const rtk_strategy *rtk_lesson_observe(const rtk_strategy *inner) {
    static rtk_strategy observer;
    watched = inner;
    rtk_racy.learning = true;
    rtk_racy.defers = rtk_run.number > RTK_WARM_UP_RUNS;
    rtk_behaviour_begin();
    rtk_corpus_begin();
    rtk_run_on_end(take_effect);
    observer = *inner;
    observer.pick = observe;
    observer.hears_all = true;
    return &observer;
}

void rtk_lesson_close(void) {
    const rtk_search_state *search = rtk_run.search;
    rtk_mix_reward(course->due, course->novelty);
    course->cost +=
        search->ending != RTK_ENDED_UNSEEN && search->cost > LEAST_COST ? search->cost : LEAST_COST;
    course->dry_lessons = course->novelty ? 0 : course->dry_lessons + 1;
    course->novelty = RTK_NOTHING_NEW;
    uint64_t gap = course->dry_lessons / DRY_LESSONS_FOR_A_WIDER_GAP;
    if (course->cost > FREE_COST) gap += GAP + course->cost / COST_FOR_A_WIDER_GAP;
    // An odd gap comes to each place of the mix's rotation in turn.
    course->due += course->due < RTK_WARM_UP_RUNS ? 1 : gap | 1;
}
