// headless_keyboard.c: an American keyboard, with one symbol on each key and no key down. The core
// protocol and XKEYBOARD each have their own way to describe it.
#include "subject/play/x11/headless.h"

enum { FIRST_KEY = 8, KEYS = 248, KEYBOARD = 3 };

// The codes are evdev's, plus 8.
static uint32_t symbol_of(unsigned key) {
    static const char letters[] =
        "1234567890-=\0\0qwertyuiop[]\0\0asdfghjkl;'`\0\\zxcvbnm,./\0\0\0 ";
    // Escape, Backspace, Tab, Return, Control, both Shifts, Alt, and the arrows.
    static const uint16_t others[][2] = {
        {9, 0xff1b},  {22, 0xff08}, {23, 0xff09},  {36, 0xff0d},  {37, 0xffe3},  {50, 0xffe1},
        {62, 0xffe2}, {64, 0xffe9}, {111, 0xff52}, {113, 0xff51}, {114, 0xff53}, {116, 0xff54}};
    enum { FIRST_LETTER = 10 };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i][0] == key) return others[i][1];
    return key - FIRST_LETTER < sizeof letters ? (uint8_t)letters[key - FIRST_LETTER] : 0;
}

static uint8_t *reply_on_keyboard(size_t size) {
    uint8_t *reply = rtk_x_reply(size);
    reply[1] = KEYBOARD;
    return reply;
}

// The four types of key that there must be, and then each key with its one symbol.
static void describe_map(void) {
    enum { HEADER = 40, TYPES = 4, TYPE_SIZE = 8, KEY_SIZE = 12, TYPES_SYMBOLS_AND_MODIFIERS = 7 };
    uint8_t *reply = reply_on_keyboard(HEADER + TYPES * TYPE_SIZE + KEYS * KEY_SIZE);
    reply[10] = reply[17] = FIRST_KEY;
    reply[11] = UINT8_MAX;
    reply[12] = TYPES_SYMBOLS_AND_MODIFIERS;
    reply[15] = reply[16] = TYPES;
    reply[18] = reply[20] = KEYS;
    uint8_t *at = reply + HEADER;
    for (int type = 0; type < TYPES; type++, at += TYPE_SIZE) at[4] = 1;
    for (unsigned key = FIRST_KEY; key < FIRST_KEY + KEYS; key++, at += KEY_SIZE) {
        at[4] = at[5] = at[6] = 1;
        rtk_x_set_32(at, 8, symbol_of(key));
    }
}

// The keys' names are empty, so a layer goes by their symbols.
static void describe_names(void) {
    enum { KEY_NAMES = 1 << 9 };
    uint8_t *reply = reply_on_keyboard(RTK_X_PACKET + 4 * KEYS);
    rtk_x_set_32(reply, 8, KEY_NAMES);
    reply[12] = reply[18] = FIRST_KEY;
    reply[13] = UINT8_MAX;
    reply[19] = KEYS;
}

static bool serve_xkb(const rtk_x_request *request) {
    enum { USE, SELECT_EVENTS, BELL = 3, GET_STATE, LOCK_STATE, GET_CONTROLS, GET_MAP = 8 };
    enum { GET_LIGHTS = 12, GET_NAMED_LIGHT = 15, GET_NAMES = 17, CLIENT_FLAGS = 21 };
    uint8_t *reply;
    switch (request->detail) {
    case USE:
        reply = rtk_x_reply(0);
        reply[1] = reply[8] = 1;
        break;
    case GET_STATE:
    case GET_LIGHTS:
    case GET_NAMED_LIGHT: reply_on_keyboard(0); break;
    case GET_CONTROLS: reply_on_keyboard(92)[9] = 1; break;
    case GET_MAP: describe_map(); break;
    case GET_NAMES: describe_names(); break;
    case CLIENT_FLAGS:
        rtk_x_set_32(reply = reply_on_keyboard(0), 8, UINT8_MAX);
        rtk_x_set_32(reply, 12, rtk_x_word(request, 12));
        break;
    default:
        return request->detail == SELECT_EVENTS || request->detail == BELL ||
               request->detail == LOCK_STATE;
    }
    return true;
}

bool rtk_x_serve_keyboard(const rtk_x_request *request, bool is_xkb) {
    enum { QUERY_KEYMAP = 44, GET_MAPPING = 101, GET_CONTROL = 103, GET_POINTER_CONTROL = 106 };
    enum { GET_BUTTONS = 117, GET_MODIFIERS = 119 };
    if (is_xkb) return serve_xkb(request);
    unsigned first = rtk_x_half(request, 4) & UINT8_MAX, count = rtk_x_half(request, 4) >> 8;
    uint8_t *reply;
    switch (request->opcode) {
    case QUERY_KEYMAP: rtk_x_reply(40); break;
    case GET_CONTROL: rtk_x_reply(52); break;
    case GET_POINTER_CONTROL: memcpy(rtk_x_reply(0) + 8, (uint16_t[]){1, 1}, 4); break;
    case GET_MAPPING:
        (reply = rtk_x_reply(RTK_X_PACKET + 4 * (size_t)count))[1] = 1;
        for (size_t i = 0; i < count; i++)
            rtk_x_set_32(reply, RTK_X_PACKET + 4 * i, symbol_of(first + (unsigned)i));
        break;
    case GET_BUTTONS:
        (reply = rtk_x_reply(40))[1] = 5;
        memcpy(reply + RTK_X_PACKET, (uint8_t[]){1, 2, 3, 4, 5}, 5);
        break;
    case GET_MODIFIERS: // Shift, no Lock, Control and Alt.
        (reply = rtk_x_reply(40))[1] = 1;
        memcpy(reply + RTK_X_PACKET, (uint8_t[]){50, 0, 37, 64}, 4);
        break;
    default: return false;
    }
    return true;
}
