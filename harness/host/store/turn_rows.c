// turn_rows.c: the turns themselves are written as they come, by recorder.c.
#include "host/store/turn_rows.h"

#include <string.h>

#include "host/store/rows.h"
#include "host/store/schema.h"

void rtk_stops_write(rtk_database *db, const rtk_run_result *run) {
    for (size_t i = 0; i < run->stops.count; i++) {
        const rtk_site *it = &run->stops.items[i];
        rtk_database_run(
            db, "INSERT INTO stops VALUES (?,?,?,?,?,?,?,?)",
            RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(i + 1), rtk_sql_text(it->role),
                       rtk_sql_text(it->note), rtk_sql_optional(it->line, 0),
                       rtk_sql_text(it->native.function), rtk_sql_text(it->native.file),
                       rtk_sql_optional(it->native.line, 0)));
    }
    for (size_t f = 0; f < run->findings.count; f++) {
        for (size_t s = 0; s < run->findings.items[f].site_count; s++) {
            const rtk_site *it = &run->findings.items[f].sites[s];
            if (!it->last_cell) continue;
            rtk_database_need_version(db, RTK_TURN_VERSION);
            rtk_database_run(db, "INSERT INTO site_cells VALUES (?,?,?,?,?)",
                             RTK_VALUES(rtk_sql_integer(run->id), rtk_sql_integer(f + 1),
                                        rtk_sql_integer(s + 1), rtk_sql_integer(it->first_cell),
                                        rtk_sql_integer(it->last_cell)));
        }
    }
}

static void read_stops(rtk_database *db, rtk_run_result *run) {
    rtk_rows query = rtk_select_for(db, run,
                                    "SELECT reason, note, scenario_line, function, file, line "
                                    "FROM stops WHERE run = ? ORDER BY seq");
    while (rtk_next_row(&query)) {
        rtk_site stop = {.role = rtk_run_keep(run, rtk_take_text(&query)), .thread = ""};
        stop.note = rtk_run_keep(run, rtk_take_optional_text(&query));
        stop.line = rtk_take_u32(&query);
        stop.native.function = rtk_run_keep(run, rtk_take_optional_text(&query));
        stop.native.file = rtk_run_keep(run, rtk_take_optional_text(&query));
        stop.native.line = rtk_take_u32(&query);
        RTK_PUSH(&run->stops, stop);
    }
}

static uint32_t take_name(rtk_rows *query, rtk_turns *turns) {
    const char *name = rtk_take_optional_text(query);
    return rtk_intern_add(&turns->names, &turns->arena, name ? name : "", name ? strlen(name) : 0);
}

static void read_turns(rtk_database *db, const rtk_run_result *run, rtk_turns *out) {
    // clang-format off
    rtk_rows query = rtk_select_for(db, run,
        "SELECT events, time_ns, steps, frame, stop, " RTK_NAME_OF("thread") ", "
        RTK_NAME_OF("next") ", " RTK_NAME_OF("owner") ", " RTK_NAME_OF("awaited")
        " FROM turn_rows AS r WHERE run = ? ORDER BY seq");
    // clang-format on
    for (uint64_t events = 0; rtk_next_row(&query);) {
        rtk_turn turn = {.events = rtk_take_number(&query, run->event_count, 0)};
        turn.time_ns = rtk_take_u64(&query);
        turn.steps = rtk_take_u64(&query);
        turn.frame = rtk_take_u32(&query);
        turn.stop = rtk_take_u32(&query);
        turn.thread = take_name(&query, out);
        turn.next = take_name(&query, out);
        turn.owner = take_name(&query, out);
        turn.awaited = take_name(&query, out);
        if (turn.events < events) rtk_database_damaged(db, "its turns are out of order");
        events = turn.events;
        // A run that was killed has described none.
        if (turn.stop > run->stops.count) turn.stop = 0;
        RTK_PUSH(&out->all, turn);
    }
}

static void read_cells(rtk_database *db, rtk_run_result *run, uint64_t end) {
    rtk_rows query =
        rtk_select_for(db, run, "SELECT finding, site, last, first FROM site_cells WHERE run = ?");
    while (rtk_next_row(&query)) {
        // A row whose finding or site is gone has nothing to tell.
        uint64_t finding = rtk_take_u64(&query) - 1, site = rtk_take_u64(&query) - 1;
        if (finding >= run->findings.count || site >= run->findings.items[finding].site_count)
            continue;
        rtk_site *it = &run->findings.items[finding].sites[site];
        it->last_cell = rtk_take_number(&query, end, 0);
        it->first_cell = rtk_take_number(&query, it->last_cell, 0);
    }
}

void rtk_turns_read(rtk_database *db, rtk_run_result *run, rtk_turns *out) {
    if (!rtk_database_has_version(db, RTK_TURN_VERSION)) return;
    read_stops(db, run);
    read_turns(db, run, out);
    read_cells(db, run, run->event_count + out->all.count + 1);
}
