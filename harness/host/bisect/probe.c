// probe.c: each command gets a recording of its own, which is where its findings are read from.
#include "host/bisect/probe.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/bisect/carry.h"
#include "host/bisect/submodules.h"
#include "host/cli/command.h"
#include "host/report/outcome.h"
#include "host/store/folders.h"
#include "host/store/recording.h"

#define FORMAT(it, ...) rtk_format_in(&(it)->tree->arena, __VA_ARGS__)

// The build's `retake cc` must be ours, for its program to speak our protocol.
static bool offer_self(rtk_prober *it, rtk_error *error) {
    char *self = realpath("/proc/self/exe", NULL);
    it->self = FORMAT(it, "%s", self ? self : "/proc/self/exe");
    free(self);
    const char *link = FORMAT(it, "%s/bin/retake", it->tree->scratch), *path = getenv("PATH");
    it->path = FORMAT(it, "%s/bin:%s", it->tree->scratch, path ? path : "/usr/bin:/bin");
    if (!rtk_make_folders_for(link, error)) return false;
    return symlink(it->self, link) == 0 ||
           rtk_fail(error, link, RTK_NOWHERE, "can't make this link: %s", strerror(errno));
}

static void find_binary(rtk_prober *it) {
    const rtk_options *options = it->options;
    it->binary = options->player ? options->player : options->program.items[0];
    if (!options->player && !strchr(it->binary, '/')) return;
    const char *place = rtk_tree_place_of(it->tree, it->binary);
    // Left as it is, an absolute path would name the user's own build at every commit.
    if (place) it->binary = it->product = FORMAT(it, "%s/%s", it->tree->top, place);
}

static bool write_suppressions(rtk_prober *it, rtk_error *error) {
    const rtk_strings *rules = &it->options->suppressions;
    if (!rules->count) return true;
    it->suppressions = FORMAT(it, "%s/suppressions", it->tree->scratch);
    FILE *file = fopen(it->suppressions, "we");
    for (size_t i = 0; file && i < rules->count; i++) fprintf(file, "%s\n", rules->items[i]);
    return (file && fclose(file) == 0) ||
           rtk_fail(error, it->suppressions, RTK_NOWHERE, "can't write this: %s", strerror(errno));
}

bool rtk_prober_open(rtk_prober *out, const rtk_options *options, rtk_tree *tree,
                     rtk_error *error) {
    *out = (rtk_prober){.options = options, .tree = tree};
    find_binary(out);
    for (size_t i = 0; i < options->carried.count; i++)
        if (!rtk_carry_keep(tree, options->carried.items[i], error)) return false;
    if (options->operands.count) {
        out->scenario = FORMAT(out, "%s/test.scn", tree->scratch);
        if (!rtk_copy_file(options->operands.items[0], out->scenario, error)) return false;
    }
    if (options->from) {
        char *play = rtk_path_absolute(options->from);
        out->play = FORMAT(out, "%s", play);
        free(play);
    }
    return offer_self(out, error) && write_suppressions(out, error);
}

static const char *build(rtk_prober *it) {
    rtk_child shell = {.folder = it->tree->folder, .path = it->path, .one_stream = true};
    const char *command = it->options->build;
    rtk_text failure = {0};
    if (command && !rtk_child_run(&shell, (const char *[]){"/bin/sh", "-c", command, NULL}))
        rtk_text_printf(&failure, "the build failed with status %d\n", shell.status);
    else if (it->product && access(it->product, F_OK) != 0)
        rtk_text_printf(&failure, "%s %s\n", command ? "the build didn't make" : "there is no",
                        it->product);
    if (failure.size) rtk_output_format(&shell.out, &failure);
    const char *kept = failure.size ? FORMAT(it, "%s", failure.bytes) : NULL;
    rtk_text_free(&failure);
    rtk_child_free(&shell);
    return kept;
}

bool rtk_probe_build(rtk_prober *it, const char *commit, const char **failure, rtk_error *error) {
    if (!rtk_tree_checkout(it->tree, commit, error)) return false;
    if (!rtk_submodules_follow(it->tree, error)) {
        *failure = FORMAT(it, "%s", error->cause);
        return true;
    }
    if (!rtk_carry_in(it->tree, error)) return false;
    *failure = build(it);
    return true;
}

// With the `=`, a value may start with dashes.
static void add_text(rtk_prober *it, rtk_strings *words, const char *name, const char *value) {
    if (value) RTK_PUSH(words, FORMAT(it, "%s=%s", name, value));
}

static void add_number(rtk_prober *it, rtk_strings *words, const char *name, uint64_t value,
                       const char *unit) {
    RTK_PUSH(words, FORMAT(it, "%s=%" PRIu64 "%s", name, value, unit));
}

// What a replay takes from its recording.
static void add_settings(rtk_prober *it, rtk_strings *words, uint32_t ignored) {
    const rtk_options *options = it->options;
    if (it->scenario) RTK_PUSH(words, it->scenario);
    add_text(it, words, "--variant", options->variant);
    add_text(it, words, "--suppressions", it->suppressions);
    for (size_t i = 0; i < options->sets.count; i++)
        add_text(it, words, "--set", options->sets.items[i]);
    for (size_t i = 0; !it->scenario && i < options->environment.count; i++)
        add_text(it, words, "--env", options->environment.items[i]);
    for (rtk_verdict kind = 0; kind < RTK_VERDICT_COUNT; kind++)
        if ((ignored | options->ignored) & RTK_VERDICT_BIT(kind))
            add_text(it, words, "--ignore", rtk_verdict_name(kind));
    if (options->frames) add_number(it, words, "--frames", options->frames, "");
    if (options->given & RTK_OPT(BACKEND))
        add_text(it, words, "--backend", rtk_backend_names[options->backend]);
    add_number(it, words, "--slack", options->slack_ns, "ns");
    if (options->given & RTK_OPT(MAX_STEPS))
        add_number(it, words, "--max-steps", options->max_steps, "");
    if (options->given & RTK_OPT(MAX_EVENTS))
        add_number(it, words, "--max-events", options->max_events, "");
    if (options->given & RTK_OPT(MAX_MEMORY))
        add_number(it, words, "--max-memory", options->max_memory, "");
    if (options->given & RTK_OPT(CORES)) add_number(it, words, "--cores", options->cores, "");
    if (!options->recorded) return;
    add_text(it, words, "--from", it->play);
    add_number(it, words, "--run", (uint64_t)options->recorded->id, "");
}

// The `reason` in a command's JSON, or NULL. SQLite has the parser that we lack.
static const char *reason_in(rtk_prober *it, const char *json) {
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    const char *reason = "its report can't be read";
    if (sqlite3_open(":memory:", &db) == SQLITE_OK &&
        sqlite3_prepare_v2(db, "SELECT json_extract(?, '$.reason')", -1, &query, NULL) == 0 &&
        sqlite3_bind_text(query, 1, json, -1, SQLITE_STATIC) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW) {
        const char *text = (const char *)sqlite3_column_text(query, 0);
        reason = text ? FORMAT(it, "%s", text) : NULL;
    }
    sqlite3_finalize(query);
    sqlite3_close(db);
    return reason;
}

static const char *doubt_about(rtk_prober *it, const rtk_child *child) {
    if (child->status == RTK_EXIT_OK) return NULL;
    if (child->status != RTK_EXIT_FOUND && child->status != RTK_EXIT_INCONCLUSIVE)
        return child->errors.size ? FORMAT(it, "%s", child->errors.bytes)
                                  : FORMAT(it, "retake ended with status %d", child->status);
    const char *reason = reason_in(it, rtk_text_string(&child->out));
    return reason || child->status == RTK_EXIT_FOUND ? reason : "it is inconclusive";
}

static void read_findings(rtk_prober *it, const char *path, rtk_evidence *out) {
    rtk_error error;
    rtk_recording *recording = rtk_recording_open(path, &error);
    bool more = recording != NULL;
    for (int64_t id = 1; more; id++) {
        rtk_run run;
        more = rtk_recording_run(recording, id, &run, &error);
        if (more) out->recording = path;
        for (size_t i = 0; more && i < run.findings.count; i++)
            RTK_PUSH(&out->found, rtk_sighting_of(path, &run, &run.findings.items[i],
                                                  it->tree->folder, &it->tree->arena));
        rtk_run_free(&run);
    }
    rtk_recording_close(recording);
}

static rtk_strings begin(rtk_prober *it, const char *command) {
    rtk_strings words = {0};
    RTK_PUSH(&words, it->self);
    RTK_PUSH(&words, command);
    RTK_PUSH(&words, "--json");
    return words;
}

static void finish(rtk_prober *it, rtk_strings *words, rtk_evidence *out) {
    const rtk_options *options = it->options;
    const char *path = FORMAT(it, "%s/%u.db", it->tree->scratch, ++it->recordings);
    add_text(it, words, "--db", path);
    if (options->real_files) RTK_PUSH(words, "--real-files");
    if (options->given & RTK_OPT(TIMEOUT))
        add_number(it, words, "--timeout", options->timeout_ns, "ns");
    RTK_PUSH(words, it->scenario ? "--player" : "--");
    RTK_PUSH(words, it->binary);
    for (size_t i = 1; i < options->program.count; i++) RTK_PUSH(words, options->program.items[i]);
    RTK_PUSH(words, NULL);

    rtk_child child = {.folder = it->tree->folder, .path = it->path, .is_probe = true};
    rtk_child_run(&child, words->items);
    size_t count = out->found.count;
    out->doubt = doubt_about(it, &child);
    out->recording = NULL;
    read_findings(it, path, out);
    if (child.status == RTK_EXIT_FOUND && out->found.count == count && !out->doubt)
        out->doubt = "its recording can't be read";
    rtk_child_free(&child);
    free(words->items);
}

void rtk_probe_canonical(rtk_prober *it, uint32_t ignored, rtk_evidence *out) {
    rtk_strings words = begin(it, "run");
    add_settings(it, &words, ignored);
    finish(it, &words, out);
}

void rtk_probe_replay(rtk_prober *it, const rtk_sighting *known, rtk_evidence *out) {
    rtk_strings words = begin(it, "replay");
    RTK_PUSH(&words, known->recording);
    add_number(it, &words, "--run", (uint64_t)known->run, "");
    finish(it, &words, out);
}

void rtk_probe_search(rtk_prober *it, const rtk_effort *effort, rtk_evidence *out) {
    const rtk_options *options = it->options;
    rtk_strings words = begin(it, "explore");
    add_settings(it, &words, effort->ignored);
    add_text(it, &words, "--strategy", options->strategy);
    add_number(it, &words, "--seed", effort->seed, "");
    if (effort->runs) add_number(it, &words, "--runs", effort->runs, "");
    if (options->time_ns) add_number(it, &words, "--time", options->time_ns, "ns");
    if (options->jobs) add_number(it, &words, "--jobs", options->jobs, "");
    if (effort->keep_going) RTK_PUSH(&words, "--keep-going");
    finish(it, &words, out);
}

bool rtk_probe_keep(rtk_prober *it, const char *recording, rtk_error *error) {
    char *path = rtk_path_absolute(it->options->db);
    rtk_child child = {0};
    bool ok = rtk_child_run(&child, (const char *[]){it->self, "merge", path, recording, NULL}) ||
              rtk_child_fail(&child, "keep the recording", error);
    rtk_child_free(&child);
    free(path);
    return ok;
}

void rtk_probe_put_text(const rtk_prober *it, const char *text, rtk_text *out) {
    const struct {
        const char *ours, *theirs;
    } names[] = {
        {it->scenario, it->scenario ? it->options->operands.items[0] : NULL},
        {FORMAT(it, "%s/", it->tree->folder), ""},
        {it->tree->top, it->tree->home},
    };
    while (*text) {
        size_t i = 0;
        while (i < RTK_COUNT(names) &&
               (!names[i].ours || strncmp(text, names[i].ours, strlen(names[i].ours)) != 0))
            i++;
        if (i == RTK_COUNT(names)) {
            rtk_text_add(out, text++, 1);
            continue;
        }
        rtk_text_puts(out, names[i].theirs);
        text += strlen(names[i].ours);
    }
}
