// changes.c: runs a copy from start to end, with a watchpoint on the value and on each pointer that
// leads to it. So it sees the writes of libraries and of the kernel too, which no hook does.
#include "host/values/changes.h"

#include <string.h>

#include "host/reverse/cursor.h"
#include "host/values/route.h"
#include "host/values/scalars.h"

typedef struct reading {
    bool is_there;
    uint8_t bytes[RTK_LARGEST_VALUE];
} reading;

typedef struct watcher {
    rtk_cursor cursor;
    rtk_program *program;
    rtk_route route;
    rtk_scalars scalars;
    rtk_traps traps;
    reading readings[2], *last, *now;
    rtk_known_threads threads;
    const char *thread;
    uint64_t switches; // When that was the running one.
    // The call into a library that made the last changes, and the first of those.
    uint64_t call_tick;
    size_t call_start;
    rtk_value_changes *out;
} watcher;

// True if the watchpoints must move.
static bool read_value(watcher *it) {
    rtk_tracee *tracee = &it->cursor.copy.tracee;
    const rtk_route *route = &it->route;
    size_t old_count = it->traps.count;
    bool has_moved = false;
    it->traps.count = 0;
    uint64_t address = route->start;
    for (size_t i = 0; address && i <= route->links.count; i++) {
        bool is_link = i < route->links.count;
        rtk_trap trap = {RTK_TRAP_CHANGE,
                         address + (is_link ? route->links.items[i] : route->value.offset),
                         is_link ? sizeof address : route->value.size};
        has_moved |= i >= old_count || !rtk_traps_are_same(&it->traps.items[i], &trap);
        RTK_PUSH(&it->traps, trap);
        address = is_link ? rtk_tracee_word(tracee, trap.address) : trap.address;
    }
    it->now->is_there = address && rtk_tracee_read(tracee, address, it->now->bytes,
                                                   route->value.size) == route->value.size;
    return has_moved || it->traps.count != old_count;
}

static const char *keep(watcher *it, const char *text) {
    return rtk_arena_copy(&it->out->arena, text, strlen(text));
}

static const char *text_of(watcher *it, const rtk_scalar *scalar, const reading *value) {
    if (!value->is_there) return NULL;
    rtk_text text = {0};
    rtk_put_scalar(&text, it->program, scalar, value->bytes);
    const char *kept = keep(it, text.bytes);
    rtk_text_free(&text);
    return kept;
}

static bool are_same(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static rtk_value_change describe_instant(watcher *it) {
    rtk_cursor *cursor = &it->cursor;
    if ((!it->thread || it->switches != cursor->ticker.switches) &&
        rtk_cursor_threads(cursor, &it->threads))
        it->thread = keep(it, rtk_running_thread(&it->threads)->name);
    it->switches = cursor->ticker.switches;
    rtk_copy *copy = &cursor->copy;
    return (rtk_value_change){
        .frame = rtk_tracee_frame(&copy->tracee),
        .thread = it->thread,
        .place = rtk_place_of_last_instruction(cursor->history->code, &copy->tracee, &copy->cpu)};
}

// A call such as sprintf writes a few bytes at a time, and that is one change.
static bool join_to_call(watcher *it, const rtk_value_change *change) {
    rtk_value_changes *out = it->out;
    for (size_t i = it->call_start; i < out->all.count; i++) {
        rtk_value_change *earlier = &out->all.items[i];
        if (earlier->part != change->part || earlier->place.line != change->place.line) continue;
        earlier->after = change->after;
        if (are_same(earlier->before, earlier->after))
            memmove(earlier, earlier + 1, (--out->all.count - i) * sizeof *earlier);
        return true;
    }
    return false;
}

static void note_changes(watcher *it) {
    const rtk_cursor *cursor = &it->cursor;
    rtk_value_change change = describe_instant(it);
    bool is_in_call = !rtk_function_at(cursor->history->code, cursor->copy.cpu.pc);
    if (!is_in_call || it->call_tick != cursor->ticker.ticks) it->call_start = it->out->all.count;
    it->call_tick = is_in_call ? cursor->ticker.ticks : 0;
    for (const rtk_scalar *scalar = it->scalars.items;
         scalar < it->scalars.items + it->scalars.count; scalar++) {
        size_t offset = scalar->part.offset;
        if (it->last->is_there == it->now->is_there &&
            memcmp(it->last->bytes + offset, it->now->bytes + offset, scalar->part.size) == 0)
            continue;
        change.part = scalar->name;
        change.before = text_of(it, scalar, it->last);
        change.after = text_of(it, scalar, it->now);
        if (are_same(change.before, change.after) || join_to_call(it, &change)) continue;
        RTK_PUSH(&it->out->all, change);
    }
}

static bool watch(watcher *it) {
    rtk_cursor *cursor = &it->cursor;
    rtk_cursor_go(cursor, rtk_instant_at(cursor->history->first_tick));
    if (!rtk_cursor_arrive(cursor)) return false;
    for (bool is_first = true;; is_first = false) {
        if (read_value(it) && !rtk_cursor_set_traps(cursor, &it->traps)) return false;
        if (!is_first) note_changes(it);
        if (is_first && it->scalars.count == 1)
            it->out->first = text_of(it, it->scalars.items, it->now);
        reading *spare = it->last;
        it->last = it->now;
        it->now = spare;
        rtk_halt how = rtk_cursor_run(cursor, cursor->history->last_tick);
        if (how != RTK_HALT_MOVED) return how == RTK_HALT_PAUSED;
    }
}

bool rtk_find_changes(rtk_history *history, const rtk_expression *expression,
                      rtk_value_changes *out, rtk_error *error) {
    *out = (rtk_value_changes){0};
    rtk_run_result strings = {0};
    watcher *it = rtk_alloc(sizeof *it);
    it->cursor.history = history;
    it->program = rtk_program_open(&strings, rtk_code_map_files(history->code));
    it->last = &it->readings[0];
    it->now = &it->readings[1];
    it->out = out;
    bool ok = rtk_route_find(history->code, it->program, expression, &it->route, error);
    if (ok) rtk_list_scalars(it->program, &it->route.value, &it->scalars);
    for (size_t i = 0; i < it->scalars.count; i++)
        it->scalars.items[i].name = keep(it, it->scalars.items[i].name);
    out->is_whole = ok && watch(it);
    rtk_cursor_free(&it->cursor);
    rtk_program_close(it->program);
    rtk_run_free(&strings);
    free(it->route.links.items);
    free(it->scalars.items);
    free(it->traps.items);
    free(it->threads.items);
    free(it);
    return ok;
}

void rtk_value_changes_free(rtk_value_changes *changes) {
    free(changes->all.items);
    rtk_arena_free(&changes->arena);
}
