// parser.h: what the parts of the scenario parser share. Nothing outside this folder includes it.
//
// It is one pass of recursive descent, and then a walk over the names that the pass met. The first
// error jumps back to rtk_parser_run. All else lives in the scenario's arena, so nothing leaks.
#ifndef RTK_SCENARIO_PARSER_H
#define RTK_SCENARIO_PARSER_H

#include <setjmp.h>
#include <string.h>

#include "common/base/intern.h"
#include "common/scenario/lexer.h"
#include "common/scenario/settings.h"

// An array in the arena. Zero is empty. The value must not point into it.
#define RTK_LIST(type) \
    struct {           \
        type *items;   \
        size_t count;  \
    }
#define RTK_APPEND(p, list, ...)                                                              \
    ((list)->items = rtk_parser_grow(p, (list)->items, (list)->count, sizeof *(list)->items), \
     (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

// Each space has names of its own, so a kind, a lock and a variable may share one.
typedef enum rtk_space {
    RTK_SPACE_VARIABLE,
    RTK_SPACE_FIELD,
    RTK_SPACE_CONSTANT,
    RTK_SPACE_KIND,
    RTK_SPACE_LOCK,
    RTK_SPACE_LATCH,
    RTK_SPACE_VARIANT,
    RTK_SPACE_KEY,
    RTK_SPACE_PLACE, // Variables, fields and locals together.
    RTK_SPACE_COUNT,
} rtk_space;

// Everything that one name stands for in the file. In the numbers below, 0 is none.
typedef struct rtk_symbol {
    const char *name;
    uint32_t ordinals[RTK_SPACE_COUNT]; // Its index in each space, plus 1.
    uint32_t local;                     // The slot that it names just now, plus 1.
    rtk_position local_at;              // Where it was last made a local.
    rtk_position constant_at[2];        // Where the file, and a variant, last made it a const.
    rtk_position kind_at;
} rtk_symbol;

// What is done with a name, which limits what it may turn out to mean.
typedef enum rtk_role {
    RTK_ROLE_VALUE,
    RTK_ROLE_CONSTANT, // In a kind's order.
    RTK_ROLE_LIST,     // Counted or walked.
    RTK_ROLE_CHANGED,  // Dropped, erased from or pruned.
    RTK_ROLE_ASSIGNED,
} rtk_role;

// Every rtk_expr of the tree is the head of one of these.
typedef struct rtk_expr_node {
    rtk_expr expr;
    uint32_t height;
    rtk_role role;
    bool in_input;
    rtk_symbol *symbol;         // Set if it names something that the file may define further down.
    rtk_position name_at;       // Of the kind, in `new` and `live`.
    struct rtk_expr_node *next; // The next with a symbol.
} rtk_expr_node;

typedef struct rtk_brace {
    rtk_token token;
    const struct rtk_brace *outer;
} rtk_brace;

typedef struct rtk_parser {
    rtk_scenario *scenario;
    const char *path; // NULL while reading a command-line option.
    const char *end;
    rtk_token token, previous; // `starts_line` is cleared where the statement goes on.
    uint32_t parentheses, depth;
    const rtk_brace *brace; // The innermost that is open.
    rtk_position suspect;   // A brace that seems to have taken the `}` of an outer one.

    const char *subject; // What slot 0 is called here: "self", "it" or NULL.
    const char *apart;   // Why `run` is not allowed in this block, or NULL.
    bool in_order;       // Only constants may be read.
    bool in_input;       // In an `input` hook's own code, which has an event.
    bool in_sleep;       // A number may have its unit joined on.

    rtk_intern spellings;
    RTK_LIST(rtk_symbol *) symbols; // By the spelling's number.
    rtk_name_list spaces[RTK_SPACE_COUNT];
    rtk_expr_node *first_use, *last_use;
    struct rtk_binding *bindings;
    uint32_t slots, most_slots;
    RTK_LIST(rtk_kind) kinds;
    RTK_LIST(rtk_settings) settings;
    rtk_position game_at, input_at;

    rtk_error *error;
    jmp_buf failed;
} rtk_parser;

// A table whose rows each start with a `const char *`: a word, or NULL in a row to pass over.
typedef struct rtk_words {
    const void *rows;
    size_t count, row_size;
} rtk_words;

#define RTK_WORDS(table) ((rtk_words){(table), RTK_COUNT(table), sizeof(table)[0]})
#define RTK_NAME_WORDS(list) ((rtk_words){(list).items, (list).count, sizeof(const char *)})

static inline const char *rtk_word_at(rtk_words words, size_t index) {
    const char *word;
    memcpy(&word, (const char *)words.rows + index * words.row_size, sizeof word);
    return word;
}

// parser.c: moving through the tokens.

// The caller fills in `scenario`, `path` and `error`, and zeroes the rest. False on an error.
bool rtk_parser_run(rtk_parser *p, const char *text, size_t size,
                    void (*parse)(rtk_parser *, void *), void *context);
void *rtk_parser_alloc(rtk_parser *p, size_t size) __attribute__((returns_nonnull));
void *rtk_parser_grow(rtk_parser *p, void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));
void rtk_parser_advance(rtk_parser *p);
rtk_token rtk_parser_peek(const rtk_parser *p);
// These two see no further than the statement's line.
bool rtk_parser_sees(const rtk_parser *p, const char *text);
bool rtk_parser_accept(rtk_parser *p, const char *text);
// Like accept, for a sign after which the statement may go on in the next line.
bool rtk_parser_accept_joint(rtk_parser *p, const char *text);
bool rtk_parser_at_end(const rtk_parser *p);
void rtk_parser_end_statement(rtk_parser *p, const char *form);
// Takes a keyword that may be given only once, and keeps its place in `given`.
void rtk_parser_take_once(rtk_parser *p, rtk_position *given);
// The row for the token, or -1.
int rtk_words_find(rtk_words words, const rtk_token *token);
// Takes one of the words, which may hold dashes, and gives its row. `noun` is what they are.
size_t rtk_parser_choose(rtk_parser *p, rtk_words words, const char *noun);
// Goes a level down the tree. The caller lowers `depth` again.
void rtk_parser_descend(rtk_parser *p);
void rtk_parser_check_depth(rtk_parser *p, rtk_position at, uint32_t height);
// Takes `{`, and then calls `item` at the start of each statement, up to the `}`.
void rtk_parse_braces(rtk_parser *p, void (*item)(rtk_parser *, void *), void *context,
                      const char *form);
// The source from `first` to the last token taken, on one line.
const char *rtk_parser_text_since(rtk_parser *p, const rtk_token *first);

// literal.c: `form` shows how the statement is written, for the hint.

// Takes a number, with no sign; `negative` tells that one came before.
int64_t rtk_parse_digits(rtk_parser *p, bool negative);
int64_t rtk_parse_integer(rtk_parser *p, int64_t least, const char *form);
// Takes a quoted text, or else the characters up to a blank or one of `stops`.
char *rtk_parse_label(rtk_parser *p, const char *stops, const char *wanted, const char *form);
rtk_symbol *rtk_parse_name(rtk_parser *p, const char *wanted, const char *form);

// refuse.c: errors.

// The message is the cause, a line end and the hint.
_Noreturn void rtk_refuse(rtk_parser *p, rtk_position at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void rtk_refuse_token(rtk_parser *p, const char *wanted, const char *form);
_Noreturn void rtk_refuse_unknown(rtk_parser *p, rtk_position at, const char *noun,
                                  const char *word, rtk_words known);
// These two are about the current token.
_Noreturn void rtk_refuse_word(rtk_parser *p, const char *noun, rtk_words known);
// Refuses the token as out of place, or reports a missing `}` if that is the real cause.
_Noreturn void rtk_refuse_misplaced(rtk_parser *p, const char *hint);
_Noreturn void rtk_refuse_repeat(rtk_parser *p, rtk_position at, const char *what,
                                 rtk_position first);
_Noreturn void rtk_refuse_unclosed(rtk_parser *p);
// `word` asks about an input event where there is none.
_Noreturn void rtk_refuse_no_event(rtk_parser *p, rtk_position at, const char *word);
// Refuses the token if it is how another language would put it.
void rtk_parser_check_habits(rtk_parser *p);
// The token's text, cut short if it is long.
const char *rtk_parser_show(rtk_parser *p, const rtk_token *token);

// scope.c: what names mean.

rtk_symbol *rtk_symbol_of(rtk_parser *p, const char *text, size_t size);
// Adds it to the space unless it is there, and gives its index.
uint32_t rtk_symbol_define(rtk_parser *p, rtk_symbol *symbol, rtk_space space);
// Refuses a word that can't name a variable or a const.
void rtk_symbol_check_free(rtk_parser *p, const rtk_symbol *symbol, rtk_position at);
// Gives the new local's slot.
uint32_t rtk_scope_bind(rtk_parser *p, rtk_symbol *symbol, rtk_position at);
// Ends the locals from `first_slot` up.
void rtk_scope_leave(rtk_parser *p, uint32_t first_slot);
// Leaves the node's index, and perhaps its type, to rtk_scope_resolve.
void rtk_scope_defer(rtk_parser *p, rtk_expr_node *node, rtk_symbol *symbol);
// Refuses a node that is no place.
void rtk_scope_use_place(rtk_parser *p, rtk_expr_node *node, rtk_role role);
void rtk_scope_resolve(rtk_parser *p);

// expr.c, stmt.c, scenario.c, settings.c, schedule.c and input.c: the grammar.

const rtk_expr *rtk_parse_value(rtk_parser *p, const char *form);
const rtk_expr *rtk_parse_place(rtk_parser *p, rtk_role role, const char *form);
rtk_words rtk_property_words(void);
// The block of `main`, or of a hook, in which slot 0 is called `subject` unless that is NULL.
const rtk_block *rtk_parse_script(rtk_parser *p, bool hook, const char *subject);
bool rtk_is_statement_word(const rtk_token *token);
// Refuses the token if it starts something that stands outside any script.
void rtk_check_not_declaration(rtk_parser *p, rtk_token token);
// The token is at the setting's keyword. These are in the table of declarations.
void rtk_parse_engine(rtk_parser *p, rtk_settings *settings);
void rtk_parse_constant(rtk_parser *p, rtk_settings *settings);
void rtk_parse_expect(rtk_parser *p, rtk_settings *settings);
void rtk_parse_runs(rtk_parser *p, rtk_settings *settings);
void rtk_parse_faults(rtk_parser *p, rtk_settings *settings);
void rtk_parse_schedule(rtk_parser *p, rtk_settings *settings);
void rtk_parse_input(rtk_parser *p);
// Takes a key's name, and gives its index.
uint32_t rtk_parse_key(rtk_parser *p, const char *form);
// What follows `engine`.
rtk_engine_setting rtk_parse_engine_choice(rtk_parser *p);

#endif
