// changes.c: runs a copy from start to end, with a watchpoint on the value and on each pointer that
// leads to it. So it sees the writes of libraries and of the kernel too, which no hook does.
#include "host/values/changes.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"
#include "host/reverse/cursor.h"
#include "host/values/route.h"
#include "host/values/scalars.h"

enum { LONGEST_TEXT = 1024 };

typedef enum presence { ABSENT, FREED, PRESENT } presence;

typedef struct reading {
    presence presence;
    uint8_t bytes[RTK_LARGEST_VALUE];
    uint64_t length; // Of a container.
    uint8_t text[LONGEST_TEXT];
} reading;

typedef struct watcher {
    rtk_cursor cursor;
    rtk_program *program;
    rtk_route route;
    rtk_scalars scalars;
    rtk_traps traps, wanted;
    reading readings[2], *last, *now;
    rtk_known_threads threads;
    const char *thread;
    uint64_t switches; // When that was the running one.
    // The last call into a library that made changes: where it returns to, which has a breakpoint
    // unless it is 0, and its first change.
    uint64_t back;
    bool is_in_call;
    size_t call_start;
    rtk_value_changes *out;
} watcher;

static size_t text_size(const reading *value) {
    return value->length < LONGEST_TEXT ? value->length : LONGEST_TEXT;
}

static void want(watcher *it, uint64_t address, uint64_t size) {
    RTK_PUSH(&it->wanted, (rtk_trap){RTK_TRAP_CHANGE, address, size});
}

// A freed block is filled with words of a form that subject/run/heap.c describes.
static bool is_freed(rtk_tracee *tracee, uint64_t address) {
    uint64_t word = rtk_tracee_word(tracee, address & -sizeof word);
    return (word & UINT64_C(0xffff00000000ffff)) == UINT64_C(0xdead000000008000);
}

// False while it is being changed, and is neither the old value nor the new one.
static bool read_container(watcher *it, uint64_t address) {
    enum { LONGEST_CONTAINER = INT32_MAX };
    rtk_tracee *tracee = &it->cursor.copy.tracee;
    reading *now = it->now;
    rtk_elements elements = rtk_container_elements(it->route.container, now->bytes, address);
    now->length = elements.count;
    if (elements.count > LONGEST_CONTAINER) return false;
    if (it->route.container.kind == RTK_CONTAINER_VECTOR)
        return !elements.count || !is_freed(tracee, elements.address);
    if (!elements.address) return !elements.count;
    // With the null at its end.
    if (elements.address - address >= it->route.value.size)
        want(it, elements.address, text_size(now) + 1);
    char end = 1;
    rtk_tracee_read(tracee, elements.address, now->text, text_size(now));
    if (now->length <= LONGEST_TEXT)
        rtk_tracee_read(tracee, elements.address + now->length, &end, 1);
    return !is_freed(tracee, elements.address) && (!end || now->length > LONGEST_TEXT);
}

static void read_value(watcher *it) {
    rtk_tracee *tracee = &it->cursor.copy.tracee;
    const rtk_route *route = &it->route;
    uint64_t address = route->start, size = route->value.size;
    for (size_t i = 0; address && i < route->links.count; i++) {
        want(it, address + route->links.items[i], sizeof address);
        address = rtk_tracee_word(tracee, address + route->links.items[i]);
    }
    it->now->presence = ABSENT;
    if (!address) return;
    address += route->value.offset;
    want(it, address, size);
    if (rtk_tracee_read(tracee, address, it->now->bytes, size) != size) return;
    it->now->presence = route->links.count && is_freed(tracee, address) ? FREED : PRESENT;
    if (it->now->presence == PRESENT && route->container.kind && !read_container(it, address))
        *it->now = *it->last;
}

static const char *keep(watcher *it, const char *text) {
    return rtk_arena_copy(&it->out->arena, text, strlen(text));
}

static const char *text_of(watcher *it, const rtk_scalar *scalar, const reading *value) {
    if (value->presence != PRESENT) return value->presence == FREED ? "freed" : NULL;
    rtk_text text = {0};
    if (it->route.container.kind == RTK_CONTAINER_VECTOR) {
        rtk_put_count(&text, value->length, "element");
    } else if (it->route.container.kind) {
        rtk_put_string(&text, value->text, text_size(value));
        if (value->length > LONGEST_TEXT)
            rtk_text_printf(&text, "... (%" PRIu64 " bytes)", value->length);
    } else {
        rtk_put_scalar(&text, it->program, scalar, value->bytes);
    }
    const char *kept = keep(it, text.bytes);
    rtk_text_free(&text);
    return kept;
}

static bool are_same(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static rtk_value_change describe_instant(watcher *it, uint64_t *back) {
    rtk_cursor *cursor = &it->cursor;
    if ((!it->thread || it->switches != cursor->ticker.switches) &&
        rtk_cursor_threads(cursor, &it->threads))
        it->thread = keep(it, rtk_running_thread(&it->threads)->name);
    it->switches = cursor->ticker.switches;
    rtk_copy *copy = &cursor->copy;
    return (rtk_value_change){.frame = rtk_tracee_frame(&copy->tracee),
                              .thread = it->thread,
                              .place = rtk_place_of_last_instruction(
                                  cursor->history->code, &copy->tracee, &copy->cpu, back)};
}

// A call such as sprintf writes a few bytes at a time, and that is one change.
static bool join_to_call(watcher *it, const rtk_value_change *change) {
    rtk_value_changes *out = it->out;
    for (size_t i = it->call_start; i < out->all.count; i++) {
        rtk_value_change *earlier = &out->all.items[i];
        if (earlier->part != change->part) continue;
        earlier->after = change->after;
        if (are_same(earlier->before, earlier->after))
            memmove(earlier, earlier + 1, (--out->all.count - i) * sizeof *earlier);
        return true;
    }
    return false;
}

static bool are_alike(const watcher *it, const reading *a, const reading *b) {
    if (a->presence != PRESENT || b->presence != PRESENT) return a->presence == b->presence;
    if (!it->route.container.kind) return memcmp(a->bytes, b->bytes, it->route.value.size) == 0;
    return a->length == b->length && memcmp(a->text, b->text, text_size(a)) == 0;
}

static void note_changes(watcher *it) {
    const rtk_cursor *cursor = &it->cursor;
    // The breakpoint stays for as long as each call from there makes a change.
    if (cursor->copy.cpu.pc == it->back) {
        if (!it->is_in_call) it->back = 0;
        it->is_in_call = false;
    }
    if (are_alike(it, it->last, it->now)) return;
    bool has_switched = it->switches != cursor->ticker.switches;
    uint64_t back = 0;
    rtk_value_change change = describe_instant(it, &back);
    if (!it->is_in_call || back != it->back || has_switched) it->call_start = it->out->all.count;
    it->back = back;
    it->is_in_call = back != 0;
    for (const rtk_scalar *scalar = it->scalars.items;
         scalar < it->scalars.items + it->scalars.count; scalar++) {
        size_t offset = scalar->part.offset;
        if (it->last->presence == it->now->presence && !it->route.container.kind &&
            memcmp(it->last->bytes + offset, it->now->bytes + offset, scalar->part.size) == 0)
            continue;
        change.part = scalar->name;
        change.before = text_of(it, scalar, it->last);
        change.after = text_of(it, scalar, it->now);
        if (are_same(change.before, change.after) || join_to_call(it, &change)) continue;
        RTK_PUSH(&it->out->all, change);
    }
}

static bool set_traps(watcher *it) {
    if (it->back) RTK_PUSH(&it->wanted, (rtk_trap){RTK_TRAP_CODE, it->back, 0});
    bool are_set = it->wanted.count == it->traps.count;
    for (size_t i = 0; are_set && i < it->wanted.count; i++)
        are_set = rtk_traps_are_same(&it->wanted.items[i], &it->traps.items[i]);
    rtk_traps spare = it->traps;
    it->traps = it->wanted;
    it->wanted = spare;
    it->wanted.count = 0;
    return are_set || rtk_cursor_set_traps(&it->cursor, &it->traps);
}

static bool watch(watcher *it) {
    rtk_cursor *cursor = &it->cursor;
    rtk_cursor_go(cursor, rtk_instant_at(cursor->history->first_tick));
    if (!rtk_cursor_arrive(cursor)) return false;
    for (bool is_first = true;; is_first = false) {
        read_value(it);
        if (!is_first) note_changes(it);
        if (!set_traps(it)) return false;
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
    if (ok && it->route.container.kind)
        RTK_PUSH(&it->scalars, (rtk_scalar){.name = ""});
    else if (ok)
        rtk_list_scalars(it->program, &it->route.value, &it->scalars);
    for (size_t i = 0; i < it->scalars.count; i++)
        it->scalars.items[i].name = keep(it, it->scalars.items[i].name);
    out->is_whole = ok && watch(it);
    rtk_cursor_free(&it->cursor);
    rtk_program_close(it->program);
    rtk_run_free(&strings);
    free(it->route.links.items);
    free(it->scalars.items);
    free(it->traps.items);
    free(it->wanted.items);
    free(it->threads.items);
    free(it);
    return ok;
}

void rtk_value_changes_free(rtk_value_changes *changes) {
    free(changes->all.items);
    rtk_arena_free(&changes->arena);
}
