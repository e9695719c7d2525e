// actor.c: the lives of a scenario's objects. A free goes depth first through what the object
// holds, on a stack of its own, so that a chain of any length can end.
#include "player/player.h"

static uint64_t *live_count(const rtk_kind *kind) {
    return &rtk_player.live[kind - rtk_player.scenario->kinds];
}

rtk_actor *rtk_actor_new(const rtk_kind *kind, const char *name) {
    rtk_cues_check_kind(kind);
    rtk_actor *actor =
        rtk_alloc(sizeof *actor + rtk_player.scenario->fields.count * sizeof(rtk_value));
    actor->kind = kind;
    ++*live_count(kind);
    rtk_census_enter(actor);
    rtk_script_changed();
    rtk_probe_new(actor, kind->name, name);
    rtk_traits_begin(actor);
    actor->component = rtk_player_engine.create(rtk_player.game, actor);
    if (!actor->component) rtk_script_give_up("the adapter's `create` returned NULL");
    rtk_probe_part(actor->component, actor);
    rtk_traits_apply(actor);
    if (kind->hooks[RTK_HOOK_NEW]) {
        rtk_script_nest("new", actor);
        rtk_run_hook(kind->hooks[RTK_HOOK_NEW], actor);
        rtk_probe_leave();
    }
    // This comes last, so that no other thread frees an object that is half made.
    if (kind->arena) rtk_actor_arena_add(actor);
    return actor;
}

rtk_value rtk_actor_retain(rtk_actor *actor) {
    rtk_script_touch(actor);
    if (actor->kind->arena) return rtk_raw(actor);
    actor->holders++;
    return (rtk_value){.actor = actor, .type = RTK_VALUE_STRONG};
}

// An object or a list that is giving up what it holds.
typedef struct ending {
    rtk_value whole;
    size_t next;
} ending;

typedef RTK_ARRAY(ending) endings;

static void begin_free(endings *stack, rtk_actor *actor) {
    bool again = actor->dying;
    actor->dying = true;
    rtk_script_changed();
    rtk_probe_enter("free", actor);
    if (!again) rtk_run_hook(actor->kind->hooks[RTK_HOOK_FREE], actor);
    rtk_probe_leave();
    if (!again) RTK_PUSH(stack, (ending){rtk_raw(actor), 0});
}

static void let_go(endings *stack, rtk_value value) {
    if (value.type == RTK_VALUE_LIST) RTK_PUSH(stack, (ending){value, 0});
    if (value.type != RTK_VALUE_STRONG) return;
    rtk_census_drop(value);
    // As with any reference count, the last holder comes after all the others.
    rtk_script_release(&value.actor->holders);
    if (--value.actor->holders) return;
    rtk_script_acquire(&value.actor->holders);
    begin_free(stack, value.actor);
}

// False when it holds no more.
static bool take_next(ending *top, rtk_value *out) {
    if (top->whole.type == RTK_VALUE_LIST) {
        const rtk_value_list *list = top->whole.list;
        if (top->next == list->count) return false;
        *out = list->items[list->first + top->next++];
        return true;
    }
    if (top->next == rtk_player.scenario->fields.count) return false;
    rtk_value *field = &top->whole.actor->fields[top->next++];
    *out = *field;
    *field = RTK_NONE;
    return true;
}

void rtk_actor_finish(rtk_actor *actor) {
    rtk_census_leave(actor);
    rtk_player_engine.destroy(actor->component);
    --*live_count(actor->kind);
    rtk_script_changed();
    free(actor);
}

static void finish(rtk_value whole) {
    if (whole.type == RTK_VALUE_LIST) {
        free(whole.list->items);
        free(whole.list);
        return;
    }
    rtk_actor_finish(whole.actor);
}

static void unwind(endings *stack) {
    while (stack->count) {
        rtk_value held;
        if (take_next(&stack->items[stack->count - 1], &held))
            let_go(stack, held);
        else
            finish(stack->items[--stack->count].whole);
    }
    free(stack->items);
}

void rtk_release(rtk_value value) {
    if (value.type != RTK_VALUE_STRONG && value.type != RTK_VALUE_LIST) return;
    endings stack = {0};
    let_go(&stack, value);
    unwind(&stack);
}

void rtk_actor_free(rtk_actor *actor) {
    if ((actor->holders || actor->kind->arena) && !actor->dying) {
        rtk_complain(RTK_DOUBLE_FREE, actor, "'%s' was freed by hand, though %s will free it",
                     rtk_script_object_name(actor),
                     actor->kind->arena ? "its arena" : "its last strong reference");
        return;
    }
    endings stack = {0};
    begin_free(&stack, actor);
    unwind(&stack);
}

void rtk_player_release(rtk_actor *actor) {
    rtk_script_scope outer = rtk_script_enter();
    rtk_release(
        (rtk_value){.actor = actor, .type = RTK_VALUE_STRONG, .place = RTK_PLACE_COMPONENTS});
    rtk_script_leave(outer);
}
