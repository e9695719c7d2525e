// configure.c: merges the settings of one run. A variant overrides the file, and the command line
// overrides both.
#include <string.h>

#include "common/scenario/parser.h"

enum { DEFAULT_RUNS = 1000 };

typedef struct merge {
    const rtk_selection *selection;
    rtk_config config;
    int64_t *constants;
    bool *defined;
} merge;

static size_t find_name(rtk_parser *p, rtk_name_list names, const char *noun, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0) return i;
    rtk_refuse_unknown(p, RTK_NOWHERE, noun, name, RTK_NAME_WORDS(names));
}

static void apply(merge *m, const rtk_settings *settings) {
    rtk_config *config = &m->config;
    config->at = settings->at;
    if (settings->engine_at.line) config->engine = settings->engine;
    if (settings->schedule_at.line) config->schedule = settings->schedule;
    if (settings->runs_at.line) config->runs = settings->runs;
    if (settings->faults_at.line) config->spawn_may_fail = settings->spawn_may_fail;
    if (settings->expect_at.line) {
        config->expected = settings->expected.items;
        config->expected_count = settings->expected.count;
    }
    for (size_t i = 0; i < settings->constants.count; i++) {
        const rtk_constant_setting *constant = &settings->constants.items[i];
        m->constants[constant->index] = constant->value;
        m->defined[constant->index] = true;
    }
}

static void apply_file(rtk_parser *p, void *context) {
    merge *m = context;
    const rtk_scenario *scenario = p->scenario;
    m->config = (rtk_config){.engine = RTK_DEFAULT_ENGINE, .runs = DEFAULT_RUNS};
    m->constants = rtk_parser_alloc(p, scenario->constants.count * sizeof *m->constants);
    m->defined = rtk_parser_alloc(p, scenario->constants.count * sizeof *m->defined);
    m->config.constants = m->constants;
    apply(m, &scenario->settings[0]);
    if (!m->selection->variant) return;
    size_t index = find_name(p, scenario->variants, "variant", m->selection->variant);
    m->config.variant = scenario->variants.items[index];
    apply(m, &scenario->settings[index + 1]);
}

static void end_option(rtk_parser *p, const char *form) {
    p->token.starts_line = false;
    if (p->token.type != RTK_TOKEN_END) rtk_refuse_token(p, "nothing more", form);
}

static void apply_engine(rtk_parser *p, void *context) {
    merge *m = context;
    m->config.engine = rtk_parse_engine_choice(p);
    end_option(p, "--engine NAME,OPTION=VALUE,...");
}

static void apply_set(rtk_parser *p, void *context) {
    static const char form[] = "--set NAME=N, where N is a plain number";
    merge *m = context;
    const char *name = rtk_parse_name(p, "a name", form)->name;
    size_t index = find_name(p, p->scenario->constants, "const", name);
    if (!rtk_parser_accept(p, "=")) rtk_refuse_token(p, "'='", form);
    m->constants[index] = rtk_parse_integer(p, INT64_MIN, form);
    m->defined[index] = true;
    end_option(p, form);
}

// An option is read by the file's own grammar, but has no place in the file.
static bool apply_option(rtk_scenario *scenario, const char *option, const char *value,
                         void (*parse)(rtk_parser *, void *), merge *m, rtk_error *error) {
    rtk_parser parser = {.scenario = scenario, .error = error};
    if (rtk_parser_run(&parser, value, strlen(value), parse, m)) return true;
    rtk_error inner = *error;
    rtk_fail(error, NULL, RTK_NOWHERE, "%s %.200s: %s", option, value, inner.cause);
    return rtk_hint(error, "%s", inner.hint);
}

static bool check_constants(const rtk_scenario *scenario, const merge *m, rtk_error *error) {
    for (size_t i = 0; i < scenario->constants.count; i++) {
        rtk_position at = scenario->constant_reads[i];
        if (m->defined[i] || !at.line) continue;
        const char *name = scenario->constants.items[i], *variant = m->config.variant;
        if (variant)
            rtk_fail(error, scenario->path, at, "the const '%s' has no value in the variant '%s'",
                     name, variant);
        else
            rtk_fail(error, scenario->path, at, "the const '%s' has a value only in variants",
                     name);
        return rtk_hint(error,
                        "add 'const %s = N' at the top level, pass --set %s=N, or choose a "
                        "--variant that sets it",
                        name, name);
    }
    return true;
}

bool rtk_scenario_configure(rtk_scenario *scenario, const rtk_selection *selection, rtk_config *out,
                            rtk_error *error) {
    const rtk_selection nothing = {0};
    if (!selection) selection = &nothing;
    merge m = {.selection = selection};
    rtk_parser parser = {.scenario = scenario, .path = scenario->path, .error = error};
    if (!rtk_parser_run(&parser, "", 0, apply_file, &m)) return false;
    if (selection->engine &&
        !apply_option(scenario, "--engine", selection->engine, apply_engine, &m, error))
        return false;
    for (size_t i = 0; i < selection->set_count; i++)
        if (!apply_option(scenario, "--set", selection->sets[i], apply_set, &m, error))
            return false;
    if (!check_constants(scenario, &m, error)) return false;
    // A schedule with `fails spawn` can only be followed if spawns may fail.
    for (size_t i = 0; i < m.config.schedule.count; i++)
        m.config.spawn_may_fail |= m.config.schedule.lines[i].verb == RTK_SCHEDULE_FAILS;
    *out = m.config;
    return true;
}
