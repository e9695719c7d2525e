// golden_read.c: parses a golden line by line. docs/goldens.md gives the grammar.
#include "host/golden/golden_read.h"

#include <ctype.h>
#include <string.h>

static bool expect(rtk_golden_reader *r, const char *text) {
    if (rtk_golden_accept(r, text)) return true;
    char cause[32];
    snprintf(cause, sizeof cause, "expected '%s'", text);
    return rtk_golden_refuse(r, cause);
}

static bool end_line(rtk_golden_reader *r) {
    return rtk_golden_at_line_end(r) || rtk_golden_refuse(r, "expected the end of the line");
}

// Moves to the next character that is no blank, line end or comment. False at the end of the file.
static bool next_line(rtk_golden_reader *r) {
    for (;;) {
        if (rtk_golden_accept(r, "#")) r->at += strcspn(r->at, "\n");
        if (*r->at != '\n') return *r->at;
        r->line_start = ++r->at;
        r->line++;
    }
}

static const rtk_golden_sum *make_sum(rtk_golden_reader *r, uint64_t constant, bool counter) {
    rtk_golden_sum *sum = rtk_arena_alloc(&r->arena, sizeof *sum + r->nesting * sizeof(uint64_t));
    sum->constant = constant;
    if (counter) sum->factors[(sum->count = r->nesting) - 1] = 1;
    return sum;
}

// `N times`, `COUNTER = A to B` or `COUNTER = A down to B`; for frames, `A to B`.
static bool open_repeat(rtk_golden_reader *r, bool frames) {
    if (r->nesting == RTK_FOLD_MAX_NESTING) return rtk_golden_refuse(r, "repeats nest too deep");
    rtk_golden_skip_blanks(r);
    rtk_golden_line line = {.type = RTK_GOLDEN_REPEAT, .at = rtk_golden_here(r)};
    const char *counter = frames ? "frame" : r->at;
    size_t size = rtk_golden_name_size(counter);
    if (!frames) {
        r->at += size;
        if (!size || !rtk_golden_accept(r, "=")) r->at = counter, size = 0;
    }
    line.number = size ? rtk_golden_scan_sum(r) : make_sum(r, 1, false);
    if (!line.number) return false;
    line.down = size && !frames && rtk_golden_accept(r, "down");
    if (size && !expect(r, "to")) return false;
    line.last = rtk_golden_scan_sum(r);
    if (!line.last || (!size && !expect(r, "times"))) return false;
    r->open[r->nesting].line = r->lines.count;
    r->open[r->nesting].counter = counter;
    r->open[r->nesting++].counter_size = size;
    RTK_PUSH(&r->lines, line);
    if (frames)
        RTK_PUSH(&r->lines, (rtk_golden_line){.type = RTK_GOLDEN_FRAME,
                                              .at = line.at,
                                              .number = make_sum(r, 0, true)});
    return true;
}

static bool close_repeat(rtk_golden_reader *r) {
    if (!r->nesting) return rtk_golden_refuse(r, "this '}' closes nothing");
    size_t first = r->open[--r->nesting].line;
    r->lines.items[first].end = r->lines.count;
    return r->lines.count > first + 1 || rtk_golden_refuse(r, "this repeat is empty");
}

// The '(' that starts a word outside quotes, or else the line's end.
static const char *find_range(const char *at) {
    for (bool quoted = false; *at && *at != '\n'; at++) {
        if (quoted && *at == '\\' && (at[1] == '"' || at[1] == '\\'))
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && isblank((unsigned char)*at) && at[1] == '(')
            return at + 1;
    }
    return at;
}

static bool parse_depth(rtk_golden_reader *r, rtk_golden_line *line) {
    size_t columns = rtk_golden_skip_blanks(r);
    if (rtk_golden_accept(r, "[depth ")) {
        line->number = rtk_golden_scan_sum(r);
        return line->number && expect(r, "]");
    }
    if (columns < 2 || rtk_golden_at_line_end(r)) return true;
    line->depth = (uint32_t)(columns / 2 - 1);
    return columns % 2 == 0 || rtk_golden_refuse(r, "an event is indented by two spaces a level");
}

static bool parse_words(rtk_golden_reader *r, const char *end) {
    rtk_golden_line line = {.type = RTK_GOLDEN_EVENT, .at = rtk_golden_here(r)};
    if (!rtk_golden_scan_word(r, &line.words[RTK_WORD_THREAD]) || !parse_depth(r, &line))
        return false;
    for (size_t i = RTK_WORD_EVENT; i < RTK_WORD_COUNT; i++) {
        rtk_golden_skip_blanks(r);
        if (r->at < end) {
            if (!rtk_golden_scan_word(r, &line.words[i])) return false;
        } else if (i == RTK_WORD_EVENT) {
            return rtk_golden_refuse(r, "expected an event after the thread's name");
        } else {
            line.words[i].stem = rtk_trace_intern(r->trace, "", 0);
        }
    }
    rtk_golden_skip_blanks(r);
    if (r->at < end)
        return rtk_golden_refuse(r, "an event has only a thread, a name, an object and a detail");
    RTK_PUSH(&r->lines, line);
    return true;
}

// A range at the end of the line is read first, since the words use its counter.
static bool parse_event(rtk_golden_reader *r) {
    const char *start = r->at, *range = find_range(start);
    if (*range != '(') return parse_words(r, range);
    r->at = range + 1;
    if (!open_repeat(r, false) || !expect(r, ")")) return false;
    const char *end = r->at;
    r->at = start;
    if (!parse_words(r, range)) return false;
    r->at = end;
    return close_repeat(r);
}

static bool parse_line(rtk_golden_reader *r) {
    if (rtk_golden_accept_keyword(r, "frame")) {
        rtk_golden_skip_blanks(r);
        rtk_golden_line line = {.type = RTK_GOLDEN_FRAME, .at = rtk_golden_here(r)};
        line.number = rtk_golden_scan_sum(r);
        RTK_PUSH(&r->lines, line);
        return line.number;
    }
    if (rtk_golden_accept_keyword(r, "frames")) return open_repeat(r, true) && expect(r, "{");
    if (rtk_golden_accept_keyword(r, "repeat")) return open_repeat(r, false) && expect(r, "{");
    if (*r->at != '}') return parse_event(r);
    return close_repeat(r) && expect(r, "}");
}

static bool parse_verdict(rtk_golden_reader *r) {
    rtk_golden_skip_blanks(r);
    char name[32];
    size_t size = strcspn(r->at, " \t\n");
    snprintf(name, sizeof name, "%.*s", (int)size, r->at);
    rtk_verdict verdict;
    if (!rtk_verdict_parse(name, &verdict))
        return rtk_golden_refuse(r, "expected a verdict, such as 'ok' or 'use-after-free'");
    rtk_trace_set_verdict(r->trace, verdict);
    r->at += size;
    return !next_line(r) || rtk_golden_refuse(r, "nothing may follow the verdict");
}

static bool parse_body(rtk_golden_reader *r) {
    while (!rtk_golden_accept_keyword(r, "verdict")) {
        if (!*r->at) return rtk_golden_refuse(r, "the golden is cut short: it has no verdict");
        if (!parse_line(r) || !end_line(r)) return false;
        next_line(r);
    }
    if (!r->nesting) return parse_verdict(r);
    rtk_golden_refuse(r, "this repeat is never closed");
    r->error->at = r->lines.items[r->open[r->nesting - 1].line].at;
    return false;
}

// Gives 0 if the line is no header.
static unsigned long long parse_version(rtk_golden_reader *r) {
    if (!rtk_golden_accept_keyword(r, "retake") || !rtk_golden_accept_keyword(r, "golden"))
        return 0;
    rtk_golden_skip_blanks(r);
    if (!isdigit((unsigned char)*r->at)) return 0;
    char *end;
    unsigned long long version = strtoull(r->at, &end, 10);
    r->at = end;
    return version;
}

// Looks over the whole file first, since a conflict explains any other fault. It also learns what a
// tab stands for: an editor that makes tabs of four spaces leaves the two before an event alone.
static bool survey(rtk_golden_reader *r, const char *at) {
    static const char *const markers[] = {"<<<<<<<", "|||||||", "=======", ">>>>>>>"};
    for (uint32_t line = 1; *at; line++) {
        for (size_t i = 0; i < RTK_COUNT(markers); i++) {
            if (*at != *markers[i] || strncmp(at, markers[i], strlen(markers[i])) != 0) continue;
            rtk_fail(r->error, r->path, (rtk_position){line, 1},
                     "the golden holds a merge conflict");
            return rtk_hint(r->error,
                            "'retake check --update' replaces it; then review the change");
        }
        at += strspn(at, " \t");
        bool comment = *at == '#';
        at += strcspn(at, " \t\n");
        if (!comment && strspn(at, " ") == 2 && at[2] && !isspace((unsigned char)at[2]))
            r->tab_width = 4;
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    return true;
}

static bool parse_file(rtk_golden_reader *r, const char *text, bool *newer) {
    bool empty = !next_line(r);
    rtk_position start = {empty ? 1 : r->line, 1};
    unsigned long long version = parse_version(r);
    if (version > RTK_GOLDEN_FORMAT) {
        if (newer) *newer = true;
        rtk_fail(r->error, r->path, start,
                 "a newer retake wrote this golden: its format is %llu, and this version reads %d",
                 version, RTK_GOLDEN_FORMAT);
        return rtk_hint(r->error, "upgrade retake");
    }
    if (!survey(r, text)) return false;
    if (!version) {
        rtk_fail(r->error, r->path, start,
                 empty ? "the file is empty, so it is not a golden"
                       : "this is not a golden: it doesn't start with 'retake golden 1'");
        return rtk_hint(r->error, empty ? "'retake check --update' writes it"
                                        : "check that this is the right file; 'retake check "
                                          "--update' replaces only a golden");
    }
    if (!end_line(r)) return false;
    next_line(r);
    return parse_body(r);
}

rtk_trace *rtk_golden_parse(const char *path, const char *text, bool *newer, rtk_error *error) {
    if (newer) *newer = false;
    rtk_golden_reader r = {.path = path, .error = error, .trace = rtk_trace_create()};
    r.line_start = r.at = text;
    r.line = 1;
    r.tab_width = 2;
    bool ok = parse_file(&r, text, newer) && rtk_golden_unfold(&r);
    free(r.lines.items);
    rtk_text_free(&r.scratch);
    rtk_arena_free(&r.arena);
    if (ok) return r.trace;
    rtk_trace_free(r.trace);
    return NULL;
}
