// support.c: builds traces for the tests of goldens and diffs.
#include "support.h"

#include <criterion/criterion.h>
#include <string.h>

#include "common/base/alloc.h"
#include "host/golden/diff.h"

static rtk_trace *parse(const char *text) {
    rtk_error error = {0};
    rtk_trace *trace = rtk_golden_parse("t.golden", text, NULL, &error);
    cr_assert_not_null(trace, "%u:%u: %s\n%s", error.at.line, error.at.column, error.cause, text);
    return trace;
}

rtk_trace *trace_of(const char *body) {
    rtk_text text = {0};
    rtk_text_printf(&text, "retake golden 1\n%s", body);
    rtk_trace *trace = parse(text.bytes);
    rtk_text_free(&text);
    return trace;
}

void add_numbered(rtk_trace *trace, uint32_t frame, uint32_t depth, const char *event,
                  const char *stem, long number) {
    char name[64];
    snprintf(name, sizeof name, number == 1 ? "%s" : "%s#%ld", stem, number);
    rtk_trace_add(trace, &(rtk_trace_event){frame, depth, "main", event, name, ""});
}

static rtk_text latest;

const char *golden_of(const rtk_trace *trace) {
    latest.size = 0;
    rtk_golden_format(trace, &latest);
    return latest.bytes;
}

const char *folded(const rtk_trace *trace) {
    rtk_trace *again = parse(golden_of(trace));
    cr_assert(rtk_trace_equal(trace, again), "it reads back otherwise:\n%s", latest.bytes);
    rtk_trace_free(again);
    latest.size = 0;
    rtk_text_puts(&latest, "");
    rtk_golden_format_events(trace, &latest);
    return latest.bytes;
}

size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

enum { LEVELS = 3 };

typedef struct generator {
    rtk_trace *trace;
    rtk_random flaws;
    uint32_t frame;
    long rounds[LEVELS];
} generator;

static long pick_number(const generator *g, rtk_random *plan, long base) {
    static const long steps[] = {0, 0, 0, 0, 1, 1, -1, 2, -7};
    for (size_t i = 0; i < LEVELS; i++)
        base += g->rounds[i] * steps[rtk_random_below(plan, RTK_COUNT(steps))];
    return base;
}

static void pick_word(const generator *g, rtk_random *plan, char *out, size_t size) {
    static const char *const stems[] = {
        "main",    "update", "Sprite",  "",        "a b",    "frame",   "frames", "repeat",
        "verdict", "}",      "{i}",     "(x",      "x)",     "[depth ", "#",      "a#",
        "a#1",     "-",      "é\"\\",   "\n\t\r",  "\xff",   "\x1b",    "\u00a0", "00",
        "a (b",    "...",    "<<<<<<<", "=======", "\ufeff", "\\x41",   "i",      "9"};
    static const long bases[] = {-2, 0, 1, 2, 40, 999999997};
    const char *stem = stems[rtk_random_below(plan, RTK_COUNT(stems))];
    long number = pick_number(g, plan, bases[rtk_random_below(plan, RTK_COUNT(bases))]);
    uint64_t form = rtk_random_below(plan, 4);
    if (form == 0)
        snprintf(out, size, "%s%ld", stem, number);
    else if (form == 1 && number != 1)
        snprintf(out, size, "%s#%ld", stem, number);
    else
        snprintf(out, size, "%s", stem);
}

static void add_event(generator *g, rtk_random *plan) {
    char words[RTK_WORD_COUNT][48];
    for (size_t i = 0; i < RTK_WORD_COUNT; i++) pick_word(g, plan, words[i], sizeof words[i]);
    long depth = (long)rtk_random_below(plan, 3);
    if (rtk_random_one_in(plan, 8)) depth = labs(pick_number(g, plan, 20));
    if (rtk_random_one_in(&g->flaws, 200)) return;
    rtk_trace_add(g->trace, &(rtk_trace_event){g->frame, (uint32_t)depth, words[0], words[1],
                                               words[2], words[3]});
}

// Each round starts from a copy of the plan, and so makes the same choices.
static void add_block(generator *g, rtk_random plan, size_t level) {
    for (uint64_t parts = 1 + rtk_random_below(&plan, 3); parts; parts--) {
        if (rtk_random_one_in(&plan, 2 + 3 * level)) g->frame += 1 + rtk_random_one_in(&plan, 4);
        if (level == LEVELS || rtk_random_one_in(&plan, 2)) {
            add_event(g, &plan);
            continue;
        }
        long count = 2 + (long)rtk_random_below(&plan, 4);
        if (rtk_random_one_in(&plan, 3) && level) count += g->rounds[level - 1];
        rtk_random inner = {rtk_random_next(&plan)};
        for (g->rounds[level] = 0; g->rounds[level] < count; g->rounds[level]++)
            add_block(g, inner, level + 1);
        g->rounds[level] = 0;
    }
}

rtk_trace *random_trace(rtk_random *random) {
    generator g = {.trace = rtk_trace_create(), .flaws = {rtk_random_next(random)}};
    if (rtk_random_one_in(random, 8)) g.frame = UINT32_MAX - 100000;
    add_block(&g, (rtk_random){rtk_random_next(random)}, 0);
    rtk_trace_set_verdict(g.trace, (rtk_verdict)rtk_random_below(random, RTK_VERDICT_COUNT));
    return g.trace;
}
