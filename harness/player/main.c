// main.c: plays the scenario that the host has sent, from its settings to its leak check.
#include <stdarg.h>
#include <string.h>

#include "common/stream/records.h"
#include "player/player.h"

rtk_player_state rtk_player;

static void report(rtk_verdict kind, const void *object, const char *format, va_list arguments) {
    char message[RTK_MAX_MESSAGE];
    vsnprintf(message, sizeof message, format, arguments);
    rtk_script_report(kind, object, message);
}

void rtk_complain(rtk_verdict kind, const void *object, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(kind, object, format, arguments);
    va_end(arguments);
}

void rtk_crash(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(RTK_CRASH, NULL, format, arguments);
    va_end(arguments);
    rtk_script_stop();
}

static rtk_selection read_arguments(int argc, char **argv) {
    const char **sets = rtk_alloc((size_t)argc * sizeof *sets);
    rtk_selection selection = {.sets = sets};
    for (int i = 1; i + 1 < argc; i += 2) {
        if (strcmp(argv[i], "--variant") == 0) selection.variant = argv[i + 1];
        if (strcmp(argv[i], "--engine") == 0) selection.engine = argv[i + 1];
        if (strcmp(argv[i], "--set") == 0) sets[selection.set_count++] = argv[i + 1];
    }
    return selection;
}

static void release_variables(void) {
    // A `free` hook may fill a variable that was emptied already.
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < rtk_player.scenario->variables.count; i++) {
            rtk_value *cell = &rtk_player.variables[i], held = *cell;
            if (held.type != RTK_VALUE_STRONG && held.type != RTK_VALUE_LIST) continue;
            *cell = RTK_NONE;
            rtk_script_acquire(cell);
            rtk_script_changed();
            rtk_release(held);
            again = true;
        }
    }
}

static void play(const rtk_scenario *scenario, const rtk_config *config) {
    rtk_player = (rtk_player_state){
        .scenario = scenario,
        .constants = config->constants,
        .spawn_may_fail = config->spawn_may_fail,
        .game_thread = pthread_self(),
        .variables = rtk_alloc(scenario->variables.count * sizeof(rtk_value)),
        .live = rtk_alloc(scenario->kind_count * sizeof(uint64_t)),
    };
    rtk_engine_load(&config->engine);
    rtk_script_begin(config->schedule, rtk_player_engine.names_its_windows);
    for (size_t i = 0; i < scenario->variables.count; i++)
        rtk_probe_label(&rtk_player.variables[i], scenario->variables.items[i]);
    rtk_script_set_census(rtk_census_take);
    rtk_strands_open();
    rtk_stage_open();

    rtk_run_apart(scenario->main, NULL);

    rtk_stage_close();
    release_variables();
    // A thread that is still running may be using the arena's objects.
    if (!rtk_player.unjoined_threads) rtk_actor_arena_reset();
    // A thread that is still running would find the game gone, which is not its fault.
    if (!rtk_player.unjoined_threads && rtk_player_engine.destroy_game)
        rtk_player_engine.destroy_game(rtk_player.game);
    rtk_actor_arena_check_leaks();
    rtk_script_check_leaks();
}

int main(int argc, char **argv) {
    size_t size;
    const char *text = rtk_script_text(&size);
    if (!text) {
        fprintf(stderr, "%s: error: this program plays scenarios for retake\n", argv[0]);
        fprintf(stderr, "  hint: try `retake run FILE.scn --player %s`\n", argv[0]);
        return 2;
    }
    static rtk_error error;
    static rtk_config config;
    static rtk_selection selection;
    selection = read_arguments(argc, argv);
    rtk_scenario *scenario = rtk_scenario_parse("scenario", text, size, &error);
    // The host has parsed it too, so only a player of another version can fail here.
    if (!scenario || !rtk_scenario_configure(scenario, &selection, &config, &error))
        rtk_script_give_up(error.cause);
    play(scenario, &config);
    return 0;
}
