// guess.c: the short drafts that are tried first.
#include "host/shrink/passes.h"

enum { GROWTH = 4, SHORTEST_END = 16, PAUSES_IN_AN_END = 16 };

static bool is_same_use(const rtk_action *a, const rtk_action *b) {
    return a->device == b->device && a->control == b->control && a->kind == b->kind;
}

// For each action, whether it is in the first or the last gesture of its control. The caller frees
// it.
static bool *find_firsts_and_lasts(const rtk_original *original) {
    typedef struct use {
        size_t first, last;
    } use;
    const rtk_actions *actions = &original->actions;
    RTK_ARRAY(use) uses = {0};
    for (size_t i = 0; i < actions->count && actions->items[i].frame <= original->last; i++) {
        if (original->gestures[i] != i) continue;
        size_t at = 0;
        while (at < uses.count &&
               !is_same_use(&actions->items[uses.items[at].first], &actions->items[i]))
            at++;
        if (at == uses.count) RTK_PUSH(&uses, (use){i, i});
        uses.items[at].last = i;
    }
    bool *is_chosen = rtk_alloc(actions->count + 1);
    for (size_t i = 0; i < uses.count; i++)
        is_chosen[uses.items[i].first] = is_chosen[uses.items[i].last] = true;
    for (size_t i = 0; i < actions->count; i++)
        is_chosen[i] =
            is_chosen[original->gestures[i]] && actions->items[i].kind != RTK_ACTION_REPEAT;
    free(uses.items);
    return is_chosen;
}

// Keeps this many frames whole at each end. A game's menus are at the start.
static rtk_draft ends_and_rarities(const rtk_original *original, const bool *is_chosen,
                                   uint32_t frames) {
    rtk_draft draft = rtk_draft_whole(original);
    uint32_t from = RTK_FIRST_CUT + frames, to = original->last - frames;
    const rtk_actions *actions = &original->actions;
    bool *touches_an_end = rtk_alloc(actions->count + 1);
    for (size_t i = 0; i < actions->count; i++)
        touches_an_end[original->pairs[i]] |=
            draft.keeps_action[i] &&
            (actions->items[i].frame < from || actions->items[i].frame >= to);
    for (size_t i = 0; i < actions->count; i++)
        draft.keeps_action[i] &= is_chosen[i] || touches_an_end[original->pairs[i]];
    free(touches_an_end);
    rtk_draft_thin_gaps(&draft, from, to, 1 + frames / PAUSES_IN_AN_END);
    return draft;
}

// For a fault that counts something. The mouse may move in every frame, so that can be left out.
static rtk_draft hurried(const rtk_original *original, uint32_t pause, bool keeps_moves) {
    rtk_draft draft = rtk_draft_whole(original);
    for (size_t i = 0; i < original->actions.count; i++)
        draft.keeps_action[i] &= keeps_moves || original->actions.items[i].kind != RTK_ACTION_MOVE;
    rtk_draft_thin_gaps(&draft, 0, draft.end, pause);
    return draft;
}

// The drafts stay in order of their length. One that saves less than half isn't worth a trial.
static void offer(rtk_drafts *drafts, rtk_draft draft) {
    uint32_t frames = rtk_draft_frames(&draft);
    if (frames > draft.original->last / 2) return rtk_draft_free(&draft);
    RTK_PUSH(drafts, draft);
    size_t at = drafts->count - 1;
    for (; at && rtk_draft_frames(&drafts->items[at - 1]) > frames; at--)
        drafts->items[at] = drafts->items[at - 1];
    drafts->items[at] = draft;
}

bool rtk_shrink_guess(rtk_trials *trials, const rtk_original *original) {
    rtk_drafts drafts = {0};
    bool *is_chosen = find_firsts_and_lasts(original);
    uint32_t longest = original->last / GROWTH;
    if (longest) offer(&drafts, ends_and_rarities(original, is_chosen, 0));
    for (uint32_t frames = SHORTEST_END; frames < longest; frames *= GROWTH)
        offer(&drafts, ends_and_rarities(original, is_chosen, frames));
    free(is_chosen);
    for (uint32_t pause = 1; pause < longest; pause *= GROWTH * GROWTH)
        offer(&drafts, hurried(original, pause, false));
    offer(&drafts, hurried(original, 1, true));
    RTK_PUSH(&drafts, rtk_draft_whole(original));
    size_t count = drafts.count;
    return rtk_trials_try(trials, &drafts) < count;
}
