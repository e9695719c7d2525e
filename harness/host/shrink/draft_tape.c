// draft_tape.c: writes a draft's tape. Each entry moves to its frame's new number, times lose what
// was cut before them, and the mirrors of a device are mended to agree with the actions that are
// kept.
#include <string.h>

#include "common/base/text.h"
#include "host/shrink/draft.h"

// What one device's actions have come to, up to the frame at hand.
typedef struct hands {
    RTK_ARRAY(uint32_t) unpressed;
    uint32_t frame; // Of its latest action.
    bool has_acted; // One of that frame's is kept.
} hands;

typedef struct source {
    const char *name;
    const rtk_input_source *role; // May be NULL.
    bool is_clock; // Each entry is a time that the clock skips to (subject/play/realtime.h).
    const rtk_play_input *first;
    rtk_text previous;
} source;

typedef struct writer {
    const rtk_draft *draft;
    rtk_play *out;
    uint32_t *numbers; // For each frame, its number in the tape.
    uint64_t *cut_ns;  // For each frame, the time that is cut before it.
    source *sources;
    hands hands[RTK_INPUT_DEVICES];
    size_t next_seen; // The first action that `hands` doesn't have yet.
    rtk_text bytes;   // Of the entry at hand.
} writer;

// Those that are given to rtk_realtime_catch_up.
static bool is_clock(const char *name) {
    return !strcmp(name, "clock") || !strcmp(name, "frame clock") || !strcmp(name, "X clock");
}

static void map_frames(writer *it) {
    const rtk_draft *draft = it->draft;
    const uint64_t *ended_ns = draft->original->ended_ns;
    it->numbers = rtk_alloc(((size_t)draft->end + 1) * sizeof *it->numbers);
    it->cut_ns = rtk_alloc(((size_t)draft->end + 1) * sizeof *it->cut_ns);
    for (size_t frame = 0; frame < draft->end; frame++) {
        bool is_kept = draft->keeps_frame[frame];
        it->numbers[frame + 1] = it->numbers[frame] + is_kept;
        it->cut_ns[frame + 1] =
            it->cut_ns[frame] + (is_kept ? 0 : ended_ns[frame] - ended_ns[frame - 1]);
    }
}

static void see_actions_up_to(writer *it, uint32_t frame) {
    const rtk_actions *actions = &it->draft->original->actions;
    for (; it->next_seen < actions->count; it->next_seen++) {
        const rtk_action *action = &actions->items[it->next_seen];
        if (action->frame > frame) return;
        bool is_kept = it->draft->keeps_action[it->next_seen];
        hands *its = &it->hands[action->device];
        its->has_acted = is_kept || (its->has_acted && its->frame == action->frame);
        its->frame = action->frame;
        if (action->kind != RTK_ACTION_PRESS) continue;
        for (size_t i = its->unpressed.count; i-- > 0;)
            if (its->unpressed.items[i] == action->control)
                its->unpressed.items[i] = its->unpressed.items[--its->unpressed.count];
        if (!is_kept) RTK_PUSH(&its->unpressed, action->control);
    }
}

static void set_bytes(rtk_text *text, const char *bytes, size_t size) {
    text->size = 0;
    rtk_text_add(text, size ? bytes : "", size);
}

// Mends the entry at hand. False if it is to be left out. `is_kept` may be NULL; otherwise the
// entry is an action itself.
static bool mend_mirror(writer *it, source *from, const bool *is_kept) {
    const rtk_input_source *role = from->role;
    const hands *its = &it->hands[role->device];
    bool has_acted = is_kept ? *is_kept : its->has_acted;
    if (role->mend && from->previous.size == it->bytes.size)
        role->mend(it->bytes.bytes, it->bytes.size,
                   &(rtk_mending){from->previous.bytes, has_acted, its->unpressed.items,
                                  its->unpressed.count});
    else if (!has_acted && role->is_relative)
        set_bytes(&it->bytes, from->first->bytes, from->first->size);
    else if (!has_acted)
        return false;
    return from->previous.size != it->bytes.size ||
           memcmp(from->previous.bytes, it->bytes.bytes, it->bytes.size) != 0;
}

static void shift_time(writer *it, uint32_t frame) {
    uint64_t time_ns;
    if (it->bytes.size < sizeof time_ns) return;
    memcpy(&time_ns, it->bytes.bytes, sizeof time_ns);
    if (!it->draft->keeps_frame[frame]) time_ns = it->draft->original->ended_ns[frame - 1];
    time_ns -= time_ns < it->cut_ns[frame] ? time_ns : it->cut_ns[frame];
    memcpy(it->bytes.bytes, &time_ns, sizeof time_ns);
}

static void write_input(writer *it, const rtk_play_input *input, const bool *is_kept) {
    const rtk_draft *draft = it->draft;
    source *from = &it->sources[input->source];
    bool is_first = !from->first, is_late = input->frame > draft->end;
    bool is_mirror = from->role && !from->role->describe;
    uint32_t frame = is_late ? draft->end : input->frame;
    if (is_first) from->first = input;
    // A shorter play may ask sooner for what the recorded one learnt later, such as a file's bytes.
    if (is_late && (draft->is_trimmed || from->is_clock || (is_mirror && !is_first))) return;
    if (from->is_clock && !draft->keeps_frame[frame]) return;
    if (is_kept && !*is_kept && !is_mirror) return;

    set_bytes(&it->bytes, input->bytes, input->size);
    see_actions_up_to(it, frame);
    if (is_mirror && is_first) set_bytes(&from->previous, input->bytes, input->size);
    if (is_mirror && !mend_mirror(it, from, is_kept) && !is_first) return;
    if (is_mirror) set_bytes(&from->previous, it->bytes.bytes, it->bytes.size);
    if (from->is_clock || (from->role && from->role->has_time)) shift_time(it, frame);
    rtk_play_add_input(it->out, from->name,
                       (rtk_play_input){it->numbers[frame] + (input->frame - frame),
                                        draft->keeps_frame[frame] ? input->call : 1,
                                        .size = it->bytes.size, .bytes = it->bytes.bytes});
}

static void write_length(const writer *it) {
    const rtk_draft *draft = it->draft;
    const rtk_play *play = draft->original->play;
    uint64_t end_ns = draft->end >= rtk_play_last_frame(play)
                          ? play->length_ns
                          : draft->original->ended_ns[draft->end];
    uint64_t cut_ns = it->cut_ns[draft->end];
    it->out->length_ns = end_ns > cut_ns ? end_ns - cut_ns : 0;
    if (play->frames.count)
        RTK_PUSH(&it->out->frames,
                 (rtk_frame){.frame = it->numbers[draft->end], .time_ns = it->out->length_ns});
}

void rtk_draft_tape(const rtk_draft *draft, rtk_play *out) {
    const rtk_play *play = draft->original->play;
    const rtk_actions *actions = &draft->original->actions;
    *out = (rtk_play){.is_play = true};
    writer it = {.draft = draft, .out = out};
    map_frames(&it);
    it.sources = rtk_alloc((play->sources.count + 1) * sizeof *it.sources);
    for (size_t i = 0; i < play->sources.count; i++) {
        const char *name = play->sources.items[i];
        it.sources[i] = (source){name, rtk_input_source_named(name), .is_clock = is_clock(name)};
    }
    for (size_t i = 0, next = 0; i < play->inputs.count; i++) {
        bool is_action = next < actions->count && actions->items[next].input == i;
        write_input(&it, &play->inputs.items[i], is_action ? &draft->keeps_action[next++] : NULL);
    }
    write_length(&it);

    for (size_t i = 0; i < play->sources.count; i++) rtk_text_free(&it.sources[i].previous);
    for (size_t i = 0; i < RTK_INPUT_DEVICES; i++) free(it.hands[i].unpressed.items);
    rtk_text_free(&it.bytes);
    free(it.sources);
    free(it.numbers);
    free(it.cut_ns);
}
