// player.h: the interpreter's state, and the functions that its files share.
//
// The interpreter walks the scenario's syntax tree, and reaches the engine through adapter.h. Every
// thread of the scenario runs this code, but only one at a time, and the scheduler can switch
// threads only inside a call to the harness or the engine. So the interpreter needs no locks.
//
// Its words:
//   actor   an object of the scenario, which has a component in the engine
//   place   a variable, a field or a local
//   slot    where a running block keeps one local
//   cue     a callback from the engine, such as update, which runs the scenario's hook for it
//   strand  a thread of the scenario
//   job     a `post`, `send` or `work` block
//   roster  the player's own record of what the engine's collection holds
//   census  a list of who holds each object, for findings about ownership
#ifndef RTK_PLAYER_PLAYER_H
#define RTK_PLAYER_PLAYER_H

#define RETAKE 1
#include <retake/probe.h>

#include "common/base/alloc.h"
#include "common/scenario/scenario.h"
#include "common/script.h"
#include "player/census.h"
#include "player/value.h"

typedef struct rtk_player_state {
    const rtk_scenario *scenario;
    const int64_t *constants;
    void *game;
    bool spawn_may_fail;
    bool started; // Startup is over.
    pthread_t game_thread;
    rtk_value *variables;
    uint64_t *live; // Objects of each kind.
    uint64_t unjoined_threads;
} rtk_player_state;

extern rtk_player_state rtk_player;

noreturn void rtk_crash(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Reports a finding. It returns only if that kind of finding is ignored.
void rtk_complain(rtk_verdict kind, const void *object, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool rtk_on_game_thread(void) {
    return pthread_equal(pthread_self(), rtk_player.game_thread);
}

// eval.c. `slots` are the locals of the running block.
rtk_value rtk_eval(const rtk_expr *expr, rtk_value *slots);
int64_t rtk_eval_number(const rtk_expr *expr, rtk_value *slots, const char *use);
bool rtk_eval_truth(const rtk_expr *expr, rtk_value *slots);

// places.c
typedef struct rtk_place {
    rtk_value *cell;
    const rtk_expr *expr;
    rtk_value owner; // For a field, the object, which closing releases.
} rtk_place;

rtk_place rtk_place_open(const rtk_expr *expr, rtk_value *slots);
void rtk_place_close(rtk_place place);
rtk_value rtk_place_load(rtk_place place);
// Returns what the place read as just after the store.
rtk_value rtk_place_store(rtk_place place, rtk_value value);
// NULL for a place that is unset, unless `changing`, which makes it a list.
rtk_value_list *rtk_place_list(rtk_place place, bool changing);

// lists.c
void rtk_do_append(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_erase(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_prune(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_for(const rtk_stmt *stmt, rtk_value *slots);
int64_t rtk_length_of(const rtk_expr *list, rtk_value *slots);

// exec.c
void rtk_run_block(const rtk_block *block, rtk_value *slots);
// Runs a block that has locals of its own. It takes over the first `block->first_slot` of `given`.
void rtk_run_apart(const rtk_block *block, const rtk_value *given);
// Accepts a NULL hook. `self` may be NULL.
void rtk_run_hook(const rtk_block *hook, rtk_actor *self);

// engine.c
extern rtk_adapter rtk_player_engine;

// `engine` is borrowed for the run.
void rtk_engine_load(const rtk_engine_setting *engine);
// Ends the run as inconclusive. The format names what the adapter lacks.
noreturn void rtk_unsupported(const char *what, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// cues.c. The first three end the run if the engine lacks a callback.
void rtk_cue_require(rtk_cue cue, const char *what);
void rtk_cues_check_kind(const rtk_kind *kind);
void rtk_cues_check_game(void);
void rtk_cue_dispose(rtk_actor *actor);
void rtk_cue_input(rtk_actor *actor);
// The player runs a hook of the game itself if the engine lacks that callback.
bool rtk_cue_is_supplied(rtk_cue cue);
void rtk_cue_supply(rtk_cue cue, rtk_actor *it);
void rtk_cues_mute_game(bool muted);

// input.c
// Hands the engine that frame's events. Each frame comes once, in order.
void rtk_input_play(uint64_t frame);
// `pressed`, or a built-in about the event of an `input` hook.
int64_t rtk_input_ask(const rtk_expr *expr);

// stage.c
void rtk_stage_open(void);
void rtk_stage_close(void);
void rtk_do_run(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_exit(const rtk_stmt *stmt, rtk_value *slots);
uint64_t rtk_stage_elapsed_ns(void);
bool rtk_stage_is_slow(void);

// collection.c
void rtk_do_insert(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_remove(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_clear(const rtk_stmt *stmt, rtk_value *slots);
bool rtk_collection_contains(rtk_actor *actor);
size_t rtk_collection_count(void);
// Raw pointers. The caller owns the result.
rtk_value_list *rtk_collection_list(void);
// The two halves of teardown, before and after the game's `dispose`.
void rtk_collection_dispose(void);
void rtk_collection_close(void);

// traits.c. The first two come before and after the adapter's `create`.
void rtk_traits_begin(rtk_actor *actor);
void rtk_traits_apply(const rtk_actor *actor);
int32_t rtk_trait_get(const rtk_actor *actor, rtk_trait trait);
void rtk_trait_set(rtk_actor *actor, rtk_trait trait, int64_t number);

// actor_arena.c
void rtk_actor_arena_add(rtk_actor *actor);
// Ends the arena's objects, as a frame or the run ends.
void rtk_actor_arena_reset(void);
// Reports the strong references that went with them.
void rtk_actor_arena_check_leaks(void);

// closure.c: a block with copies of the locals that it can see.
typedef struct rtk_closure {
    const rtk_block *block;
    rtk_locals locals;
    rtk_value slots[];
} rtk_closure;

// NULL for a NULL block. Each of the other two ends the closure, and accepts NULL.
rtk_closure *rtk_closure_make(const rtk_block *block, const rtk_value *slots);
void rtk_closure_run(rtk_closure *closure);
void rtk_closure_drop(rtk_closure *closure);

// strands.c: the scenario's threads, locks and latches.
void rtk_strands_open(void);
void rtk_do_spawn(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_join(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_assert_on(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_lock(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_signal(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_await(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_sleep(const rtk_stmt *stmt, rtk_value *slots);
bool rtk_strand_is_done(struct rtk_strand *strand);

// jobs.c
void rtk_do_post(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_send(const rtk_stmt *stmt, rtk_value *slots);
void rtk_do_work(const rtk_stmt *stmt, rtk_value *slots);
// Runs the posts that the player has queued for an engine with no `post`.
void rtk_jobs_run_posts(void);
// Waits for the pool, and drops every job that has not run, now or later.
void rtk_jobs_close(void);

#endif
