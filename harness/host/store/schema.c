// schema.c: the tables that docs/recordings.md describes. Each table's key starts
// with the run, so adding a run only appends, and reading one is a single range in order.
#include "host/store/schema.h"

#include <stddef.h>

// clang-format off
static const char first_schema[] =
    "CREATE TABLE runs(\n"
    "  id INTEGER PRIMARY KEY, target TEXT NOT NULL, variant TEXT, seed INTEGER NOT NULL,\n"
    "  verdict TEXT NOT NULL, trace_hash TEXT NOT NULL, reason TEXT, strategy TEXT NOT NULL,\n"
    "  schedule INTEGER, budget INTEGER, steps INTEGER NOT NULL, event_count INTEGER NOT NULL,\n"
    "  choice_count INTEGER NOT NULL, recorded_at TEXT NOT NULL, recorded_by TEXT NOT NULL);\n"

    "CREATE TABLE setups(\n"
    "  run INTEGER PRIMARY KEY, kind TEXT NOT NULL, engine TEXT, slack_ns INTEGER NOT NULL,\n"
    "  frames INTEGER, max_steps INTEGER NOT NULL, max_events INTEGER NOT NULL,\n"
    "  max_memory INTEGER NOT NULL, binary TEXT, cwd TEXT, scenario TEXT);\n"

    "CREATE TABLE builds(\n"
    "  run INTEGER, seq INTEGER, path TEXT NOT NULL, hash TEXT NOT NULL,\n"
    "  PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE muted(\n"
    "  run INTEGER, seq INTEGER, key INTEGER NOT NULL, PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE setup_lists(\n"
    "  run INTEGER, list TEXT, seq INTEGER, value TEXT NOT NULL,\n"
    "  PRIMARY KEY(run, list, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE choices(\n"
    "  run INTEGER, seq INTEGER, thread INTEGER, step INTEGER, kind INTEGER, value INTEGER,\n"
    "  PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE outputs(run INTEGER PRIMARY KEY, bytes BLOB NOT NULL);\n"

    "CREATE TABLE findings(\n"
    "  run INTEGER, seq INTEGER, kind TEXT NOT NULL, object TEXT, message TEXT NOT NULL,\n"
    "  frame INTEGER, preemptions INTEGER NOT NULL, key INTEGER NOT NULL,\n"
    "  PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE sites(\n"
    "  run INTEGER, finding INTEGER, seq INTEGER, role TEXT NOT NULL, thread TEXT NOT NULL,\n"
    "  note TEXT, frame INTEGER, scenario_line INTEGER, function TEXT, file TEXT, line INTEGER,\n"
    "  PRIMARY KEY(run, finding, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE callers(\n"
    "  run INTEGER, finding INTEGER, site INTEGER, seq INTEGER, module TEXT NOT NULL,\n"
    "  address INTEGER NOT NULL, function TEXT, file TEXT, line INTEGER, owner TEXT NOT NULL,\n"
    "  inlined INTEGER NOT NULL, PRIMARY KEY(run, finding, site, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE names(\n"
    "  run INTEGER, id INTEGER, text TEXT NOT NULL, PRIMARY KEY(run, id)) WITHOUT ROWID;\n"

    "CREATE TABLE event_rows(\n"
    "  run INTEGER, seq INTEGER, frame INTEGER, time_ns INTEGER, depth INTEGER, thread INTEGER,\n"
    "  event INTEGER, object INTEGER, detail INTEGER, PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE object_rows(\n"
    "  run INTEGER, seq INTEGER, name INTEGER, kind INTEGER, created_seq INTEGER,\n"
    "  freed_seq INTEGER, PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    // Subqueries, not joins: a query pays only for the names that it asks for.
    "CREATE VIEW events AS SELECT run, seq, frame, time_ns,\n"
    "  " RTK_NAME_OF("thread") " AS thread,\n"
    "  " RTK_NAME_OF("event") " AS event,\n"
    "  " RTK_NAME_OF("object") " AS object,\n"
    "  " RTK_NAME_OF("detail") " AS detail,\n"
    "  depth FROM event_rows AS r;\n"

    "CREATE VIEW objects AS SELECT run,\n"
    "  " RTK_NAME_OF("name") " AS name,\n"
    "  " RTK_NAME_OF("kind") " AS kind,\n"
    "  created_seq, nullif(freed_seq, 0) AS freed_seq FROM object_rows AS r;\n";

static const char play_schema[] =
    "CREATE TABLE plays(\n"
    "  run INTEGER PRIMARY KEY, live INTEGER NOT NULL, cut INTEGER NOT NULL, last_step INTEGER,\n"
    "  length_ns INTEGER NOT NULL, input_count INTEGER NOT NULL, frame_count INTEGER NOT NULL,\n"
    "  file_count INTEGER NOT NULL, checksum INTEGER NOT NULL);\n"

    "CREATE TABLE inputs(\n"
    "  run INTEGER, seq INTEGER, frame INTEGER NOT NULL, call INTEGER NOT NULL,\n"
    "  source TEXT NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE frames(\n"
    "  run INTEGER, seq INTEGER, frame INTEGER, time_ns INTEGER, steps INTEGER, state INTEGER,\n"
    "  trace INTEGER, picture INTEGER, PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE files(\n"
    "  run INTEGER, seq INTEGER, kind INTEGER NOT NULL, path TEXT NOT NULL, hash INTEGER,\n"
    "  PRIMARY KEY(run, seq)) WITHOUT ROWID;\n";

static const char picture_schema[] =
    "CREATE TABLE pictures(\n"
    "  run INTEGER, seq INTEGER, frame INTEGER NOT NULL, small INTEGER NOT NULL,\n"
    "  png BLOB NOT NULL, PRIMARY KEY(run, seq));\n"

    "CREATE TABLE turn_rows(\n"
    "  run INTEGER, seq INTEGER, events INTEGER, frame INTEGER, time_ns INTEGER, steps INTEGER,\n"
    "  thread INTEGER, next INTEGER, owner INTEGER, awaited INTEGER, stop INTEGER,\n"
    "  PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE stops(\n"
    "  run INTEGER, seq INTEGER, reason TEXT NOT NULL, note TEXT, scenario_line INTEGER,\n"
    "  function TEXT, file TEXT, line INTEGER, PRIMARY KEY(run, seq)) WITHOUT ROWID;\n"

    "CREATE TABLE site_cells(\n"
    "  run INTEGER, finding INTEGER, site INTEGER, first INTEGER NOT NULL, last INTEGER NOT NULL,\n"
    "  PRIMARY KEY(run, finding, site)) WITHOUT ROWID;\n"

    "CREATE VIEW turns AS SELECT run, seq, events, frame, time_ns, steps,\n"
    "  " RTK_NAME_OF("thread") " AS thread,\n"
    "  " RTK_NAME_OF("next") " AS next,\n"
    "  " RTK_NAME_OF("owner") " AS owner,\n"
    "  " RTK_NAME_OF("awaited") " AS awaited,\n"
    "  stop FROM turn_rows AS r;\n";
// clang-format on

static const char *const picture_tables[] = {"pictures", "turn_rows", "stops", "site_cells", NULL};

static const char *const play_tables[] = {"plays", "inputs", "frames", "files", NULL};

static const char *const first_tables[] = {
    "runs",     "setups", "builds",  "muted", "setup_lists", "choices",     "outputs",
    "findings", "sites",  "callers", "names", "event_rows",  "object_rows", NULL};

const rtk_format_version rtk_versions[] = {
    [RTK_FIRST_VERSION] = {first_schema, first_tables},
    [RTK_PLAY_VERSION] = {play_schema, play_tables},
    [RTK_PICTURE_VERSION] = {picture_schema, picture_tables},
};
