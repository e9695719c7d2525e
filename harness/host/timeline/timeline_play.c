// timeline_play.c: a play's pictures and its player's actions, as film.js reads them.
#include "host/model/actions.h"
#include "host/timeline/timeline.h"

static void put_base64(const unsigned char *bytes, size_t size, rtk_text *out) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t count = size - at < 3 ? size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++) bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        char group[] = "====";
        for (size_t i = 0; i <= count; i++) group[i] = digits[bits >> (18 - 6 * i) & 63];
        rtk_text_puts(out, group);
    }
}

static void put_pictures(const rtk_play *play, rtk_json *json) {
    rtk_json_begin_array(json, "pictures");
    for (size_t i = 0; i < play->pictures.count; i++) {
        const rtk_kept_picture *it = &play->pictures.items[i];
        const rtk_frame *frame = rtk_play_frame(play, it->frame);
        rtk_text png = {0};
        put_base64((const unsigned char *)it->png, it->size, &png);
        rtk_json_begin_object(json, NULL);
        rtk_json_number(json, "frame", it->frame);
        rtk_json_number(json, "time_ns", frame ? frame->time_ns : 0);
        rtk_json_bool(json, "small", it->is_small);
        rtk_json_string(json, "png", rtk_text_string(&png));
        rtk_json_end_object(json);
        rtk_text_free(&png);
    }
    rtk_json_end_array(json);
}

// Each is an array: its frame, kind, device, control and words.
static void put_actions(const rtk_play *play, rtk_json *json) {
    static const char *const kinds[] = {
        [RTK_ACTION_PRESS] = "press",     [RTK_ACTION_REPEAT] = "repeat",
        [RTK_ACTION_RELEASE] = "release", [RTK_ACTION_TEXT] = "text",
        [RTK_ACTION_MOVE] = "move",       [RTK_ACTION_OTHER] = "other"};
    static const char *const devices[RTK_INPUT_DEVICES] = {[RTK_INPUT_KEYBOARD] = "keyboard",
                                                           [RTK_INPUT_MOUSE] = "mouse",
                                                           [RTK_INPUT_GAMEPAD] = "gamepad",
                                                           [RTK_INPUT_TOUCH] = "touch",
                                                           [RTK_INPUT_WINDOW] = "window"};
    rtk_actions actions = rtk_play_actions(play);
    rtk_json_begin_array(json, "actions");
    for (size_t i = 0; i < actions.count; i++) {
        const rtk_action *it = &actions.items[i];
        rtk_json_begin_array(json, NULL);
        rtk_json_number(json, NULL, it->frame);
        rtk_json_string(json, NULL, kinds[it->kind]);
        rtk_json_string(json, NULL, devices[it->device]);
        rtk_json_number(json, NULL, it->control);
        rtk_json_string(json, NULL, it->words);
        rtk_json_end_array(json);
    }
    rtk_json_end_array(json);
    free(actions.items);
}

void rtk_timeline_put_play(const rtk_play *play, rtk_json *json) {
    if (!play->is_play) return;
    rtk_json_begin_object(json, "play");
    rtk_json_number(json, "last_frame", rtk_play_last_frame(play));
    rtk_json_bool(json, "live", play->was_live);
    put_pictures(play, json);
    put_actions(play, json);
    rtk_json_end_object(json);
}
