// rows.c: SQLite lets any column hold any type, so nothing is taken on the schema's word.
#include "host/store/rows.h"

#include <string.h>

rtk_rows rtk_select_for(rtk_database *db, const rtk_run_result *run, const char *sql) {
    return (rtk_rows){db, rtk_database_prepare(db, sql, RTK_VALUES(rtk_sql_integer(run->id))), 0};
}

bool rtk_next_row(rtk_rows *query) {
    query->column = 0;
    if (rtk_database_step(query->db, query->statement)) return true;
    sqlite3_finalize(query->statement);
    return false;
}

uint64_t rtk_take_number(rtk_rows *query, uint64_t most, uint64_t if_null) {
    int column = query->column++, type = sqlite3_column_type(query->statement, column);
    if (type == SQLITE_NULL) return if_null;
    uint64_t number = (uint64_t)sqlite3_column_int64(query->statement, column);
    if (type == SQLITE_INTEGER && number <= most) return number;
    rtk_database_damaged(query->db, "a number is out of range");
    return if_null;
}

uint64_t rtk_take_u64(rtk_rows *query) {
    return rtk_take_number(query, UINT64_MAX, 0);
}

uint32_t rtk_take_u32(rtk_rows *query) {
    return (uint32_t)rtk_take_number(query, UINT32_MAX, 0);
}

uint32_t rtk_take_frame(rtk_rows *query) {
    return (uint32_t)rtk_take_number(query, UINT32_MAX, RTK_FRAME_UNKNOWN);
}

const char *rtk_take_optional_text(rtk_rows *query) {
    int column = query->column++;
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    if (text && strlen(text) != (size_t)sqlite3_column_bytes(query->statement, column))
        rtk_database_damaged(query->db, "a text holds a zero byte");
    return text;
}

const char *rtk_take_text(rtk_rows *query) {
    const char *text = rtk_take_optional_text(query);
    if (!text) rtk_database_damaged(query->db, "a text is missing");
    return text ? text : "";
}

rtk_verdict rtk_take_verdict(rtk_rows *query) {
    rtk_verdict verdict = RTK_INCONCLUSIVE;
    if (!rtk_verdict_parse(rtk_take_text(query), &verdict))
        rtk_database_damaged(query->db, "a verdict is unknown");
    return verdict;
}

rtk_verdict rtk_take_kind(rtk_rows *query) {
    rtk_verdict kind = rtk_take_verdict(query);
    if (!rtk_verdict_is_finding(kind)) rtk_database_damaged(query->db, "a finding has no kind");
    return kind;
}
