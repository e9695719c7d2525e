// exec.c: blocks and statements. Each statement, and each turn of a loop, begins with a step.
#include <string.h>

#include "player/player.h"

static void do_expr(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_release(rtk_eval(stmt->a, slots));
}

static void do_drop(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_place place = rtk_place_open(stmt->a, slots);
    rtk_place_store(place, RTK_NONE);
    rtk_place_close(place);
}

static void do_use(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_value value = rtk_eval(stmt->a, slots);
    rtk_actor *actor = rtk_as_actor(value, "`use`");
    rtk_probe_event("use", actor, NULL);
    rtk_script_read(actor);
    rtk_release(value);
}

static void do_dispose(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_value value = rtk_eval(stmt->a, slots);
    rtk_cue_dispose(rtk_as_actor(value, "`dispose`"));
    rtk_release(value);
}

static void do_free(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_value value = rtk_eval(stmt->a, slots);
    rtk_actor *actor = rtk_as_actor_or_none(value, "`free`");
    if (actor) rtk_actor_free(actor);
    rtk_release(value);
}

static void do_if(const rtk_stmt *stmt, rtk_value *slots) {
    const rtk_block *block = rtk_eval_truth(stmt->a, slots) ? stmt->body : stmt->other;
    if (block) rtk_run_block(block, slots);
}

static void do_while(const rtk_stmt *stmt, rtk_value *slots) {
    uint32_t first_frame = rtk_script_frame();
    for (uint64_t turns = 1;; turns++) {
        uint64_t changes = rtk_script_changes();
        if (!rtk_eval_truth(stmt->a, slots)) return;
        rtk_script_turn(turns, first_frame);
        rtk_run_block(stmt->body, slots);
        rtk_script_statement(stmt->at.line);
        if (rtk_script_changes() == changes) rtk_script_spin();
    }
}

static void do_repeat(const rtk_stmt *stmt, rtk_value *slots) {
    for (int64_t left = rtk_eval_number(stmt->a, slots, "`repeat`"); left > 0; left--) {
        rtk_run_block(stmt->body, slots);
        if (left > 1) rtk_script_statement(stmt->at.line);
    }
}

// The harness gives a round the thread's current line, which the body has changed. So each round
// ends by going back to the `steady` statement's line.
static void do_steady(const rtk_stmt *stmt, rtk_value *slots) {
    int64_t left = rtk_eval_number(stmt->a, slots, "`steady`");
    rtk_probe_steady_begin();
    for (; left > 0; left--) {
        rtk_run_block(stmt->body, slots);
        rtk_script_statement(stmt->at.line);
        rtk_probe_steady_round();
    }
    rtk_probe_steady_end();
}

static void do_assert(const rtk_stmt *stmt, rtk_value *slots) {
    if (!rtk_eval_truth(stmt->a, slots))
        rtk_complain(RTK_ASSERTION, NULL, "`assert %s` failed on %s", stmt->text,
                     rtk_script_thread_name());
}

static void do_mark(const rtk_stmt *stmt, rtk_value *slots) {
    (void)slots;
    rtk_probe_note("mark", stmt->text);
}

static void (*const statements[])(const rtk_stmt *, rtk_value *) = {
    [RTK_STMT_EXPR] = do_expr,
    [RTK_STMT_DROP] = do_drop,
    [RTK_STMT_USE] = do_use,
    [RTK_STMT_DISPOSE] = do_dispose,
    [RTK_STMT_FREE] = do_free,
    [RTK_STMT_APPEND] = rtk_do_append,
    [RTK_STMT_ERASE] = rtk_do_erase,
    [RTK_STMT_PRUNE] = rtk_do_prune,
    [RTK_STMT_ADD] = rtk_do_insert,
    [RTK_STMT_INSERT] = rtk_do_insert,
    [RTK_STMT_REMOVE] = rtk_do_remove,
    [RTK_STMT_CLEAR] = rtk_do_clear,
    [RTK_STMT_RUN] = rtk_do_run,
    [RTK_STMT_RUN_UNTIL] = rtk_do_run,
    [RTK_STMT_EXIT] = rtk_do_exit,
    [RTK_STMT_SPAWN] = rtk_do_spawn,
    [RTK_STMT_JOIN] = rtk_do_join,
    [RTK_STMT_LOCK] = rtk_do_lock,
    [RTK_STMT_SIGNAL] = rtk_do_signal,
    [RTK_STMT_AWAIT] = rtk_do_await,
    [RTK_STMT_SLEEP] = rtk_do_sleep,
    [RTK_STMT_POST] = rtk_do_post,
    [RTK_STMT_SEND] = rtk_do_send,
    [RTK_STMT_WORK] = rtk_do_work,
    [RTK_STMT_IF] = do_if,
    [RTK_STMT_WHILE] = do_while,
    [RTK_STMT_REPEAT] = do_repeat,
    [RTK_STMT_STEADY] = do_steady,
    [RTK_STMT_FOR] = rtk_do_for,
    [RTK_STMT_ASSERT] = do_assert,
    [RTK_STMT_ASSERT_ON] = rtk_do_assert_on,
    [RTK_STMT_MARK] = do_mark,
};

// The last one made goes first, as in C++.
static void release_slots(rtk_value *slots, uint32_t first, uint32_t end) {
    while (end > first) {
        rtk_value held = slots[--end];
        slots[end] = RTK_NONE;
        rtk_release(held);
    }
}

void rtk_run_block(const rtk_block *block, rtk_value *slots) {
    for (const rtk_stmt *stmt = block->first; stmt; stmt = stmt->next) {
        rtk_script_statement(stmt->at.line);
        statements[stmt->type](stmt, slots);
    }
    release_slots(slots, block->first_slot, block->end_slot);
}

void rtk_run_apart(const rtk_block *block, const rtk_value *given) {
    enum { FEW = 8 };
    rtk_value few[FEW] = {0};
    rtk_value *slots =
        block->frame_slots <= FEW ? few : rtk_alloc(block->frame_slots * sizeof *few);
    if (given) memcpy(slots, given, block->first_slot * sizeof *few);

    rtk_locals locals;
    rtk_census_open(&locals, slots, block->frame_slots);
    rtk_script_scope outer = rtk_script_enter();
    rtk_script_line(block->at.line);
    rtk_run_block(block, slots);
    release_slots(slots, 0, block->first_slot);
    rtk_script_leave(outer);
    rtk_census_close(&locals);
    if (slots != few) free(slots);
}

void rtk_run_hook(const rtk_block *hook, rtk_actor *self) {
    rtk_value subject = rtk_raw(self);
    if (hook) rtk_run_apart(hook, &subject);
}
