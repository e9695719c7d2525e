// trapping.c: holds every visit to a place, and if that gives the finding, bisects for the visits
// that it needs.
#include "subject/search/shrink/trapping.h"

enum { OWN_PLACES = 3, LEAST_STEPS = 300000 };

// Each site is tried with a short hold, which disturbs the run least, and then a long one, which
// lets the other threads get furthest.
static const struct { uint64_t ns, rounds; } holds[] = {{1000000, 2}, {RTK_NEVER, 64}};

enum { HOLD_COUNT = sizeof holds / sizeof *holds };

static void add_place(rtk_trapping *it, uint32_t place) {
    for (uint32_t i = 0; i < it->place_count; i++)
        if (it->places[i] == place) return;
    if (place && it->place_count < RTK_MOST_TRAPPED_PLACES) it->places[it->place_count++] = place;
}

// The latest first: where the thread that came to the finding was stopped, then where any was.
static void list_places(rtk_trapping *it, const rtk_slices *failing) {
    const rtk_slice *slices = failing->slices;
    uint32_t finder = slices[failing->found_in].thread;
    for (uint32_t i = failing->found_in, stops = 0; i-- > 0 && stops < OWN_PLACES;) {
        if (slices[i].thread != finder || !slices[i].place) continue;
        add_place(it, slices[i].place);
        stops++;
    }
    for (uint32_t i = failing->found_in; i-- > 0;) add_place(it, slices[i].place);
}

// Each place alone, and then each pair of them.
static bool next_attempt(rtk_trapping *it) {
    rtk_trap *trap = &it->trap;
    uint32_t hold = it->attempts % HOLD_COUNT, index = it->attempts / HOLD_COUNT;
    it->attempts++;
    it->is_pruning = false;
    *trap = (rtk_trap){.hold_ns = holds[hold].ns,
                       .hold_rounds = holds[hold].rounds,
                       .most_steps = trap->most_steps,
                       .most_visits = RTK_NEVER};
    if (index < it->place_count) {
        trap->places[0] = it->places[index];
        return true;
    }
    index -= it->place_count;
    uint32_t second = 1;
    for (; index >= second; second++) index -= second;
    if (second >= it->place_count) return false;
    trap->places[0] = it->places[index];
    trap->places[1] = it->places[second];
    return true;
}

bool rtk_trapping_begin(rtk_trapping *it, const rtk_slices *failing) {
    *it = (rtk_trapping){.trap.most_steps = failing->steps_to_find * 2 + LEAST_STEPS};
    list_places(it, failing);
    return next_attempt(it);
}

// The finding may well come again later in the run, and need fewer holds there.
static bool look_later(rtk_trapping *it) {
    it->is_pruning = false;
    it->trap.single_count = 0;
    it->trap.from = it->end;
    it->trap.most_visits = RTK_NEVER;
    return true;
}

// Holds from halfway, or if no visit is left between, only those that have proved needed.
static bool bisect(rtk_trapping *it) {
    rtk_trap *trap = &it->trap;
    uint64_t bound = it->too_late < it->end ? it->too_late : it->end;
    if (it->first + 1 < bound) {
        trap->from = it->first + (bound - it->first) / 2;
        // The finding may move as holds are left out, but only fewer holds are progress.
        trap->most_visits = trap->from + (it->end - it->first) - 1;
        return true;
    }
    if (trap->single_count == RTK_MOST_SINGLE_VISITS) return look_later(it);
    trap->singles[trap->single_count++] = it->first++;
    trap->from = trap->most_visits = it->too_late = RTK_NEVER;
    return true;
}

bool rtk_trapping_next(rtk_trapping *it, bool last_has_failed) {
    const rtk_trap *trap = &it->trap;
    if (!it->is_pruning) {
        if (!last_has_failed || trap->visits <= trap->from) return next_attempt(it);
        it->is_pruning = true;
        it->too_late = RTK_NEVER;
    }
    if (!last_has_failed) {
        it->too_late = trap->from;
    } else if (trap->from == RTK_NEVER) {
        return look_later(it);
    } else {
        it->first = trap->from;
        it->end = trap->visits;
    }
    return bisect(it);
}
