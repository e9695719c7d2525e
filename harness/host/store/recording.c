// recording.c: reads a run back, checking the type and range of every value on the way.
#include "host/store/recording.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "common/stream/stream.h"
#include "host/store/play_rows.h"
#include "host/store/rows.h"
#include "host/store/schema.h"
#include "host/store/turn_rows.h"

struct rtk_recording {
    rtk_database db;
};

// Returns how many choices the run should have.
static uint64_t read_summary(rtk_database *db, rtk_run_result *run) {
    uint64_t choice_count = 0;
    rtk_rows query =
        rtk_select_for(db, run,
                       "SELECT target, variant, seed, verdict, trace_hash, reason, strategy, "
                       "schedule, budget, steps, event_count, choice_count "
                       "FROM runs WHERE id = ?");
    while (rtk_next_row(&query)) {
        run->target.path = rtk_run_keep(run, rtk_take_text(&query));
        run->target.selection.variant = rtk_run_keep(run, rtk_take_optional_text(&query));
        run->plan.seed = rtk_take_u64(&query);
        run->verdict = rtk_take_verdict(&query);
        const char *hash = rtk_take_text(&query);
        if (strlen(hash) != RTK_HASH_TEXT - 1 || hash[strspn(hash, "0123456789abcdef")])
            rtk_database_damaged(db, "a trace hash is malformed");
        snprintf(run->trace_hash, sizeof run->trace_hash, "%s", hash);
        run->reason = rtk_run_keep(run, rtk_take_optional_text(&query));
        run->plan.strategy = rtk_run_keep(run, rtk_take_text(&query));
        run->schedule = rtk_take_u64(&query);
        run->budget = rtk_take_u64(&query);
        run->steps = rtk_take_u64(&query);
        run->event_count = rtk_take_u64(&query);
        choice_count = rtk_take_u64(&query);
    }
    return choice_count;
}

// The target and the plan only borrow, so their arrays must end with the run.
static void *move_to_arena(rtk_run_result *run, void *items, size_t size) {
    void *copy = size ? rtk_arena_copy(&run->arena, items, size) : NULL;
    free(items);
    return copy;
}

static rtk_strings read_list(rtk_database *db, rtk_run_result *run, const char *name) {
    static const char sql[] =
        "SELECT value FROM setup_lists WHERE run = ? AND list = ? ORDER BY seq";
    rtk_strings list = {0};
    rtk_rows query = {
        db, rtk_database_prepare(db, sql, RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_text(name))),
        0};
    while (rtk_next_row(&query)) RTK_PUSH(&list, rtk_run_keep(run, rtk_take_text(&query)));
    list.items = move_to_arena(run, list.items, list.count * sizeof *list.items);
    return list;
}

static void read_setting(rtk_database *db, rtk_run_result *run, const rtk_setting *setting) {
    bool is_listed = setting->storage == RTK_STORED_IN_LISTS;
    char text[256];
    snprintf(text, sizeof text,
             is_listed
                 ? "SELECT CAST(value AS INTEGER) FROM setup_lists WHERE run = ? AND list = '%s'"
                 : "SELECT %s FROM setups WHERE run = ?",
             setting->name);
    uint64_t most = setting->most && setting->most < INT64_MAX ? setting->most : UINT64_MAX;
    uint64_t value = is_listed ? setting->fallback : 0;
    rtk_rows query = rtk_select_for(db, run, text);
    while (rtk_next_row(&query)) value = rtk_take_number(&query, most, 0);
    rtk_setting_set(setting, &run->plan, value);

    bool may_be_zero = !setting->least || !setting->fallback;
    if (value || may_be_zero) return;
    snprintf(text, sizeof text, "a run's count of %s is malformed", setting->name);
    rtk_database_damaged(db, is_listed ? text : "a run's limits are missing");
}

static void read_setup(rtk_database *db, rtk_run_result *run) {
    rtk_plan *plan = &run->plan;
    rtk_rows query =
        rtk_select_for(db, run, "SELECT engine, scenario, binary, cwd FROM setups WHERE run = ?");
    while (rtk_next_row(&query)) {
        run->target.selection.engine = rtk_run_keep(run, rtk_take_optional_text(&query));
        run->target.scenario = rtk_run_keep(run, rtk_take_optional_text(&query));
        run->target.binary = rtk_run_keep(run, rtk_take_optional_text(&query));
        run->target.folder = rtk_run_keep(run, rtk_take_optional_text(&query));
    }
    for (const rtk_setting *it = rtk_run_settings; it < rtk_run_settings + RTK_SETTING_COUNT; it++)
        if (it->storage != RTK_STORED_IN_RUNS) read_setting(db, run, it);

    query =
        rtk_select_for(db, run, "SELECT value FROM setup_lists WHERE run = ? AND list = 'ignore'");
    while (rtk_next_row(&query)) plan->ignored |= RTK_VERDICT_BIT(rtk_take_kind(&query));

    rtk_strings sets = read_list(db, run, "set");
    run->target.selection.sets = sets.items;
    run->target.selection.set_count = sets.count;
    run->target.arguments = read_list(db, run, "argument");
    run->target.variables = read_list(db, run, "env");
    plan->suppressions = read_list(db, run, "suppress");
    plan->frame_at = read_list(db, run, "frame-at");
    plan->traced = read_list(db, run, "trace");
}

static void read_input(rtk_database *db, rtk_run_result *run) {
    rtk_rows query =
        rtk_select_for(db, run, "SELECT value FROM setup_lists WHERE run = ? AND list = 'stdin'");
    while (rtk_next_row(&query)) {
        const char *bytes = sqlite3_column_blob(query.statement, 0);
        size_t size = (size_t)sqlite3_column_bytes(query.statement, 0);
        if (size) run->target.input = (rtk_bytes){rtk_arena_copy(&run->arena, bytes, size), size};
    }
}

static void read_muted(rtk_database *db, rtk_run_result *run) {
    rtk_keys *keys = &run->plan.muted;
    rtk_rows query = rtk_select_for(db, run, "SELECT key FROM muted WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) RTK_PUSH(keys, rtk_take_u64(&query));
    keys->items = move_to_arena(run, keys->items, keys->count * sizeof *keys->items);
}

static void read_builds(rtk_database *db, rtk_run_result *run) {
    rtk_rows query =
        rtk_select_for(db, run, "SELECT path, hash FROM builds WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_build build = {.path = rtk_run_keep(run, rtk_take_text(&query))};
        build.hash = rtk_run_keep(run, rtk_take_text(&query));
        RTK_PUSH(&run->builds, build);
    }
}

static void read_choices(rtk_database *db, rtk_run_result *run, uint64_t count) {
    rtk_rows query = rtk_select_for(
        db, run, "SELECT thread, step, kind, value FROM choices WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_choice choice = {.thread = rtk_take_u32(&query)};
        choice.step = rtk_take_u64(&query);
        choice.kind = (uint32_t)rtk_take_number(&query, RTK_LAST_CHOICE_KIND, 0);
        choice.value = rtk_take_u64(&query);
        RTK_PUSH(&run->choices, choice);
    }
    if (run->choices.count != count) rtk_database_damaged(db, "some of its choices are missing");
}

static void read_findings(rtk_database *db, rtk_run_result *run) {
    rtk_rows query = rtk_select_for(db, run,
                                    "SELECT kind, object, message, frame, preemptions, key "
                                    "FROM findings WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_finding finding = {.kind = rtk_take_kind(&query)};
        finding.object = rtk_run_keep(run, rtk_take_optional_text(&query));
        finding.message = rtk_run_keep(run, rtk_take_text(&query));
        finding.frame = rtk_take_frame(&query);
        finding.preemptions = rtk_take_u32(&query);
        finding.key = rtk_take_u64(&query);
        finding.sites = rtk_arena_alloc(&run->arena, RTK_MAX_SITES * sizeof *finding.sites);
        RTK_PUSH(&run->findings, finding);
    }
}

static rtk_code_place take_place(rtk_rows *query, rtk_run_result *run) {
    rtk_code_place place = {.function = rtk_run_keep(run, rtk_take_optional_text(query))};
    place.file = rtk_run_keep(run, rtk_take_optional_text(query));
    place.line = rtk_take_u32(query);
    return place;
}

static rtk_owner take_owner(rtk_rows *query) {
    const char *name = rtk_take_text(query);
    for (rtk_owner owner = 0; owner < RTK_OWNER_COUNT; owner++)
        if (strcmp(name, rtk_owner_names[owner]) == 0) return owner;
    rtk_database_damaged(query->db, "a caller's owner is unknown");
    return RTK_OWNER_SYSTEM;
}

static void read_callers(rtk_database *db, rtk_run_result *run, uint64_t finding, size_t seq,
                         rtk_site *site) {
    static const char sql[] =
        "SELECT module, address, function, file, line, owner, inlined "
        "FROM callers WHERE run = ? AND finding = ? AND site = ? ORDER BY seq";
    RTK_ARRAY(rtk_caller) stack = {0};
    rtk_rows query = {
        db,
        rtk_database_prepare(
            db, sql,
            RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(finding), rtk_sql_integer(seq))),
        0};
    while (rtk_next_row(&query)) {
        rtk_caller caller = {.module = rtk_run_keep(run, rtk_take_text(&query))};
        caller.offset = rtk_take_u64(&query);
        caller.place = take_place(&query, run);
        caller.owner = take_owner(&query);
        caller.inlined = rtk_take_number(&query, 1, 0);
        RTK_PUSH(&stack, caller);
    }
    site->callers = move_to_arena(run, stack.items, stack.count * sizeof *stack.items);
    site->caller_count = stack.count;
}

static void add_origin(rtk_run_result *run, rtk_finding *finding, const rtk_site *row) {
    if (!finding->origins)
        finding->origins = rtk_arena_alloc(&run->arena, RTK_MAX_SITES * sizeof *finding->origins);
    finding->origins[finding->origin_count++] = (rtk_origin){
        .thread = row->thread,
        .function = row->native.function,
        .started = {.thread = row->note ? row->note : "",
                    .frame = row->frame,
                    .native = {.file = row->native.file, .line = row->native.line}},
    };
}

static void read_sites(rtk_database *db, rtk_run_result *run) {
    rtk_rows query =
        rtk_select_for(db, run,
                       "SELECT finding, role, thread, note, frame, scenario_line, function, "
                       "file, line FROM sites WHERE run = ? ORDER BY finding, seq");
    while (rtk_next_row(&query)) {
        uint64_t number = rtk_take_number(&query, run->findings.count, 0);
        rtk_finding *finding = number ? &run->findings.items[number - 1] : NULL;
        const char *role = rtk_take_text(&query);
        bool is_origin = strcmp(role, RTK_ROLE_ORIGIN) == 0;
        if (!finding ||
            (is_origin ? finding->origin_count : finding->site_count) == RTK_MAX_SITES) {
            rtk_database_damaged(db, "a site belongs to no finding");
            continue;
        }
        rtk_site row = {0}, *site = is_origin ? &row : &finding->sites[finding->site_count++];
        site->role = rtk_run_keep(run, role);
        site->thread = rtk_run_keep(run, rtk_take_text(&query));
        site->note = rtk_run_keep(run, rtk_take_optional_text(&query));
        site->frame = rtk_take_frame(&query);
        site->line = rtk_take_u32(&query);
        site->native = take_place(&query, run);
        if (is_origin)
            add_origin(run, finding, site);
        else
            read_callers(db, run, number, finding->site_count, site);
    }
}

static void read_output(rtk_database *db, rtk_run_result *run) {
    rtk_rows query = rtk_select_for(db, run, "SELECT bytes FROM outputs WHERE run = ?");
    while (rtk_next_row(&query)) {
        const char *bytes = sqlite3_column_blob(query.statement, 0);
        rtk_text_add(&run->output, bytes, (size_t)sqlite3_column_bytes(query.statement, 0));
    }
}

bool rtk_recording_run(rtk_recording *recording, int64_t id, rtk_run_result *out,
                       rtk_error *error) {
    rtk_database *db = &recording->db;
    int64_t newest = rtk_database_run(db, "SELECT max(id) FROM runs", NULL, 0);
    *out = (rtk_run_result){.id = id ? id : newest};
    uint64_t choice_count = read_summary(db, out);
    if (!rtk_database_result(db, error)) return false;
    if (!out->target.path) {
        if (!newest) return rtk_fail(error, db->path, RTK_NOWHERE, "the recording holds no run");
        rtk_fail(error, db->path, RTK_NOWHERE, "the recording has no run %" PRId64, id);
        return rtk_hint(error, "its newest is run %" PRId64, newest);
    }
    read_setup(db, out);
    read_input(db, out);
    read_muted(db, out);
    read_builds(db, out);
    read_choices(db, out, choice_count);
    read_findings(db, out);
    read_sites(db, out);
    read_output(db, out);
    rtk_play_read(db, out);
    return rtk_database_result(db, error);
}

static void read_names(rtk_database *db, const rtk_run_result *run, rtk_event_decoder *decoder) {
    rtk_rows query =
        rtk_select_for(db, run, "SELECT id, text FROM names WHERE run = ? ORDER BY id");
    while (rtk_next_row(&query)) {
        uint64_t id = rtk_take_u64(&query);
        const char *text = rtk_take_text(&query);
        if (id != decoder->names.count + 1 || strlen(text) >= RTK_MAX_NAME)
            rtk_database_damaged(db, "a name is missing or too long");
        rtk_decoder_add_name(decoder, text);
    }
}

bool rtk_recording_events(rtk_recording *recording, const rtk_run_result *run, rtk_event_sink sink,
                          rtk_error *error) {
    rtk_database *db = &recording->db;
    rtk_event_decoder decoder = {0};
    read_names(db, run, &decoder);
    rtk_rows query = rtk_select_for(db, run,
                                    "SELECT frame, time_ns, depth, thread, event, object, detail "
                                    "FROM event_rows WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_event_record record = {.frame = rtk_take_u32(&query)};
        record.time_ns = rtk_take_u64(&query);
        record.depth = rtk_take_u32(&query);
        record.thread = rtk_take_u32(&query);
        record.event = rtk_take_u32(&query);
        record.object = rtk_take_u32(&query);
        record.detail = rtk_take_u32(&query);
        rtk_event event;
        const char *fault = rtk_decoder_next(&decoder, &record, &event);
        if (fault)
            rtk_database_damaged(db, fault);
        else if (sink.take && !sink.take(sink.context, &event))
            sink.take = NULL;
    }
    if (decoder.count != run->event_count) rtk_database_damaged(db, "some events are missing");
    rtk_decoder_free(&decoder);
    return rtk_database_result(db, error);
}

bool rtk_recording_turns(rtk_recording *recording, rtk_run_result *run, rtk_turns *out,
                         rtk_error *error) {
    rtk_turns_read(&recording->db, run, out);
    return rtk_database_result(&recording->db, error);
}

bool rtk_recording_objects(rtk_recording *recording, const rtk_run_result *run,
                           void (*visit)(void *context, const rtk_recorded_object *object),
                           void *context, rtk_error *error) {
    rtk_database *db = &recording->db;
    rtk_event_decoder decoder = {0};
    read_names(db, run, &decoder);
    rtk_rows query = rtk_select_for(
        db, run, "SELECT name, kind, created_seq FROM object_rows WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        uint32_t name = rtk_take_u32(&query), kind = rtk_take_u32(&query);
        uint64_t seq = rtk_take_u64(&query);
        if (!rtk_decoder_knows(&decoder, name) || !rtk_decoder_knows(&decoder, kind) || !seq ||
            seq > run->event_count)
            rtk_database_damaged(db, "an object has no name, or no `new` event");
        else
            visit(context, &(rtk_recorded_object){rtk_decoder_name(&decoder, name),
                                                  rtk_decoder_name(&decoder, kind), seq});
    }
    rtk_decoder_free(&decoder);
    return rtk_database_result(db, error);
}

bool rtk_looks_like_recording(const char *path) {
    struct stat status; // To look into a pipe would eat its first bytes.
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    char start[sizeof RTK_SQLITE_MAGIC];
    bool same = fread(start, sizeof start, 1, file) == 1 &&
                memcmp(start, RTK_SQLITE_MAGIC, sizeof start) == 0;
    fclose(file);
    return same;
}

rtk_recording *rtk_recording_open(const char *path, rtk_error *error) {
    rtk_recording *recording = rtk_alloc(sizeof *recording);
    rtk_database_open_to_read(&recording->db, path);
    if (rtk_database_result(&recording->db, error)) return recording;
    rtk_recording_close(recording);
    return NULL;
}

void rtk_recording_close(rtk_recording *recording) {
    if (recording) rtk_database_close(&recording->db);
    free(recording);
}

bool rtk_recording_read(const char *path, int64_t id, rtk_run_result *out,
                        rtk_recording **kept_open, rtk_error *error) {
    *out = (rtk_run_result){0};
    rtk_recording *recording = rtk_recording_open(path, error);
    bool ok = recording && rtk_recording_run(recording, id, out, error);
    if (kept_open)
        *kept_open = recording;
    else
        rtk_recording_close(recording);
    return ok;
}
