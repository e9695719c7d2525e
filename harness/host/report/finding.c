// finding.c: tells a finding's whole story: what, to which object, by which threads, and where.
#include "host/report/finding.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "host/base/words.h"

enum { ROLE, THREAD, PLACE, STORY, COLUMN_COUNT };
enum { MOST_CALLERS_SHOWN = 3 };

typedef struct row {
    rtk_text cells[COLUMN_COUNT];
    bool is_bare; // It has no thread and no place, so its story starts where they would.
    const char *rare_outcome; // If it isn't empty, a line that names it comes first. May be NULL.
} row;

typedef RTK_ARRAY(row) table;

void rtk_replay_command(const char *recording, const rtk_run_result *run, rtk_text *out) {
    rtk_text_puts(out, "retake replay ");
    rtk_put_shell_path(out, recording);
    rtk_text_printf(out, " --run %" PRId64, run->id);
}

void rtk_replay_json(rtk_json *json, const char *recording, const rtk_run_result *run) {
    rtk_text command = {0};
    if (recording) rtk_replay_command(recording, run, &command);
    rtk_json_string(json, "replay", command.bytes);
    rtk_text_free(&command);
}

// A program that marks no frames is in frame 0 throughout.
static bool is_worth_telling(const rtk_run_result *run, uint32_t frame) {
    return frame != RTK_FRAME_UNKNOWN && (frame > 0 || run->target.scenario);
}

static void put_heading(const rtk_run_result *run, const rtk_finding *finding, bool colour,
                        rtk_text *out) {
    rtk_put_toned(out, colour, RTK_TONE_BAD, rtk_verdict_name(finding->kind));
    if (finding->kind == RTK_DESYNC)
        rtk_text_printf(out, " (%s)", rtk_cause_name(rtk_run_cause(run)));
    rtk_text_puts(out, ": ");
    rtk_put_printable(out, finding->message);
    bool framed = is_worth_telling(run, finding->frame);
    if (framed) rtk_text_printf(out, " (frame %" PRIu32, finding->frame);
    if (run->schedule) {
        rtk_text_printf(out, "%s%s %" PRIu64, framed ? ", " : " (",
                        rtk_run_cause(run) ? "run" : "schedule", run->schedule);
        if (run->budget) rtk_text_printf(out, " of %" PRIu64, run->budget);
    }
    rtk_text_puts(out, framed || run->schedule ? ")\n" : "\n");
}

static void part_from_last(rtk_text *text, const char *gap) {
    if (text->size) rtk_text_puts(text, gap);
}

static void put_function(const rtk_code_place *place, rtk_text *out) {
    if (!place->function) return;
    rtk_text_puts(out, "in ");
    rtk_put_printable(out, place->function);
}

static void put_line(const char *file, uint32_t line, rtk_text *out) {
    rtk_put_printable(out, file);
    if (line) rtk_text_printf(out, ":%" PRIu32, line);
}

// The path is one that an editor started here can open.
static row row_for_code(const rtk_code_place *place) {
    row it = {0};
    put_function(place, &it.cells[STORY]);
    if (!place->file) return it;
    char *here = getcwd(NULL, 0);
    size_t size = here ? strlen(here) : 0;
    bool inside = here && strncmp(place->file, here, size) == 0 && place->file[size] == '/';
    put_line(inside ? place->file + size + 1 : place->file, place->line, &it.cells[PLACE]);
    free(here);
    return it;
}

static row row_for_scenario(const rtk_run_result *run, const rtk_site *site) {
    row it = {0};
    if (site->line) put_line(run->target.path, site->line, &it.cells[PLACE]);
    rtk_text *story = &it.cells[STORY];
    put_function(&site->native, story);
    if (!site->native.file) return it;
    part_from_last(story, " ");
    rtk_text_puts(story, "(");
    put_line(basename(site->native.file), site->native.line, story);
    rtk_text_puts(story, ")");
    return it;
}

static row row_for_site(const rtk_run_result *run, const rtk_site *site) {
    row it = run->target.scenario ? row_for_scenario(run, site) : row_for_code(&site->native);
    rtk_put_printable(&it.cells[ROLE], site->role);
    rtk_put_printable(&it.cells[THREAD], site->thread);
    it.is_bare = !it.cells[THREAD].size && !it.cells[PLACE].size;
    rtk_text *story = &it.cells[STORY];
    if (site->note) {
        part_from_last(story, ", ");
        rtk_put_printable(story, site->note);
    }
    if (is_worth_telling(run, site->frame)) {
        part_from_last(story, ", ");
        rtk_text_printf(story, "frame %" PRIu32, site->frame);
    }
    return it;
}

// The first of the user's callers is the site itself.
static void add_callers(const rtk_site *site, table *rows) {
    size_t seen = 0;
    for (size_t i = 0; i < site->caller_count && seen <= MOST_CALLERS_SHOWN; i++) {
        const rtk_caller *caller = &site->callers[i];
        if (caller->owner != RTK_OWNER_USER || (site->native.file && !caller->place.file)) continue;
        if (seen++ == 0 || (!caller->place.file && !caller->place.function)) continue;
        row it = row_for_code(&caller->place);
        rtk_text_puts(&it.cells[THREAD], "  from");
        RTK_PUSH(rows, it);
    }
}

static size_t width_of(const rtk_text *text) {
    return rtk_width_of(rtk_text_string(text));
}

// Releases the rows.
static void put_table(table *rows, rtk_text *out) {
    size_t widths[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < rows->count; i++)
        for (size_t column = 0; column < COLUMN_COUNT; column++)
            if (width_of(&rows->items[i].cells[column]) > widths[column])
                widths[column] = width_of(&rows->items[i].cells[column]);
    for (size_t i = 0; i < rows->count; i++) {
        const char *rare = rows->items[i].rare_outcome;
        if (rare && *rare) rtk_text_printf(out, "  this schedule takes %s:\n", rare);
        size_t owed = 0; // Spaces wait for something to follow them.
        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            rtk_text *cell = &rows->items[i].cells[column];
            if (rows->items[i].is_bare && (column == THREAD || column == PLACE)) continue;
            if (widths[column]) owed += 2;
            if (cell->size) {
                rtk_text_printf(out, "%*s%s", (int)owed, "", cell->bytes);
                owed = 0;
            }
            owed += widths[column] - width_of(cell);
            rtk_text_free(cell);
        }
        rtk_text_puts(out, "\n");
    }
    free(rows->items);
}

// A file of the user's that would have given a site its line, or NULL.
static const char *lacking_lines(const rtk_finding *finding) {
    for (size_t s = 0; s < finding->site_count; s++) {
        const rtk_site *site = &finding->sites[s];
        for (size_t i = 0; i < site->caller_count; i++) {
            const rtk_caller *caller = &site->callers[i];
            if (caller->owner != RTK_OWNER_USER) continue;
            if (!caller->place.file) return caller->module;
            break;
        }
    }
    return NULL;
}

static void put_switch(const rtk_run_result *run, const rtk_finding *finding, const rtk_site *site,
                       rtk_text *out) {
    if (finding->preemptions == 0)
        rtk_text_puts(out, "  it takes no preemption, only this order: ");
    else if (finding->preemptions == 1)
        rtk_text_puts(out, "  it takes 1 switch: ");
    else
        rtk_text_printf(
            out, "  it takes %" PRIu32 " switches, and this one decides: ", finding->preemptions);
    row it = run->target.scenario ? row_for_scenario(run, site) : row_for_code(&site->native);
    rtk_put_printable(out, site->thread);
    rtk_text_puts(out, " stops");
    if (it.cells[PLACE].size)
        rtk_text_printf(out, " at %s", it.cells[PLACE].bytes);
    else if (it.cells[STORY].size)
        rtk_text_printf(out, " %s", it.cells[STORY].bytes);
    if (site->note && site->thread && strcmp(site->note, site->thread) == 0) {
        rtk_text_puts(out, ", but goes on ahead of the others\n");
    } else {
        rtk_text_puts(out, ", and ");
        rtk_put_printable(out, site->note ? site->note : "another thread");
        rtk_text_puts(out, " runs\n");
    }
    for (size_t column = 0; column < COLUMN_COUNT; column++) rtk_text_free(&it.cells[column]);
}

static void put_origin(const rtk_origin *origin, rtk_text *out) {
    row it = row_for_code(&origin->started.native);
    if (origin->function || it.cells[PLACE].size) {
        rtk_text_puts(out, "  ");
        rtk_put_printable(out, origin->thread);
        if (origin->function) {
            rtk_text_puts(out, " runs ");
            rtk_put_printable(out, origin->function);
            rtk_text_puts(out, ", and");
        }
        rtk_text_puts(out, " was started by ");
        rtk_put_printable(out, origin->started.thread);
        if (it.cells[PLACE].size) rtk_text_printf(out, " at %s", it.cells[PLACE].bytes);
        rtk_text_puts(out, "\n");
    }
    for (size_t column = 0; column < COLUMN_COUNT; column++) rtk_text_free(&it.cells[column]);
}

void rtk_sites_format(const rtk_run_result *run, const rtk_finding *finding, rtk_text *out) {
    table rows = {0};
    for (size_t i = 0; i < finding->site_count; i++) {
        if (rtk_site_is_switch(&finding->sites[i]) || rtk_site_is_hint(&finding->sites[i]))
            continue;
        row it = row_for_site(run, &finding->sites[i]);
        it.rare_outcome = rtk_site_rare_outcome(&finding->sites[i]);
        RTK_PUSH(&rows, it);
        if (!run->target.scenario) add_callers(&finding->sites[i], &rows);
    }
    put_table(&rows, out);
    for (size_t i = 0; i < finding->origin_count; i++) put_origin(&finding->origins[i], out);
    for (size_t i = 0; i < finding->site_count; i++)
        if (rtk_site_is_switch(&finding->sites[i]))
            put_switch(run, finding, &finding->sites[i], out);
    for (size_t i = 0; i < finding->site_count; i++) {
        if (!rtk_site_is_hint(&finding->sites[i])) continue;
        rtk_text_puts(out, "  hint: ");
        rtk_put_printable(out, finding->sites[i].note);
        rtk_text_puts(out, "\n");
    }
    const char *module = run->target.binary ? lacking_lines(finding) : NULL;
    if (!module) return;
    rtk_text_puts(out, "  hint: for source lines, compile ");
    rtk_put_printable(out, basename(module));
    rtk_text_puts(out, " with -g, and don't strip it\n");
}

void rtk_finding_format(const rtk_run_result *run, const rtk_finding *finding, bool colour,
                        rtk_text *out) {
    put_heading(run, finding, colour, out);
    rtk_sites_format(run, finding, out);
}

static bool is_same_text(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool is_same_line(const rtk_site *a, const rtk_site *b) {
    return a->native.line && a->native.line == b->native.line && a->line == b->line &&
           is_same_text(a->native.file, b->native.file);
}

static bool race_alike(const rtk_finding *a, const rtk_finding *b) {
    if (a->kind != RTK_DATA_RACE || b->kind != RTK_DATA_RACE || a->site_count < 2 ||
        b->site_count < 2 || !is_same_text(a->object, b->object))
        return false;
    return (is_same_line(&a->sites[0], &b->sites[0]) && is_same_line(&a->sites[1], &b->sites[1])) ||
           (is_same_line(&a->sites[0], &b->sites[1]) && is_same_line(&a->sites[1], &b->sites[0]));
}

bool rtk_finding_format_once(const rtk_run_result *run, const rtk_finding *finding, bool colour,
                             rtk_text *out) {
    const rtk_finding *first = run->findings.items;
    size_t others = 0;
    for (const rtk_finding *other = first; other < first + run->findings.count; other++) {
        if (other == finding || !race_alike(finding, other)) continue;
        if (other < finding) return false;
        others++;
    }
    rtk_finding_format(run, finding, colour, out);
    if (!others) return true;
    rtk_text_puts(out, "  and ");
    rtk_put_count(out, others, "more race");
    rtk_text_puts(out, " between these lines\n");
    return true;
}

static void hint_reference(const char *recording, const rtk_run_result *run, rtk_text *out) {
    if (!recording || !run->reference_id) return;
    rtk_text_puts(out, "  the run that it differs from: ");
    rtk_replay_command(recording, &(rtk_run_result){.id = run->reference_id}, out);
    rtk_text_puts(out, "\n");
}

void rtk_finding_hint_why(const char *recording, const rtk_run_result *run,
                          const rtk_finding *finding, rtk_text *out) {
    if (finding->kind == RTK_DESYNC) return hint_reference(recording, run, out);
    if (!rtk_kind_is_retention(finding->kind)) return;
    // A thread or a list is no object, and a name with a leading dash would be read as an option.
    bool is_object = finding->site_count && strcmp(finding->sites[0].role, "made") == 0;
    if (!recording || !finding->object || !is_object || finding->object[0] == '-') return;
    rtk_text command = {0};
    rtk_put_shell_path(&command, recording);
    rtk_text_puts(&command, " ");
    rtk_put_shell_word(&command, finding->object);
    rtk_text_puts(out, "  hint: for its life and its holders: retake why ");
    rtk_put_printable(out, command.bytes);
    rtk_text_printf(out, " --run %" PRId64 "\n", run->id);
    rtk_text_free(&command);
}

static void caller_json(rtk_json *json, const rtk_caller *caller) {
    rtk_json_begin_object(json, NULL);
    rtk_json_string(json, "function", caller->place.function);
    rtk_json_string(json, "file", caller->place.file);
    rtk_json_optional_number(json, "line", caller->place.line, 0);
    rtk_json_string(json, "module", caller->module);
    rtk_json_number(json, "address", caller->offset);
    rtk_json_string(json, "owner", rtk_owner_names[caller->owner]);
    rtk_json_bool(json, "inlined", caller->inlined);
    rtk_json_end_object(json);
}

static void site_json(rtk_json *json, const rtk_run_result *run, const rtk_site *site) {
    rtk_json_begin_object(json, NULL);
    rtk_json_string(json, "role", site->role);
    rtk_json_optional_string(json, "thread", site->thread);
    rtk_json_string(json, "file", site->line ? run->target.path : site->native.file);
    rtk_json_optional_number(json, "line", site->line ? site->line : site->native.line, 0);
    rtk_json_string(json, "function", site->native.function);
    rtk_json_optional_number(json, "frame", site->frame, RTK_FRAME_UNKNOWN);
    rtk_json_string(json, "note", site->note);
    rtk_json_begin_array(json, "stack");
    for (size_t i = 0; i < site->caller_count; i++) caller_json(json, &site->callers[i]);
    rtk_json_end_array(json);
    rtk_json_end_object(json);
}

void rtk_sites_json(rtk_json *json, const rtk_run_result *run, const rtk_finding *finding) {
    rtk_json_begin_array(json, "sites");
    for (size_t i = 0; i < finding->site_count; i++) site_json(json, run, &finding->sites[i]);
    rtk_json_end_array(json);
}

static void origins_json(rtk_json *json, const rtk_finding *finding) {
    rtk_json_begin_array(json, "threads");
    for (size_t i = 0; i < finding->origin_count; i++) {
        const rtk_origin *origin = &finding->origins[i];
        rtk_json_begin_object(json, NULL);
        rtk_json_string(json, "name", origin->thread);
        rtk_json_string(json, "function", origin->function);
        rtk_json_string(json, "started_by", origin->started.thread);
        rtk_json_string(json, "file", origin->started.native.file);
        rtk_json_optional_number(json, "line", origin->started.native.line, 0);
        rtk_json_end_object(json);
    }
    rtk_json_end_array(json);
}

void rtk_finding_json(rtk_json *json, const char *recording, const rtk_run_result *run,
                      const rtk_finding *finding) {
    rtk_json_begin_object(json, NULL);
    rtk_json_string(json, "kind", rtk_verdict_name(finding->kind));
    if (finding->kind == RTK_DESYNC) {
        rtk_json_string(json, "cause", rtk_cause_name(rtk_run_cause(run)));
        rtk_json_optional_number(json, "reference_run", (uint64_t)run->reference_id, 0);
    }
    rtk_json_string(json, "object", finding->object);
    rtk_json_string(json, "message", finding->message);
    rtk_json_optional_number(json, "frame", finding->frame, RTK_FRAME_UNKNOWN);
    rtk_json_number(json, "preemptions", finding->preemptions);
    rtk_sites_json(json, run, finding);
    origins_json(json, finding);
    rtk_replay_json(json, recording, run);
    rtk_json_end_object(json);
}
