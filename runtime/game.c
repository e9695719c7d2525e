// game.c: the order of startup, a frame and teardown, which is the same for every profile.
#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <uv.h>

#include "calls.h"
#include "inputs.h"
#include "lives.h"
#include "pacer.h"
#include "posts.h"
#include "retake/arena.h"

enum { DEFAULT_STEP_NS = 16666700, SECOND_NS = 1000000000 };

typedef enum phase { CREATED, IDLE, BUSY, DISPOSED } phase;

struct rtk_game {
    const rtk_profile_def *profile;
    rtk_engine *engine;
    rtk_posts *posts;
    rtk_lives lives;
    rtk_inputs inputs;
    atomic_bool exiting;
    // The game thread's own.
    phase phase;
    rtk_pacer pacer;
    rtk_frame_arena *arena;
};

static const rtk_profile_def *const profiles[] = {
    [RTK_PROFILE_RETAKE] = &rtk_profile_retake,     [RTK_PROFILE_CNA] = &rtk_profile_cna,
    [RTK_PROFILE_CNA_RACY] = &rtk_profile_cna_racy, [RTK_PROFILE_FNA] = &rtk_profile_fna,
    [RTK_PROFILE_MONOGAME] = &rtk_profile_monogame,
};

rtk_game *rtk_game_create(const rtk_game_desc *desc) {
    static const rtk_game_desc defaults;
    if (!desc) desc = &defaults;
    if ((size_t)desc->profile >= sizeof profiles / sizeof *profiles) return NULL;
    rtk_game *game = calloc(1, sizeof *game);
    if (!game) return NULL;
    rtk_probe_label(game, "game");
    game->profile = profiles[desc->profile];
    game->posts = rtk_posts_create();
    game->arena = rtk_frame_arena_create(desc->arena_bytes);
    if (!game->posts || !game->arena || !rtk_lives_init(&game->lives, game->posts)) goto fail;
    game->engine = game->profile->create(desc);
    if (!game->engine) goto no_engine;
    game->engine->game = game;
    game->engine->hooks = desc->hooks;
    game->engine->user = desc->user;
    if (!desc->variable_step) game->pacer.step_ns = desc->step_ns ? desc->step_ns : DEFAULT_STEP_NS;
    return game;
no_engine:
    rtk_lives_deinit(&game->lives);
fail:
    rtk_frame_arena_destroy(game->arena);
    rtk_posts_destroy(game->posts);
    free(game);
    return NULL;
}

void rtk_game_start(rtk_game *game) {
    if (game->phase != CREATED) return;
    game->phase = BUSY;
    rtk_engine *engine = game->engine;
    rtk_call_game(engine, "initialize", engine->hooks.initialize);
    engine->ops->initialize_all(engine);
    rtk_call_game(engine, "load", engine->hooks.load);
    engine->ops->list_all(engine);
    game->pacer.read_ns = uv_hrtime();
    game->phase = IDLE;
}

static bool exiting(rtk_game *game) {
    return atomic_load_explicit(&game->exiting, memory_order_acquire);
}

// False if the game is asked to exit first.
static bool wait_until_due(rtk_game *game) {
    while (!exiting(game)) {
        uint64_t wait_ns = rtk_pacer_advance(&game->pacer, uv_hrtime());
        if (wait_ns == 0) return true;
        struct timespec wait = {(time_t)(wait_ns / SECOND_NS), (long)(wait_ns % SECOND_NS)};
        nanosleep(&wait, NULL); // If a signal cuts it short, the next reading shows that.
    }
    return false;
}

static void run_pass(rtk_game *game, rtk_pass pass) {
    rtk_call_game_pass(game->engine, pass, &game->pacer.time);
    game->engine->ops->run_pass(game->engine, pass, &game->pacer.time);
}

bool rtk_game_tick(rtk_game *game) {
    rtk_game_start(game);
    if (game->phase != IDLE || !wait_until_due(game)) return false;
    game->phase = BUSY;
    rtk_pacer_begin_frame(&game->pacer);
    rtk_probe_frame_begin();
    rtk_inputs_forget(&game->inputs);

    // Take the posts before finishing other threads' adds. Then a component that a thread added
    // before it posted is initialized by the time that the post runs.
    rtk_post *batch = rtk_posts_take(game->posts);
    if (game->engine->ops->admit) game->engine->ops->admit(game->engine);
    rtk_posts_run(batch);
    rtk_inputs_deliver(&game->inputs, game->engine);

    while (rtk_pacer_next_update(&game->pacer)) {
        run_pass(game, RTK_UPDATE);
        if (game->profile->exit_stops_catch_up && exiting(game)) break;
    }
    rtk_pacer_end_updates(&game->pacer);
    if (!exiting(game)) run_pass(game, RTK_DRAW);

    rtk_frame_arena_reset(game->arena);
    game->phase = IDLE;
    rtk_probe_frame_end();
    return true;
}

rtk_time rtk_game_time(const rtk_game *game) {
    return game->pacer.time;
}

void rtk_game_exit(rtk_game *game) {
    atomic_store_explicit(&game->exiting, true, memory_order_release);
}

void rtk_game_dispose(rtk_game *game) {
    assert(game->phase != BUSY && "a callback can't dispose the game; call rtk_game_exit");
    if (game->phase == DISPOSED) return;
    game->phase = DISPOSED;
    rtk_engine *engine = game->engine;
    // Posts are dropped before the joins, because a live object may be waiting for one.
    rtk_lives_close(&game->lives);
    rtk_posts_close(game->posts);
    rtk_lives_finish(&game->lives);
    engine->ops->dispose_all(engine);
    rtk_call_game(engine, "dispose", engine->hooks.dispose);
    engine->ops->close(engine);
}

void rtk_game_destroy(rtk_game *game) {
    if (!game) return;
    rtk_game_dispose(game);
    game->engine->ops->destroy(game->engine);
    rtk_inputs_forget(&game->inputs);
    rtk_lives_deinit(&game->lives);
    rtk_frame_arena_destroy(game->arena);
    rtk_posts_destroy(game->posts);
    free(game);
}

rtk_component *rtk_component_create(rtk_game *game, const rtk_component_desc *desc) {
    return rtk_component_new(game->engine, desc);
}

bool rtk_game_insert(rtk_game *game, size_t index, rtk_component *component, rtk_strong *owner) {
    if (!component) {
        rtk_probe_event("reject", NULL, "none");
        return false;
    }
    return game->engine->ops->insert(game->engine, index, component, owner);
}

bool rtk_game_add(rtk_game *game, rtk_component *component) {
    return rtk_game_insert(game, RTK_AT_END, component, NULL);
}

bool rtk_game_remove(rtk_game *game, rtk_component *component) {
    return component && game->engine->ops->remove(game->engine, component);
}

void rtk_game_clear(rtk_game *game) {
    game->engine->ops->clear(game->engine);
}

bool rtk_game_contains(rtk_game *game, const rtk_component *component) {
    return component && game->engine->ops->contains(game->engine, component);
}

size_t rtk_game_components(rtk_game *game, rtk_component **out, size_t capacity) {
    return game->engine->ops->components(game->engine, out, capacity);
}

bool rtk_game_post(rtk_game *game, const rtk_task *task) {
    return rtk_posts_add(game->posts, task);
}

bool rtk_game_push_input(rtk_game *game, const rtk_input *input) {
    return rtk_inputs_push(&game->inputs, game->posts, input);
}

bool rtk_game_key_held(const rtk_game *game, uint32_t key) {
    return rtk_key_flag(game->inputs.held, key);
}

bool rtk_game_key_pressed(const rtk_game *game, uint32_t key) {
    return rtk_key_flag(game->inputs.pressed, key);
}

rtk_frame_arena *rtk_game_arena(rtk_game *game) {
    return game->arena;
}

int rtk_live_start(rtk_game *game, const rtk_live_desc *desc, rtk_live **handle) {
    return rtk_lives_start(&game->lives, desc, handle);
}
