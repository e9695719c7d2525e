// examine.c: sets up each rerun of an examination from the outcome of the one before.
#include "subject/search/unset/examine.h"

#include <string.h>

#include "subject/base/memory.h"
#include "subject/detect/unset/watch.h"
#include "subject/search/saved_state.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/unset/setup_bytes.h"

enum {
    MOST_CHOICES = 1 << 22,
    MOST_SPARED = 256,
    SPARED_BEFORE_WHOLE_SITE = 8, // An array may have a suppressed field in each of its items.
    SPARE_COST = 50000,
    LONGEST_THOROUGH_COST = 100000,
    // A program with an input that retake doesn't control might pass one check by chance.
    CHECKS = 5,
};

typedef enum phase {
    IDLE,
    REFERENCE,
    VARYING,
    CHECKING,
    RAISING,
    NARROWING,
    AIMING,
    FOCUSING,
    REHEARSING,
    TELLING
} phase;

// The pattern is negative and even. The first two fills are zero, and large, positive and odd;
// between them they flip every bit. The others are for a field that is compared with a constant.
static const struct {
    uint8_t fill;
    rtk_stain stain;
    int64_t value;
} variations[] = {
    {0, RTK_STAIN_NONE, 0},
    {RTK_STAINED_FILL, RTK_STAIN_BY_ADDRESS, 0},
#define WITH(value) \
    { RTK_STAINED_FILL, RTK_STAIN_WITH_VALUE, value }
    WITH(1),
    WITH(2),
    WITH(3),
    WITH(4),
    WITH(5),
    WITH(-1),
};
enum { USUAL_VARIATIONS = 2, VARIATIONS = sizeof variations / sizeof *variations };

typedef struct examination {
    phase phase;
    rtk_examination_task task;
    rtk_saved_state before;
    uint32_t variation, checks;
    uint32_t ending, kind; // Of the reference.
    // To vary the bytes from `from` up to `to` makes a rerun part. From 0 up to `low`, it doesn't.
    uint64_t from, to, low;
    uint64_t agreed_at, parted_at; // In the last rerun that parted.
    rtk_story story;
    rtk_story_outcome outcome;
    uint32_t spared_count, learnt_count, first_spared; // The last is the count as it began.
    rtk_spared spared[MOST_SPARED];
    uint32_t choice_count;
    rtk_rerun rerun;
    rtk_choice choices[MOST_CHOICES];
} examination;

static examination *it;

bool rtk_examination_open(void) {
    const rtk_request *request = rtk_run.request;
    // With the real files, a rerun would start from other files, and might save garbage in them.
    if (request->ignored & RTK_VERDICT_BIT(RTK_UNINITIALIZED_READ) || !request->private_files ||
        request->from_frame)
        return false;
    it = rtk_memory_shared(sizeof *it);
    rtk_setup_bytes_open();
    return true;
}

void rtk_examination_take(const rtk_choice *choices, uint32_t count) {
    it->choice_count = count < MOST_CHOICES ? count : MOST_CHOICES;
    if (count) memcpy(it->choices, choices, it->choice_count * sizeof *choices);
}

bool rtk_examination_is_under_way(void) {
    return it && it->phase != IDLE;
}

bool rtk_examination_shares_setup(void) {
    return it->task.may_share_setup && rtk_setup_bytes_are_known();
}

// The next rerun varies these bytes, and goes no further than the parting that is known.
static bool vary(phase next, uint64_t from, uint64_t to) {
    rtk_rerun *rerun = &it->rerun;
    it->phase = next;
    rerun->fill =
        (rtk_fill){from, to, variations[it->variation].fill, it->spared_count, it->spared};
    rerun->reads.stain = variations[it->variation].stain;
    rerun->reads.stain_value = variations[it->variation].value;
    rerun->trail.is_reference = next == REFERENCE || next == AIMING;
    rerun->trail.skips_binary = rerun->reads.stain == RTK_STAIN_WITH_VALUE;
    rerun->trail.last = it->parted_at;
    return true;
}

static bool start_over(void) {
    it->variation = it->checks = 0;
    it->parted_at = it->rerun.trail.first = it->rerun.culprit = 0;
    it->rerun.reads.lists_all = false;
    return vary(REFERENCE, 0, 0);
}

void rtk_examination_begin(rtk_examination_task task) {
    rtk_search_state *search = rtk_run.search;
    it->task = task;
    it->spared_count = it->first_spared = it->learnt_count;
    rtk_state_save(&it->before);
    search->step_limit = task.cost * 2 + SPARE_COST;
    search->is_silent = true;
    start_over();
}

// If the rerun parted, this also notes where, and which bytes it varied.
static bool has_parted(void) {
    const rtk_search_state *search = rtk_run.search;
    const rtk_trail *trail = &it->rerun.trail;
    uint64_t tick = trail->parted_at;
    bool has_ending = !trail->end.was_cut && !trail->reference.was_cut;
    if (!tick && has_ending && (search->ending != it->ending || search->kind != it->kind))
        tick = trail->end.ticks + 1;
    if (!tick) return false;
    it->agreed_at = trail->agreed_at < tick ? trail->agreed_at : tick - 1;
    it->parted_at = tick;
    it->from = it->rerun.fill.from;
    it->to = it->rerun.fill.to < it->rerun.filled ? it->rerun.fill.to : it->rerun.filled;
    return true;
}

static bool go_on_varying(void) {
    bool is_thorough =
        it->task.is_thorough && it->task.cost <= LONGEST_THOROUGH_COST && it->rerun.reads.count > 0;
    return ++it->variation < (is_thorough ? VARIATIONS : USUAL_VARIATIONS) &&
           vary(VARYING, 0, UINT64_MAX);
}

static bool aim(void) {
    it->rerun.culprit = it->to;
    it->rerun.reads.lists_all = true;
    it->rerun.trail.first = it->agreed_at;
    return vary(AIMING, 0, 0);
}

static bool narrow(uint64_t width) {
    return width < it->to ? vary(NARROWING, it->to - width, it->to) : aim();
}

static bool go_on_raising(void) {
    if (it->to - it->low > 1) return vary(RAISING, 0, it->low + (it->to - it->low) / 2);
    return it->to && narrow(1);
}

static void write_story(void) {
    const rtk_rerun *rerun = &it->rerun;
    const rtk_unset_reads *reads = &rerun->reads;
    uint64_t read = reads->last_of_field ? reads->last_of_field : reads->last_any;
    bool is_last = it->parted_at > rerun->trail.reference.ticks;
    it->story = (rtk_story){
        .ticks[RTK_STORY_MADE] = rerun->culprit_tick,
        .places[RTK_STORY_MADE] = rerun->culprit_address,
        .ticks[RTK_STORY_COPIED] = reads->last_of_culprit < read ? reads->last_of_culprit : 0,
        .ticks[RTK_STORY_READ] = read,
    };
    it->story.ticks[is_last ? RTK_STORY_SURVIVED : RTK_STORY_USED] = it->parted_at - is_last;
}

static bool go_on_focusing(void) {
    uint64_t expected = it->parted_at;
    if (!has_parted()) return false;
    if (it->rerun.trail.stride > 1) return aim();
    if (it->checks > 1 && it->parted_at != expected) return false;
    write_story();
    return vary(CHECKING, 0, 0);
}

static bool go_on_checking(void) {
    if (has_parted()) return false;
    if (++it->checks == CHECKS) return vary(REHEARSING, 0, 0);
    if (it->checks > 1) return vary(FOCUSING, it->from, it->to);
    it->low = 0;
    return go_on_raising();
}

static bool spare(rtk_spared bytes) {
    uint32_t at_site = 0;
    for (uint32_t i = 0; i < it->spared_count; i++) at_site += it->spared[i].site == bytes.site;
    if (at_site >= SPARED_BEFORE_WHOLE_SITE) bytes = (rtk_spared){bytes.site, 0, SIZE_MAX};
    it->spared[it->spared_count++] = bytes;
    if (it->task.learns) it->learnt_count = it->spared_count;
    return start_over();
}

static bool go_on_rehearsing(void) {
    rtk_search_state *search = rtk_run.search;
    if (!it->outcome.is_told) return false;
    if (it->outcome.is_muted && it->spared_count < MOST_SPARED) return spare(it->outcome.bytes);
    // This run takes the place of the examined one, whose crash may be only a consequence. So it
    // must report again what came before.
    if (!rtk_run.request->keep_going) search->known_count = 0;
    search->is_silent = search->found = false;
    return vary(TELLING, 0, 0);
}

static bool weigh_rerun(void) {
    const rtk_search_state *search = rtk_run.search;
    if (search->ending == RTK_ENDED_UNSEEN) return it->phase == VARYING && go_on_varying();
    switch (it->phase) {
    case REFERENCE:
    case AIMING:
        it->ending = search->ending;
        it->kind = search->kind;
        return it->phase == AIMING ? vary(FOCUSING, it->from, it->to)
                                   : vary(VARYING, 0, UINT64_MAX);
    case VARYING:
        if (!has_parted()) return go_on_varying();
        if (!rtk_examination_shares_setup()) return vary(CHECKING, 0, 0);
        // The story must count its ticks and bytes from `main`, as its replay will.
        it->task.may_share_setup = false;
        return start_over();
    case CHECKING: return go_on_checking();
    case RAISING:
        if (!has_parted()) it->low = it->rerun.fill.to;
        // A rerun that parts early has filled less than it was to.
        if (it->low >= it->to) it->low = 0;
        return go_on_raising();
    case NARROWING: return has_parted() ? aim() : narrow((it->to - it->rerun.fill.from) * 4);
    case FOCUSING: return go_on_focusing();
    case REHEARSING: return go_on_rehearsing();
    default: return false;
    }
}

bool rtk_examination_next(void) {
    rtk_search_state *search = rtk_run.search;
    if (weigh_rerun()) return true;
    if (it->phase == TELLING) {
        it->before.found |= search->found;
        it->before.gave_up |= search->gave_up;
    }
    rtk_examination_abandon();
    return false;
}

bool rtk_examination_has_tried_usual_fills(void) {
    return it->phase == VARYING && it->variation >= USUAL_VARIATIONS;
}

bool rtk_examination_has_parted(void) {
    // Only the rerun that tells is left then, and it is needed to send the findings again.
    return it->phase != TELLING && (it->parted_at || it->spared_count > it->first_spared);
}

void rtk_examination_abandon(void) {
    rtk_state_restore(&it->before);
    rtk_run.search->is_silent = false;
    it->phase = IDLE;
}

const rtk_strategy *rtk_examination_plan(void) {
    uint8_t fill = it->phase == REFERENCE ? RTK_HEAP_PATTERN : it->rerun.fill.byte;
    if (rtk_examination_shares_setup()) rtk_setup_bytes_write(fill);
    if (it->task.notes_setup && it->phase == REFERENCE) rtk_setup_bytes_note_reference();
    if (it->task.notes_setup && it->phase == VARYING && it->variation < USUAL_VARIATIONS)
        rtk_setup_bytes_note_fill(fill);
    if (it->phase == REHEARSING || it->phase == TELLING)
        rtk_watch_story(&it->story, &it->outcome);
    else
        rtk_watch_rerun(&it->rerun);
    rtk_follow_these(it->choices, it->choice_count);
    return &rtk_strategy_follow;
}
