// schema.h: the format of a recording. Once released, a version's tables never change.
#ifndef RTK_STORE_SCHEMA_H
#define RTK_STORE_SCHEMA_H

// A file has the first version until it gets a play, whose tables the second adds.
enum { RTK_APPLICATION_ID = 0x52544b45 /* RTKE */, RTK_FIRST_VERSION = 1, RTK_PLAY_VERSION = 2 };

#define RTK_SQLITE_MAGIC "SQLite format 3" // With its zero byte, the start of the file.

extern const char rtk_schema[], rtk_play_schema[];
// The name of each table, `runs` first. Each ends with NULL.
extern const char *const rtk_tables[], *const rtk_play_tables[];

// The role of a row of `sites` that holds an rtk_origin.
#define RTK_ROLE_ORIGIN "runs"

#endif
