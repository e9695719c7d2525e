// refuse.c: words the parser's errors. Each has a place, a cause and a hint, and ends the parse.
#include <stdarg.h>
#include <string.h>

#include "common/base/suggest.h"
#include "common/base/utf8.h"
#include "common/scenario/parser.h"

enum { LONGEST_SHOWN = 60, LONGEST_LIST = 320 };

// Other languages' syntax, matched by how the text starts, with a hint for each.
static const struct {
    const char *start, *hint;
} habits[] = {
    {"//", "a comment begins with '#'"},
    {"/*", "a comment begins with '#'"},
    {"++", "write it out, as in 'n = n + 1'"},
    {"+=", "write it out, as in 'n = n + 1'"},
    {"--", "write it out, as in 'n = n - 1'"},
    {"-=", "write it out, as in 'n = n - 1'"},
    {"*=", "write it out, as in 'n = n * 2'"},
    {"/=", "write it out, as in 'n = n / 2'"},
    {"<<<<<<<", "the file holds a merge conflict; resolve it"},
    {"and ", "write '&&' for 'and'"},
    {"or ", "write '||' for 'or'"},
    {"\u2212", "this is not the ASCII '-'; type it again"},
    {"\u2013", "this is not the ASCII '-'; type it again"},
};

void rtk_refuse(rtk_parser *p, rtk_position at, const char *format, ...) {
    char message[sizeof p->error->cause + sizeof p->error->hint];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    // The last one, since a word from the command line may hold a line end too.
    char *hint = strrchr(message, '\n');
    if (hint) *hint++ = '\0';
    rtk_fail(p->error, p->path, p->path ? at : RTK_NOWHERE, "%s", message);
    if (hint) rtk_hint(p->error, "%s", hint);
    longjmp(p->failed, 1);
}

const char *rtk_parser_show(rtk_parser *p, const rtk_token *token) {
    const char *end = token->text + token->size;
    size_t size = token->size;
    if (size > LONGEST_SHOWN) {
        uint32_t character;
        size = LONGEST_SHOWN;
        while (size && !rtk_utf8_decode(token->text + size, end, &character)) size--;
    }
    char *text = rtk_parser_alloc(p, size + sizeof "...");
    snprintf(text, size + sizeof "...", "%.*s%s", (int)size, token->text,
             size < token->size ? "..." : "");
    return text;
}

static bool at_line_end(const rtk_parser *p) {
    return p->token.starts_line || p->token.type == RTK_TOKEN_END;
}

// What is missing at the end of a line belongs there, not at the start of the next.
static rtk_position missing_at(const rtk_parser *p) {
    return at_line_end(p) && p->previous.size ? rtk_token_end(&p->previous) : p->token.at;
}

void rtk_parser_check_habits(rtk_parser *p) {
    for (size_t i = 0; i < RTK_COUNT(habits) && !at_line_end(p); i++) {
        size_t size = strlen(habits[i].start);
        if ((size_t)(p->end - p->token.text) < size) continue;
        if (memcmp(p->token.text, habits[i].start, size) != 0) continue;
        rtk_refuse(p, p->token.at, "'%.*s' means nothing here\n%s",
                   (int)strcspn(habits[i].start, " "), habits[i].start, habits[i].hint);
    }
}

void rtk_refuse_token(rtk_parser *p, const char *wanted, const char *form) {
    rtk_parser_check_habits(p);
    if (at_line_end(p))
        rtk_refuse(p, missing_at(p), "expected %s, but the line ends\nthe form is: %s", wanted,
                   form);
    rtk_refuse(p, p->token.at, "expected %s, but found '%s'\nthe form is: %s", wanted,
               rtk_parser_show(p, &p->token), form);
}

static const char *list_words(rtk_parser *p, rtk_words words) {
    size_t room = LONGEST_LIST + RTK_SCENARIO_MAX_NAME + sizeof ", , ...", size = 0;
    char *list = rtk_parser_alloc(p, room);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = rtk_word_at(words, i);
        if (!word) continue;
        bool full = size > LONGEST_LIST;
        size += (size_t)snprintf(list + size, room - size, "%s%s", size ? ", " : "",
                                 full ? "..." : word);
        if (full) break;
    }
    return list;
}

void rtk_refuse_unknown(rtk_parser *p, rtk_position at, const char *noun, const char *word,
                        rtk_words known) {
    rtk_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < known.count; i++)
        if (rtk_word_at(known, i)) rtk_suggest(&suggestion, rtk_word_at(known, i));
    const char *list = list_words(p, known);
    if (!list[0]) rtk_refuse(p, at, "no %s is named '%.200s'\nthe file has none", noun, word);
    if (!suggestion.best)
        rtk_refuse(p, at, "no %s is named '%.200s'\nchoose from: %s", noun, word, list);
    // In an editor the guess is enough. On the command line, the choices aren't in sight.
    if (at.line && p->path)
        rtk_refuse(p, at, "no %s is named '%s'\ndid you mean '%s'?", noun, word, suggestion.best);
    rtk_refuse(p, at, "no %s is named '%s'\ndid you mean '%s'? choose from: %s", noun, word,
               suggestion.best, list);
}

void rtk_refuse_word(rtk_parser *p, const char *noun, rtk_words known) {
    rtk_parser_check_habits(p);
    if (rtk_parser_at_end(p))
        rtk_refuse(p, missing_at(p), "the %s is missing\nchoose from: %s", noun,
                   list_words(p, known));
    const char *word = rtk_parser_show(p, &p->token);
    if (p->token.type == RTK_TOKEN_WORD) rtk_refuse_unknown(p, p->token.at, noun, word, known);
    rtk_refuse(p, p->token.at, "no %s starts with '%s'\nchoose from: %s", noun, word,
               list_words(p, known));
}

void rtk_refuse_no_event(rtk_parser *p, rtk_position at, const char *word) {
    rtk_refuse(p, at,
               "'%s' is known only in an 'input' hook, and not in a block that runs apart from it\n"
               "keep it in a variable or a 'let' there; 'pressed(KEY)' works anywhere",
               word);
}

void rtk_refuse_repeat(rtk_parser *p, rtk_position at, const char *what, rtk_position first) {
    rtk_refuse(p, at, "'%s' is given twice\nthe first is on line %u; keep only one", what,
               first.line);
}

void rtk_refuse_unclosed(rtk_parser *p) {
    rtk_position at = p->suspect.line || !p->brace ? p->suspect : p->brace->token.at;
    rtk_refuse(p, at, "this '{' is never closed\nadd a '}' where its block ends");
}

// Counts the braces that are still open at the end of the file.
static long open_at_end(const rtk_parser *p) {
    long open = 0;
    for (const rtk_brace *brace = p->brace; brace; brace = brace->outer) open++;
    for (rtk_token token = p->token; token.size; token = rtk_token_after(&token, p->end))
        open += rtk_token_is(&token, "{") - rtk_token_is(&token, "}");
    return open;
}

void rtk_refuse_misplaced(rtk_parser *p, const char *hint) {
    if (p->brace && open_at_end(p) > 0) rtk_refuse_unclosed(p);
    rtk_refuse(p, p->token.at, "'%s' can't stand here\n%s", rtk_parser_show(p, &p->token), hint);
}
