// engine.c: takes the adapter's description of its engine, and refuses what that can't play.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/stream/records.h"
#include "player/player.h"

rtk_adapter rtk_player_engine;

static const rtk_engine_setting *setting;

void rtk_unsupported(const char *what, const char *format, ...) {
    char lack[RTK_MAX_MESSAGE / 2], reason[RTK_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lack, sizeof lack, format, arguments);
    va_end(arguments);
    snprintf(reason, sizeof reason, "%s needs %s in the adapter", what, lack);
    rtk_script_give_up(reason);
}

void rtk_player_give_up(const char *reason) {
    rtk_script_give_up(reason);
}

static void check_members(void) {
    const struct {
        bool is_set;
        const char *name;
    } required[] = {
        {rtk_player_engine.create_game, "create_game"},
        {rtk_player_engine.tick, "tick"},
        {rtk_player_engine.create, "create"},
        {rtk_player_engine.destroy, "destroy"},
        {rtk_player_engine.add, "add"},
        {rtk_player_engine.remove, "remove"},
    };
    for (size_t i = 0; i < RTK_COUNT(required); i++)
        if (!required[i].is_set) rtk_unsupported("every scenario", "`%s`", required[i].name);
    if (rtk_player_engine.clear && !rtk_player_engine.contains)
        rtk_unsupported("`clear`", "`contains` too");
}

void rtk_engine_load(const rtk_engine_setting *engine) {
    // An adapter that was compiled against a later header may set members past the known ones.
    static struct {
        rtk_adapter known;
        char later[1024];
    } room;
    setting = engine;
    rtk_adapter_setup(&room.known);
    for (size_t i = 0; i < sizeof room.later; i++)
        if (room.later[i])
            rtk_script_give_up("the adapter sets a member from a later version of retake");
    rtk_player_engine = room.known;
    if (!rtk_player_engine.cues) rtk_player_engine.cues = RTK_CUE_UPDATE | RTK_CUE_DRAW;
    check_members();
}

const char *rtk_player_setting(const char *name) {
    if (strcmp(name, "engine") == 0) return setting->name;
    if (strcmp(name, "step") == 0) return setting->variable_step ? "variable" : "fixed";
    if (strcmp(name, "lock") == 0) return setting->lock;
    if (strcmp(name, "nulling") == 0) return setting->nulling ? "1" : "0";
    return NULL;
}
