// database.c: opens a recording, and says in the user's terms why it can't be used. A file that
// isn't a recording of this format is refused before SQLite has a chance to change it.
#include "host/store/database.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "host/store/schema.h"

enum { HEADER_BYTES = 100, VERSION_AT = 60, APPLICATION_AT = 68 };
enum { RETRY_MS = 10, ANNOUNCE_AFTER_MS = 2000, GIVE_UP_AFTER_MS = 10 * 60 * 1000 };

#define ELSEWHERE "name another file with --db"

static bool refuse(rtk_database *db, const char *cause, const char *hint) {
    if (db->failed) return false;
    db->failed = true;
    rtk_fail(&db->error, db->path, RTK_NOWHERE, "%s", cause);
    return rtk_hint(&db->error, "%s", hint);
}

bool rtk_database_damaged(rtk_database *db, const char *what) {
    char cause[256];
    snprintf(cause, sizeof cause, "the recording is damaged: %s", what);
    return refuse(db, cause, db->writing ? "delete it, or " ELSEWHERE : "record the run again");
}

static bool refuse_access(rtk_database *db, const char *why, const char *hint) {
    char cause[256];
    snprintf(cause, sizeof cause, "can't %s the recording: %s", db->writing ? "write" : "read",
             why);
    return refuse(db, cause, hint);
}

bool rtk_database_check(rtk_database *db, int status) {
    int system = sqlite3_system_errno(db->handle);
    switch (status & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE: return !db->failed;
    case SQLITE_BUSY:
        return refuse_access(db, "another process keeps it locked",
                             "try again when that has ended");
    case SQLITE_FULL:
        return refuse_access(db, "the disk is full",
                             "its earlier runs are intact; make room, or " ELSEWHERE);
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return refuse_access(db, "it or its folder is read-only",
                             db->writing ? ELSEWHERE : "copy it and its -journal file elsewhere");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        return refuse_access(db, system ? strerror(system) : sqlite3_errstr(status),
                             db->writing ? "its earlier runs are intact; " ELSEWHERE : "");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: return rtk_database_damaged(db, "it is truncated or corrupt");
    default: return rtk_database_damaged(db, sqlite3_errmsg(db->handle));
    }
}

bool rtk_database_result(const rtk_database *db, rtk_error *error) {
    if (db->failed) *error = db->error;
    return !db->failed;
}

static int bind(sqlite3_stmt *statement, int at, const rtk_sql_value *value) {
    switch (value->type) {
    case RTK_SQL_INTEGER: return sqlite3_bind_int64(statement, at, (int64_t)value->number);
    case RTK_SQL_TEXT: return sqlite3_bind_text(statement, at, value->bytes, -1, SQLITE_STATIC);
    case RTK_SQL_BLOB:
        return sqlite3_bind_blob64(statement, at, value->bytes, value->number, SQLITE_STATIC);
    default: return sqlite3_bind_null(statement, at);
    }
}

sqlite3_stmt *rtk_database_prepare(rtk_database *db, const char *sql, const rtk_sql_value *values,
                                   size_t count) {
    if (db->failed) return NULL;
    sqlite3_stmt *statement = NULL;
    rtk_database_check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL));
    for (size_t i = 0; i < count && !db->failed; i++)
        rtk_database_check(db, bind(statement, (int)i + 1, &values[i]));
    return statement;
}

bool rtk_database_step(rtk_database *db, sqlite3_stmt *statement) {
    if (db->failed) return false;
    int status = sqlite3_step(statement);
    return status == SQLITE_ROW || (rtk_database_check(db, status), false);
}

int64_t rtk_database_run(rtk_database *db, const char *sql, const rtk_sql_value *values,
                         size_t count) {
    sqlite3_stmt *statement = rtk_database_prepare(db, sql, values, count);
    int64_t result = rtk_database_step(db, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return result;
}

static int64_t ask(rtk_database *db, const char *sql) {
    return rtk_database_run(db, sql, NULL, 0);
}

static int wait_for_lock(void *context, int tries) {
    const rtk_database *db = context;
    if ((db->cancel && *db->cancel) || tries >= GIVE_UP_AFTER_MS / RETRY_MS) return 0;
    if (tries == ANNOUNCE_AFTER_MS / RETRY_MS)
        fprintf(stderr, "%s: note: waiting for another process to finish with it\n", db->path);
    sqlite3_sleep(RETRY_MS);
    return 1;
}

// Closing a second descriptor of the file would drop every lock that this process holds on it.
static sqlite3_file *file_of(rtk_database *db) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file;
}

static int64_t file_size(rtk_database *db) {
    sqlite3_file *file = file_of(db);
    sqlite3_int64 size = 0;
    rtk_database_check(db, file->pMethods->xFileSize(file, &size));
    return size;
}

static uint32_t big_endian(const unsigned char *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static bool check_header(rtk_database *db) {
    int64_t size = file_size(db);
    if (size == 0) return !db->failed;

    unsigned char header[HEADER_BYTES] = {0};
    sqlite3_file *file = file_of(db);
    int status = file->pMethods->xRead(file, header, sizeof header, 0);
    if (status != SQLITE_IOERR_SHORT_READ && !rtk_database_check(db, status)) return false;

    const char *hint =
        db->writing ? ELSEWHERE : "`retake run` and `retake explore` make recordings";
    if (memcmp(header, RTK_SQLITE_MAGIC, sizeof RTK_SQLITE_MAGIC) != 0)
        return refuse(db, "this is not a recording: it is not an SQLite file", hint);
    if (size < HEADER_BYTES) return rtk_database_damaged(db, "it is truncated");
    if (big_endian(header + APPLICATION_AT) != RTK_APPLICATION_ID)
        return refuse(db, "this is not a recording: it is another program's SQLite file", hint);
    uint32_t version = big_endian(header + VERSION_AT);
    if (version == 0) return rtk_database_damaged(db, "it has no format version");
    if (version <= RTK_LATEST_VERSION) return true;
    char cause[128];
    snprintf(cause, sizeof cause, "the recording has format %u, newer than this retake's format %d",
             version, RTK_LATEST_VERSION);
    return refuse(db, cause, db->writing ? "upgrade retake, or " ELSEWHERE : "upgrade retake");
}

// SQLite misses a cut within the last page. A file in WAL mode may rightly be short.
static bool check_length(rtk_database *db) {
    int64_t wanted = ask(db, "PRAGMA page_count") * ask(db, "PRAGMA page_size");
    if (db->failed || file_size(db) >= wanted) return !db->failed;
    return ask(db, "SELECT journal_mode = 'wal' FROM pragma_journal_mode") ||
           rtk_database_damaged(db, "it is truncated");
}

static bool connect_to(rtk_database *db, const char *path) {
    db->path = rtk_strdup(path);
    struct stat status;
    if (stat(path, &status) != 0) {
        if (!db->writing) return refuse_access(db, strerror(errno), "");
    } else if (!S_ISREG(status.st_mode)) {
        return refuse(db, "this is not a recording: it is not a regular file",
                      db->writing ? ELSEWHERE : "");
    } else if (status.st_size == 1) { // SQLite takes such a file for an empty one.
        return refuse(db, "this is not a recording: it is not an SQLite file", "");
    }

    // Without a folder in front, SQLite gives `:memory:` and `file:` meanings of its own.
    rtk_text name = {0};
    rtk_text_printf(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    // A reader too needs write access, if it can have it, to undo what a killed writer left.
    int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (db->writing ? SQLITE_OPEN_CREATE : 0);
    int opened = sqlite3_open_v2(name.bytes, &db->handle, flags, NULL);
    rtk_text_free(&name);
    if (!rtk_database_check(db, opened)) return false;

    // The file may be anyone's work: run no SQL that it holds.
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_handler(db->handle, wait_for_lock, db);
    return check_header(db);
}

bool rtk_database_open_to_read(rtk_database *db, const char *path) {
    *db = (rtk_database){0};
    if (!connect_to(db, path)) return false;
    ask(db, "PRAGMA query_only = 1");
    ask(db, "BEGIN");
    if (ask(db, "PRAGMA application_id") == 0)
        return refuse(db, "this is not a recording: the file is empty", "record the run again");
    return check_length(db);
}

static void create_tables(rtk_database *db) {
    rtk_text sql = {0};
    rtk_text_printf(&sql, "PRAGMA application_id = %d; PRAGMA user_version = %d; %s",
                    RTK_APPLICATION_ID, RTK_FIRST_VERSION, rtk_versions[RTK_FIRST_VERSION].schema);
    rtk_database_check(db, sqlite3_exec(db->handle, sql.bytes, NULL, NULL, NULL));
    rtk_text_free(&sql);
}

bool rtk_database_open_to_write(rtk_database *db, const char *path, const atomic_int *cancel) {
    *db = (rtk_database){.writing = true, .cancel = cancel};
    if (!connect_to(db, path)) return false;
    // Exclusive from the start, so that no wait for a reader can come in the middle of a run.
    ask(db, "BEGIN EXCLUSIVE");
    if (ask(db, "PRAGMA application_id") == 0 && !db->failed) {
        // Committed at once: another writer must find a header while the first run is under way.
        create_tables(db);
        ask(db, "COMMIT");
        ask(db, "BEGIN EXCLUSIVE");
    }
    return check_length(db);
}

bool rtk_database_has_version(rtk_database *db, int version) {
    return ask(db, "PRAGMA user_version") >= version;
}

void rtk_database_need_version(rtk_database *db, int version) {
    for (int next = RTK_FIRST_VERSION + 1; next <= version; next++) {
        if (rtk_database_has_version(db, next) || db->failed) continue;
        rtk_text sql = {0};
        rtk_text_printf(&sql, "PRAGMA user_version = %d; %s", next, rtk_versions[next].schema);
        rtk_database_check(db, sqlite3_exec(db->handle, sql.bytes, NULL, NULL, NULL));
        rtk_text_free(&sql);
    }
}

int64_t rtk_database_next_run(rtk_database *db) {
    // Rows outlive their run if someone deletes that from `runs` alone.
    int64_t last = ask(db, "SELECT max(ifnull((SELECT max(id) FROM runs), 0), "
                           "ifnull((SELECT max(run) FROM setups), 0))");
    if (last >= 0 && last < INT64_MAX) return last + 1;
    rtk_database_damaged(db, "a run's id is out of range");
    return 0;
}

void rtk_database_close(rtk_database *db) {
    // After a failed write, SQLite restores the file only when it is next read.
    if (db->writing && db->failed && db->handle && sqlite3_total_changes(db->handle)) {
        sqlite3_busy_handler(db->handle, NULL, NULL);
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_exec(db->handle, "PRAGMA user_version", NULL, NULL, NULL);
    }
    sqlite3_close(db->handle);
    free(db->path);
    db->handle = NULL;
    db->path = NULL;
}
