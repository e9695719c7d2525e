// actions_sdl2.c: the player's actions as subject/play/sdl2/ records them. An event's entry is its
// time, the SDL_Event, and then any text that the event points to.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "host/model/actions.h"

enum { EVENT_AT = 8, EVENT_SIZE = 56 };

enum {
    QUIT = 0x100,
    WINDOW = 0x200,
    KEY_DOWN = 0x300,
    KEY_UP,
    TEXT_EDITING,
    TEXT_INPUT,
    MOUSE_MOTION = 0x400,
    BUTTON_DOWN,
    BUTTON_UP,
    WHEEL,
    JOY_AXIS = 0x600,
    JOY_BALL,
    JOY_HAT,
    JOY_DOWN,
    JOY_UP,
    PAD_AXIS = 0x650,
    PAD_DOWN,
    PAD_UP,
    FINGER_DOWN = 0x700,
    FINGER_UP,
    FINGER_MOTION,
    DROPPED_FILE = 0x1000,
    DROPPED_TEXT,
};

#define AT(type, offset) RTK_FIELD(type, bytes, size, EVENT_AT + (offset))

// Names, separated by commas, for the scancodes from `first` on.
static const struct {
    uint32_t first;
    const char *names;
} key_names[] = {
    {40, "Return,Escape,Backspace,Tab,Space"},
    {57, "Caps Lock,F1,F2,F3,F4,F5,F6,F7,F8,F9,F10,F11,F12,Print Screen,Scroll Lock,Pause,Insert,"
         "Home,Page Up,Delete,End,Page Down,Right,Left,Down,Up,Num Lock,Keypad /,Keypad *,Keypad -,"
         "Keypad +,Keypad Enter,Keypad 1,Keypad 2,Keypad 3,Keypad 4,Keypad 5,Keypad 6,Keypad 7,"
         "Keypad 8,Keypad 9,Keypad 0,Keypad ."},
    {224, "Left Ctrl,Left Shift,Left Alt,Left Super,Right Ctrl,Right Shift,Right Alt,Right Super"},
};

static bool describe_key(const char *bytes, size_t size, bool is_down, rtk_action *out) {
    enum { SHIFT = 0x3, CONTROL = 0xc0, ALT = 0x300 };
    uint32_t scancode = AT(uint32_t, 16), symbol = AT(uint32_t, 20), held = AT(uint16_t, 24);
    char name[RTK_ACTION_WORDS];
    snprintf(name, sizeof name, "the key with scancode %u", scancode);
    for (size_t i = 0; i < RTK_COUNT(key_names); i++)
        rtk_name_from_list(key_names[i].names, scancode - key_names[i].first, name);
    if (symbol > ' ' && symbol <= '~') snprintf(name, sizeof name, "%c", toupper((int)symbol));
    return rtk_action_of_key(out, is_down, scancode, name, held & CONTROL, held & ALT,
                             held & SHIFT);
}

// A game controller's events come with the same from its joystick, so each has its own controls.
static bool describe_gamepad(const char *bytes, size_t size, uint32_t type, rtk_action *out) {
    uint32_t index = AT(uint8_t, 12);
    bool is_down = type == JOY_DOWN || type == PAD_DOWN;
    bool is_button = is_down || type == JOY_UP || type == PAD_UP;
    uint32_t group = is_button && !is_down ? type - 1 : type;
    uint32_t control = AT(uint32_t, 8) << 20 | group << 8 | index;
    char name[RTK_ACTION_WORDS];
    snprintf(name, sizeof name, "%s %u",
             is_button          ? "button"
             : type == JOY_HAT  ? "hat"
             : type == JOY_BALL ? "ball"
                                : "axis",
             index);
    if (type >= PAD_AXIS)
        rtk_name_from_list(is_button ? "A,B,X,Y,Back,Guide,Start,left stick,right stick,"
                                       "left shoulder,right shoulder,Up,Down,Left,Right"
                                     : "left X,left Y,right X,right Y,left trigger,right trigger",
                           index, name);
    const char *device = type >= PAD_AXIS ? "controller" : "joystick";
    if (is_button)
        return rtk_action_say(out, RTK_INPUT_GAMEPAD,
                              is_down ? RTK_ACTION_PRESS : RTK_ACTION_RELEASE, control,
                              "%s the %s's %s", is_down ? "press" : "release", device, name);
    return rtk_action_say(out, RTK_INPUT_GAMEPAD, RTK_ACTION_MOVE, control,
                          "move the %s's %s to %d", device, name,
                          type == JOY_HAT ? AT(uint8_t, 13) : AT(int16_t, 16));
}

static bool describe_finger(const char *bytes, size_t size, uint32_t type, rtk_action *out) {
    static const rtk_action_kind kinds[] = {RTK_ACTION_PRESS, RTK_ACTION_RELEASE, RTK_ACTION_MOVE};
    static const char *const verbs[] = {"press a finger at", "release a finger at",
                                        "move a finger to"};
    return rtk_action_say(out, RTK_INPUT_TOUCH, kinds[type - FINGER_DOWN], AT(uint32_t, 16),
                          "%s %.2f, %.2f", verbs[type - FINGER_DOWN], AT(float, 24), AT(float, 28));
}

static bool describe_window(const char *bytes, size_t size, rtk_action *out) {
    enum { RESIZED = 5, MINIMIZED = 7, FOCUS_LOST = 13, CLOSE };
    uint32_t change = AT(uint8_t, 12);
    if (change == RESIZED)
        return rtk_action_say(out, RTK_INPUT_WINDOW, RTK_ACTION_OTHER, change,
                              "resize the window to %d by %d", AT(int32_t, 16), AT(int32_t, 20));
    const char *words = change == MINIMIZED    ? "minimize the window"
                        : change == FOCUS_LOST ? "switch to another window"
                        : change == CLOSE      ? "close the window"
                                               : NULL;
    return words && rtk_action_say(out, RTK_INPUT_WINDOW, RTK_ACTION_OTHER, change, "%s", words);
}

static bool describe_event(const char *bytes, size_t size, rtk_action *out) {
    enum { TEXT_SIZE = 32, TEXT_AT = EVENT_AT + EVENT_SIZE };
    uint32_t type = AT(uint32_t, 0);
    char text[2 * TEXT_SIZE] = "";
    switch (type) {
    case QUIT: return rtk_action_say(out, RTK_INPUT_WINDOW, RTK_ACTION_OTHER, type, "quit");
    case WINDOW: return describe_window(bytes, size, out);
    case KEY_DOWN:
    case KEY_UP: return describe_key(bytes, size, type == KEY_DOWN, out);
    case TEXT_EDITING:
    case TEXT_INPUT:
        rtk_read_field(bytes, size, EVENT_AT + 12, text, TEXT_SIZE);
        return rtk_action_say(out, RTK_INPUT_KEYBOARD, RTK_ACTION_TEXT, 0, "%s \"%s\"",
                              type == TEXT_INPUT ? "type" : "compose", text);
    case MOUSE_MOTION:
        return rtk_action_say(out, RTK_INPUT_MOUSE, RTK_ACTION_MOVE, 0, "move the mouse to %d, %d",
                              AT(int32_t, 20), AT(int32_t, 24));
    case BUTTON_DOWN:
    case BUTTON_UP:
        return rtk_action_of_button(out, type == BUTTON_DOWN, AT(uint8_t, 16), AT(int32_t, 20),
                                    AT(int32_t, 24));
    case WHEEL:
        return rtk_action_say(out, RTK_INPUT_MOUSE, RTK_ACTION_OTHER, type,
                              "turn the wheel by %d, %d", AT(int32_t, 16), AT(int32_t, 20));
    case JOY_AXIS ... JOY_UP:
    case PAD_AXIS ... PAD_UP: return describe_gamepad(bytes, size, type, out);
    case FINGER_DOWN ... FINGER_MOTION: return describe_finger(bytes, size, type, out);
    case DROPPED_FILE:
    case DROPPED_TEXT:
        rtk_read_field(bytes, size, TEXT_AT, text, sizeof text - 1);
        return rtk_action_say(out, RTK_INPUT_WINDOW, RTK_ACTION_OTHER, type,
                              "drop \"%s\" on the window", text);
    default: return false;
    }
}

// What a call of the game's own has queued, such as a change of size, isn't the player's doing. But
// the call may have pumped the keyboard and the mouse too.
static bool describe_queued(const char *bytes, size_t size, rtk_action *out) {
    return describe_event(bytes, size, out) && out->device != RTK_INPUT_WINDOW;
}

// A bit for each scancode.
static void mend_keyboard(char *bytes, size_t size, const rtk_mending *mending) {
    rtk_mend_bits(bytes, size, 0, mending);
}

// A bit for each button, in 4 bytes, and then the place.
static void mend_mouse(char *bytes, size_t size, const rtk_mending *mending) {
    enum { BUTTONS = 4 };
    if (size < BUTTONS) return;
    rtk_mend_bits(bytes, BUTTONS, 1, mending);
    if (!mending->has_acted) memcpy(bytes + BUTTONS, mending->previous + BUTTONS, size - BUTTONS);
}

static void mend_modifiers(char *bytes, size_t size, const rtk_mending *mending) {
    enum { LEFT_CONTROL = 224 };
    static const uint16_t bits[] = {0x40, 0x1, 0x100, 0x400, 0x80, 0x2, 0x200, 0x800};
    uint16_t held = RTK_FIELD(uint16_t, bytes, size, 0);
    for (size_t i = 0; i < mending->unpressed_count; i++)
        if (mending->unpressed[i] - LEFT_CONTROL < RTK_COUNT(bits))
            held &= ~bits[mending->unpressed[i] - LEFT_CONTROL];
    if (size >= sizeof held) memcpy(bytes, &held, sizeof held);
}

const rtk_input_source rtk_sdl2_sources[] = {
    {"event", .has_time = true, .describe = describe_event},
    {"event from *", .has_time = true, .describe = describe_queued},
    {"keyboard", .device = RTK_INPUT_KEYBOARD, .mend = mend_keyboard},
    {"SDL_GetModState", .device = RTK_INPUT_KEYBOARD, .mend = mend_modifiers},
    {"mouse", .device = RTK_INPUT_MOUSE, .mend = mend_mouse},
    {"SDL_GetGlobalMouseState", .device = RTK_INPUT_MOUSE},
    {"SDL_GetRelativeMouseState", .device = RTK_INPUT_MOUSE, .is_relative = true},
    {"SDL_JoystickGetAxis *", .device = RTK_INPUT_GAMEPAD},
    {"SDL_JoystickGetHat *", .device = RTK_INPUT_GAMEPAD},
    {"SDL_JoystickGetButton *", .device = RTK_INPUT_GAMEPAD},
    {"SDL_JoystickGetBall *", .device = RTK_INPUT_GAMEPAD, .is_relative = true},
    {"SDL_GameControllerGetAxis *", .device = RTK_INPUT_GAMEPAD},
    {"SDL_GameControllerGetButton *", .device = RTK_INPUT_GAMEPAD},
    {0},
};
