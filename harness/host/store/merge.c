// merge.c: every table's first column is its run, so to copy a run is to copy rows with a new id.
#include "host/store/merge.h"

#include <string.h>

#include "host/store/database.h"
#include "host/store/folders.h"
#include "host/store/recorder.h"
#include "host/store/recording.h"
#include "host/store/schema.h"

typedef RTK_ARRAY(int64_t) run_ids;

static bool list_runs(const char *path, run_ids *out, rtk_error *error) {
    rtk_database db;
    rtk_database_open_to_read(&db, path);
    sqlite3_stmt *query = rtk_database_prepare(&db, "SELECT id FROM runs ORDER BY id", NULL, 0);
    while (rtk_database_step(&db, query)) RTK_PUSH(out, sqlite3_column_int64(query, 0));
    sqlite3_finalize(query);
    rtk_database_close(&db);
    return rtk_database_result(&db, error);
}

// Rows are copied unread, so damage would otherwise spread to a sound file.
static bool check_runs(const char *path, const run_ids *ids, rtk_error *error) {
    rtk_recording *recording = rtk_recording_open(path, error);
    bool ok = recording != NULL;
    for (size_t i = 0; ok && i < ids->count; i++) {
        rtk_run_result run;
        ok = rtk_recording_run(recording, ids->items[i], &run, error) &&
             rtk_recording_events(recording, &run, (rtk_event_sink){0}, error);
        rtk_run_free(&run);
    }
    rtk_recording_close(recording);
    return ok;
}

static void copy_rows(rtk_database *from, int64_t old_id, rtk_database *to, int64_t new_id,
                      const char *table) {
    rtk_text sql = {0};
    rtk_text_printf(&sql, "SELECT * FROM %s WHERE %s = ?", table,
                    strcmp(table, "runs") == 0 ? "id" : "run");
    sqlite3_stmt *query =
        rtk_database_prepare(from, sql.bytes, RTK_VALUES(rtk_sql_integer(old_id)));
    rtk_text_free(&sql);
    if (!query) return;
    int columns = sqlite3_column_count(query);
    rtk_text_printf(&sql, "INSERT INTO %s VALUES (?", table);
    for (int i = 1; i < columns; i++) rtk_text_puts(&sql, ",?");
    rtk_text_puts(&sql, ")");
    sqlite3_stmt *insert = rtk_database_prepare(to, sql.bytes, RTK_VALUES(rtk_sql_integer(new_id)));
    rtk_text_free(&sql);
    while (!to->failed && rtk_database_step(from, query)) {
        for (int i = 1; i < columns; i++)
            rtk_database_check(to,
                               sqlite3_bind_value(insert, i + 1, sqlite3_column_value(query, i)));
        rtk_database_step(to, insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    sqlite3_finalize(query);
}

static bool copy_runs(const char *source, const run_ids *ids, rtk_database *to, rtk_merged *merged,
                      rtk_error *error) {
    rtk_database from;
    rtk_database_open_to_read(&from, source);
    for (size_t i = 0; i < ids->count; i++) {
        int64_t id = rtk_database_next_run(to);
        if (merged->runs++ == 0) merged->first_id = id;
        for (int version = RTK_FIRST_VERSION;
             version <= RTK_LATEST_VERSION && rtk_database_has_version(&from, version); version++) {
            rtk_database_need_version(to, version);
            for (const char *const *table = rtk_versions[version].tables; *table; table++)
                copy_rows(&from, ids->items[i], to, id, *table);
        }
    }
    rtk_database_close(&from);
    return rtk_database_result(&from, error) && rtk_database_result(to, error);
}

static bool copy_all(const char *path, const rtk_strings *sources, const run_ids *ids,
                     rtk_merged *out, rtk_error *error) {
    rtk_database db;
    rtk_database_open_to_write(&db, path, NULL);
    bool ok = rtk_database_result(&db, error);
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = copy_runs(sources->items[i], &ids[i], &db, out, error);
    if (ok) rtk_database_run(&db, "COMMIT", NULL, 0);
    rtk_database_close(&db);
    return ok && rtk_database_result(&db, error);
}

bool rtk_merge_recordings(const char *path, const rtk_strings *sources, rtk_merged *out,
                          rtk_error *error) {
    *out = (rtk_merged){0};
    run_ids *ids = rtk_alloc(sources->count * sizeof *ids);
    bool ok = true;
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = list_runs(sources->items[i], &ids[i], error) &&
             check_runs(sources->items[i], &ids[i], error);
    ok = ok && rtk_recorder_can_open(path, error) && rtk_make_folders_for(path, error) &&
         copy_all(path, sources, ids, out, error);
    for (size_t i = 0; i < sources->count; i++) free(ids[i].items);
    free(ids);
    return ok;
}
