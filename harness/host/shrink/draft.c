// draft.c: groups a play's actions, and cuts a draft's frames. draft_tape.c writes the tape.
#include "host/shrink/draft.h"

#include <assert.h>
#include <string.h>

#include "common/base/hash.h"

// The press of the same control that is still held as of this action, or the action itself.
static size_t press_of(const rtk_actions *actions, size_t index, const size_t *held, size_t count) {
    const rtk_action *action = &actions->items[index];
    for (size_t i = 0; i < count; i++) {
        const rtk_action *press = &actions->items[held[i]];
        if (press->device == action->device && press->control == action->control) return held[i];
    }
    return index;
}

static void group_actions(rtk_original *it) {
    const rtk_actions *actions = &it->actions;
    RTK_ARRAY(size_t) held = {0};
    for (size_t i = 0; i < actions->count; i++) {
        const rtk_action *action = &actions->items[i];
        it->gestures[i] = it->pairs[i] = i;
        if (action->kind == RTK_ACTION_PRESS) RTK_PUSH(&held, i);
        if (action->kind == RTK_ACTION_TEXT && i && action[-1].frame == action->frame &&
            action[-1].device == action->device && action[-1].kind <= RTK_ACTION_REPEAT)
            it->gestures[i] = it->gestures[i - 1];
        if (action->kind != RTK_ACTION_REPEAT && action->kind != RTK_ACTION_RELEASE) continue;
        size_t press = it->gestures[i] = press_of(actions, i, held.items, held.count);
        if (action->is_second_half) it->pairs[i] = i - 1;
        if (action->kind == RTK_ACTION_REPEAT) continue;
        it->pairs[i] = press;
        for (size_t h = 0; h < held.count; h++)
            if (held.items[h] == press) held.items[h] = held.items[--held.count];
    }
    free(held.items);
}

void rtk_original_read(const rtk_play *play, uint32_t last, rtk_original *out) {
    *out = (rtk_original){.play = play, .actions = rtk_play_actions(play), .last = last};
    out->ended_ns = rtk_alloc(((size_t)last + 1) * sizeof *out->ended_ns);
    for (size_t i = 0; i < play->frames.count && play->frames.items[i].frame <= last; i++)
        out->ended_ns[play->frames.items[i].frame] = play->frames.items[i].time_ns;
    for (size_t frame = 1; frame <= last; frame++)
        if (out->ended_ns[frame] < out->ended_ns[frame - 1])
            out->ended_ns[frame] = out->ended_ns[frame - 1];
    out->gestures = rtk_alloc((out->actions.count + 1) * sizeof *out->gestures);
    out->pairs = rtk_alloc((out->actions.count + 1) * sizeof *out->pairs);
    group_actions(out);
}

void rtk_original_free(rtk_original *original) {
    free(original->actions.items);
    free(original->ended_ns);
    free(original->gestures);
    free(original->pairs);
}

static rtk_draft make(const rtk_original *original) {
    return (rtk_draft){.original = original,
                       .keeps_action = rtk_alloc(original->actions.count + 1),
                       .keeps_frame = rtk_alloc((size_t)original->last + 1),
                       .end = original->last};
}

rtk_draft rtk_draft_whole(const rtk_original *original) {
    rtk_draft draft = make(original);
    for (size_t i = 0; i < original->actions.count; i++)
        draft.keeps_action[i] = original->actions.items[i].frame <= draft.end;
    memset(draft.keeps_frame, true, (size_t)draft.end + 1);
    return draft;
}

rtk_draft rtk_draft_copy(const rtk_draft *draft) {
    rtk_draft copy = make(draft->original);
    memcpy(copy.keeps_action, draft->keeps_action, draft->original->actions.count);
    memcpy(copy.keeps_frame, draft->keeps_frame, (size_t)draft->original->last + 1);
    copy.end = draft->end;
    copy.is_trimmed = draft->is_trimmed;
    return copy;
}

void rtk_draft_free(rtk_draft *draft) {
    free(draft->keeps_action);
    free(draft->keeps_frame);
    *draft = (rtk_draft){0};
}

size_t rtk_draft_actions(const rtk_draft *draft) {
    size_t count = 0;
    for (size_t i = 0; i < draft->original->actions.count; i++) count += draft->keeps_action[i];
    return count;
}

uint32_t rtk_draft_count(const rtk_draft *draft, uint32_t from, uint32_t to) {
    uint32_t count = 0;
    for (uint32_t frame = from; frame < to; frame++) count += draft->keeps_frame[frame];
    return count;
}

uint32_t rtk_draft_frames(const rtk_draft *draft) {
    return rtk_draft_count(draft, 0, draft->end);
}

uint64_t rtk_draft_hash(const rtk_draft *draft) {
    return rtk_hash_pair(rtk_hash_bytes(draft->keeps_action, draft->original->actions.count),
                         rtk_hash_bytes(draft->keeps_frame, (size_t)draft->end + 1)) +
           draft->is_trimmed;
}

void rtk_draft_end_at(rtk_draft *draft, uint32_t number) {
    uint32_t end = 0;
    for (uint32_t before = 0; end < draft->end; end++)
        if (draft->keeps_frame[end] && before++ == number) break;
    memset(draft->keeps_frame + end + 1, false, draft->end - end);
    draft->end = end;
    const rtk_actions *actions = &draft->original->actions;
    for (size_t i = 0; i < actions->count; i++)
        if (actions->items[i].frame > end) draft->keeps_action[i] = false;
}

uint32_t rtk_draft_gap_end(const rtk_draft *draft, uint32_t from) {
    const rtk_actions *actions = &draft->original->actions;
    size_t low = 0;
    for (size_t high = actions->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (actions->items[middle].frame <= from)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < actions->count && !draft->keeps_action[low]) low++;
    // A damaged recording may have its frames out of order.
    uint32_t frame = low < actions->count ? actions->items[low].frame : draft->end;
    return frame > from && frame < draft->end ? frame : draft->end;
}

typedef struct ranked {
    uint64_t worth;
    uint32_t frame;
} ranked;

static int by_worth(const void *a, const void *b) {
    const ranked *first = a, *second = b;
    if (first->worth != second->worth) return first->worth < second->worth ? 1 : -1;
    return first->frame < second->frame ? -1 : 1;
}

void rtk_draft_thin(rtk_draft *draft, uint32_t from, uint32_t to, uint32_t most) {
    assert(from >= RTK_FIRST_CUT && to <= draft->end);
    const rtk_original *original = draft->original;
    const uint64_t *ended_ns = original->ended_ns;
    uint64_t stall_ns = 3 * (ended_ns[original->last] - ended_ns[1]) / original->last + 1;
    RTK_ARRAY(ranked) kept = {0};
    for (uint32_t frame = from; frame < to; frame++) {
        uint64_t stalls = (ended_ns[frame] - ended_ns[frame - 1]) / stall_ns;
        if (!draft->keeps_frame[frame]) continue;
        ranked it = {kept.count ? stalls : UINT64_MAX, frame};
        RTK_PUSH(&kept, it);
    }
    if (kept.count > most) qsort(kept.items, kept.count, sizeof *kept.items, by_worth);
    for (size_t i = most; i < kept.count; i++) draft->keeps_frame[kept.items[i].frame] = false;
    free(kept.items);
}

void rtk_draft_thin_gaps(rtk_draft *draft, uint32_t from, uint32_t to, uint32_t most) {
    if (to > draft->end) to = draft->end;
    for (from = from > RTK_FIRST_CUT ? from : RTK_FIRST_CUT; from < to;) {
        uint32_t end = rtk_draft_gap_end(draft, from);
        rtk_draft_thin(draft, from, end < to ? end : to, most);
        from = end;
    }
}
