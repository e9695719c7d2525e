// reduce.c: leaves out more and more of a draft that has the finding.
#include "host/shrink/passes.h"

// Each draft has a byte for every action and frame, so only this many are made at a time.
enum { DRAFTS_IN_A_BATCH = 64, GROWTH = 4, LENGTHS_IN_A_BATCH = 3 };

typedef RTK_ARRAY(size_t) indexes;

// Adds a copy of the best draft, and returns it.
static rtk_draft *add_copy(const rtk_trials *trials, rtk_drafts *drafts) {
    RTK_PUSH(drafts, rtk_draft_copy(&trials->best));
    return &drafts->items[drafts->count - 1];
}

static bool gains(rtk_trials *trials, rtk_drafts *drafts) {
    size_t count = drafts->count;
    return rtk_trials_try(trials, drafts) < count;
}

static void end_at_finding(rtk_trials *trials) {
    rtk_drafts drafts = {0};
    rtk_draft_end_at(add_copy(trials, &drafts), trials->found.frame);
    gains(trials, &drafts);
}

static void thin_all_gaps(rtk_trials *trials, uint32_t least) {
    rtk_drafts drafts = {0};
    uint32_t frames = rtk_draft_frames(&trials->best);
    for (uint64_t most = least; most < frames; most = most ? most * GROWTH : 1)
        rtk_draft_thin_gaps(add_copy(trials, &drafts), 0, UINT32_MAX, (uint32_t)most);
    gains(trials, &drafts);
}

// The first action of each group that the best draft keeps.
static indexes kept_groups(const rtk_draft *draft, const size_t *groups) {
    size_t count = draft->original->actions.count;
    bool *is_listed = rtk_alloc(count + 1);
    indexes list = {0};
    for (size_t i = 0; i < count; i++)
        if (draft->keeps_action[i]) is_listed[groups[i]] = true;
    for (size_t i = 0; i < count; i++)
        if (is_listed[i]) RTK_PUSH(&list, i);
    free(is_listed);
    return list;
}

// Leaves out the groups whose first actions are from `first` to `last`.
static void leave_out(rtk_draft *draft, const size_t *groups, size_t first, size_t last) {
    for (size_t i = first; i < draft->original->actions.count; i++)
        if (groups[i] >= first && groups[i] <= last) draft->keeps_action[i] = false;
}

// Tries to do without each run of `size` groups in turn.
static void sweep(rtk_trials *trials, const size_t *groups, size_t size) {
    indexes list = kept_groups(&trials->best, groups);
    for (size_t from = 0; from < list.count && !rtk_trials_must_stop(trials);) {
        rtk_drafts drafts = {0};
        for (size_t at = from; at < list.count && drafts.count < DRAFTS_IN_A_BATCH; at += size)
            leave_out(add_copy(trials, &drafts), groups, list.items[at],
                      list.items[(at + size < list.count ? at + size : list.count) - 1]);
        size_t count = drafts.count, first = rtk_trials_try(trials, &drafts);
        from += (first < count ? first + 1 : count) * size;
    }
    free(list.items);
}

static size_t count_groups(const rtk_draft *draft, const size_t *groups) {
    indexes list = kept_groups(draft, groups);
    free(list.items);
    return list.count;
}

static void leave_out_groups(rtk_trials *trials, const size_t *groups, bool one_at_a_time) {
    size_t size = one_at_a_time ? 1 : count_groups(&trials->best, groups);
    for (; size && !rtk_trials_must_stop(trials); size = size == 1 ? 0 : (size + 1) / 2) {
        uint32_t frames = rtk_draft_frames(&trials->best);
        size_t actions = rtk_draft_actions(&trials->best);
        sweep(trials, groups, size);
        // The gaps that have merged may now be cut, which makes each later trial cheaper.
        if (frames > DRAFTS_IN_A_BATCH && rtk_draft_actions(&trials->best) <= actions / 2)
            thin_all_gaps(trials, 1);
    }
}

// What is of one kind often doesn't matter at all, and is spread over the whole play.
static void leave_out_kinds(rtk_trials *trials) {
    static const rtk_action_kind kinds[] = {RTK_ACTION_MOVE, RTK_ACTION_REPEAT, RTK_ACTION_TEXT};
    const rtk_actions *actions = &trials->best.original->actions;
    // The first draft does without all three.
    for (size_t tried = 0; tried <= RTK_COUNT(kinds);) {
        rtk_drafts drafts = {0};
        for (size_t k = tried; k <= RTK_COUNT(kinds); k++) {
            rtk_draft *draft = add_copy(trials, &drafts);
            for (size_t i = 0; i < actions->count; i++)
                for (size_t each = 0; each < RTK_COUNT(kinds); each++)
                    if ((k == 0 || k == each + 1) && actions->items[i].kind == kinds[each])
                        draft->keeps_action[i] = false;
        }
        tried += rtk_trials_try(trials, &drafts) + 1;
    }
}

// Looks for the fewest frames that the gap needs, as if any more than that would do too.
static void thin_gap(rtk_trials *trials, uint32_t from, uint32_t to) {
    uint32_t least = 0, enough = rtk_draft_count(&trials->best, from, to);
    for (bool is_first = true; least < enough && !rtk_trials_must_stop(trials); is_first = false) {
        // Most gaps need hardly a frame, and a long one is mostly needed whole.
        uint32_t firsts[] = {0, 1, enough - 1}, lengths[LENGTHS_IN_A_BATCH];
        rtk_drafts drafts = {0};
        for (uint32_t i = 0; i < LENGTHS_IN_A_BATCH; i++) {
            uint32_t even = least + (uint64_t)(enough - least) * (i + 1) / (LENGTHS_IN_A_BATCH + 1);
            lengths[i] = !is_first ? even : firsts[i] < enough ? firsts[i] : enough - 1;
            rtk_draft_thin(add_copy(trials, &drafts), from, to, lengths[i]);
        }
        size_t first = rtk_trials_try(trials, &drafts);
        if (first < LENGTHS_IN_A_BATCH) enough = lengths[first];
        if (first) least = lengths[first - 1] + 1;
    }
}

static void thin_each_gap(rtk_trials *trials) {
    for (uint32_t from = RTK_FIRST_CUT; from < trials->best.end && !rtk_trials_must_stop(trials);) {
        uint32_t to = rtk_draft_gap_end(&trials->best, from);
        thin_gap(trials, from, to);
        from = to;
    }
}

void rtk_shrink_reduce(rtk_trials *trials) {
    const rtk_original *original = trials->best.original;
    uint64_t before = 0;
    for (bool is_first = true; before != rtk_draft_hash(&trials->best); is_first = false) {
        before = rtk_draft_hash(&trials->best);
        end_at_finding(trials);
        if (is_first) leave_out_kinds(trials);
        if (is_first) thin_all_gaps(trials, 1);
        leave_out_groups(trials, original->gestures, !is_first);
        leave_out_groups(trials, original->pairs, true);
        thin_all_gaps(trials, 0);
        thin_each_gap(trials);
    }
    rtk_drafts drafts = {0};
    add_copy(trials, &drafts)->is_trimmed = true;
    gains(trials, &drafts);
}
