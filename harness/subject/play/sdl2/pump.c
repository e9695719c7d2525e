// pump.c: a device's event is an input. So are the keyboard and the mouse after each pump, since a
// game may read the keyboard's array at any time, with no call.
#include "subject/play/sdl2/pump.h"

#include <string.h>

#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/model/heap.h"
#include "subject/model/platform.h"
#include "subject/run/elapsed.h"

enum {
    WINDOW_MANAGER = 0x201,
    LONG_TEXT = 0x305,
    DROPPED_FILE = 0x1000,
    DROPPED_TEXT = 0x1001,
    SENTINEL = 0x7f00,
    GET = 2,
    LAST_TYPE = 0xffff,
    KEYS = 512,
    OVERDUE_NS = 1000000000,
};

// On the tape, any text that the event points to follows.
typedef struct taped_event {
    uint64_t time_ns;
    rtk_sdl_event event;
} taped_event;

static uint8_t keys[KEYS];

// Where the event has a text for the game to free, or NULL.
static long *text_of(rtk_sdl_event *event) {
    if (event->type == DROPPED_FILE || event->type == DROPPED_TEXT) return &event->words[0];
    return event->type == LONG_TEXT ? &event->words[1] : NULL;
}

static rtk_sdl_event event_from(const void *bytes, size_t size) {
    taped_event taped = {0};
    memcpy(&taped, bytes, size < sizeof taped ? size : sizeof taped);
    long *text = text_of(&taped.event);
    if (text) {
        size_t length = size > sizeof taped ? size - sizeof taped : 0;
        char *copy = rtk_allocate(length + 1, 1, 0);
        memcpy(copy, (const char *)bytes + sizeof taped, length);
        copy[length] = '\0';
        *text = (long)copy;
    }
    return taped.event;
}

static bool take_from_device(rtk_device_call *call, rtk_source *source, rtk_sdl_event *out) {
    taped_event taped = {.time_ns = rtk_elapsed.now_ns};
    do {
        if ((int)RTK_SDL_DO(call, PeepEvents, &taped.event, 1, GET, 0, LAST_TYPE) != 1)
            return false;
    } while (taped.event.type == SENTINEL || taped.event.type == WINDOW_MANAGER);
    long *place = text_of(&taped.event);
    const char *text = place ? (const char *)*place : NULL;
    size_t length = text ? strlen(text) : 0, size = sizeof taped + length;
    char *bytes = memcpy(rtk_take(size + 1), &taped, sizeof taped);
    if (text) memcpy(bytes + sizeof taped, text, length + 1);
    rtk_tape_add(source, bytes, size);
    *out = event_from(bytes, size);
    rtk_give(bytes, size + 1);
    if (text) RTK_SDL_DO(call, free, text);
    return true;
}

static bool take_from_tape(rtk_source *source, bool is_starved, rtk_sdl_event *out) {
    const rtk_tape_entry *entry = rtk_tape_take(source);
    if (!entry) {
        // A rebuilt game may draw fewer frames, and so wait for an event before its frame.
        uint64_t time_ns = 0;
        entry = rtk_tape_peek(source);
        if (!is_starved || !rtk_entry_copy(entry, &time_ns, sizeof time_ns) ||
            rtk_elapsed.now_ns < time_ns + OVERDUE_NS)
            return false;
        rtk_tape_skip(source);
    }
    *out = event_from(rtk_entry_bytes(entry), entry->size);
    return true;
}

static bool take(rtk_device_call *call, rtk_source *source, bool is_starved, rtk_sdl_event *out) {
    return rtk_tape_plays() ? take_from_tape(source, is_starved, out)
                            : take_from_device(call, source, out);
}

static void read_keyboard(rtk_device_call *call) {
    uint8_t bits[KEYS / 8] = {0};
    const uint8_t *real =
        rtk_tape_plays() ? NULL : (const uint8_t *)RTK_SDL_DO(call, GetKeyboardState);
    for (int key = 0; real && key < KEYS; key++) bits[key / 8] |= (real[key] != 0) << key % 8;
    rtk_tape_value(RTK_SOURCE("keyboard"), bits, sizeof bits);
    static uint8_t shown[sizeof bits];
    if (memcmp(shown, bits, sizeof bits) == 0) return;
    memcpy(shown, bits, sizeof bits);
    for (int key = 0; key < KEYS; key++) keys[key] = bits[key / 8] >> key % 8 & 1;
}

typedef struct mouse {
    uint32_t buttons;
    int x, y;
} mouse;

static mouse read_mouse(rtk_device_call *call) {
    mouse it = {0};
    if (!rtk_tape_plays()) it.buttons = (uint32_t)RTK_SDL_DO(call, GetMouseState, &it.x, &it.y);
    rtk_tape_value(RTK_SOURCE("mouse"), &it, sizeof it);
    return it;
}

void rtk_pump(rtk_device_call *call, bool is_starved,
              int (*deliver)(rtk_device_call *call, rtk_sdl_event *event)) {
    rtk_platform_read_clock(call->self, call->pc);
    if (!rtk_tape_plays()) RTK_SDL_DO(call, PumpEvents);
    read_keyboard(call);
    read_mouse(call);
    rtk_source *source = RTK_SOURCE("event");
    rtk_tape_turn(source);
    rtk_sdl_event event;
    while (take(call, source, is_starved, &event)) deliver(call, &event);
}

void rtk_pump_queued(rtk_device_call *call,
                     int (*deliver)(rtk_device_call *call, rtk_sdl_event *event)) {
    rtk_device_function *function = call->function;
    if (!function->events) {
        char name[RTK_MAX_NAME];
        rtk_format(name, sizeof name, "event from %s", function->name);
        function->events = rtk_source_named(name);
    }
    rtk_tape_turn(function->events);
    // To take from a queue that isn't running would overwrite the game's SDL_GetError.
    if (!rtk_tape_plays() && !(int)RTK_SDL_DO(call, HasEvents, 0, LAST_TYPE)) return;
    rtk_sdl_event event;
    while (take(call, function->events, false, &event)) {
        read_keyboard(call);
        deliver(call, &event);
    }
}

static void get_keyboard(rtk_device_call *call) {
    if (call->words[0]) *(int *)call->words[0] = KEYS;
    call->result.low = (long)keys;
}

static void get_mouse(rtk_device_call *call) {
    mouse it = read_mouse(call);
    if (call->words[0]) *(int *)call->words[0] = it.x;
    if (call->words[1]) *(int *)call->words[1] = it.y;
    call->result.low = it.buttons;
}

RTK_SDL(GetKeyboardState, get_keyboard);
RTK_SDL(GetMouseState, get_mouse);
