// database.h: an open recording, and statements on it. Only for the store's own files.
//
// The first failure sticks and makes later calls do nothing, so a caller checks once, at the end.
#ifndef RTK_STORE_DATABASE_H
#define RTK_STORE_DATABASE_H

#include <sqlite3.h>
#include <stdatomic.h>

#include "common/base/error.h"

typedef struct rtk_database {
    sqlite3 *handle;
    char *path;
    bool writing, failed;
    const atomic_int *cancel; // Ends a wait for the file's lock once it isn't 0. May be NULL.
    rtk_error error;
} rtk_database;

// Each leaves a transaction open. Whatever they return, call rtk_database_close.
bool rtk_database_open_to_read(rtk_database *db, const char *path);
bool rtk_database_open_to_write(rtk_database *db, const char *path, const atomic_int *cancel);
// Whether the file has the tables of this version of the format.
bool rtk_database_has_version(rtk_database *db, int version);
// Adds them if need be, as part of the open transaction.
void rtk_database_need_version(rtk_database *db, int version);
// The id for a run that is about to be added.
int64_t rtk_database_next_run(rtk_database *db);
// Undoes what wasn't committed.
void rtk_database_close(rtk_database *db);

// Notes a failure, if `status` is one. True while there has been none.
bool rtk_database_check(rtk_database *db, int status);
// Notes that the file's contents make no sense. Returns false.
bool rtk_database_damaged(rtk_database *db, const char *what);
// Copies out the failure, if there was one.
bool rtk_database_result(const rtk_database *db, rtk_error *error);

// A value to bind. Zero is NULL.
typedef struct rtk_sql_value {
    enum { RTK_SQL_NULL, RTK_SQL_INTEGER, RTK_SQL_TEXT, RTK_SQL_BLOB } type;
    uint64_t number; // Or a blob's size.
    const char *bytes;
} rtk_sql_value;

static inline rtk_sql_value rtk_sql_integer(uint64_t number) {
    return (rtk_sql_value){.type = RTK_SQL_INTEGER, .number = number};
}

// NULL in place of the number that stands for `none`.
static inline rtk_sql_value rtk_sql_optional(uint64_t number, uint64_t none) {
    return number == none ? (rtk_sql_value){0} : rtk_sql_integer(number);
}

static inline rtk_sql_value rtk_sql_text(const char *text) {
    return (rtk_sql_value){.type = text ? RTK_SQL_TEXT : RTK_SQL_NULL, .bytes = text};
}

// The two arguments that give a statement its values, which must outlive it.
#define RTK_VALUES(...)                   \
    (const rtk_sql_value[]){__VA_ARGS__}, \
        sizeof((const rtk_sql_value[]){__VA_ARGS__}) / sizeof(rtk_sql_value)

// The caller finalizes the result. NULL after a failure.
sqlite3_stmt *rtk_database_prepare(rtk_database *db, const char *sql, const rtk_sql_value *values,
                                   size_t count);
// True if there is another row.
bool rtk_database_step(rtk_database *db, sqlite3_stmt *statement);
// Runs one statement, and returns the first column of its first row, or 0.
int64_t rtk_database_run(rtk_database *db, const char *sql, const rtk_sql_value *values,
                         size_t count);

#endif
