// play_rows.c: writes a play as it grows, and reads one back, checking that it is as it was.
#include "host/store/play_rows.h"

#include <string.h>

#include "common/base/hash.h"
#include "common/strategies.h"
#include "common/stream/stream.h"
#include "host/store/batch.h"
#include "host/store/rows.h"
#include "host/store/schema.h"

// SQLite wouldn't notice a changed value, so a play has a checksum. That is a sum over the rows, so
// each save need only add the new rows.
static uint64_t sum_of(const uint64_t *numbers, size_t count, const char *text) {
    uint64_t sum = rtk_hash_bytes(text, strlen(text));
    for (size_t i = 0; i < count; i++) sum = rtk_hash_pair(sum, numbers[i]);
    return sum;
}

#define SUM(text, ...) \
    sum_of((uint64_t[]){__VA_ARGS__}, RTK_COUNT(((uint64_t[]){__VA_ARGS__})), text)

// Of the rows that `done` doesn't count yet.
static uint64_t sum_of_rows(const rtk_play *source, const rtk_play *play, rtk_play_written done) {
    uint64_t sum = 0;
    for (size_t i = done.inputs; i < source->inputs.count; i++) {
        const rtk_play_input *it = &source->inputs.items[i];
        sum += SUM(source->sources.items[it->source], i, it->frame, it->call,
                   rtk_hash_bytes(it->bytes, it->size));
    }
    for (size_t i = done.frames; i < play->frames.count; i++) {
        const rtk_frame *it = &play->frames.items[i];
        sum += SUM("", i, it->frame, it->time_ns, it->steps, it->state, it->trace, it->picture);
    }
    for (size_t i = done.assets; i < play->assets.count; i++) {
        const rtk_asset *it = &play->assets.items[i];
        sum += SUM(it->path, i, it->kind, it->hash);
    }
    return sum;
}

static uint64_t sum_of_ending(const rtk_play *source, const rtk_play *play) {
    return SUM("", play->was_live, play->is_cut, play->last_step, source->length_ns);
}

static void write_inputs(rtk_database *db, int64_t run, const rtk_play *play, size_t *written) {
    sqlite3_stmt *insert = rtk_database_prepare(db, "INSERT INTO inputs VALUES (?,?,?,?,?,?)",
                                                RTK_VALUES(rtk_sql_integer(run)));
    while (insert && *written < play->inputs.count) {
        const rtk_play_input *it = &play->inputs.items[(*written)++];
        sqlite3_bind_int64(insert, 2, (int64_t)*written);
        sqlite3_bind_int64(insert, 3, it->frame);
        sqlite3_bind_int64(insert, 4, it->call);
        sqlite3_bind_text(insert, 5, play->sources.items[it->source], -1, SQLITE_STATIC);
        sqlite3_bind_blob64(insert, 6, it->bytes, it->size, SQLITE_STATIC);
        rtk_database_step(db, insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

static void write_frames(rtk_database *db, int64_t run, const rtk_play *play, size_t *written) {
    rtk_batch batch = {.db = db, .table = "frames", .run = run, .columns = 6, .written = *written};
    while (*written < play->frames.count) {
        const rtk_frame *it = &play->frames.items[(*written)++];
        rtk_batch_add(&batch, (uint64_t[]){it->frame, it->time_ns, it->steps, it->state, it->trace,
                                           it->picture});
    }
    rtk_batch_finish(&batch);
}

static void write_pictures(rtk_database *db, int64_t run, const rtk_play *play, size_t *written) {
    if (*written < play->pictures.count) rtk_database_need_version(db, RTK_PICTURE_VERSION);
    while (*written < play->pictures.count) {
        const rtk_kept_picture *it = &play->pictures.items[(*written)++];
        rtk_database_run(db, "INSERT INTO pictures VALUES (?,?,?,?,?)",
                         RTK_VALUES(rtk_sql_integer(run), rtk_sql_integer(*written),
                                    rtk_sql_integer(it->frame), rtk_sql_integer(it->is_small),
                                    {RTK_SQL_BLOB, it->size, it->png}));
    }
}

void rtk_play_write(rtk_database *db, const rtk_run_result *run, rtk_play_written *written) {
    const rtk_play *play = &run->play, *source = run->plan.tape ? run->plan.tape : play;
    if (!play->is_play) return;
    rtk_database_need_version(db, RTK_PLAY_VERSION);
    // An older retake would take portable choices for damage.
    if (rtk_choices_are_portable(run->choices.items, run->choices.count))
        rtk_database_need_version(db, RTK_PICTURE_VERSION);
    written->sum += sum_of_rows(source, play, *written);
    write_inputs(db, run->id, source, &written->inputs);
    write_frames(db, run->id, play, &written->frames);
    write_pictures(db, run->id, play, &written->pictures);
    while (written->assets < play->assets.count) {
        const rtk_asset *it = &play->assets.items[written->assets++];
        rtk_database_run(db, "INSERT INTO files VALUES (?,?,?,?,?)",
                         RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(written->assets),
                                    rtk_sql_integer(it->kind), rtk_sql_text(it->path),
                                    rtk_sql_optional(it->hash, 0)));
    }
    rtk_database_run(db, "INSERT OR REPLACE INTO plays VALUES (?,?,?,?,?,?,?,?,?)",
                     RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(play->was_live),
                                rtk_sql_integer(play->is_cut), rtk_sql_optional(play->last_step, 0),
                                rtk_sql_integer(source->length_ns),
                                rtk_sql_integer(written->inputs), rtk_sql_integer(written->frames),
                                rtk_sql_integer(written->assets),
                                rtk_sql_integer(written->sum + sum_of_ending(source, play))));
}

static const char *take_name(rtk_rows *query) {
    const char *name = rtk_take_text(query);
    if (strlen(name) >= RTK_MAX_NAME) rtk_database_damaged(query->db, "a name is too long");
    return name;
}

static void read_inputs(rtk_database *db, rtk_run_result *run) {
    rtk_rows query = rtk_select_for(
        db, run, "SELECT frame, call, source, bytes FROM inputs WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_play_input input = {.frame = rtk_take_u32(&query)};
        input.call = rtk_take_u32(&query);
        const char *source = take_name(&query);
        input.bytes = sqlite3_column_blob(query.statement, query.column);
        input.size = (size_t)sqlite3_column_bytes(query.statement, query.column);
        rtk_play_add_input(&run->play, source, input);
    }
}

static void read_frames(rtk_database *db, rtk_run_result *run) {
    rtk_rows query = rtk_select_for(db, run,
                                    "SELECT frame, time_ns, steps, state, trace, picture FROM "
                                    "frames WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_frame frame = {.frame = rtk_take_u32(&query)};
        frame.time_ns = rtk_take_u64(&query);
        frame.steps = rtk_take_u64(&query);
        frame.state = rtk_take_u64(&query);
        frame.trace = rtk_take_u64(&query);
        frame.picture = rtk_take_u64(&query);
        RTK_PUSH(&run->play.frames, frame);
    }
}

static void read_assets(rtk_database *db, rtk_run_result *run) {
    rtk_rows query =
        rtk_select_for(db, run, "SELECT kind, path, hash FROM files WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_asset asset = {.kind = rtk_take_number(&query, RTK_ASSET_KINDS - 1, 0)};
        asset.path = take_name(&query);
        asset.hash = rtk_take_u64(&query);
        rtk_play_add_asset(&run->play, asset);
    }
}

// The checksum leaves these out. They decide nothing, and a PNG has checksums of its own.
static void read_pictures(rtk_database *db, rtk_run_result *run) {
    rtk_rows query = rtk_select_for(
        db, run, "SELECT frame, small, png FROM pictures WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_kept_picture picture = {.frame = rtk_take_u32(&query)};
        picture.is_small = rtk_take_number(&query, 1, 0);
        picture.png = sqlite3_column_blob(query.statement, query.column);
        picture.size = (size_t)sqlite3_column_bytes(query.statement, query.column);
        rtk_play_add_picture(&run->play, picture);
    }
}

static void read_play(rtk_database *db, rtk_run_result *run) {
    rtk_play *play = &run->play;
    rtk_play_written counts = {0};
    rtk_rows query = rtk_select_for(db, run,
                                    "SELECT live, cut, last_step, length_ns, input_count, "
                                    "frame_count, file_count, checksum FROM plays WHERE run = ?");
    while (rtk_next_row(&query)) {
        play->is_play = true;
        play->was_live = rtk_take_number(&query, 1, 0);
        play->is_cut = rtk_take_number(&query, 1, 0);
        play->last_step = rtk_take_u64(&query);
        play->length_ns = rtk_take_number(&query, INT64_MAX / 2, 0);
        counts.inputs = rtk_take_u64(&query);
        counts.frames = rtk_take_u64(&query);
        counts.assets = rtk_take_u64(&query);
        counts.sum = rtk_take_u64(&query);
    }
    read_inputs(db, run);
    read_frames(db, run);
    read_assets(db, run);
    if (counts.inputs != play->inputs.count || counts.frames != play->frames.count ||
        counts.assets != play->assets.count)
        rtk_database_damaged(db, "some of its inputs, frames or files are missing");
    else if (play->is_play && counts.sum != sum_of_rows(play, play, (rtk_play_written){0}) +
                                                sum_of_ending(play, play))
        rtk_database_damaged(db, "its inputs, frames or files don't match their checksum");
}

void rtk_play_read(rtk_database *db, rtk_run_result *run) {
    if (rtk_database_has_version(db, RTK_PLAY_VERSION)) read_play(db, run);
    if (run->play.is_play && rtk_database_has_version(db, RTK_PICTURE_VERSION))
        read_pictures(db, run);
    const char *strategy = run->plan.strategy;
    if (!run->play.was_live && strategy && strcmp(strategy, RTK_STRATEGY_LIVE) == 0)
        rtk_database_damaged(db, "the player's input is missing");
}
