// actions.c: picks a play's actions out of its inputs, by the tables of the platform layers.
#include "host/model/actions.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const rtk_input_source *const layers[] = {rtk_sdl2_sources, rtk_x11_sources,
                                                 rtk_pad_sources};

static bool matches(const char *pattern, const char *name) {
    size_t size = strlen(pattern);
    return pattern[size - 1] == '*' ? strncmp(pattern, name, size - 1) == 0
                                    : strcmp(pattern, name) == 0;
}

const rtk_input_source *rtk_input_source_named(const char *name) {
    for (size_t i = 0; i < RTK_COUNT(layers); i++)
        for (const rtk_input_source *source = layers[i]; source->name; source++)
            if (matches(source->name, name)) return source;
    return NULL;
}

void rtk_read_field(const char *bytes, size_t size, size_t offset, void *out, size_t field_size) {
    memset(out, 0, field_size);
    if (offset < size)
        memcpy(out, bytes + offset, size - offset < field_size ? size - offset : field_size);
}

void rtk_name_from_list(const char *list, uint32_t index, char out[RTK_ACTION_WORDS]) {
    for (; index && *list; list++) index -= *list == ',';
    int size = (int)strcspn(list, ",");
    if (size) snprintf(out, RTK_ACTION_WORDS, "%.*s", size, list);
}

void rtk_mend_bits(char *bytes, size_t size, uint32_t first, const rtk_mending *mending) {
    for (size_t i = 0; i < mending->unpressed_count; i++) {
        uint32_t bit = mending->unpressed[i] - first;
        if (bit / 8 < size) ((unsigned char *)bytes)[bit / 8] &= ~(1u << bit % 8);
    }
}

bool rtk_action_say(rtk_action *out, rtk_input_device device, rtk_action_kind kind,
                    uint32_t control, const char *format, ...) {
    out->device = device;
    out->kind = kind;
    out->control = control;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->words, sizeof out->words, format, arguments);
    va_end(arguments);
    return true;
}

bool rtk_action_of_key(rtk_action *out, bool is_down, uint32_t control, const char *name,
                       bool control_held, bool alt_held, bool shift_held) {
    if (!is_down)
        return rtk_action_say(out, RTK_INPUT_KEYBOARD, RTK_ACTION_RELEASE, control, "release %s",
                              name);
    return rtk_action_say(out, RTK_INPUT_KEYBOARD, RTK_ACTION_PRESS, control, "press %s%s%s%s",
                          control_held && !strstr(name, "Ctrl") ? "Ctrl+" : "",
                          alt_held && !strstr(name, "Alt") ? "Alt+" : "",
                          shift_held && !strstr(name, "Shift") ? "Shift+" : "", name);
}

bool rtk_action_of_button(rtk_action *out, bool is_down, uint32_t button, int x, int y) {
    static const char *const names[] = {"left", "middle", "right"};
    char name[32];
    if (button - 1 < RTK_COUNT(names))
        snprintf(name, sizeof name, "the %s button", names[button - 1]);
    else
        snprintf(name, sizeof name, "mouse button %u", button);
    return rtk_action_say(out, RTK_INPUT_MOUSE, is_down ? RTK_ACTION_PRESS : RTK_ACTION_RELEASE,
                          button, "%s %s at %d, %d", is_down ? "press" : "release", name, x, y);
}

typedef RTK_ARRAY(uint64_t) controls;

static void make_repeat(rtk_action *action) {
    char name[RTK_ACTION_WORDS];
    memcpy(name, action->words, sizeof name);
    rtk_action_say(action, action->device, RTK_ACTION_REPEAT, action->control, "%s (a repeat)",
                   name);
}

// Not every layer marks the presses that a held key makes.
static void note_repeat(controls *held, rtk_action *action) {
    if (action->kind != RTK_ACTION_PRESS && action->kind != RTK_ACTION_RELEASE) return;
    uint64_t control = (uint64_t)action->device << 32 | action->control;
    size_t at = 0;
    while (at < held->count && held->items[at] != control) at++;
    if (action->kind == RTK_ACTION_RELEASE) {
        if (at < held->count) held->items[at] = held->items[--held->count];
    } else if (at == held->count) {
        RTK_PUSH(held, control);
    } else {
        make_repeat(action);
    }
}

static void join_halves(rtk_action *before, rtk_action *action) {
    action->is_second_half =
        action->stamp && action->stamp == before->stamp && action->device == RTK_INPUT_KEYBOARD &&
        before->device == RTK_INPUT_KEYBOARD && action->control == before->control &&
        action->kind == RTK_ACTION_PRESS && before->kind == RTK_ACTION_RELEASE;
    if (!action->is_second_half) return;
    make_repeat(before);
    make_repeat(action);
}

static void add_events(const rtk_play *play, const rtk_input_source *const *sources,
                       rtk_actions *out) {
    controls held = {0};
    for (size_t i = 0; i < play->inputs.count; i++) {
        const rtk_play_input *input = &play->inputs.items[i];
        const rtk_input_source *source = sources[input->source];
        rtk_action action = {.input = i, .frame = input->frame};
        if (!source || !source->describe || !source->describe(input->bytes, input->size, &action))
            continue;
        note_repeat(&held, &action);
        if (out->count) join_halves(&out->items[out->count - 1], &action);
        RTK_PUSH(out, action);
    }
    free(held.items);
}

// A source's first entry is how things stood when the game first asked, and so is no action.
static void add_lone_changes(const rtk_play *play, const rtk_input_source *const *sources,
                             rtk_actions *out) {
    bool *has_begun = rtk_alloc(play->sources.count + 1);
    uint64_t explained_until[RTK_INPUT_DEVICES] = {0};
    size_t events = out->count, next = 0;
    for (size_t i = 0; i < play->inputs.count; i++) {
        const rtk_play_input *input = &play->inputs.items[i];
        const rtk_input_source *source = sources[input->source];
        for (; next < events && out->items[next].frame <= input->frame; next++)
            explained_until[out->items[next].device] =
                (uint64_t)out->items[next].frame + RTK_MIRROR_LAG + 1;
        bool is_first = !has_begun[input->source];
        has_begun[input->source] = true;
        if (!source || source->describe || source->mend || is_first ||
            input->frame < explained_until[source->device])
            continue;
        rtk_action action = {.input = i, .frame = input->frame};
        rtk_action_say(&action, source->device, RTK_ACTION_OTHER, ~input->source, "%s becomes %d",
                       play->sources.items[input->source],
                       RTK_FIELD(int16_t, input->bytes, input->size, 0));
        RTK_PUSH(out, action);
    }
    free(has_begun);
}

static int by_input(const void *a, const void *b) {
    size_t first = ((const rtk_action *)a)->input, second = ((const rtk_action *)b)->input;
    return (first > second) - (first < second);
}

rtk_actions rtk_play_actions(const rtk_play *play) {
    RTK_ARRAY(const rtk_input_source *) sources = {0};
    for (size_t i = 0; i < play->sources.count; i++)
        RTK_PUSH(&sources, rtk_input_source_named(play->sources.items[i]));
    rtk_actions actions = {0};
    if (!sources.count) return actions;
    add_events(play, sources.items, &actions);
    add_lone_changes(play, sources.items, &actions);
    if (actions.count) qsort(actions.items, actions.count, sizeof *actions.items, by_input);
    free(sources.items);
    return actions;
}
