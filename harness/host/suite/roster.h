// roster.h: the tests of a program that `suite` is to search, each with a name of its own.
#ifndef RTK_SUITE_ROSTER_H
#define RTK_SUITE_ROSTER_H

#include "host/supervise/listing.h"

typedef struct rtk_roster_entry {
    const char *name; // Printable, and no other test's.
    const rtk_listed_test *listed;
} rtk_roster_entry;

// Zero is empty.
typedef struct rtk_roster {
    const rtk_subject *program;
    const rtk_framework *framework;
    RTK_ARRAY(rtk_roster_entry) entries; // In the framework's order.
    rtk_listing chosen, all; // With the program's own filters; and without, if it has any.
    rtk_strings variables;
    rtk_arena arena;
} rtk_roster;

// Borrows `program`. Whatever this returns, the caller frees `out`.
bool rtk_roster_load(const rtk_subject *program, rtk_roster *out, rtk_error *error);
// Keeps the tests that match any of the globs, if there are any.
void rtk_roster_filter(rtk_roster *roster, const rtk_strings *globs);
// The shards take the tests in turn. The first counts from 0.
void rtk_roster_keep_shard(rtk_roster *roster, uint64_t shard, uint64_t shards);
// The program, with arguments that run just this test. The caller frees their items.
rtk_subject rtk_roster_subject(rtk_roster *roster, const rtk_roster_entry *entry);
void rtk_roster_free(rtk_roster *roster);

#endif
