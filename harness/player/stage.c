// stage.c: the game's life, from its creation through its frames to its teardown.
#include <time.h>

#include "player/player.h"

enum { MOST_FRAMES_UNTIL = 100000, STEP_NS = 16666700, SECOND_NS = 1000000000 };

static bool exiting;
static uint64_t ticks;
static uint64_t frame_began_ns; // Only where the player keeps the time.

void rtk_stage_open(void) {
    rtk_cues_check_game();
    rtk_player.game = rtk_player_engine.create_game();
    if (!rtk_player.game) rtk_script_give_up("the adapter's `create_game` returned NULL");
    if (!rtk_player_engine.has_probes) rtk_probe_label(rtk_player.game, "game");
}

void rtk_stage_close(void) {
    rtk_jobs_close();
    if (rtk_player_engine.dispose_game)
        rtk_player_engine.dispose_game(rtk_player.game);
    else
        rtk_collection_dispose();
    rtk_cue_supply(RTK_CUE_DISPOSE, NULL);
    rtk_collection_close();
}

uint64_t rtk_player_step_ns(void) {
    return STEP_NS;
}

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

// With no wait, frames would take no time and a sleeping thread would never wake.
static void wait_for_step(void) {
    uint64_t now = now_ns(), due = frame_began_ns + STEP_NS;
    if (now < due) nanosleep(&(struct timespec){0, (long)(due - now)}, NULL);
    frame_began_ns = now < due ? due : now;
}

static void start(void) {
    rtk_cue_supply(RTK_CUE_INITIALIZE, NULL);
    if (rtk_player_engine.start) rtk_player_engine.start(rtk_player.game);
    rtk_cue_supply(RTK_CUE_LOAD, NULL);
    rtk_player.started = true;
    if (!rtk_player_engine.elapsed_ns) frame_began_ns = now_ns();
}

// False, with no frame, once the scenario has asked to exit.
static bool tick(void) {
    if (!exiting && !rtk_player_engine.elapsed_ns) wait_for_step();
    if (exiting) {
        rtk_script_acquire(&exiting);
        return false;
    }
    if (!rtk_player_engine.has_probes) rtk_probe_frame_begin();
    rtk_jobs_run_posts();
    rtk_input_play(++ticks);
    rtk_cue_supply(RTK_CUE_UPDATE, NULL);
    rtk_player_engine.tick(rtk_player.game);
    rtk_actor_arena_reset();
    if (!rtk_player_engine.has_probes) rtk_probe_frame_end();
    return true;
}

static void run_until(const rtk_stmt *stmt, rtk_value *slots) {
    for (uint64_t frames = 0; !rtk_eval_truth(stmt->a, slots); frames++) {
        if (frames == MOST_FRAMES_UNTIL && !rtk_script_has_last_frame())
            rtk_script_give_up("`run until` was still waiting after 100000 frames; if it isn't an "
                               "endless loop, --frames raises the limit");
        if (!tick()) return;
    }
}

// The parser allows it only in `main` itself.
void rtk_do_run(const rtk_stmt *stmt, rtk_value *slots) {
    int64_t frames = stmt->type == RTK_STMT_RUN ? rtk_eval_number(stmt->a, slots, "`run`") : 0;
    if (!rtk_player.started) start();
    while (frames > 0 && tick()) frames--;
    if (stmt->type == RTK_STMT_RUN_UNTIL) run_until(stmt, slots);
}

void rtk_do_exit(const rtk_stmt *stmt, rtk_value *slots) {
    (void)stmt, (void)slots;
    rtk_script_release(&exiting);
    exiting = true;
    if (rtk_player_engine.exit) rtk_player_engine.exit(rtk_player.game);
}

uint64_t rtk_stage_elapsed_ns(void) {
    if (!rtk_player_engine.elapsed_ns) return rtk_script_frame() ? STEP_NS : 0;
    rtk_script_observe(RTK_SCRIPT_IGNORING_ACCESSES);
    uint64_t elapsed_ns = rtk_player_engine.elapsed_ns(rtk_player.game);
    rtk_script_observe(RTK_SCRIPT_ACTING);
    return elapsed_ns;
}

bool rtk_stage_is_slow(void) {
    if (!rtk_player_engine.is_slow) rtk_unsupported("`slow`", "`is_slow`");
    rtk_script_observe(RTK_SCRIPT_IGNORING_ACCESSES);
    bool slow = rtk_player_engine.is_slow(rtk_player.game);
    rtk_script_observe(RTK_SCRIPT_ACTING);
    return slow;
}
