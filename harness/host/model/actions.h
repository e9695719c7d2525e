// actions.h: the part of a play's inputs that the player did, and each such thing in words.
//
// An *action* is one event of the player's: a key goes down, the mouse moves, a letter is typed.
// The other inputs, such as the clock or a window's exposure, are not the player's doing.
//
// A game may also learn of an action by asking a device for its state. Such a source *mirrors* the
// actions: whoever leaves an action out must mend those entries too, or the game would still see
// it.
//
// Each platform layer has a file with a table of its sources, which actions.c lists.
#ifndef RTK_MODEL_ACTIONS_H
#define RTK_MODEL_ACTIONS_H

#include "host/model/play.h"

typedef enum rtk_action_kind {
    RTK_ACTION_PRESS,
    RTK_ACTION_REPEAT, // Of a key that is held.
    RTK_ACTION_RELEASE,
    RTK_ACTION_TEXT,
    RTK_ACTION_MOVE, // Of the mouse, a stick or a finger.
    RTK_ACTION_OTHER,
} rtk_action_kind;

typedef enum rtk_input_device {
    RTK_INPUT_KEYBOARD,
    RTK_INPUT_MOUSE,
    RTK_INPUT_GAMEPAD,
    RTK_INPUT_TOUCH,
    RTK_INPUT_WINDOW,
    RTK_INPUT_DEVICES,
} rtk_input_device;

enum { RTK_ACTION_WORDS = 96 };

typedef struct rtk_action {
    size_t input; // Its index among the play's inputs.
    uint32_t frame;
    rtk_action_kind kind;
    rtk_input_device device;
    uint32_t control; // Which key, button or axis. A release has the same as its press.
    // Unless a game asks otherwise, X sends a repeat as a release and a press with the same stamp.
    // Both are then of the kind REPEAT, and the press is the second half.
    uint32_t stamp; // 0 if the layer gives none.
    bool is_second_half;
    // Such as "press Ctrl+S". It may hold any bytes that the player typed.
    char words[RTK_ACTION_WORDS];
} rtk_action;

typedef RTK_ARRAY(rtk_action) rtk_actions;

// The play's actions, in order. The caller frees the items.
rtk_actions rtk_play_actions(const rtk_play *play);

// The rest is for the layers' tables, and for those who edit a play.

// What has become of one device's actions, as of the frame of a mirror's entry.
typedef struct rtk_mending {
    const char *previous; // The source's entry before this one, as mended. It has the same size.
    bool has_acted;       // One of the actions that this entry tells of is kept.
    // The controls whose latest press is left out.
    const uint32_t *unpressed;
    size_t unpressed_count;
} rtk_mending;

typedef struct rtk_input_source {
    const char *name; // With a last '*', each source whose name starts so.

    // For a source of events. Fills in the kind, the device, the control and the words. False if
    // the entry isn't the player's doing.
    bool (*describe)(const char *bytes, size_t size, rtk_action *out);

    // For a mirror of `device`. Without `mend`, an entry is kept or left out with the actions that
    // came with it. If none did, as when the game has turned events off, it is an action itself.
    void (*mend)(char *bytes, size_t size, const rtk_mending *mending);
    rtk_input_device device;
    bool is_relative; // It tells of a change, so an entry that is left out becomes the first again.

    bool has_time; // An entry starts with the virtual time at which it came, in 8 bytes.
} rtk_input_source;

// Each ends with a row that has no name.
extern const rtk_input_source rtk_sdl2_sources[], rtk_x11_sources[], rtk_pad_sources[];

// NULL for a source that tells nothing of the player.
const rtk_input_source *rtk_input_source_named(const char *name);

// A mirror's entry may come this many frames after the action that it tells of.
enum { RTK_MIRROR_LAG = 2 };

// For a `describe`. The first gives zeros for what lies past the entry's end.
void rtk_read_field(const char *bytes, size_t size, size_t offset, void *out, size_t field_size);
#define RTK_FIELD(type, bytes, size, offset)                           \
    ({                                                                 \
        type rtk_field;                                                \
        rtk_read_field(bytes, size, offset, &rtk_field, sizeof(type)); \
        rtk_field;                                                     \
    })
// Copies the name at `index` from a list with commas, unless there is none or it is empty.
void rtk_name_from_list(const char *list, uint32_t index, char out[RTK_ACTION_WORDS]);
// For a `mend`: clears the bit of each control that is unpressed. Bit 0 stands for `first`.
void rtk_mend_bits(char *bytes, size_t size, uint32_t first, const rtk_mending *mending);
// Returns true.
bool rtk_action_say(rtk_action *out, rtk_input_device device, rtk_action_kind kind,
                    uint32_t control, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
// The same, for a key and the modifiers that are held with it.
bool rtk_action_of_key(rtk_action *out, bool is_down, uint32_t control, const char *name,
                       bool control_held, bool alt_held, bool shift_held);
// The same, for a mouse's button. They count from 1: left, middle, right.
bool rtk_action_of_button(rtk_action *out, bool is_down, uint32_t button, int x, int y);

#endif
