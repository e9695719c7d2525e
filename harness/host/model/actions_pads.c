// actions_pads.c: the player's actions on a gamepad in /dev/input. An entry is one of the kernel's
// events.
#include "host/model/actions.h"

#include <linux/input.h>
#include <linux/joystick.h>

static bool say(rtk_action *out, bool is_button, uint32_t control, int value) {
    if (!is_button)
        return rtk_action_say(out, RTK_INPUT_GAMEPAD, RTK_ACTION_MOVE, control,
                              "move the gamepad's axis %u to %d", control, value);
    return rtk_action_say(out, RTK_INPUT_GAMEPAD, value ? RTK_ACTION_PRESS : RTK_ACTION_RELEASE,
                          control, "%s the gamepad's button %u", value ? "press" : "release",
                          control);
}

static bool describe_event(const char *bytes, size_t size, rtk_action *out) {
    struct input_event event = RTK_FIELD(struct input_event, bytes, size, 0);
    return size == sizeof event && (event.type == EV_KEY || event.type == EV_ABS) &&
           say(out, event.type == EV_KEY, event.code, event.value);
}

// Those that tell how the pad was as it was opened have a further bit in their type.
static bool describe_joystick(const char *bytes, size_t size, rtk_action *out) {
    struct js_event event = RTK_FIELD(struct js_event, bytes, size, 0);
    return size == sizeof event && (event.type == JS_EVENT_BUTTON || event.type == JS_EVENT_AXIS) &&
           say(out, event.type == JS_EVENT_BUTTON, event.number, event.value);
}

const rtk_input_source rtk_pad_sources[] = {
    {"pad /dev/input/event*", .describe = describe_event},
    {"pad /dev/input/js*", .describe = describe_joystick},
    {0},
};
