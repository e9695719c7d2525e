// suite.h: the tests that `check` and `list` find under their operands.
#ifndef RTK_CHECK_SUITE_H
#define RTK_CHECK_SUITE_H

#include "host/check/orphans.h"
#include "host/target/target.h"

// What `check` is asked to do. Everything is borrowed.
typedef struct rtk_check_task {
    const rtk_spec *spec;
    const char *golden;     // A program's golden.
    const char *goldens;    // The folder of the scenarios' goldens. NULL: beside scenarios/.
    uint64_t runs;          // For each search. 0: the scenario's own `runs`.
    uint64_t jobs;          // 0: one a core.
    uint64_t shard, shards; // The first counts from 0.
    bool update, no_shrink;
} rtk_check_task;

// One variant, a scenario that has none, or a program.
typedef struct rtk_test {
    const rtk_scenario *scenario; // NULL for a program.
    rtk_target target;
    rtk_config config;
    char *golden;
} rtk_test;

typedef struct rtk_suite {
    RTK_ARRAY(rtk_scenario_file) files;
    RTK_ARRAY(rtk_test) tests; // A file's tests stand together, in its own order.
    rtk_paths orphans;         // Goldens that no variant has. None under --variant.
    size_t left_out;           // Variants that name an engine, under --player.
    char *executable;          // The program, or the player. rtk_suite_find_player sets the latter.
} rtk_suite;

// Parses every scenario, so that a mistake in one stops the command before anything has run. To
// find no test is an error. Whatever this returns, the caller frees `out`.
bool rtk_suite_load(const rtk_check_task *task, rtk_suite *out, rtk_error *error);
// The shards take the tests in turn, and the first takes the orphans. This may leave no test.
void rtk_suite_keep_shard(const rtk_check_task *task, rtk_suite *suite);
// Does nothing for a program.
bool rtk_suite_find_player(const rtk_check_task *task, rtk_suite *suite, rtk_error *error);
void rtk_suite_free(rtk_suite *suite);

// Appends the test as a command line names it: `a/b.scn --variant v`, or `-- ./test arg`.
void rtk_test_describe(const rtk_test *test, rtk_text *out);

#endif
