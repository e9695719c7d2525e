// collection.c: changes and reads the game's collection, and stands in for what the adapter lacks.
//
// A change is logged before the engine is called, since the engine's callbacks come inside it.
#include "player/player.h"
#include "player/roster.h"

static uint64_t clears;
static bool closed;

// An adapter with all of these members needs no roster, which would make each removal cost O(n).
static bool keeps_roster(void) {
    const rtk_adapter *it = &rtk_player_engine;
    return !(it->has_probes && it->insert && it->adopt && it->clear && it->list &&
             it->dispose_game && (it->game_cues & RTK_CUE_ADDED) &&
             (it->game_cues & RTK_CUE_REMOVED));
}

static void log_change(const char *event, const rtk_actor *actor, const char *detail) {
    if (!rtk_player_engine.has_probes) rtk_probe_event(event, actor, detail);
}

// No engine reacts to a change before it has started.
static void announce(rtk_cue cue, rtk_actor *actor) {
    if (rtk_player.started) rtk_cue_supply(cue, actor);
}

static void release_list(rtk_value_list *list) {
    rtk_release((rtk_value){.list = list, .type = RTK_VALUE_LIST});
}

bool rtk_collection_contains(rtk_actor *actor) {
    if (!actor) return false;
    if (!rtk_player_engine.contains) return rtk_roster_holds(actor);
    rtk_script_observe(RTK_SCRIPT_OBSERVING);
    bool held = rtk_player_engine.contains(rtk_player.game, actor->component);
    rtk_script_observe(RTK_SCRIPT_ACTING);
    return held;
}

size_t rtk_collection_count(void) {
    if (!rtk_player_engine.list) return rtk_roster_count();
    rtk_script_observe(RTK_SCRIPT_OBSERVING);
    size_t count = rtk_player_engine.list(rtk_player.game, NULL, 0);
    rtk_script_observe(RTK_SCRIPT_ACTING);
    return count;
}

rtk_value_list *rtk_collection_list(void) {
    if (!rtk_player_engine.list) return rtk_roster_list();
    rtk_actor **actors = NULL;
    size_t capacity = 0, count;
    while ((count = rtk_player_engine.list(rtk_player.game, actors, capacity)) > capacity) {
        free(actors);
        capacity = count;
        actors = rtk_alloc(capacity * sizeof *actors);
    }
    rtk_value_list *list = rtk_alloc(sizeof *list);
    for (size_t i = 0; i < count; i++) rtk_list_append(list, rtk_raw(actors[i]));
    free(actors);
    return list;
}

// A clear can overlap another thread's add, and only the engine knows which came first.
static rtk_value take_if_cleared(rtk_actor *actor) {
    if (actor->joining || rtk_collection_contains(actor)) return RTK_NONE;
    return rtk_roster_take(actor);
}

static rtk_value owned_copy(rtk_value value) {
    return rtk_census_keep(rtk_copy(value), RTK_PLACE_COMPONENTS, 0);
}

static bool ask_engine(size_t index, rtk_value value) {
    void *game = rtk_player.game, *component = value.actor->component;
    if (value.type == RTK_VALUE_STRONG && rtk_player_engine.adopt)
        return rtk_player_engine.adopt(game, index, component, owned_copy(value).actor);
    if (index == RTK_ADAPTER_AT_END) return rtk_player_engine.add(game, component);
    return rtk_player_engine.insert(game, index, component);
}

// The census learns of the member first, since a hook inside the call may remove it again.
static bool offer(size_t index, rtk_value value) {
    bool is_new = rtk_census_add(value.actor, value.line);
    bool accepted = ask_engine(index, value);
    if (is_new && !accepted) rtk_census_remove(value.actor);
    return accepted;
}

static rtk_value entry_for(rtk_value value) {
    if (!rtk_player_engine.adopt) return owned_copy(value);
    // A `removed` hook that the player supplies comes after the engine has let go.
    return rtk_cue_is_supplied(RTK_CUE_REMOVED) ? rtk_copy(value) : rtk_borrow(value);
}

static void enter(size_t index, rtk_value value) {
    rtk_roster_put(index, entry_for(value));
    log_change("add", value.actor, value.type == RTK_VALUE_STRONG ? "strong" : NULL);
}

// The engine decides whether to accept the component. The roster predicts a refusal, so that the
// trace shows `reject` with no `add` before it.
static void offer_on_record(size_t index, rtk_value value) {
    rtk_actor *actor = value.actor;
    const char *doubt = NULL;
    if (index != RTK_ADAPTER_AT_END && index > rtk_roster_count()) doubt = "range";
    if (rtk_roster_holds(actor)) doubt = "duplicate";

    uint64_t earlier_clears = clears;
    actor->joining++;
    if (!doubt) enter(index, value);
    bool accepted = offer(index, value);
    if (accepted && doubt) enter(index, value);
    actor->joining--;
    if (!accepted) log_change("reject", actor, doubt);
    if (!accepted && !doubt) rtk_release(rtk_roster_take(actor));
    if (accepted && clears != earlier_clears) rtk_release(take_if_cleared(actor));
    if (accepted && rtk_roster_holds(actor)) announce(RTK_CUE_ADDED, actor);
}

// Why the engine can't be asked at all, or NULL. It may turn an insert into an add.
static const char *own_refusal(size_t *index, const rtk_actor *actor) {
    if (!actor) return "none";
    if (closed) return "disposed";
    if (*index == RTK_ADAPTER_AT_END || rtk_player_engine.insert) return NULL;
    size_t count = rtk_collection_count();
    if (*index > count) return "range";
    if (*index < count) rtk_unsupported("an `insert` before the end", "`insert`");
    *index = RTK_ADAPTER_AT_END;
    return NULL;
}

void rtk_do_insert(const rtk_stmt *stmt, rtk_value *slots) {
    bool is_add = stmt->type == RTK_STMT_ADD;
    size_t index = RTK_ADAPTER_AT_END;
    if (!is_add) {
        int64_t number = rtk_eval_number(stmt->a, slots, "`insert`");
        index = number < 0 ? (size_t)INT64_MAX : (size_t)number; // Out of range either way.
    }
    rtk_value value = rtk_eval(is_add ? stmt->a : stmt->b, slots);
    rtk_actor *actor = rtk_as_actor_or_none(value, is_add ? "`add`" : "`insert`");
    if (value.type == RTK_VALUE_WEAK) value = rtk_raw(actor);
    value.line = stmt->at.line;
    if (actor) rtk_script_read(actor);
    const char *refusal = own_refusal(&index, actor);
    if (refusal)
        rtk_probe_event("reject", actor, refusal);
    else if (keeps_roster())
        offer_on_record(index, value);
    else
        offer(index, value);
    rtk_release(value);
}

// Returns the roster's entry, for the caller to release. An engine may only compare the pointer, so
// a stale one is no fault here.
static rtk_value take_out(rtk_actor *actor) {
    bool held = rtk_roster_holds(actor);
    actor->leaving += held;
    if (held) log_change("remove", actor, NULL);
    rtk_census_remove(actor);
    bool removed = rtk_player_engine.remove(rtk_player.game, actor->component);
    actor->leaving -= held;
    if (!removed) return RTK_NONE;
    rtk_value entry = rtk_roster_take(actor);
    announce(RTK_CUE_REMOVED, actor);
    return entry;
}

void rtk_do_remove(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_value value = rtk_eval(stmt->a, slots);
    rtk_actor *actor = rtk_as_actor_or_none(value, "`remove`");
    if (actor) rtk_release(take_out(actor));
    rtk_release(value);
}

// remove_each and clear_at_once replace each of `members` by its roster entry. The caller releases
// those afterwards, so no object is freed before the last `removed` hook.
static void remove_each(rtk_value_list *members) {
    for (size_t i = 0; i < members->count; i++)
        members->items[i] = take_out(members->items[i].actor);
}

static void clear_at_once(rtk_value_list *members) {
    for (size_t i = 0; i < members->count; i++) log_change("remove", members->items[i].actor, NULL);
    rtk_player_engine.clear(rtk_player.game);
    clears++;
    for (size_t i = 0; i < members->count; i++) {
        rtk_actor *actor = members->items[i].actor;
        members->items[i] = take_if_cleared(actor);
        announce(RTK_CUE_REMOVED, actor);
    }
    // And those that other threads added meanwhile.
    rtk_value_list *others = rtk_roster_list();
    for (size_t i = 0; i < others->count; i++)
        rtk_list_append(members, take_if_cleared(others->items[i].actor));
    release_list(others);
}

void rtk_do_clear(const rtk_stmt *stmt, rtk_value *slots) {
    (void)stmt, (void)slots;
    rtk_value_list *members = rtk_roster_list();
    rtk_census_clear();
    (rtk_player_engine.clear ? clear_at_once : remove_each)(members);
    release_list(members);
}

void rtk_collection_dispose(void) {
    rtk_value_list *members = rtk_roster_list();
    for (size_t i = 0; i < members->count; i++)
        if (rtk_roster_holds(members->items[i].actor)) rtk_cue_dispose(members->items[i].actor);
    release_list(members);
}

// Removes what is left from the engine before the objects are freed, so that the engine's
// destructor finds no freed component. The scenario's `removed` hook doesn't run for these.
void rtk_collection_close(void) {
    rtk_census_clear();
    if (!keeps_roster()) return;
    closed = true;
    rtk_value_list *members = rtk_roster_list();
    rtk_cues_mute_game(true);
    for (size_t i = 0; i < members->count; i++) {
        rtk_actor *actor = members->items[i].actor;
        members->items[i] = rtk_roster_take(actor);
        if (!actor->dying) rtk_player_engine.remove(rtk_player.game, actor->component);
    }
    rtk_cues_mute_game(false);
    release_list(members);
}
