// events.c: SDL's event queue, kept under control. What the game's own threads push is no input, so
// it follows the schedule, and the game's filters run on a controlled thread.
#include <string.h>

#include "subject/model/heap.h"
#include "subject/model/platform.h"
#include "subject/play/sdl2/pump.h"
#include "subject/run/elapsed.h"

enum {
    ADD,
    PEEK,
    GET,
    MOST_QUEUED = 65535,
    LOOK_EVERY_NS = 2000000,
    MILLISECOND_NS = 1000000,
};

// Types of event, and then changes to a window.
enum { WINDOW = 0x200, SENTINEL = 0x7f00, EXPOSED = 3, MOVED, RESIZED, SIZE_CHANGED };

#define LONGEST_WAIT_WITH_NO_PLAYER_NS UINT64_C(60000000000)

typedef int event_filter(void *user, rtk_sdl_event *event);

// Both lists are on the program's heap, so that what they point to is no leak.
typedef struct queued {
    struct queued *next;
    uint64_t number;
    rtk_sdl_event event;
} queued;

typedef struct watch {
    struct watch *next;
    event_filter *filter; // NULL once it is deleted.
    void *user;
} watch;

uint32_t SDL_GetTicks(void);

static struct {
    queued *first, *last, *spare;
    uint32_t count;
    uint64_t added;
    uint64_t batch_end; // A loop of polls stops before this number, and then pumps again. 0: none.
    uint64_t before_call; // The last number that was queued before the device call at hand.
    watch filter, *watches;
    bool has_stopped;
} events;

static bool add(rtk_thread *self, const rtk_sdl_event *event) {
    if (events.count == MOST_QUEUED || events.has_stopped) return false;
    queued *it = events.spare ? events.spare : rtk_allocate(sizeof *it, sizeof(void *), 0);
    if (events.spare) events.spare = it->next;
    *it = (queued){NULL, ++events.added, *event};
    *(events.last ? &events.last->next : &events.first) = it;
    events.last = it;
    events.count++;
    rtk_platform_queue_added(self, &events);
    return true;
}

static void drop(queued *before, queued *it) {
    *(before ? &before->next : &events.first) = it->next;
    if (events.last == it) events.last = before;
    events.count--;
    *it = (queued){.next = events.spare};
    events.spare = it;
}

// Returns how many events in the range of types there are, up to `most`. `out` may be NULL.
static int find(rtk_thread *self, rtk_sdl_event *out, int most, bool removes, uint32_t least_type,
                uint32_t most_type) {
    int found = 0;
    for (queued *before = NULL, *it = events.first, *next; it && found < most; it = next) {
        next = it->next;
        bool matches = it->event.type >= least_type && it->event.type <= most_type;
        if (matches && out) out[found] = it->event;
        found += matches;
        if (matches && removes)
            drop(before, it);
        else
            before = it;
    }
    if (found) rtk_platform_queue_seen(self, &events);
    return found;
}

static int deliver(rtk_device_call *call, rtk_sdl_event *event) {
    event->timestamp = RTK_REAL(SDL_GetTicks)();
    rtk_platform_callbacks_due(call->self, &events.filter);
    if (events.filter.filter && !events.filter.filter(events.filter.user, event)) return 0;
    // A watch that one of these adds doesn't get this event.
    size_t count = 0;
    for (const watch *it = events.watches; it; it = it->next) count++;
    for (const watch *it = events.watches; it && count--; it = it->next)
        if (it->filter) it->filter(it->user, event);
    return add(call->self, event) ? 1 : -1;
}

// SDL keeps only a window's latest size, position and exposure in its queue, so this drops the
// older ones from ours. Among the events of one device call, SDL has done that already. Returns
// whether a RESIZED event was dropped.
static bool drop_superseded(const rtk_sdl_event *fresh) {
    uint8_t change = fresh->window.change;
    if (change != SIZE_CHANGED && change != MOVED && change != EXPOSED) return false;
    bool was_resized = false;
    for (queued *before = NULL, *it = events.first, *next; it; it = next) {
        next = it->next;
        uint8_t old = it->event.window.change;
        if (it->number <= events.before_call && it->event.type == WINDOW &&
            it->event.window.id == fresh->window.id &&
            (old == change || (old == RESIZED && change == SIZE_CHANGED))) {
            was_resized |= old == RESIZED;
            drop(before, it);
        } else {
            before = it;
        }
    }
    return was_resized;
}

static int deliver_from_device(rtk_device_call *call, rtk_sdl_event *event) {
    if (event->type == WINDOW && drop_superseded(event)) {
        rtk_sdl_event resized = *event;
        resized.window.change = RESIZED;
        deliver(call, &resized);
    }
    return deliver(call, event);
}

static void pump(rtk_device_call *call, bool is_starved) {
    events.before_call = events.added;
    rtk_pump(call, is_starved, deliver_from_device);
}

// SDL ends a loop of polls at a sentinel event, which can be flushed like any other.
static void flush(rtk_thread *self, uint32_t least_type, uint32_t most_type) {
    find(self, NULL, INT32_MAX, true, least_type, most_type);
    if (least_type <= SENTINEL && SENTINEL <= most_type) events.batch_end = 0;
}

static void step(const rtk_device_call *call) {
    rtk_platform_queue_step(call->self, &events, call->pc);
}

static bool take_first(rtk_device_call *call) {
    rtk_sdl_event *out = (rtk_sdl_event *)call->words[0];
    call->result.low = find(call->self, out, 1, out != NULL, 0, UINT32_MAX);
    return call->result.low;
}

static void pump_events(rtk_device_call *call) {
    pump(call, false);
}

static void poll_event(rtk_device_call *call) {
    if (events.batch_end) {
        step(call);
    } else {
        pump(call, false);
        events.batch_end = events.added + 1;
    }
    if (events.first && events.first->number < events.batch_end)
        take_first(call);
    else
        events.batch_end = 0;
}

static void wait_ms(rtk_device_call *call, int timeout_ms) {
    uint64_t start_ns = rtk_elapsed.now_ns,
             end_ns = timeout_ms < 0 ? RTK_NEVER : start_ns + (uint64_t)timeout_ms * MILLISECOND_NS;
    for (bool has_waited = false;; has_waited = true) {
        pump(call, has_waited);
        if (take_first(call) || events.has_stopped || rtk_elapsed.now_ns >= end_ns) return;
        if (!rtk_run.is_play && timeout_ms < 0 &&
            rtk_elapsed.now_ns - start_ns > LONGEST_WAIT_WITH_NO_PLAYER_NS)
            rtk_refuse_call(call->function->name, "no event came in a minute of virtual time; "
                                                  "`retake record` gives a game its input");
        uint64_t next_ns = rtk_elapsed.now_ns + LOOK_EVERY_NS;
        rtk_platform_wait(call->self, &events, next_ns < end_ns ? next_ns : end_ns, "an event",
                          call->pc);
    }
}

static void wait_event(rtk_device_call *call) {
    wait_ms(call, -1);
}

static void wait_event_timeout(rtk_device_call *call) {
    if ((int)call->words[1] == 0)
        poll_event(call);
    else
        wait_ms(call, (int)call->words[1]);
}

static void push_event(rtk_device_call *call) {
    step(call);
    call->result.low = deliver(call, (rtk_sdl_event *)call->words[0]);
}

static void peep_events(rtk_device_call *call) {
    step(call);
    rtk_sdl_event *list = (rtk_sdl_event *)call->words[0];
    int count = (int)call->words[1], action = (int)call->words[2], added = 0;
    while (action == ADD && added < count && add(call->self, &list[added])) added++;
    call->result.low = action == ADD
                           ? added
                           : find(call->self, list, list ? count : INT32_MAX, list && action == GET,
                                  (uint32_t)call->words[3], (uint32_t)call->words[4]);
    if (events.has_stopped) call->result.low = -1;
}

// For a function of one type, or of a range of them. Its signature has a letter for each.
static uint32_t last_type(const rtk_device_call *call) {
    return (uint32_t)call->words[strlen(call->function->signature) - 1];
}

static void has_events(rtk_device_call *call) {
    step(call);
    call->result.low = find(call->self, NULL, 1, false, (uint32_t)call->words[0], last_type(call));
}

static void flush_events(rtk_device_call *call) {
    step(call);
    flush(call->self, (uint32_t)call->words[0], last_type(call));
}

// SDL drops the queued events of a type as it comes to ignore that type.
static void ignore_types(rtk_device_call *call, bool ignores, uint32_t least, uint32_t most) {
    if (!ignores) return;
    step(call);
    flush(call->self, least, most);
}

static void set_state(rtk_device_call *call) {
    uint32_t type = (uint32_t)call->words[0];
    rtk_device_answer(call);
    bool was_enabled = (uint8_t)call->result.low;
    ignore_types(call, was_enabled && (int)call->words[1] == 0, type, type);
}

static void set_joystick_state(rtk_device_call *call) {
    rtk_device_answer(call);
    ignore_types(call, (int)call->words[0] == 0, 0x600, 0x64f);
}

static void set_controller_state(rtk_device_call *call) {
    rtk_device_answer(call);
    ignore_types(call, (int)call->words[0] == 0, 0x650, 0x6ff);
}

static void stop_text_input(rtk_device_call *call) {
    enum { TEXT_EDITING = 0x302, TEXT_INPUT };
    rtk_device_answer(call);
    ignore_types(call, true, TEXT_EDITING, TEXT_INPUT);
}

static void filter_events(rtk_device_call *call) {
    step(call);
    rtk_platform_queue_lock(call->self, &events);
    for (queued *before = NULL, *it = events.first, *next; it; it = next) {
        next = it->next;
        if (((event_filter *)call->words[0])((void *)call->words[1], &it->event))
            before = it;
        else
            drop(before, it);
    }
    rtk_platform_queue_unlock(call->self);
}

static void set_filter(rtk_device_call *call) {
    step(call);
    events.filter = (watch){NULL, (event_filter *)call->words[0], (void *)call->words[1]};
    rtk_platform_callbacks_set(call->self, &events.filter);
    flush(call->self, 0, UINT32_MAX);
}

static void get_filter(rtk_device_call *call) {
    if (call->words[0]) *(event_filter **)call->words[0] = events.filter.filter;
    if (call->words[1]) *(void **)call->words[1] = events.filter.user;
    call->result.low = events.filter.filter != NULL;
}

static void add_watch(rtk_device_call *call) {
    step(call);
    watch **end = &events.watches;
    while (*end) end = &(*end)->next;
    *end = rtk_allocate(sizeof **end, sizeof(void *), 0);
    **end = (watch){NULL, (event_filter *)call->words[0], (void *)call->words[1]};
    rtk_platform_callbacks_set(call->self, &events.filter);
}

static void delete_watch(rtk_device_call *call) {
    step(call);
    watch *it = events.watches;
    while (it && ((long)it->filter != call->words[0] || (long)it->user != call->words[1]))
        it = it->next;
    if (it) *it = (watch){.next = it->next};
    rtk_platform_queue_seen(call->self, &events);
}

void rtk_events_start(void) {
    events.has_stopped = false;
}

void rtk_events_stop(void) {
    memset(&events, 0, sizeof events);
    events.has_stopped = true;
}

void rtk_events_take_queued(rtk_device_call *call) {
    const rtk_device_function *function = call->function;
    // A game may draw thousands of times in a frame, and poll as often. Neither leaves an event.
    bool draws = (function->signature && function->signature[0] == 'r') ||
                 strncmp(function->name, "SDL_SetTexture", strlen("SDL_SetTexture")) == 0 ||
                 strcmp(function->name, "SDL_SetRenderDrawColor") == 0;
    bool is_gl = function->name[0] != 'S';
    if (draws || is_gl || function->serve == poll_event || events.has_stopped) return;
    events.before_call = events.added;
    rtk_pump_queued(call, deliver_from_device);
}

RTK_SDL(PumpEvents, pump_events);
RTK_SDL(PollEvent, poll_event);
RTK_SDL(WaitEvent, wait_event);
RTK_SDL(WaitEventTimeout, wait_event_timeout);
RTK_SDL(PushEvent, push_event);
RTK_SDL(PeepEvents, peep_events);
RTK_SDL(HasEvent, has_events, ".");
RTK_SDL(HasEvents, has_events, "..");
RTK_SDL(FlushEvent, flush_events, ".");
RTK_SDL(FlushEvents, flush_events, "..");
RTK_SDL_BY(EventState, set_state, "D");
RTK_SDL_BY(JoystickEventState, set_joystick_state, "A");
RTK_SDL_BY(GameControllerEventState, set_controller_state, "A");
RTK_SDL_BY(StopTextInput, stop_text_input, "a");
RTK_SDL(FilterEvents, filter_events);
RTK_SDL(SetEventFilter, set_filter);
RTK_SDL(GetEventFilter, get_filter);
RTK_SDL(AddEventWatch, add_watch);
RTK_SDL(DelEventWatch, delete_watch);
