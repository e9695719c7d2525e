// recorder.c: writes a run in one transaction: its events as they come, and the rest at its end.
// A live run has no events, and is written a part at a time, each of which leaves a whole run.
#include "host/store/recorder.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/stream/stream.h"
#include "host/store/batch.h"
#include "host/store/folders.h"
#include "host/store/play_rows.h"
#include "host/store/schema.h"
#include "host/store/turn_rows.h"

typedef struct life {
    uint32_t name, kind;
    uint64_t created_seq, freed_seq;
} life;

typedef struct name_use {
    bool is_free;  // The name of the event that ends a life.
    uint32_t life; // Of the live object with this name, from 1; or 0.
} name_use;

struct rtk_recorder {
    rtk_database db;
    int64_t run;
    sqlite3_stmt *insert_name;
    rtk_batch events, turns;
    uint64_t event_count;
    RTK_ARRAY(name_use) names;
    RTK_ARRAY(life) lives;
    bool was_saved; // Then no transaction is open.
    size_t choices_written;
    rtk_play_written play_written;
};

static bool check_folder(const char *path, rtk_error *error) {
    char *copy = rtk_strdup(path), *folder = dirname(copy);
    struct stat status = {0};
    while (stat(folder, &status) != 0 && errno == ENOENT && strcmp(folder, ".") != 0)
        folder = dirname(folder);
    int cause = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    if (status.st_mode && !S_ISDIR(status.st_mode)) cause = ENOTDIR;
    if (cause) {
        rtk_fail(error, path, RTK_NOWHERE, "can't write the recording in '%s': %s", folder,
                 strerror(cause));
        rtk_hint(error, "name another file with --db");
    }
    free(copy);
    return !cause;
}

bool rtk_recorder_can_open(const char *path, rtk_error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return check_folder(path, error);
    rtk_database db;
    rtk_database_open_to_write(&db, path, NULL);
    rtk_database_close(&db);
    return rtk_database_result(&db, error) && check_folder(path, error);
}

static void release(rtk_recorder *recorder) {
    sqlite3_finalize(recorder->insert_name);
    rtk_database_close(&recorder->db);
    free(recorder->names.items);
    free(recorder->lives.items);
    free(recorder);
}

rtk_recorder *rtk_recorder_open(const char *path, const atomic_int *cancel, rtk_error *error) {
    if (!check_folder(path, error) || !rtk_make_folders_for(path, error)) return NULL;
    rtk_recorder *recorder = rtk_alloc(sizeof *recorder);
    rtk_database *db = &recorder->db;
    rtk_database_open_to_write(db, path, cancel);
    recorder->run = rtk_database_next_run(db);
    recorder->insert_name = rtk_database_prepare(db, "INSERT INTO names VALUES (?,?,?)",
                                                 RTK_VALUES(rtk_sql_integer(recorder->run)));
    recorder->events =
        (rtk_batch){.db = db, .table = "event_rows", .run = recorder->run, .columns = 7};
    if (rtk_database_result(db, error)) return recorder;
    release(recorder);
    return NULL;
}

bool rtk_recorder_name(rtk_recorder *recorder, const char *text) {
    RTK_PUSH(&recorder->names, (name_use){.is_free = strcmp(text, "free") == 0});
    sqlite3_bind_int64(recorder->insert_name, 2, (int64_t)recorder->names.count);
    sqlite3_bind_text(recorder->insert_name, 3, text, -1, SQLITE_STATIC);
    rtk_database_step(&recorder->db, recorder->insert_name);
    sqlite3_reset(recorder->insert_name);
    return !recorder->db.failed;
}

bool rtk_recorder_object(rtk_recorder *recorder, const rtk_object_record *object) {
    RTK_PUSH(&recorder->lives, (life){object->name, object->kind, recorder->event_count + 1, 0});
    recorder->names.items[object->name - 1].life = (uint32_t)recorder->lives.count;
    return !recorder->db.failed;
}

bool rtk_recorder_event(rtk_recorder *recorder, const rtk_event_record *event) {
    recorder->event_count++;
    if (event->object && recorder->names.items[event->event - 1].is_free) {
        name_use *name = &recorder->names.items[event->object - 1];
        if (name->life) recorder->lives.items[name->life - 1].freed_seq = recorder->event_count;
        name->life = 0;
    }
    rtk_batch_add(&recorder->events,
                  (uint64_t[]){event->frame, event->time_ns, event->depth, event->thread,
                               event->event, event->object, event->detail});
    return !recorder->db.failed;
}

static void write_objects(rtk_recorder *recorder) {
    rtk_batch batch = {
        .db = &recorder->db, .table = "object_rows", .run = recorder->run, .columns = 4};
    for (size_t i = 0; i < recorder->lives.count; i++) {
        const life *it = &recorder->lives.items[i];
        if (it->created_seq > recorder->event_count) break; // The run died before its `new`.
        rtk_batch_add(&batch, (uint64_t[]){it->name, it->kind, it->created_seq, it->freed_seq});
    }
    rtk_batch_finish(&batch);
}

static void write_choices(rtk_database *db, const rtk_run_result *run, size_t *written) {
    // An older retake would take this kind of choice for damage.
    if (run->choices.count && run->choices.items->kind == RTK_CHOICE_VARIED)
        rtk_database_need_version(db, RTK_PICTURE_VERSION);
    rtk_batch batch = {
        .db = db, .table = "choices", .run = run->id, .columns = 4, .written = *written};
    while (*written < run->choices.count) {
        const rtk_choice *it = &run->choices.items[(*written)++];
        rtk_batch_add(&batch, (uint64_t[]){it->thread, it->step, it->kind, it->value});
    }
    rtk_batch_finish(&batch);
}

void rtk_recorder_turn(rtk_recorder *recorder, const rtk_turn_record *turn) {
    const uint64_t row[] = {recorder->event_count, turn->frame,   turn->time_ns,
                            turn->steps,           turn->thread,  turn->next,
                            turn->owner,           turn->awaited, turn->stop};
    if (!recorder->turns.db) {
        rtk_database_need_version(&recorder->db, RTK_TURN_VERSION);
        recorder->turns = (rtk_batch){.db = &recorder->db,
                                      .table = "turn_rows",
                                      .run = recorder->run,
                                      .columns = RTK_COUNT(row)};
    }
    rtk_batch_add(&recorder->turns, row);
}

static void write_site(rtk_database *db, int64_t run, size_t finding, size_t seq,
                       const rtk_site *site) {
    rtk_database_run(
        db, "INSERT INTO sites VALUES (?,?,?,?,?,?,?,?,?,?,?)",
        RTK_VALUES(rtk_sql_integer(run), rtk_sql_integer(finding), rtk_sql_integer(seq),
                   rtk_sql_text(site->role), rtk_sql_text(site->thread), rtk_sql_text(site->note),
                   rtk_sql_optional(site->frame, RTK_FRAME_UNKNOWN),
                   rtk_sql_optional(site->line, 0), rtk_sql_text(site->native.function),
                   rtk_sql_text(site->native.file), rtk_sql_optional(site->native.line, 0)));
    for (size_t i = 0; i < site->caller_count; i++) {
        const rtk_caller *it = &site->callers[i];
        rtk_database_run(
            db, "INSERT INTO callers VALUES (?,?,?,?,?,?,?,?,?,?,?)",
            RTK_VALUES(rtk_sql_integer(run), rtk_sql_integer(finding), rtk_sql_integer(seq),
                       rtk_sql_integer(i + 1), rtk_sql_text(it->module),
                       rtk_sql_integer(it->offset), rtk_sql_text(it->place.function),
                       rtk_sql_text(it->place.file), rtk_sql_optional(it->place.line, 0),
                       rtk_sql_text(rtk_owner_names[it->owner]), rtk_sql_integer(it->inlined)));
    }
}

// A row of `sites` after the finding's own, so that a recording needs no other table.
static void write_origin(rtk_database *db, int64_t run, size_t finding, size_t seq,
                         const rtk_origin *origin) {
    rtk_site row = {.role = RTK_ROLE_ORIGIN,
                    .thread = origin->thread,
                    .note = origin->started.thread,
                    .frame = origin->started.frame,
                    .native = origin->started.native};
    row.native.function = origin->function;
    write_site(db, run, finding, seq, &row);
}

static void write_findings(rtk_database *db, const rtk_run_result *run) {
    for (size_t i = 0; i < run->findings.count; i++) {
        const rtk_finding *it = &run->findings.items[i];
        rtk_database_run(db, "INSERT INTO findings VALUES (?,?,?,?,?,?,?,?)",
                         RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(i + 1),
                                    rtk_sql_text(rtk_verdict_name(it->kind)),
                                    rtk_sql_text(it->object), rtk_sql_text(it->message),
                                    rtk_sql_optional(it->frame, RTK_FRAME_UNKNOWN),
                                    rtk_sql_integer(it->preemptions), rtk_sql_integer(it->key)));
        for (size_t s = 0; s < it->site_count; s++)
            write_site(db, run->id, i + 1, s + 1, &it->sites[s]);
        for (size_t t = 0; t < it->origin_count; t++)
            write_origin(db, run->id, i + 1, it->site_count + t + 1, &it->origins[t]);
    }
}

static void write_list_item(rtk_database *db, int64_t run, const char *list, size_t seq,
                            const char *value) {
    rtk_database_run(db, "INSERT INTO setup_lists VALUES (?,?,?,?)",
                     RTK_VALUES(rtk_sql_integer(run), rtk_sql_text(list), rtk_sql_integer(seq),
                                rtk_sql_text(value)));
}

static void write_list(rtk_database *db, int64_t run, const char *list, const rtk_strings *values) {
    for (size_t i = 0; i < values->count; i++)
        write_list_item(db, run, list, i + 1, values->items[i]);
}

static void write_builds(rtk_database *db, const rtk_run_result *run) {
    for (size_t i = 0; i < run->builds.count; i++)
        rtk_database_run(db, "INSERT OR REPLACE INTO builds VALUES (?,?,?,?)",
                         RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(i + 1),
                                    rtk_sql_text(run->builds.items[i].path),
                                    rtk_sql_text(run->builds.items[i].hash)));
}

// The row of `setups`: what was run, and then each setting that has a column there.
static void write_setups_row(rtk_database *db, const rtk_run_result *run) {
    enum { TARGET_COLUMNS = 6 };
    const rtk_target *target = &run->target;
    rtk_sql_value values[TARGET_COLUMNS + RTK_SETTING_COUNT] = {
        rtk_sql_integer(run->id),
        rtk_sql_text(target->scenario ? "scenario" : "program"),
        rtk_sql_text(target->selection.engine),
        rtk_sql_text(target->binary),
        rtk_sql_text(target->folder),
        rtk_sql_text(target->scenario)};
    size_t count = TARGET_COLUMNS;
    rtk_text sql = {0};
    rtk_text_puts(&sql, "INSERT INTO setups(run, kind, engine, binary, cwd, scenario");
    for (const rtk_setting *it = rtk_run_settings; it < rtk_run_settings + RTK_SETTING_COUNT;
         it++) {
        if (it->storage != RTK_STORED_IN_SETUPS) continue;
        rtk_text_printf(&sql, ", %s", it->name);
        uint64_t value = rtk_setting_get(it, &run->plan);
        bool is_no_limit = !value && it->fallback < it->least;
        values[count++] = is_no_limit ? (rtk_sql_value){0} : rtk_sql_integer(value);
    }
    for (size_t i = 0; i < count; i++) rtk_text_puts(&sql, i ? ",?" : ") VALUES (?");
    rtk_text_puts(&sql, ")");
    rtk_database_run(db, sql.bytes, values, count);
    rtk_text_free(&sql);
}

static void write_listed_settings(rtk_database *db, const rtk_run_result *run) {
    for (const rtk_setting *it = rtk_run_settings; it < rtk_run_settings + RTK_SETTING_COUNT;
         it++) {
        uint64_t value = rtk_setting_get(it, &run->plan);
        if (it->storage == RTK_STORED_IN_LISTS && value != it->fallback)
            rtk_database_run(db, "INSERT INTO setup_lists VALUES (?,?,1,?)",
                             RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_text(it->name),
                                        rtk_sql_integer(value)));
    }
}

static void write_setup(rtk_database *db, const rtk_run_result *run) {
    const rtk_target *target = &run->target;
    const rtk_selection *selection = &target->selection;
    const rtk_plan *plan = &run->plan;
    write_setups_row(db, run);
    write_list(db, run->id, "argument", &target->arguments);
    write_list(db, run->id, "env", &target->variables);
    write_listed_settings(db, run);
    write_list(db, run->id, "suppress", &plan->suppressions);
    write_list(db, run->id, "frame-at", &plan->frame_at);
    write_list(db, run->id, "trace", &plan->traced);
    for (size_t i = 0; i < selection->set_count; i++)
        write_list_item(db, run->id, "set", i + 1, selection->sets[i]);
    size_t ignored = 0;
    for (rtk_verdict kind = RTK_OK; kind < RTK_VERDICT_COUNT; kind++)
        if (plan->ignored & RTK_VERDICT_BIT(kind))
            write_list_item(db, run->id, "ignore", ++ignored, rtk_verdict_name(kind));
}

// A live run adds to these as it goes.
static void write_muted(rtk_database *db, const rtk_run_result *run) {
    for (size_t i = 0; i < run->plan.muted.count; i++)
        rtk_database_run(db, "INSERT OR REPLACE INTO muted VALUES (?,?,?)",
                         RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(i + 1),
                                    rtk_sql_integer(run->plan.muted.items[i])));
}

// Whether a live run reads its standard input is known only at its end.
static void write_input(rtk_database *db, const rtk_run_result *run) {
    const rtk_bytes *input = &run->target.input;
    if (input->size)
        rtk_database_run(
            db, "INSERT OR REPLACE INTO setup_lists VALUES (?,'stdin',1,?)",
            RTK_VALUES(rtk_sql_integer(run->id), {RTK_SQL_BLOB, input->size, input->bytes}));
}

static void write_summary(rtk_database *db, const rtk_run_result *run, uint64_t event_count) {
    rtk_database_run(
        db,
        "INSERT OR REPLACE INTO runs "
        "VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,strftime('%Y-%m-%dT%H:%M:%SZ'),?)",
        RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_text(run->target.path),
                   rtk_sql_text(run->target.selection.variant), rtk_sql_integer(run->plan.seed),
                   rtk_sql_text(rtk_verdict_name(run->verdict)), rtk_sql_text(run->trace_hash),
                   rtk_sql_text(run->reason), rtk_sql_text(run->plan.strategy),
                   rtk_sql_optional(run->schedule, 0), rtk_sql_optional(run->budget, 0),
                   rtk_sql_integer(run->steps), rtk_sql_integer(event_count),
                   rtk_sql_integer(run->choices.count), rtk_sql_text("retake " RTK_VERSION)));
    if (run->output.size == 0) return;
    rtk_database_run(
        db, "INSERT OR REPLACE INTO outputs VALUES (?,?)",
        RTK_VALUES(rtk_sql_integer(run->id), {RTK_SQL_BLOB, run->output.size, run->output.bytes}));
}

static void commit(rtk_recorder *recorder, const rtk_run_result *run) {
    rtk_database *db = &recorder->db;
    if (recorder->was_saved)
        rtk_database_run(db, "BEGIN EXCLUSIVE", NULL, 0);
    else
        write_setup(db, run);
    write_muted(db, run);
    write_input(db, run);
    write_choices(db, run, &recorder->choices_written);
    write_findings(db, run);
    rtk_stops_write(db, run);
    write_builds(db, run);
    rtk_play_write(db, run, &recorder->play_written);
    write_summary(db, run, recorder->event_count);
    rtk_database_run(db, "COMMIT", NULL, 0);
    recorder->was_saved = true;
    db->cancel = NULL; // Ctrl-C ends a play, and must not lose its last part.
}

void rtk_recorder_discard(rtk_recorder *recorder) {
    if (!recorder) return;
    rtk_batch_finish(&recorder->events);
    rtk_batch_finish(&recorder->turns);
    release(recorder); // That rolls the transaction back.
}

const char *rtk_recorder_path(const rtk_recorder *recorder) {
    return recorder->db.path;
}

bool rtk_recorder_has_failed(const rtk_recorder *recorder) {
    return recorder->db.failed;
}

bool rtk_recorder_save(rtk_recorder *recorder, const rtk_run_result *run, const char *reason) {
    rtk_run_result so_far = *run;
    so_far.id = recorder->run;
    so_far.verdict = RTK_INCONCLUSIVE;
    so_far.reason = reason;
    so_far.findings.count = 0;
    commit(recorder, &so_far);
    return !recorder->db.failed;
}

bool rtk_recorder_finish(rtk_recorder *recorder, rtk_run_result *run, rtk_error *error) {
    rtk_database *db = &recorder->db;
    run->id = recorder->run;
    rtk_batch_finish(&recorder->events);
    rtk_batch_finish(&recorder->turns);
    write_objects(recorder);
    commit(recorder, run);
    bool ok = rtk_database_result(db, error);
    if (!ok) run->id = 0;
    release(recorder);
    return ok;
}
