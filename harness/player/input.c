// input.c: plays the `input` block, and tells a script what was pressed or clicked.
#include <inttypes.h>
#include <stdio.h>

#include "player/player.h"

static size_t first; // No earlier line is for the current frame.
static size_t end;   // The lines before this one have been played.
// What this thread's innermost `input` hook was given.
static _Thread_local const rtk_player_event *current;

static void log_event(const rtk_player_event *event) {
    char place[sizeof "-2147483648,-2147483648"];
    snprintf(place, sizeof place, "%" PRId32 ",%" PRId32, event->x, event->y);
    if (event->is_click)
        rtk_probe_note("click", place);
    else
        rtk_probe_note("key", rtk_player_key_name(event->key));
}

void rtk_input_play(uint64_t frame) {
    const rtk_input_line *lines = rtk_player.scenario->input;
    for (; end < rtk_player.scenario->input_count && lines[end].frame == frame; end++) {
        const rtk_input_line *line = &lines[end];
        rtk_player_event event = {line->is_click, line->key, line->x, line->y};
        if (!rtk_player_engine.has_probes) log_event(&event);
        if (rtk_player_engine.input) rtk_player_engine.input(rtk_player.game, &event);
    }
}

// From the script, so that it needs nothing of the engine and is the same in all of a frame.
static bool is_pressed(uint32_t key) {
    const rtk_input_line *lines = rtk_player.scenario->input;
    size_t count = rtk_player.scenario->input_count;
    uint64_t frame = rtk_script_frame();
    while (first < count && lines[first].frame < frame) first++;
    for (size_t i = first; i < count && lines[i].frame == frame; i++)
        if (!lines[i].is_click && lines[i].key == key) return true;
    return false;
}

// The parser allows all but `pressed` only in an `input` hook.
int64_t rtk_input_ask(const rtk_expr *expr) {
    switch (expr->type) {
    case RTK_EXPR_PRESSED: return is_pressed(expr->index);
    case RTK_EXPR_KEY: return !current->is_click && current->key == expr->index;
    case RTK_EXPR_CLICK_X: return current->is_click ? current->x : 0;
    case RTK_EXPR_CLICK_Y: return current->is_click ? current->y : 0;
    default: return current->is_click;
    }
}

void rtk_player_call_input(rtk_actor *actor, const rtk_player_event *event) {
    if (!event) rtk_script_give_up("the adapter passed no event to rtk_player_call_input");
    const rtk_player_event *outer = current;
    current = event;
    rtk_cue_input(actor);
    current = outer;
}

const char *rtk_player_key_name(uint32_t key) {
    const rtk_name_list *keys = &rtk_player.scenario->keys;
    return key < keys->count ? keys->items[key] : NULL;
}
