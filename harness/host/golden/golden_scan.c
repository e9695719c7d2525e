// golden_scan.c: reads the words and sums within one line of a golden.
#include <ctype.h>
#include <string.h>

#include "common/base/utf8.h"
#include "host/golden/golden_read.h"

rtk_position rtk_golden_here(const rtk_golden_reader *r) {
    return (rtk_position){r->line, rtk_utf8_length(r->line_start, r->at) + 1};
}

bool rtk_golden_refuse(rtk_golden_reader *r, const char *cause) {
    rtk_fail(r->error, r->path, rtk_golden_here(r), "%s", cause);
    return rtk_hint(r->error, "restore the golden from version control, or write it again with "
                              "'retake check --update'");
}

size_t rtk_golden_skip_blanks(rtk_golden_reader *r) {
    size_t columns = 0;
    for (; *r->at == ' ' || *r->at == '\t'; r->at++) columns += *r->at == ' ' ? 1 : r->tab_width;
    return columns;
}

static bool ends_word(char c) {
    return !c || c == ' ' || c == '\t' || c == '\n';
}

bool rtk_golden_at_line_end(rtk_golden_reader *r) {
    rtk_golden_skip_blanks(r);
    return ends_word(*r->at);
}

bool rtk_golden_accept(rtk_golden_reader *r, const char *text) {
    rtk_golden_skip_blanks(r);
    if (strncmp(r->at, text, strlen(text)) != 0) return false;
    r->at += strlen(text);
    return true;
}

bool rtk_golden_accept_keyword(rtk_golden_reader *r, const char *keyword) {
    if (!rtk_golden_accept(r, keyword)) return false;
    if (ends_word(*r->at)) return true;
    r->at -= strlen(keyword);
    return false;
}

size_t rtk_golden_name_size(const char *text) {
    if (!islower((unsigned char)*text)) return 0;
    return strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789");
}

static bool scan_digits(rtk_golden_reader *r, uint64_t *out) {
    const char *at = r->at;
    for (*out = 0; isdigit((unsigned char)*at); at++) {
        unsigned digit = (unsigned)(*at - '0');
        if (*out > ((UINT64_C(1) << 63) - digit) / 10)
            return rtk_golden_refuse(r, "this number is too large");
        *out = *out * 10 + digit;
    }
    r->at = at;
    return true;
}

// N, COUNTER or N*COUNTER.
static bool scan_term(rtk_golden_reader *r, uint64_t sign, rtk_golden_sum *sum) {
    uint64_t factor = 1;
    rtk_golden_skip_blanks(r);
    if (isdigit((unsigned char)*r->at)) {
        if (!scan_digits(r, &factor)) return false;
        if (!rtk_golden_accept(r, "*")) {
            sum->constant += sign * factor;
            return true;
        }
        rtk_golden_skip_blanks(r);
    }
    size_t size = rtk_golden_name_size(r->at);
    for (size_t i = r->nesting; size && i-- > 0;) {
        if (r->open[i].counter_size != size || memcmp(r->open[i].counter, r->at, size) != 0)
            continue;
        sum->factors[i] += sign * factor;
        if (sum->count <= i) sum->count = i + 1;
        r->at += size;
        return true;
    }
    return rtk_golden_refuse(r, "expected a number, or the counter of a repeat that is open");
}

const rtk_golden_sum *rtk_golden_scan_sum(rtk_golden_reader *r) {
    rtk_golden_sum *sum = rtk_arena_alloc(&r->arena, sizeof *sum + r->nesting * sizeof(uint64_t));
    bool negative = rtk_golden_accept(r, "-");
    do {
        if (!scan_term(r, negative ? UINT64_MAX : 1, sum)) return NULL;
        negative = rtk_golden_accept(r, "-");
    } while (negative || rtk_golden_accept(r, "+"));
    return sum;
}

static bool scan_escape(rtk_golden_reader *r, char *out) {
    const char *at = r->at + 1;
    *out = '\0';
    if (*at == '"' || *at == '\\') *out = *at;
    if (*at == 'x' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]))
        *out = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
    if (!*out) return rtk_golden_refuse(r, "a '\\' must start \\\", \\\\ or one of \\x01 to \\xff");
    r->at += *at == 'x' ? 4 : 2;
    return true;
}

static bool scan_quoted(rtk_golden_reader *r) {
    const char *open = r->at++;
    while (*r->at != '"') {
        char c = *r->at;
        if (!c || c == '\n') {
            r->at = open;
            return rtk_golden_refuse(r, "this '\"' is never closed");
        }
        if (c != '\\')
            r->at++;
        else if (!scan_escape(r, &c))
            return false;
        rtk_text_add(&r->scratch, &c, 1);
    }
    r->at++;
    return true;
}

bool rtk_golden_scan_word(rtk_golden_reader *r, rtk_golden_word *out) {
    *out = (rtk_golden_word){0};
    r->scratch.size = 0;
    if (*r->at == '"') {
        if (!scan_quoted(r)) return false;
    } else {
        size_t size = strcspn(r->at, " \t\n\"{}");
        if (size && r->at[size - 1] == '#' && r->at[size] == '{') size--;
        rtk_text_add(&r->scratch, r->at, size);
        r->at += size;
    }
    out->stem = rtk_trace_intern(r->trace, rtk_text_string(&r->scratch), r->scratch.size);
    out->ordinal = r->at[0] == '#' && r->at[1] == '{';
    if (out->ordinal || *r->at == '{') {
        if (r->scratch.size > RTK_FOLD_MAX_STEM)
            return rtk_golden_refuse(r, "this name is too long to have a counter");
        r->at += out->ordinal + 1;
        out->number = rtk_golden_scan_sum(r);
        if (!out->number) return false;
        if (!rtk_golden_accept(r, "}")) return rtk_golden_refuse(r, "expected '}'");
    }
    return ends_word(*r->at) || rtk_golden_refuse(r, "a name with this character needs quotes");
}
