// sample.c: keeps the schedule of a run that is to be examined, and starts the examination.
#include "subject/search/unset/sample.h"

#include "subject/base/format.h"
#include "subject/detect/suspects.h"
#include "subject/search/strategies/setups.h"
#include "subject/search/unset/examine.h"

enum {
    FIRST_LATE_SAMPLE = 32, // From there on, each run whose number is a power of two.
    // A run that meets a limit may loop on garbage, which shows long before the limit.
    COST_OF_A_LIMITED_RUN = 500000,
};

typedef struct sample {
    bool is_due, has_suspect;
    bool is_routine; // Only its number has made it due.
    rtk_suspects known;
} sample;

static sample *it;

void rtk_sample_open(void) {
    if (rtk_examination_open()) it = rtk_memory_shared(sizeof *it);
}

static void note_end(void) {
    uint64_t number = rtk_run.number;
    bool is_sampled = number == 1 || (number >= FIRST_LATE_SAMPLE && !(number & (number - 1)));
    // The built-in loop has no hooks, and a trial frees what the program still holds.
    if (!rtk_run.accesses_are_steps || rtk_run.is_trial || rtk_run.search->is_silent) return;
    // A finding that ends the search may be only a consequence.
    bool is_last = rtk_run.has_finding && !rtk_run.request->keep_going;
    it->has_suspect = rtk_suspects_has_new();
    it->is_due = is_sampled || it->has_suspect || is_last;
    it->is_routine = number > 1 && !it->has_suspect && !is_last;
    if (number <= RTK_WARM_UP_RUNS) rtk_suspects_learn();
    uint32_t count;
    const rtk_choice *choices = rtk_run_choices(&count);
    if (it->is_due) rtk_examination_take(choices, count);
}

void rtk_sample_begin_run(void) {
    if (!it) return;
    it->is_due = false;
    rtk_suspects_begin(&it->known);
    rtk_run_on_end(note_end);
}

static void give_up(void) {
    rtk_search_state *search = rtk_run.search;
    // The examined run has sent its own end already.
    if (search->found) return;
    search->gave_up = true;
    rtk_end_record end = {.ending = RTK_ENDED_GIVEN_UP, .run = search->number};
    rtk_format(end.reason, sizeof end.reason,
               "memory that was never written changes what the program does, and the time ran out "
               "before retake had found which; give it more with --time");
    rtk_run_send(RTK_RECORD_END, &end, sizeof end);
}

static bool examination_goes_on(rtk_time_left time) {
    if (!rtk_examination_next()) return false;
    bool has_parted = rtk_examination_has_parted();
    bool stops = has_parted ? time == RTK_OVERTIME_IS_UP
                            : time != RTK_TIME_IS_LEFT && rtk_examination_has_tried_usual_fills();
    if (stops) rtk_examination_abandon();
    if (stops && has_parted) give_up();
    return !stops;
}

bool rtk_sample_goes_on(rtk_time_left time) {
    const rtk_search_state *search = rtk_run.search;
    if (rtk_examination_is_under_way()) return examination_goes_on(time);
    if (!it || !it->is_due) return false;
    it->is_due = false;
    // Dead memory may be unset too, but that it is dead says more.
    bool met_dead = search->ending == RTK_ENDED_BY_FINDING && search->kind == RTK_USE_AFTER_FREE;
    if (search->gave_up || met_dead || (it->is_routine && time != RTK_TIME_IS_LEFT)) return false;
    bool is_cut = search->ending == RTK_ENDED_BY_LIMIT && search->cost > COST_OF_A_LIMITED_RUN;
    rtk_examination_begin((rtk_examination_task){
        .cost = is_cut ? COST_OF_A_LIMITED_RUN : search->cost,
        .is_thorough = it->has_suspect || search->number == 1,
        .learns = search->number <= RTK_WARM_UP_RUNS,
        .notes_setup = search->number == 1 && rtk_setups_is_plain(2),
        .may_share_setup = it->is_routine && rtk_setups_is_plain(search->number),
    });
    return true;
}
