// rows.h: a query's values, each checked as it is taken. Only for the store's own files.
//
// A value of the wrong type or range marks the recording as damaged.
#ifndef RTK_STORE_ROWS_H
#define RTK_STORE_ROWS_H

#include "host/model/run.h"
#include "host/store/database.h"

// The rows of a query, whose columns are taken from left to right.
typedef struct rtk_rows {
    rtk_database *db;
    sqlite3_stmt *statement;
    int column;
} rtk_rows;

// The query's one parameter is the run's id.
rtk_rows rtk_select_for(rtk_database *db, const rtk_run_result *run, const char *sql);
// Releases the query once it returns false.
bool rtk_next_row(rtk_rows *query);

uint64_t rtk_take_number(rtk_rows *query, uint64_t most, uint64_t if_null);
uint64_t rtk_take_u64(rtk_rows *query);
uint32_t rtk_take_u32(rtk_rows *query);
uint32_t rtk_take_frame(rtk_rows *query);
// A text lasts until the next row.
const char *rtk_take_optional_text(rtk_rows *query);
const char *rtk_take_text(rtk_rows *query);
rtk_verdict rtk_take_verdict(rtk_rows *query);
rtk_verdict rtk_take_kind(rtk_rows *query);

#endif
