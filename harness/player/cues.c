// cues.c: turns the engine's callbacks into the scenario's hooks. If the engine lacks a callback,
// its hook would never run and the scenario would pass falsely. So the player calls that hook
// itself, or ends the run as inconclusive.
#include <stdio.h>

#include "player/player.h"

typedef struct cue_row {
    rtk_hook hook;
    const char *event, *constant;
} cue_row;

// By the number of the cue's bit.
static const cue_row rows[] = {
    {RTK_HOOK_INITIALIZE, "initialize", "RTK_CUE_INITIALIZE"},
    {RTK_HOOK_LOAD, "load", "RTK_CUE_LOAD"},
    {RTK_HOOK_UPDATE, "update", "RTK_CUE_UPDATE"},
    {RTK_HOOK_DRAW, "draw", "RTK_CUE_DRAW"},
    {RTK_HOOK_DISPOSE, "dispose", "RTK_CUE_DISPOSE"},
    {RTK_HOOK_ADDED, "added", "RTK_CUE_ADDED"},
    {RTK_HOOK_REMOVED, "removed", "RTK_CUE_REMOVED"},
};

static bool game_is_muted;

static const cue_row *row_of(rtk_cue cue) {
    if (!cue || (cue & (cue - 1)) || cue >> RTK_COUNT(rows))
        rtk_script_give_up("the adapter passed a cue that is not one of the RTK_CUE constants");
    return &rows[__builtin_ctz(cue)];
}

void rtk_cue_require(rtk_cue cue, const char *what) {
    if (!(rtk_player_engine.cues & cue))
        rtk_unsupported(what, "%s in `cues`", row_of(cue)->constant);
}

void rtk_cues_check_kind(const rtk_kind *kind) {
    uint32_t supplied = rtk_player_engine.dispose_game ? 0 : RTK_CUE_DISPOSE;
    for (size_t i = 0; i < RTK_COUNT(rows); i++) {
        if (!kind->hooks[rows[i].hook] || ((rtk_player_engine.cues | supplied) & 1u << i)) continue;
        char what[2 * RTK_SCENARIO_MAX_NAME];
        snprintf(what, sizeof what, "`on %s` of '%s'", rows[i].event, kind->name);
        rtk_cue_require(1 << i, what);
    }
    // The player could make these calls, but not with the engine's order, locks and stale pointers.
    if (kind->hooks[RTK_HOOK_INPUT] && !rtk_player_engine.input) {
        char what[2 * RTK_SCENARIO_MAX_NAME];
        snprintf(what, sizeof what, "`on input` of '%s'", kind->name);
        rtk_unsupported(what, "`input`");
    }
}

void rtk_cues_check_game(void) {
    // It belongs between the two passes, where only the engine can put it.
    if (rtk_player_hears(RTK_CUE_DRAW) && !(rtk_player_engine.game_cues & RTK_CUE_DRAW))
        rtk_unsupported("the game's `on draw`", "RTK_CUE_DRAW in `game_cues`");
}

static void call(rtk_actor *actor, const cue_row *row, bool logged) {
    // Before the event, so that a call through a stale pointer never shows in the trace.
    rtk_script_read(actor);
    if (logged) {
        rtk_probe_enter(row->event, actor);
        rtk_script_touch(actor); // The event was a step, at which another thread could free it.
    }
    actor->updates += row->hook == RTK_HOOK_UPDATE;
    actor->draws += row->hook == RTK_HOOK_DRAW;
    rtk_script_changed();
    rtk_run_hook(actor->kind->hooks[row->hook], actor);
    if (logged) rtk_probe_leave();
}

void rtk_player_call(rtk_actor *actor, rtk_cue cue) {
    call(actor, row_of(cue), !rtk_player_engine.has_probes);
}

void rtk_cue_input(rtk_actor *actor) {
    static const cue_row row = {.hook = RTK_HOOK_INPUT, .event = "input"};
    call(actor, &row, !rtk_player_engine.has_probes);
}

void rtk_cue_dispose(rtk_actor *actor) {
    rtk_script_read(actor);
    // Some engines remove what they dispose, and to ask would be a step.
    rtk_census_remove(actor);
    if (rtk_player_engine.dispose)
        rtk_player_engine.dispose(actor->component);
    else
        call(actor, row_of(RTK_CUE_DISPOSE), true);
}

bool rtk_player_hears(rtk_cue cue) {
    return rtk_player.scenario->game[row_of(cue)->hook] != NULL;
}

static void call_game(rtk_cue cue, rtk_actor *it, bool logged) {
    if (game_is_muted || !rtk_player_hears(cue)) return;
    if (logged) rtk_probe_enter(row_of(cue)->event, rtk_player.game);
    rtk_run_hook(rtk_player.scenario->game[row_of(cue)->hook], it);
    if (logged) rtk_probe_leave();
}

void rtk_player_call_game(rtk_cue cue, rtk_actor *it) {
    // The player supplies an undeclared one, so the hook would run twice.
    if (!(rtk_player_engine.game_cues & cue))
        rtk_unsupported("a call of rtk_player_call_game", "%s in `game_cues`",
                        row_of(cue)->constant);
    call_game(cue, it, !rtk_player_engine.has_probes);
}

bool rtk_cue_is_supplied(rtk_cue cue) {
    return !(rtk_player_engine.game_cues & cue) && rtk_player_hears(cue);
}

void rtk_cue_supply(rtk_cue cue, rtk_actor *it) {
    if (rtk_cue_is_supplied(cue)) call_game(cue, it, true);
}

void rtk_cues_mute_game(bool muted) {
    game_is_muted = muted;
}
