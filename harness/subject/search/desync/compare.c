// compare.c: compares two lists of states, and tells pacing from a desync.
#include "subject/search/desync/compare.h"

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"

typedef struct list {
    const rtk_state *items;
    uint32_t count;
} list;

static list list_of(const rtk_states *run, rtk_channel channel) {
    return (list){run->items[channel], run->counts[channel]};
}

static bool has_states(const rtk_states *run, rtk_channel channel) {
    return run->counts[channel] && run->items[channel][0].hash;
}

bool rtk_states_say_anything(const rtk_states *run) {
    return has_states(run, RTK_CHANNEL_PROBES) || has_states(run, RTK_CHANNEL_PICTURES) ||
           has_states(run, RTK_CHANNEL_OUTPUT);
}

static bool may_change_pace(const rtk_states *reference, rtk_cause cause) {
    return reference->read_clock && (cause == RTK_CAUSE_CLOCK || cause == RTK_CAUSE_SCHEDULE);
}

bool rtk_states_need_whole_run(const rtk_states *reference, const rtk_states *run,
                               rtk_cause cause) {
    return may_change_pace(reference, cause) || reference->has_no_order || run->has_no_order ||
           (cause == RTK_CAUSE_SCHEDULE && reference->is_out_of_time);
}

// The states between two beats belong together, as the probes of one frame do.
typedef struct groups {
    uint64_t *hashes;
    uint32_t count;
    uint32_t first_other; // The one that holds the first difference.
} groups;

static groups groups_of(list states, uint32_t first_other) {
    groups it = {.hashes = rtk_take(states.count * sizeof(uint64_t))};
    for (uint32_t i = 0; i < states.count && states.items[i].hash; i++) {
        it.count += i == 0 || states.items[i].beat != states.items[i - 1].beat;
        it.hashes[it.count - 1] = rtk_hash_pair(it.hashes[it.count - 1], states.items[i].hash);
        if (i <= first_other) it.first_other = it.count - 1;
    }
    return it;
}

static bool holds(const groups *it, uint64_t hash, uint32_t from, uint32_t to) {
    for (uint32_t i = from; i < to && i < it->count; i++)
        if (it->hashes[i] == hash) return true;
    return false;
}

// How many separate stretches of groups have this hash.
static uint32_t count_stretches(const groups *it, uint64_t hash) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < it->count; i++)
        count += it->hashes[i] == hash && (i == 0 || it->hashes[i - 1] != hash);
    return count;
}

// Whether the run, just after the difference, shows what the reference shows at another time. A
// state that keeps coming back, such as a flash, proves that only if all those around it do so too.
static bool is_shifted(const groups *reference, const groups *run) {
    enum { NEAR = 16, FURTHEST_SKIP = 256 };
    uint32_t first = run->first_other, from = first ? first - 1 : 0;
    bool are_all_known = true;
    for (uint32_t i = first; i < first + NEAR && i < run->count; i++) {
        uint64_t hash = run->hashes[i];
        if (holds(reference, hash, i, i + 1)) continue;
        if (!holds(reference, hash, from, first + FURTHEST_SKIP))
            are_all_known = false;
        else if (count_stretches(reference, hash) == 1)
            return true;
    }
    return are_all_known;
}

// Whether one of its last few groups is among the other's, after the difference.
static bool ends_within(const groups *it, const groups *other) {
    enum { LAST_FEW = 4 };
    for (uint32_t i = it->count; i-- > it->first_other && i + LAST_FEW >= it->count;)
        if (holds(other, it->hashes[i], other->first_other, other->count)) return true;
    return false;
}

static bool is_only_paced(list reference, list run, uint32_t at, bool is_out_of_time) {
    if (at > 0 && (!reference.items[at].hash || !run.items[at].hash)) return true;
    bool has_inputs = false;
    for (uint32_t i = 0; i <= at; i++) {
        if (reference.items[i].inputs != run.items[i].inputs) return true;
        has_inputs |= run.items[i].inputs > 0;
    }
    groups first = groups_of(reference, at), second = groups_of(run, at);
    if (!first.count || !second.count || !is_shifted(&first, &second)) return false;
    if (has_inputs || first.hashes[first.count - 1] == second.hashes[second.count - 1]) return true;
    // A program that runs for a number of frames of its own choice must end in the same state.
    return (is_out_of_time || first.count != second.count) &&
           (ends_within(&first, &second) || ends_within(&second, &first));
}

// For probes from several threads, of which any may come first. Returns a number from 1, or 0.
static uint32_t compare_in_any_order(list reference, list run, bool may_be_shorter) {
    rtk_map left = {0};
    for (uint32_t i = 0; i + 1 < reference.count; i++)
        ++*rtk_map_at(&left, reference.items[i].hash);
    uint32_t first_other = 0, matched = 0;
    for (uint32_t i = 0; i < run.count && run.items[i].hash; i++) {
        uint64_t *count = rtk_map_at(&left, run.items[i].hash);
        if (*count)
            --*count, matched++;
        else if (!first_other)
            first_other = i + 1;
    }
    bool has_all = matched + 1 == reference.count;
    if (may_be_shorter) return has_all ? 0 : first_other;
    return first_other || has_all ? first_other : run.count;
}

// Returns a number from 1, or 0.
static uint32_t compare_on(rtk_channel channel, const rtk_states *reference, const rtk_states *run,
                           rtk_cause cause) {
    list first = list_of(reference, channel), second = list_of(run, channel);
    uint32_t at = 0;
    while (at < first.count && at < second.count && first.items[at].hash == second.items[at].hash)
        at++;
    if (at == first.count || at == second.count) return 0;

    bool has_other_pace =
        may_change_pace(reference, cause) &&
        (cause == RTK_CAUSE_CLOCK || first.items[at].time_ns != second.items[at].time_ns);
    // When retake ends a run, the other threads stop wherever they are.
    bool may_be_cut = cause == RTK_CAUSE_SCHEDULE && reference->is_out_of_time;
    if (channel == RTK_CHANNEL_PROBES && (reference->has_no_order || run->has_no_order))
        return compare_in_any_order(first, second, has_other_pace || may_be_cut);
    if (may_be_cut && (!first.items[at].hash || !second.items[at].hash)) return 0;
    if (has_other_pace && channel != RTK_CHANNEL_OUTPUT &&
        is_only_paced(first, second, at, reference->is_out_of_time))
        return 0;
    return at + 1;
}

rtk_state_place rtk_states_compare(const rtk_states *reference, const rtk_states *run,
                                   rtk_cause cause) {
    if (has_states(reference, RTK_CHANNEL_PROBES))
        return (rtk_state_place){RTK_CHANNEL_PROBES,
                                 compare_on(RTK_CHANNEL_PROBES, reference, run, cause)};
    uint32_t picture = compare_on(RTK_CHANNEL_PICTURES, reference, run, cause),
             line = compare_on(RTK_CHANNEL_OUTPUT, reference, run, cause);
    if (picture && (!line || run->items[RTK_CHANNEL_PICTURES][picture - 1].frame <
                                 run->items[RTK_CHANNEL_OUTPUT][line - 1].frame))
        return (rtk_state_place){RTK_CHANNEL_PICTURES, picture};
    return (rtk_state_place){RTK_CHANNEL_OUTPUT, line};
}
