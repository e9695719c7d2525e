// options.c: reads options and operands in any order, and names the mistake in a bad one.
#include "host/cli/options.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/suggest.h"
#include "common/base/verdict.h"
#include "common/strategies.h"
#include "common/stream/stream.h"
#include "host/base/paths.h"
#include "host/cli/numbers.h"
#include "host/golden/limits.h"
#include "host/known/ledger.h"
#include "host/supervise/environment.h"
#include "host/target/from.h"
#include <assert.h>

typedef struct option option;
typedef bool reader(const option *it, const char *value, rtk_options *out, rtk_error *error);

struct option {
    const char *name, *value_name; // The second is NULL for a flag.
    reader *read;
    size_t field;
    const char *help;
    uint64_t least, most;       // Of a number. A `most` of 0: no limit.
    const char *const *choices; // Ends with NULL.
    const char *short_name;
};

static void *field_of(const option *it, rtk_options *options) {
    return (char *)options + it->field;
}

static bool read_flag(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    if (value) return rtk_fail(error, NULL, RTK_NOWHERE, "%s takes no value", it->name);
    *(bool *)field_of(it, out) = true;
    return true;
}

static bool read_text(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    (void)error;
    *(const char **)field_of(it, out) = value;
    return true;
}

static bool read_item(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    (void)error;
    rtk_strings *list = field_of(it, out);
    RTK_PUSH(list, value);
    return true;
}

static bool read_limit(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    return rtk_limit_check(value, error) && read_item(it, value, out, error);
}

static bool read_variable(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    const char *variable = strchr(value, '=') ? value : rtk_environment_find(value);
    if (!variable || variable[0] == '=') {
        rtk_fail(error, NULL, RTK_NOWHERE, "%s %s: no such variable is set", it->name, value);
        return rtk_hint(error, "give NAME=VALUE, or the name of a variable that is exported");
    }
    rtk_environment_set(&out->spec.environment, variable);
    return true;
}

static bool read_suppressions(const option *it, const char *value, rtk_options *out,
                              rtk_error *error) {
    return rtk_ledger_read(field_of(it, out), value, error);
}

static bool read_new_suppressions(const option *it, const char *value, rtk_options *out,
                                  rtk_error *error) {
    return rtk_ledger_write_to(field_of(it, out), value, error);
}

static bool refuse_value(const option *it, const char *value, rtk_error *error) {
    return rtk_fail(error, NULL, RTK_NOWHERE, "%s can't be '%s'", it->name, value);
}

// `names` ends with NULL.
static bool refuse_name(const option *it, const char *value, const char *const *names,
                        rtk_error *error) {
    rtk_suggestion suggestion = {.word = value};
    rtk_text all = {0};
    for (; *names; names++) {
        rtk_suggest(&suggestion, *names);
        rtk_text_printf(&all, "%s%s", all.size ? ", " : "", *names);
    }
    refuse_value(it, value, error);
    if (suggestion.best)
        rtk_hint(error, "did you mean '%s'?", suggestion.best);
    else
        rtk_hint(error, "choose from %s", rtk_text_string(&all));
    rtk_text_free(&all);
    return false;
}

static bool read_choice(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    for (const char *const *choice = it->choices; *choice; choice++)
        if (strcmp(*choice, value) == 0) return read_text(it, value, out, error);
    return refuse_name(it, value, it->choices, error);
}

static bool read_kinds(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    const char *kinds[RTK_VERDICT_COUNT + 1] = {0};
    for (rtk_verdict kind = RTK_FIRST_FINDING_KIND; kind < RTK_VERDICT_COUNT; kind++)
        kinds[kind - RTK_FIRST_FINDING_KIND] = rtk_verdict_name(kind);
    char *copy = rtk_strdup(value), *rest = copy;
    bool ok = true;
    for (const char *name; ok && (name = strsep(&rest, ",")) != NULL;) {
        rtk_verdict kind = RTK_OK;
        if (rtk_verdict_parse(name, &kind) && rtk_verdict_is_finding(kind))
            out->spec.plan.ignored |= RTK_VERDICT_BIT(kind);
        else
            ok = refuse_name(it, name, kinds, error);
    }
    free(copy);
    return ok;
}

static bool read_causes(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    const char *names[RTK_CAUSE_COUNT + 1] = {"all"};
    for (rtk_cause cause = RTK_CAUSE_SCHEDULE; cause < RTK_CAUSE_COUNT; cause++)
        names[cause] = rtk_cause_name(cause);
    char *copy = rtk_strdup(value), *rest = copy;
    bool ok = true;
    for (const char *name; ok && (name = strsep(&rest, ",")) != NULL;) {
        size_t index = 0;
        while (names[index] && strcasecmp(names[index], name) != 0) index++;
        ok = names[index] || refuse_name(it, name, names, error);
        out->spec.plan.causes |= index ? RTK_CAUSE_BIT(index) : RTK_ALL_CAUSES;
    }
    free(copy);
    return ok;
}

static bool read_number(const option *it, bool (*parse)(const char *, uint64_t *),
                        const char *value, rtk_options *out, rtk_error *error) {
    uint64_t *number = field_of(it, out);
    return (parse(value, number) && *number >= it->least && (!it->most || *number <= it->most)) ||
           refuse_value(it, value, error);
}

static bool read_count(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    return read_number(it, rtk_parse_count, value, out, error) ||
           rtk_hint(error, "give a whole number from %" PRIu64 " to %" PRIu64, it->least,
                    it->most ? it->most : UINT64_MAX);
}

static bool read_duration(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    return read_number(it, rtk_parse_duration, value, out, error) ||
           rtk_hint(error, "give a time%s, such as 250ms, 30s or 5m", it->least ? " above 0" : "");
}

static bool read_size(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    return read_number(it, rtk_parse_size, value, out, error) ||
           rtk_hint(error, "give a size from %" PRIu64 "M to %" PRIu64 "G, such as 512M",
                    it->least >> 20, it->most >> 30);
}

static bool read_shard(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    char *copy = rtk_strdup(value), *count = copy;
    uint64_t number = 0;
    bool ok = rtk_parse_count(strsep(&count, "/"), &number) && count &&
              rtk_parse_count(count, &out->shards) && number >= 1 && number <= out->shards &&
              out->shards <= it->most;
    free(copy);
    out->shard = number - 1;
    if (ok) return true;
    refuse_value(it, value, error);
    return rtk_hint(error, "give I/N, such as 2/4, with I from 1 to N and N up to %" PRIu64,
                    it->most);
}

// The field is a uint64_t, and gets the word's index among the choices.
static bool read_word(const option *it, const char *value, rtk_options *out, rtk_error *error) {
    uint64_t *index = field_of(it, out);
    for (*index = 0; it->choices[*index]; ++*index)
        if (strcmp(it->choices[*index], value) == 0) return true;
    return refuse_name(it, value, it->choices, error);
}

static const char *const formats[] = {"text", "json", "schedule", "perfetto", "html", "png", NULL};

// Filled in by complete_table.
#define ONE_MORE(...) +1 // NOLINT(bugprone-macro-parentheses)
static const char *offered_strategies[1 RTK_STRATEGIES(ONE_MORE)];
static char strategy_help[256];

#define OPTION(name_, value, reader_, member, ...)                  \
    {                                                               \
        .name = (name_), .value_name = (value), .read = (reader_),  \
        .field = offsetof(rtk_options, member), .help = __VA_ARGS__ \
    }

// complete_table adds a row for each setting.
static option options[RTK_OPT_COUNT] = {
    [RTK_OPT_GOOD] = OPTION("--good", "REV", read_text, good, "a commit without the finding"),
    [RTK_OPT_BAD] = OPTION("--bad", "REV", read_text, bad, "a later commit that has it"),
    [RTK_OPT_BUILD] =
        OPTION("--build", "CMD", read_text, build, "the shell command that builds a commit"),
    [RTK_OPT_CARRY] = OPTION("--carry", "PATH", read_item, carried,
                             "copy this from your checkout into each commit"),
    [RTK_OPT_PATCH] = OPTION("--patch", "FILE", read_item, patches, "apply this to each commit"),
    [RTK_OPT_VARIANT] = OPTION("--variant", "NAME", read_text, spec.variant, "take this variant"),
    [RTK_OPT_ENGINE] = OPTION("--engine", "ENGINE", read_text, spec.engine,
                              "use this engine, with any options: cna,lock=none"),
    [RTK_OPT_SET] = OPTION("--set", "NAME=N", read_item, spec.sets, "give a `const` another value"),
    [RTK_OPT_PLAYER] = OPTION("--player", "EXE", read_text, spec.player,
                              "play scenarios on your own engine, linked into this file"),
    [RTK_OPT_ENV] = OPTION("--env", "NAME[=VALUE]", read_variable, spec.environment,
                           "give a program this variable, and record it for replays"),
    [RTK_OPT_FRAME_AT] = OPTION("--frame-at", "FUNCTION", read_item, spec.plan.frame_at,
                                "each call of this function is a frame"),
    [RTK_OPT_TRACE] = OPTION("--trace", "PATTERN", read_item, spec.plan.traced,
                             "log the calls of these functions, such as '*::Update'"),
    [RTK_OPT_FROM] = OPTION("--from", "FILE.db", read_text, spec.from,
                            "take the target and its input from this recording"),
    [RTK_OPT_INPUTS_ONLY] = OPTION("--inputs-only", NULL, read_flag, spec.inputs_only,
                                   "give a play's input to a rebuilt game, without its schedule"),
    [RTK_OPT_GOLDEN] = OPTION("--golden", "FILE", read_text, golden, "a program's golden"),
    [RTK_OPT_ONLY] = OPTION("--only", "LIMIT", read_limit, spec.limits,
                            "limit the golden: events=A,B or kinds=A,B or frames=N-M"),
    [RTK_OPT_GOLDENS] = OPTION("--goldens", "DIR", read_text, goldens,
                               "where the goldens are (default: beside scenarios/)"),
    [RTK_OPT_UPDATE] = OPTION("--update", NULL, read_flag, update,
                              "write goldens that changed, and delete orphaned ones"),
    [RTK_OPT_FILTER] = OPTION("--filter", "GLOB", read_item, filters,
                              "only the tests with such a name; may be repeated"),
    [RTK_OPT_LIST] =
        OPTION("--list", NULL, read_flag, list, "print the tests' names, and search none"),
    [RTK_OPT_JUNIT] =
        OPTION("--junit", "FILE", read_text, junit, "also write the results as JUnit XML"),
    [RTK_OPT_JOBS] = OPTION("--jobs", "N", read_count, jobs,
                            "processes to run at once (default: one a core)", 1, 1024),
    [RTK_OPT_SHARD] =
        OPTION("--shard", "I/N", read_shard, shard, "do only part I of N of the work", 1, 1000000),
    [RTK_OPT_RUN] = OPTION("--run", "ID", read_count, spec.run,
                           "which of the recording's runs (default: the newest)", 1, INT64_MAX),
    [RTK_OPT_OBJECT] =
        OPTION("--object", "NAME", read_text, object, "only this object's events and findings"),
    [RTK_OPT_FORMAT] = OPTION("--format", "FORMAT", read_choice, format,
                              "text (default), json, perfetto, html or png", .choices = formats),
    [RTK_OPT_OUTPUT] =
        OPTION("--output", "FILE", read_text, output, "write to this file", .short_name = "-o"),
    [RTK_OPT_RUNS] = OPTION("--runs", "N", read_count, runs,
                            "schedules to try (default: the scenario's `runs`, or 1000)", 1),
    [RTK_OPT_TIME] = OPTION("--time", "TIME", read_duration, time_ns,
                            "search for this long, such as 30s or 5m", 1),
    [RTK_OPT_STRATEGY] = OPTION("--strategy", "NAME", read_choice, spec.plan.strategy,
                                strategy_help, .choices = offered_strategies),
    [RTK_OPT_VARY] = OPTION("--vary", "CAUSE,...", read_causes, spec.plan.causes,
                            "seek a desync by schedule, address, clock, uninitialized or all"),
    [RTK_OPT_EXHAUSTIVE] = OPTION("--exhaustive", NULL, read_flag, exhaustive,
                                  "try every schedule that can make a difference"),
    [RTK_OPT_PREEMPTIONS] =
        OPTION("--preemptions", "N", read_count, preemptions,
               "with --exhaustive, only schedules with at most N preemptions", 0, 1000000),
    [RTK_OPT_KEEP_GOING] = OPTION("--keep-going", NULL, read_flag, keep_going,
                                  "collect every distinct finding, not only the first"),
    [RTK_OPT_EVERY_RUN] = OPTION("--every-run", NULL, read_flag, every_run,
                                 "use the whole budget, even if there is only one schedule"),
    [RTK_OPT_NO_SHRINK] = OPTION("--no-shrink", NULL, read_flag, no_shrink,
                                 "record a failing schedule as it was found"),
    [RTK_OPT_BACKEND] =
        OPTION("--backend", "NAME", read_word, spec.backend,
               "auto (default), threads, fork or fibers", .choices = rtk_backend_names),
    [RTK_OPT_REAL_FILES] = OPTION("--real-files", NULL, read_flag, spec.real_files,
                                  "let every run change the real files, in one job"),
    [RTK_OPT_IGNORE] = OPTION("--ignore", "KIND,...", read_kinds, spec.plan.ignored,
                              "pass over findings of these kinds"),
    [RTK_OPT_SUPPRESSIONS] = OPTION("--suppressions", "FILE", read_suppressions, spec.plan,
                                    "pass over the findings that this file names"),
    [RTK_OPT_WRITE_SUPPRESSIONS] =
        OPTION("--write-suppressions", "FILE", read_new_suppressions, spec.plan,
               "add a rule for each finding to this file, and go on"),
    [RTK_OPT_GDB] =
        OPTION("--gdb", NULL, read_flag, spec.gdb, "debug it in gdb, forwards and backwards"),
    [RTK_OPT_WATCH] = OPTION("--watch", NULL, read_flag, watch, "show a play in a window"),
    [RTK_OPT_PICTURES] = OPTION("--pictures", "DIR", read_text, pictures,
                                "write each frame's picture there, such as 000123.png"),
    [RTK_OPT_VIDEO] = OPTION("--video", "FILE", read_text, video, "encode the frames, with ffmpeg"),
    [RTK_OPT_GDB_SERVER] = OPTION("--gdb-server", NULL, read_flag, spec.gdb_server,
                                  "serve an editor's gdb on standard input and output"),
    [RTK_OPT_VALUE] = OPTION("--value", "EXPR", read_text, value,
                             "tell each change of a global, or of a part that one leads to"),
    [RTK_OPT_CHECKPOINT_MEMORY] =
        OPTION("--checkpoint-memory", "SIZE", read_size, spec.checkpoint_memory,
               "the most memory for going back (default: 2G)", 1 << 20, UINT64_C(1) << 40),
    [RTK_OPT_FRAME] =
        OPTION("--frame", "N", read_count, spec.frame,
               "the frame at which --gdb, the pictures or --from's search start", 1, UINT32_MAX),
    [RTK_OPT_DB] = OPTION("--db", "FILE", read_text, spec.db, "the recording to add to"),
    [RTK_OPT_TIMEOUT] = OPTION("--timeout", "TIME", read_duration, spec.timeout_ns,
                               "give up after this long without progress (default: 10s)", 1),
    [RTK_OPT_JSON] = OPTION("--json", NULL, read_flag, json, "print one JSON object"),
    [RTK_OPT_HELP] = OPTION("--help", NULL, read_flag, help, "print this help", .short_name = "-h"),
};

static const option *listed[RTK_OPT_COUNT]; // In the order of --help.

static option option_for(const rtk_setting *setting) {
    static const option by_unit[] = {
        [RTK_UNIT_COUNT] = {.value_name = "N", .read = read_count},
        [RTK_UNIT_DURATION] = {.value_name = "TIME", .read = read_duration},
        [RTK_UNIT_SIZE] = {.value_name = "SIZE", .read = read_size},
        [RTK_UNIT_WORD] = {.value_name = "NAME", .read = read_word},
    };
    option it = by_unit[setting->unit];
    it.name = setting->option;
    it.field = offsetof(rtk_options, spec.plan) + setting->offset;
    it.help = setting->help;
    it.choices = setting->words;
    it.least = setting->least;
    it.most = setting->most;
    return it;
}

// The help reads "mix (default), random or hold".
static void offer_strategies(void) {
#define NAME_IF_OFFERED(name, learns, is_offered) (is_offered) ? #name : NULL,
    static const char *const names[] = {RTK_STRATEGIES(NAME_IF_OFFERED)};
    size_t count = 0;
    for (size_t i = 0; i < RTK_COUNT(names); i++)
        if (names[i]) offered_strategies[count++] = names[i];
    for (size_t i = 0; i < count; i++) {
        const char *name = offered_strategies[i], *joint = i + 1 < count ? ", " : " or ";
        size_t used = strlen(strategy_help);
        snprintf(strategy_help + used, sizeof strategy_help - used, "%s%s%s", i ? joint : "", name,
                 strcmp(name, RTK_STRATEGY_MIX) == 0 ? " (default)" : "");
    }
}

// Takes in the tables of settings and of strategies, on the first call.
static void complete_table(void) {
    if (listed[0]) return;
    offer_strategies();
    size_t count = 0;
    for (const option *it = options + RTK_SETTING_COUNT; it < options + RTK_OPT_COUNT; it++) {
        for (size_t i = 0; i < RTK_SETTING_COUNT; i++) {
            const char *next = rtk_run_settings[i].listed_before;
            if (strcmp(next ? next : "--json", it->name) != 0) continue;
            options[i] = option_for(&rtk_run_settings[i]);
            listed[count++] = &options[i];
        }
        listed[count++] = it;
    }
    assert(count == RTK_OPT_COUNT); // Or some `listed_before` names no option.
}

static rtk_option_set bit_of(const option *it) {
    return (rtk_option_set)1 << (it - options);
}

static bool is_allowed(const option *it, rtk_option_set allowed) {
    return (allowed | RTK_OPT(JSON) | RTK_OPT(HELP)) & bit_of(it);
}

static const option *find_option(const char *command, rtk_option_set allowed, const char *name,
                                 rtk_error *error) {
    rtk_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < RTK_OPT_COUNT; i++) {
        const option *it = listed[i];
        if (!is_allowed(it, allowed)) continue;
        if (strcmp(name, it->name) == 0 || (it->short_name && strcmp(name, it->short_name) == 0))
            return it;
        rtk_suggest(&suggestion, it->name);
    }
    rtk_fail(error, NULL, RTK_NOWHERE, "`retake %s` has no option '%s'", command, name);
    if (suggestion.best)
        rtk_hint(error, "did you mean '%s'?", suggestion.best);
    else
        rtk_hint(error, "`retake %s --help` lists its options", command);
    return NULL;
}

// Each option that only one kind of target has is refused with the other.
static bool check_target(const rtk_options *given, rtk_error *error) {
    bool is_program = given->spec.program.count > 0;
    rtk_option_set foreign =
        is_program
            ? RTK_OPT(VARIANT) | RTK_OPT(ENGINE) | RTK_OPT(SET) | RTK_OPT(PLAYER) | RTK_OPT(GOLDENS)
            : RTK_OPT(ENV) | RTK_OPT(GOLDEN) | RTK_OPT(ONLY) | RTK_OPTS_TRACING;
    if (given->spec.player) foreign |= RTK_OPT(ENGINE);
    if (given->good) foreign &= ~RTK_OPT(GOLDEN); // `bisect` takes a scenario's golden too.
    for (size_t i = 0; i < RTK_OPT_COUNT; i++) {
        const option *it = listed[i];
        if (!(given->given & foreign & bit_of(it))) continue;
        if (is_program)
            return rtk_fail(error, NULL, RTK_NOWHERE, "%s is for scenarios, not programs",
                            it->name);
        if (bit_of(it) == RTK_OPT(ENGINE))
            return rtk_fail(error, NULL, RTK_NOWHERE, "--engine and --player each name an engine");
        rtk_fail(error, NULL, RTK_NOWHERE, "%s is for programs, not scenarios", it->name);
        return rtk_hint(error, "end the command with -- PROGRAM ARGS...");
    }
    return true;
}

static bool read_program(char *const *words, size_t count, rtk_options *out, rtk_error *error) {
    if (count == 0 || !words[0][0])
        return rtk_fail(error, NULL, RTK_NOWHERE, "`--` needs a program after it");
    for (size_t i = 0; i < count; i++) RTK_PUSH(&out->spec.program, words[i]);
    return true;
}

// Two jobs would read each other's half-written files.
static bool limit_jobs(rtk_options *out, rtk_error *error) {
    if (!out->spec.real_files) return true;
    if (out->jobs > 1) {
        rtk_fail(error, NULL, RTK_NOWHERE, "--real-files can't be used with --jobs %" PRIu64,
                 out->jobs);
        return rtk_hint(error, "runs that share the real files must take turns; leave out --jobs");
    }
    out->jobs = 1;
    return true;
}

static bool finish(rtk_option_set allowed, rtk_options *out, rtk_error *error) {
    out->spec.given_settings = out->given & RTK_OPTS_SETTINGS;
    out->spec.names_variables = out->given & RTK_OPT(ENV);
    out->spec.patient = out->given & RTK_OPT(TIMEOUT);
    out->spec.is_built_later = out->good != NULL;
    if (out->spec.limits.count && !out->golden)
        return rtk_fail(error, NULL, RTK_NOWHERE, "--only needs --golden FILE");
    return (!(allowed & RTK_OPT(FROM)) || rtk_from_load(&out->spec, error)) &&
           check_target(out, error) && limit_jobs(out, error);
}

bool rtk_options_parse(const char *command, rtk_option_set allowed, char *const *words,
                       size_t count, rtk_options *out, rtk_error *error) {
    complete_table();
    *out = (rtk_options){
        .spec = {.plan = {.strategy = RTK_STRATEGY_MIX},
                 .timeout_ns = UINT64_C(10000000000),
                 .folder = rtk_path_absolute(".")},
        .shards = 1,
    };
    rtk_settings_set_defaults(&out->spec.plan);
    rtk_environment_keep(&out->spec.environment);
    for (size_t i = 0; i < count && !out->help; i++) {
        const char *word = words[i];
        if (word[0] != '-') {
            RTK_PUSH(&out->spec.operands, word);
            continue;
        }
        if (strcmp(word, "--") == 0 && (allowed & RTK_TAKES_PROGRAM))
            return read_program(words + i + 1, count - i - 1, out, error) &&
                   finish(allowed, out, error);
        char name[128];
        const char *equals = strchrnul(word, '='), *value = *equals ? equals + 1 : NULL;
        snprintf(name, sizeof name, "%.*s", (int)(equals - word), word);
        const option *it = find_option(command, allowed, name, error);
        if (!it) return false;
        // In `--db --json`, a forgotten value is likelier than a file of that name.
        if (it->value_name && !value && i + 1 < count && strncmp(words[i + 1], "--", 2) != 0)
            value = words[++i];
        if (it->value_name && (!value || !value[0])) {
            rtk_fail(error, NULL, RTK_NOWHERE, "%s needs a value", name);
            return rtk_hint(error, "%s %s: %s", name, it->value_name, it->help);
        }
        if (!it->read(it, value, out, error)) return false;
        out->given |= bit_of(it);
    }
    return out->help || finish(allowed, out, error);
}

void rtk_options_free(rtk_options *parsed) {
    free(parsed->spec.operands.items);
    free(parsed->spec.sets.items);
    free(parsed->spec.limits.items);
    free(parsed->spec.plan.frame_at.items);
    free(parsed->spec.plan.traced.items);
    free(parsed->carried.items);
    free(parsed->patches.items);
    free(parsed->filters.items);
    free(parsed->spec.environment.items);
    free(parsed->spec.folder);
    free(parsed->spec.plan.suppressions.items);
    rtk_ledger_free(parsed->spec.plan.ledger);
    free(parsed->spec.program.items);
    if (parsed->spec.recorded) rtk_run_free(parsed->spec.recorded);
    free(parsed->spec.recorded);
}

rtk_check_task rtk_options_check_task(const rtk_options *parsed) {
    return (rtk_check_task){
        .spec = &parsed->spec,
        .golden = parsed->golden,
        .goldens = parsed->goldens,
        .runs = parsed->runs,
        .jobs = parsed->jobs,
        .shard = parsed->shard,
        .shards = parsed->shards,
        .update = parsed->update,
        .no_shrink = parsed->no_shrink,
    };
}

bool rtk_option_form_of(size_t position, rtk_option_set allowed, rtk_option_form *out) {
    complete_table();
    const option *it = listed[position];
    *out = (rtk_option_form){(rtk_option)(it - options),
                             it->name,
                             it->help,
                             it->short_name,
                             it->value_name,
                             it->choices};
    return is_allowed(it, allowed);
}

void rtk_options_describe(rtk_option_set allowed, rtk_text *out) {
    complete_table();
    for (size_t i = 0; i < RTK_OPT_COUNT; i++) {
        const option *it = listed[i];
        if (!is_allowed(it, allowed)) continue;
        char form[64];
        snprintf(form, sizeof form, "%s%s%s %s", it->short_name ? it->short_name : "",
                 it->short_name ? ", " : "", it->name, it->value_name ? it->value_name : "");
        rtk_text_printf(out, "  %-19s %s\n", form, it->help);
    }
}
