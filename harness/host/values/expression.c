// expression.c: parses by recursive descent.
#include "host/values/expression.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { LONGEST_EXPRESSION = 1024 };

typedef struct parser {
    rtk_expression *out;
    const char *at;
    rtk_error *error;
} parser;

static uint32_t column_of(parser *it) {
    while (isspace((unsigned char)*it->at)) it->at++;
    return (uint32_t)(it->at - it->out->text) + 1;
}

static bool take(parser *it, const char *token) {
    column_of(it);
    if (strncmp(it->at, token, strlen(token)) != 0) return false;
    it->at += strlen(token);
    return true;
}

static bool expected(parser *it, const char *what) {
    rtk_fail(it->error, RTK_IN_EXPRESSION(column_of(it)), "expected %s", what);
    return rtk_hint(it->error, "name a global, or a part of one, as in world->enemies[3].health");
}

static size_t word_size(const char *text) {
    size_t size = 0;
    if (isdigit((unsigned char)*text)) return 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_' || text[size] & 0x80) size++;
    return size;
}

static const char *take_text(parser *it, size_t size) {
    it->at += size;
    return rtk_arena_copy(&it->out->arena, it->at - size, size);
}

static bool parse_name(parser *it) {
    if (take(it, "'")) {
        it->out->file = take_text(it, strcspn(it->at, "'"));
        if (!take(it, "'") || !take(it, "::")) return expected(it, "':: after the file's name");
    }
    take(it, "::");
    it->out->column = column_of(it);
    size_t size = word_size(it->at);
    if (!size) return expected(it, "a variable's name");
    while (strncmp(it->at + size, "::", 2) == 0 && word_size(it->at + size + 2))
        size += 2 + word_size(it->at + size + 2);
    it->out->name = take_text(it, size);
    return true;
}

static bool parse_field(parser *it) {
    uint32_t column = column_of(it);
    if (!word_size(it->at)) return expected(it, "a field's name");
    const char *field = take_text(it, word_size(it->at));
    RTK_PUSH(&it->out->selectors, (rtk_selector){RTK_SELECT_FIELD, field, 0, column});
    return true;
}

static bool parse_index(parser *it) {
    uint32_t column = column_of(it);
    char *end = NULL;
    errno = 0;
    uint64_t index = strtoull(it->at, &end, 0);
    if (!isdigit((unsigned char)*it->at) || errno || index > UINT32_MAX)
        return expected(it, "a number from 0 to 4294967295");
    it->at = end;
    RTK_PUSH(&it->out->selectors, (rtk_selector){RTK_SELECT_ELEMENT, NULL, index, column});
    return take(it, "]") || expected(it, "]");
}

static void add_target(parser *it, uint32_t column) {
    RTK_PUSH(&it->out->selectors, (rtk_selector){RTK_SELECT_TARGET, NULL, 0, column});
}

static bool parse(parser *it) {
    uint32_t column = column_of(it);
    if (take(it, "*")) {
        bool ok = parse(it);
        add_target(it, column);
        return ok;
    }
    bool ok = take(it, "(") ? parse(it) && (take(it, ")") || expected(it, ")")) : parse_name(it);
    while (ok) {
        column = column_of(it);
        bool is_arrow = take(it, "->");
        if (is_arrow) add_target(it, column);
        if (is_arrow || take(it, "."))
            ok = parse_field(it);
        else if (take(it, "["))
            ok = parse_index(it);
        else
            break;
    }
    return ok;
}

bool rtk_expression_parse(const char *text, rtk_expression *out, rtk_error *error) {
    *out = (rtk_expression){.text = text};
    if (strlen(text) > LONGEST_EXPRESSION)
        return rtk_fail(error, RTK_IN_EXPRESSION(1), "it is longer than %d bytes",
                        LONGEST_EXPRESSION);
    parser it = {out, text, error};
    if (!parse(&it)) return false;
    column_of(&it);
    return !*it.at || expected(&it, "`.`, `->`, `[` or the end");
}

void rtk_expression_free(rtk_expression *expression) {
    free(expression->selectors.items);
    rtk_arena_free(&expression->arena);
}
