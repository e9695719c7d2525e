// schema.h: the format of a recording. Once released, a version's tables never change.
#ifndef RTK_STORE_SCHEMA_H
#define RTK_STORE_SCHEMA_H

enum { RTK_APPLICATION_ID = 0x52544b45 /* RTKE */ };

// Each version only adds tables, and a file moves to it once it needs one of those.
enum {
    RTK_FIRST_VERSION = 1,
    RTK_PLAY_VERSION = 2,
    RTK_PICTURE_VERSION = 3,
    RTK_TURN_VERSION = 3,
    RTK_LATEST_VERSION = RTK_PICTURE_VERSION,
};

#define RTK_SQLITE_MAGIC "SQLite format 3" // With its zero byte, the start of the file.

// The text that a column of the table `r` stands for.
#define RTK_NAME_OF(column) "(SELECT text FROM names WHERE run = r.run AND id = r." column ")"

// What each version adds.
typedef struct rtk_format_version {
    const char *schema;
    const char *const *tables; // Their names, and then NULL. The very first is `runs`.
} rtk_format_version;

extern const rtk_format_version rtk_versions[RTK_LATEST_VERSION + 1];

// The role of a row of `sites` that holds an rtk_origin.
#define RTK_ROLE_ORIGIN "runs"

#endif
