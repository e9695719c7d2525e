// actions_x11.c: the player's actions in the X protocol. An event's entry is its time, its
// connection, a count of windows, and then the event as it came over the wire.
#include <stdio.h>
#include <string.h>

#include "host/model/actions.h"

enum { EVENT_AT = 16 };
// XInput2 gives its own events of these kinds the same numbers.
enum { KEY_PRESS = 2, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION, GENERIC = 35 };
enum { RAW_BUTTON_PRESS = 15, RAW_BUTTON_RELEASE, RAW_MOTION };

#define AT(type, offset) RTK_FIELD(type, bytes, size, EVENT_AT + (offset))

// By Linux's key codes from 1, as on a US keyboard. X adds 8 to each.
static const char key_names[] =
    "Escape,1,2,3,4,5,6,7,8,9,0,-,=,Backspace,Tab,Q,W,E,R,T,Y,U,I,O,P,[,],Return,Left Ctrl,"
    "A,S,D,F,G,H,J,K,L,;,',`,Left Shift,\\,Z,X,C,V,B,N,M,Comma,.,/,Right Shift,Keypad *,Left Alt,"
    "Space,Caps Lock,F1,F2,F3,F4,F5,F6,F7,F8,F9,F10,Num Lock,Scroll Lock,Keypad 7,Keypad 8,"
    "Keypad 9,Keypad -,Keypad 4,Keypad 5,Keypad 6,Keypad +,Keypad 1,Keypad 2,Keypad 3,Keypad 0,"
    "Keypad .,,,,F11,F12,,,,,,,,Keypad Enter,Right Ctrl,Keypad /,Print Screen,Right Alt,,Home,Up,"
    "Page Up,Left,Right,End,Down,Page Down,Insert,Delete";

typedef struct device_event {
    uint32_t type, detail, modifiers;
    int x, y;
} device_event;

static bool describe_key(device_event event, rtk_action *out) {
    enum { SHIFT = 1, CONTROL = 4, ALT = 8, FIRST_NAMED = 9 };
    char name[RTK_ACTION_WORDS];
    snprintf(name, sizeof name, "the key with code %u", event.detail);
    rtk_name_from_list(key_names, event.detail - FIRST_NAMED, name);
    return rtk_action_of_key(out, event.type == KEY_PRESS, event.detail, name,
                             event.modifiers & CONTROL, event.modifiers & ALT,
                             event.modifiers & SHIFT);
}

static bool describe_button(device_event event, rtk_action *out) {
    enum { FIRST_OF_WHEEL = 4 };
    static const char *const ways[] = {"up", "down", "left", "right"};
    bool is_down = event.type == BUTTON_PRESS;
    rtk_action_of_button(out, is_down, event.detail, event.x, event.y);
    if (event.detail - FIRST_OF_WHEEL >= RTK_COUNT(ways)) return true;
    return rtk_action_say(out, RTK_INPUT_MOUSE, out->kind, event.detail, "%s the wheel %s",
                          is_down ? "turn" : "stop turning", ways[event.detail - FIRST_OF_WHEEL]);
}

static bool describe_event(const char *bytes, size_t size, rtk_action *out) {
    device_event event = {AT(uint8_t, 0) & 0x7f, AT(uint8_t, 1), AT(uint16_t, 28), AT(int16_t, 24),
                          AT(int16_t, 26)};
    bool is_generic = event.type == GENERIC;
    // Its places have 16 bits of fraction.
    if (!is_generic) out->stamp = AT(uint32_t, 4);
    if (is_generic)
        event = (device_event){AT(uint16_t, 8), AT(uint32_t, 16), AT(uint32_t, 72), AT(int16_t, 42),
                               AT(int16_t, 46)};
    switch (event.type) {
    case KEY_PRESS:
    case KEY_RELEASE: return describe_key(event, out);
    case BUTTON_PRESS:
    case BUTTON_RELEASE: return describe_button(event, out);
    case MOTION:
        return rtk_action_say(out, RTK_INPUT_MOUSE, RTK_ACTION_MOVE, 0, "move the mouse to %d, %d",
                              event.x, event.y);
    case RAW_BUTTON_PRESS:
    case RAW_BUTTON_RELEASE:
    case RAW_MOTION:
        return is_generic &&
               rtk_action_say(out, RTK_INPUT_MOUSE, RTK_ACTION_MOVE, 0, "%s",
                              event.type == RAW_MOTION ? "move the mouse" : "use a mouse button");
    default: return false;
    }
}

// An answer's entry is the question's size in 8 bytes, the question, and then the server's reply at
// the next multiple of 8. Returns where that is, or 0 unless it is a reply that has so many bytes.
static size_t find_reply(const char *bytes, size_t size, size_t least) {
    enum { REPLY = 1 };
    uint64_t asked = RTK_FIELD(uint64_t, bytes, size, 0);
    size_t at = asked < size ? sizeof asked + (asked + 7) / 8 * 8 : size;
    return at + least <= size && bytes[at] == REPLY ? at : 0;
}

// QueryPointer.
static void mend_pointer(char *bytes, size_t size, const rtk_mending *mending) {
    enum { PLACES_AT = 16, PLACES_SIZE = 8, BUTTONS_AT = 25 };
    size_t at = find_reply(bytes, size, BUTTONS_AT + 1);
    if (!at) return;
    rtk_mend_bits(bytes + at + BUTTONS_AT, 1, 1, mending);
    // The places are relative to the window that was asked about.
    if (!mending->has_acted && memcmp(bytes, mending->previous, at) == 0)
        memcpy(bytes + at + PLACES_AT, mending->previous + at + PLACES_AT, PLACES_SIZE);
}

// QueryKeymap.
static void mend_keymap(char *bytes, size_t size, const rtk_mending *mending) {
    enum { KEYS_AT = 8, KEYS_SIZE = 32 };
    size_t at = find_reply(bytes, size, KEYS_AT + KEYS_SIZE);
    if (at) rtk_mend_bits(bytes + at + KEYS_AT, KEYS_SIZE, 0, mending);
}

const rtk_input_source rtk_x11_sources[] = {
    {"X event", .has_time = true, .describe = describe_event},
    {"X 38", .device = RTK_INPUT_MOUSE, .mend = mend_pointer},
    {"X 44", .device = RTK_INPUT_KEYBOARD, .mend = mend_keymap},
    {0},
};
