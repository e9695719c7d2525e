// turns.c: most turns end at one of a few places. So a turn's record only numbers its *stop*, and
// the stops are described once, as the run ends.
#include "subject/sched/turns.h"

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/run/elapsed.h"
#include "subject/run/heap.h"
#include "subject/run/modules.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"

// Past this many, a new stop leaves out its place.
enum { MOST_PLACED_STOPS = RTK_MAX_STOPS - 512, LARGEST_CLOSURE = 256 };

typedef struct stop {
    const char *reason, *what; // The second may be NULL.
    uint32_t site;
} stop;

static struct {
    stop *items;
    uint32_t count, capacity;
    rtk_map numbers;
} stops;

static void send_stops(void) {
    rtk_modules_send();
    rtk_site_record *record = rtk_take(sizeof *record);
    for (const stop *it = stops.items; it < stops.items + stops.count; it++) {
        *record = (rtk_site_record){0};
        if (it->site) rtk_moment_describe(&(rtk_moment){.site = it->site}, record);
        rtk_format(record->role, sizeof record->role, "%s", it->reason);
        rtk_format(record->note, sizeof record->note, "%s", it->what ? it->what : "");
        rtk_run_send(RTK_RECORD_STOP, record, sizeof *record);
    }
}

static uint64_t key_of(stop it) {
    return rtk_hash_pair(rtk_hash_pair((uintptr_t)it.reason, (uintptr_t)it.what), it.site) | 1;
}

static uint32_t number_of(stop it) {
    if (stops.count >= MOST_PLACED_STOPS && !rtk_map_get(&stops.numbers, key_of(it))) it.site = 0;
    uint64_t *number = rtk_map_at(&stops.numbers, key_of(it));
    if (*number || stops.count == RTK_MAX_STOPS) return (uint32_t)*number;
    rtk_run_on_end(send_stops);
    RTK_RESERVE(stops.items, stops.capacity, stops.count);
    stops.items[stops.count] = it;
    return (uint32_t)(*number = ++stops.count);
}

// The object that the thread was given as it started, or else the one whose callback started it.
static rtk_name owner_of(const rtk_thread *thread) {
    uintptr_t argument = (uintptr_t)thread->life.argument;
    if (!argument || !rtk_object_count() || rtk_run.scripted) return thread->started.callee;
    uint32_t object = rtk_object_around(argument);
    // std::thread passes a small block, which holds the function's arguments or captures.
    const rtk_heap_block *closure = object ? NULL : rtk_heap_block_before(argument);
    if (closure && closure->address == argument && closure->size <= LARGEST_CLOSURE)
        for (size_t i = 0; !object && i < closure->size / sizeof(void *); i++) {
            const void *word = ((const void *const *)argument)[i];
            object = word ? rtk_object_at(word) : 0;
        }
    return object ? rtk_object_get(object)->name : thread->started.callee;
}

static void send_turn(const rtk_thread *self, const rtk_thread *next, stop it, rtk_name awaited) {
    bool has_ended = self->state == RTK_THREAD_ENDED;
    rtk_turn_record record = {
        .time_ns = rtk_elapsed.now_ns,
        .steps = self->steps,
        .frame = rtk_elapsed.frame,
        .epoch = has_ended ? UINT32_MAX : rtk_order_epoch(self),
        .thread = self->name,
        .next = next->name,
        .owner = has_ended ? 0 : owner_of(self),
        .awaited = awaited,
        .stop = number_of(it),
    };
    rtk_elapsed.turns++;
    rtk_run_send(RTK_RECORD_TURN, &record, sizeof record);
}

static void send_wait(const rtk_thread *self, const rtk_thread *next, rtk_thread_state state) {
    const rtk_wait *wait = &self->sched.wait;
    stop it = {wait->key || wait->polls ? "waits" : "sleeps", .site = rtk_site_of(self, wait->pc)};
    if (state == RTK_THREAD_SPINNING) it.reason = "spins";
    if (wait->key || wait->polls) it.what = wait->what;
    rtk_name awaited = wait->name;
    if (!awaited && wait->key)
        awaited = rtk_object_get(rtk_object_around((uintptr_t)wait->key))->name;
    send_turn(self, next, it, awaited);
}

void rtk_turns_note_switch(const rtk_decision *decision, const rtk_thread *next) {
    const rtk_thread *self = decision->self;
    if (!rtk_run.request->sends_turns) return;
    if (self->state == RTK_THREAD_ENDED) return send_turn(self, next, (stop){.reason = "ends"}, 0);
    if (decision->point.kind == RTK_POINT_STOP) return send_wait(self, next, self->state);
    const char *reason = decision->point.kind == RTK_POINT_YIELD ? "yields"
                         : decision->canonical == self           ? "preempted"
                                                                 : "gives way";
    send_turn(self, next, (stop){reason, .site = rtk_site_of(self, decision->point.pc)}, 0);
}

void rtk_turns_note_lone_wait(const rtk_thread *self, rtk_thread_state state) {
    if (rtk_run.request->sends_turns) send_wait(self, self, state);
}
