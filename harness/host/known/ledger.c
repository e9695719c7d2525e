// ledger.c: a new rule is written at once, so a search that is cut off keeps those that it found.
#include "host/known/ledger.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "host/base/words.h"
#include "host/known/file.h"
#include "host/known/match.h"
#include "host/known/narrow.h"

enum { MOST_NOTES = 10 };

struct rtk_ledger {
    rtk_arena arena;
    rtk_filed_rules filed;
    const char *output; // The file that gets new rules, or NULL.
    rtk_strings written;
    bool has_failed;
    rtk_error failure;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static rtk_ledger *ledger_of(rtk_plan *plan) {
    if (!plan->ledger) plan->ledger = rtk_alloc(sizeof *plan->ledger);
    return plan->ledger;
}

bool rtk_ledger_read(rtk_plan *plan, const char *path, rtk_error *error) {
    rtk_ledger *it = ledger_of(plan);
    size_t first = it->filed.count;
    for (size_t i = 0; i < first; i++)
        if (strcmp(it->filed.items[i].path, path) == 0) return true;
    bool ok = rtk_rules_read(path, &it->arena, &it->filed, error);
    for (size_t i = first; i < it->filed.count; i++)
        RTK_PUSH(&plan->suppressions, it->filed.items[i].text);
    return ok;
}

bool rtk_ledger_write_to(rtk_plan *plan, const char *path, rtk_error *error) {
    ledger_of(plan)->output = path;
    plan->writes_suppressions = true;
    return (access(path, F_OK) != 0 || rtk_ledger_read(plan, path, error)) &&
           rtk_rules_can_append(path, error);
}

static void note_match(rtk_ledger *it, const char *rule) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < it->filed.count; i++)
        it->filed.items[i].has_matched |= it->filed.items[i].text == rule;
    pthread_mutex_unlock(&lock);
}

static bool has_rule(rtk_ledger *it, const rtk_text *rule, bool may_write) {
    pthread_mutex_lock(&lock);
    bool is_written = false;
    for (size_t i = 0; i < it->written.count; i++)
        is_written |= strcmp(it->written.items[i], rule->bytes) == 0;
    if (!is_written && may_write && !it->has_failed) {
        is_written = rtk_rules_append(it->output, rule->bytes, &it->failure);
        it->has_failed = !is_written;
        if (is_written) RTK_PUSH(&it->written, rtk_arena_copy(&it->arena, rule->bytes, rule->size));
    }
    pthread_mutex_unlock(&lock);
    return is_written;
}

// A rule that doesn't parse, as for a kind that can't be suppressed, names nothing.
static rtk_rule parsed(const char *text, rtk_arena *arena) {
    rtk_rule rule;
    rtk_error unused;
    return rtk_rule_parse(text, arena, &rule, &unused) ? rule : (rtk_rule){0};
}

rtk_rulebook rtk_rulebook_open(const rtk_plan *plan) {
    rtk_rulebook book = {.plan = plan};
    book.rules = rtk_arena_alloc(&book.arena, plan->suppressions.count * sizeof *book.rules);
    for (size_t i = 0; i < plan->suppressions.count; i++)
        book.rules[i] = parsed(plan->suppressions.items[i], &book.arena);
    return book;
}

void rtk_rulebook_close(rtk_rulebook *book) {
    rtk_arena_free(&book->arena);
}

static bool has_narrow_rule(rtk_ledger *it, const rtk_traits *traits, bool may_write,
                            rtk_traits_frames *used) {
    rtk_text text = {0};
    rtk_arena arena = {0};
    rtk_put_narrow_rule(&text, traits);
    rtk_rule rule = parsed(rtk_text_string(&text), &arena);
    bool is_known = rtk_rule_matches(&rule, traits, used) && has_rule(it, &text, may_write);
    rtk_arena_free(&arena);
    rtk_text_free(&text);
    return is_known;
}

bool rtk_rulebook_knows(const rtk_rulebook *book, const rtk_traits *traits, bool may_write,
                        rtk_traits_frames *used) {
    const rtk_plan *plan = book->plan;
    bool is_known = false;
    for (size_t i = 0; i < plan->suppressions.count; i++) {
        size_t used_before = used->count;
        if (!rtk_rule_matches(&book->rules[i], traits, used)) continue;
        if (plan->ledger) note_match(plan->ledger, plan->suppressions.items[i]);
        if (is_known) used->count = used_before; // The first rule is reason enough.
        is_known = true;
    }
    return is_known ||
           (plan->writes_suppressions && has_narrow_rule(plan->ledger, traits, may_write, used));
}

static void put_unmatched(const rtk_ledger *it, rtk_text *out) {
    size_t count = 0;
    for (size_t i = 0; i < it->filed.count; i++) {
        const rtk_filed_rule *rule = &it->filed.items[i];
        if (rule->has_matched || ++count > MOST_NOTES) continue;
        rtk_put_printable(out, rule->path);
        rtk_text_printf(out, ":%" PRIu32 ": note: this rule matched nothing: ", rule->line);
        rtk_put_printable(out, rule->text);
        if (rule->futility) rtk_text_printf(out, " (%s)", rule->futility);
        rtk_text_puts(out, "\n");
    }
    if (count <= MOST_NOTES) return;
    rtk_text_puts(out, "retake: note: nor did ");
    rtk_put_count(out, count - MOST_NOTES, "more rule");
    rtk_text_puts(out, "\n");
}

bool rtk_ledger_report(rtk_ledger *it, bool passed, rtk_error *error) {
    if (!it) return true;
    // With no rule to add, the file must still be there for --suppressions.
    if (it->output && !it->has_failed)
        it->has_failed = !rtk_rules_append(it->output, NULL, &it->failure);
    rtk_text text = {0};
    if (passed) put_unmatched(it, &text);
    if (it->output && (it->written.count || !it->has_failed)) {
        rtk_put_printable(&text, it->output);
        rtk_text_puts(&text, ": note: wrote ");
        rtk_put_count(&text, it->written.count, "rule");
        rtk_text_puts(&text, "\n");
    }
    fflush(stdout);
    rtk_print(stderr, &text);
    if (it->has_failed) *error = it->failure;
    return !it->has_failed;
}

void rtk_ledger_free(rtk_ledger *it) {
    if (!it) return;
    free(it->filed.items);
    free(it->written.items);
    rtk_arena_free(&it->arena);
    free(it);
}
