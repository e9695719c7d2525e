// roster.c: lists a program's tests, names them, and narrows them down.
#include "host/suite/roster.h"

#include <fnmatch.h>
#include <string.h>

#include "host/base/words.h"
#include "host/frameworks/reading.h"

static int by_name_then_place(const void *a, const void *b) {
    const rtk_roster_entry *left = a, *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : (left->listed > right->listed) - (left->listed < right->listed);
}

static int by_place(const void *a, const void *b) {
    const rtk_roster_entry *left = a, *right = b;
    return (left->listed > right->listed) - (left->listed < right->listed);
}

// Gives each test that shares its name its group too, or else its number among those. True if there
// was any.
static bool tell_apart(rtk_roster *roster, bool by_group) {
    rtk_roster_entry *entries = roster->entries.items, *end = entries + roster->entries.count;
    qsort(entries, roster->entries.count, sizeof *entries, by_name_then_place);
    bool has_shared = false;
    for (rtk_roster_entry *first = entries, *next; first < end; first = next) {
        for (next = first; next < end && strcmp(next->name, first->name) == 0;) next++;
        if (next - first == 1) continue;
        has_shared = true;
        for (rtk_roster_entry *entry = first; entry < next; entry++) {
            rtk_text name = {0};
            rtk_text_puts(&name, entry->name);
            if (!by_group) {
                rtk_text_printf(&name, " #%td", entry - first + 1);
            } else if (entry->listed->group[0]) {
                rtk_text_puts(&name, " (");
                rtk_put_printable(&name, entry->listed->group);
                rtk_text_puts(&name, ")");
            }
            entry->name = rtk_keep_text(&name, &roster->arena);
        }
    }
    qsort(entries, roster->entries.count, sizeof *entries, by_place);
    return has_shared;
}

static void name_tests(rtk_roster *roster) {
    for (size_t i = 0; i < roster->chosen.tests.count; i++) {
        const rtk_listed_test *listed = &roster->chosen.tests.items[i];
        rtk_text name = {0};
        rtk_put_printable(&name, listed->name[0] ? listed->name : "(no name)");
        RTK_PUSH(&roster->entries,
                 (rtk_roster_entry){rtk_keep_text(&name, &roster->arena), listed});
    }
    if (!roster->entries.count || !tell_apart(roster, true)) return;
    while (tell_apart(roster, false)) continue;
}

bool rtk_roster_load(const rtk_subject *program, rtk_roster *out, rtk_error *error) {
    *out = (rtk_roster){.program = program};
    out->framework = rtk_list_tests(program, &out->chosen, error);
    if (!out->framework) return false;
    name_tests(out);
    // GoogleTest's own shards would divide the one test that each run has.
    const rtk_strings *variables = &program->target.variables;
    for (size_t i = 0; i < variables->count; i++)
        if (!rtk_after(variables->items[i], "GTEST_TOTAL_SHARDS=") &&
            !rtk_after(variables->items[i], "GTEST_SHARD_INDEX="))
            RTK_PUSH(&out->variables, variables->items[i]);
    // To choose one test, a filter must also exclude those that the user's filters did.
    return !rtk_framework_has_word(out->framework, &program->target.arguments, RTK_WORD_FILTER) ||
           rtk_list_all_tests(program, out->framework, &out->all, error);
}

// A name that is pasted from the table needs no quoting, unless it has a `*` or a `?`.
static bool matches_any(const rtk_strings *globs, const char *name) {
    for (size_t i = 0; i < globs->count; i++)
        if (strcmp(globs->items[i], name) == 0 || fnmatch(globs->items[i], name, 0) == 0)
            return true;
    return false;
}

void rtk_roster_filter(rtk_roster *roster, const rtk_strings *globs) {
    size_t kept = 0;
    for (size_t i = 0; i < roster->entries.count; i++)
        if (!globs->count || matches_any(globs, roster->entries.items[i].name))
            roster->entries.items[kept++] = roster->entries.items[i];
    roster->entries.count = kept;
}

// The skipped tests are dealt out apart, so that no shard gets only those.
void rtk_roster_keep_shard(rtk_roster *roster, uint64_t shard, uint64_t shards) {
    size_t kept = 0, dealt[2] = {0};
    for (size_t i = 0; i < roster->entries.count; i++)
        if (dealt[roster->entries.items[i].listed->why_skipped != NULL]++ % shards == shard)
            roster->entries.items[kept++] = roster->entries.items[i];
    roster->entries.count = kept;
}

rtk_subject rtk_roster_subject(rtk_roster *roster, const rtk_roster_entry *entry) {
    rtk_subject subject = *roster->program;
    rtk_strings words = {0};
    rtk_framework_pick_words(roster->framework, &subject.target.arguments, RTK_WORD_OTHER, &words);
    roster->framework->choose(entry->listed,
                              roster->all.tests.count ? &roster->all : &roster->chosen,
                              &roster->arena, &words);
    subject.target.arguments = words;
    subject.target.variables = roster->variables;
    subject.is_one_test = true;
    return subject;
}

void rtk_roster_free(rtk_roster *roster) {
    free(roster->entries.items);
    free(roster->variables.items);
    rtk_listing_free(&roster->chosen);
    rtk_listing_free(&roster->all);
    rtk_arena_free(&roster->arena);
}
