// scope.c: works out what each name means. A local is known at once. Any other may be defined
// further down, so it waits for the end of the file.
#include <string.h>

#include "common/base/suggest.h"
#include "common/scenario/parser.h"

typedef struct rtk_binding {
    rtk_symbol *symbol;
    uint32_t hidden; // What the symbol's `local` was before.
    struct rtk_binding *outer;
} binding;

// In another letter case these are still the built-ins, unless the file defines that spelling.
// Those of an input event are not reserved, so the file may define them in any spelling.
static const struct {
    const char *name;
    rtk_expr_type type;
} builtins[] = {
    {"frame", RTK_EXPR_FRAME},     {"elapsed", RTK_EXPR_ELAPSED},
    {"slow", RTK_EXPR_SLOW},       {"components", RTK_EXPR_COMPONENTS},
    {"clicked", RTK_EXPR_CLICKED}, {"click_x", RTK_EXPR_CLICK_X},
    {"click_y", RTK_EXPR_CLICK_Y},
};

static const char *const reserved[] = {"none", "self", "it", "new", "let", "main"};

// Words that are easily taken for part of the language.
static const struct {
    const char *name, *hint;
} false_friends[] = {
    {"true", "write 1 for true"},
    {"false", "write 0 for false"},
    {"null", "write 'none'"},
    {"this", "write 'self'"},
    {"main", "only 'assert on main' and schedules can name the game thread"},
    {"strong", "'strong' needs a value after it, as in 'strong sprite'"},
    {"weak", "'weak' needs a value after it, as in 'weak sprite'"},
};

rtk_symbol *rtk_symbol_of(rtk_parser *p, const char *text, size_t size) {
    uint32_t number = rtk_intern_add(&p->spellings, &p->scenario->arena, text, size);
    if (number == p->symbols.count) {
        rtk_symbol *symbol = rtk_parser_alloc(p, sizeof *symbol);
        symbol->name = p->spellings.strings.items[number];
        RTK_APPEND(p, &p->symbols, symbol);
    }
    return p->symbols.items[number];
}

uint32_t rtk_symbol_define(rtk_parser *p, rtk_symbol *symbol, rtk_space space) {
    if (!symbol->ordinals[space]) {
        RTK_APPEND(p, &p->spaces[space], symbol->name);
        symbol->ordinals[space] = (uint32_t)p->spaces[space].count;
    }
    return symbol->ordinals[space] - 1;
}

static int find_word(rtk_words words, const char *name) {
    return rtk_words_find(words, &(rtk_token){.text = name, .size = strlen(name)});
}

static bool needs_event(int builtin) {
    return builtins[builtin].type >= RTK_EXPR_CLICKED;
}

void rtk_symbol_check_free(rtk_parser *p, const rtk_symbol *symbol, rtk_position at) {
    int builtin = find_word(RTK_WORDS(builtins), symbol->name);
    if (find_word(RTK_WORDS(reserved), symbol->name) < 0 &&
        (builtin < 0 || needs_event(builtin) || strcmp(symbol->name, builtins[builtin].name) != 0))
        return;
    rtk_refuse(p, at,
               "'%s' is a word of the language, so it can't be changed or used as a name\n"
               "choose another name, such as 'my_%s'",
               symbol->name, symbol->name);
}

uint32_t rtk_scope_bind(rtk_parser *p, rtk_symbol *symbol, rtk_position at) {
    binding *fresh = rtk_parser_alloc(p, sizeof *fresh);
    *fresh = (binding){.symbol = symbol, .hidden = symbol->local, .outer = p->bindings};
    p->bindings = fresh;
    symbol->local = ++p->slots;
    symbol->local_at = at;
    if (p->slots > p->most_slots) p->most_slots = p->slots;
    return p->slots - 1;
}

void rtk_scope_leave(rtk_parser *p, uint32_t first_slot) {
    for (; p->slots > first_slot; p->slots--) {
        p->bindings->symbol->local = p->bindings->hidden;
        p->bindings = p->bindings->outer;
    }
}

void rtk_scope_defer(rtk_parser *p, rtk_expr_node *node, rtk_symbol *symbol) {
    node->symbol = symbol;
    *(p->last_use ? &p->last_use->next : &p->first_use) = node;
    p->last_use = node;
}

void rtk_scope_use_place(rtk_parser *p, rtk_expr_node *node, rtk_role role) {
    const rtk_expr *expr = &node->expr;
    node->role = role;
    if (role == RTK_ROLE_ASSIGNED && expr->name) {
        rtk_symbol *symbol = rtk_symbol_of(p, expr->name, strlen(expr->name));
        node->expr.place = rtk_symbol_define(p, symbol, RTK_SPACE_PLACE) + 1;
    }
    if (expr->type == RTK_EXPR_VARIABLE) {
        if (role != RTK_ROLE_LIST) rtk_symbol_check_free(p, node->symbol, expr->at);
        if (role == RTK_ROLE_ASSIGNED) rtk_symbol_define(p, node->symbol, RTK_SPACE_VARIABLE);
    } else if (expr->type == RTK_EXPR_FIELD) {
        if (role != RTK_ROLE_ASSIGNED) return;
        if (rtk_symbol_define(p, node->symbol, RTK_SPACE_FIELD) >= RTK_SCENARIO_MAX_FIELDS)
            rtk_refuse(
                p, expr->at,
                "the file has more than %d names of fields\nlet kinds share a name, or use a list",
                RTK_SCENARIO_MAX_FIELDS);
    } else if (expr->type == RTK_EXPR_PROPERTY) {
        rtk_refuse(p, expr->at,
                   "'%s' is the loop's property, and only holds a number\nchoose another name for "
                   "the field",
                   expr->name);
    } else if (expr->type != RTK_EXPR_LOCAL) {
        rtk_refuse(p, expr->at,
                   "this is a value, not a place that can hold one\nname a variable or a field, as "
                   "in 'x' or 'self.x'");
    } else if (expr->index == 0 && p->subject) {
        rtk_refuse(p, expr->at,
                   "'%s' is the hook's object, so it can't be changed or be a list\nuse a "
                   "variable, or a field such as '%s.items'",
                   p->subject, p->subject);
    }
}

static void suggest_from(rtk_suggestion *suggestion, rtk_words words) {
    for (size_t i = 0; i < words.count; i++) rtk_suggest(suggestion, rtk_word_at(words, i));
}

static _Noreturn void refuse_unassigned(rtk_parser *p, const rtk_expr_node *node) {
    const char *name = node->symbol->name;
    rtk_position at = node->expr.at;
    rtk_suggestion suggestion = {.word = name};
    bool field = node->expr.type == RTK_EXPR_FIELD;
    if (field) {
        suggest_from(&suggestion, RTK_NAME_WORDS(p->spaces[RTK_SPACE_FIELD]));
        suggest_from(&suggestion, rtk_property_words());
    } else {
        int row = find_word(RTK_WORDS(false_friends), name);
        if (row >= 0) rtk_refuse(p, at, "'%s' is not a value\n%s", name, false_friends[row].hint);
        if (node->symbol->local_at.line)
            rtk_refuse(p, at,
                       "'%s' is not known here\nthe '%s' of line %u is a local, known only from "
                       "there to the end of its block",
                       name, name, node->symbol->local_at.line);
        if (node->symbol->ordinals[RTK_SPACE_KIND])
            rtk_refuse(p, at, "'%s' is a kind, not an object\nwrite 'new %s' to make one", name,
                       name);
        if (node->symbol->ordinals[RTK_SPACE_FIELD])
            rtk_refuse(p, at,
                       "the variable '%s' is never assigned\nfor the field, name its object, as in "
                       "'self.%s'",
                       name, name);
        suggest_from(&suggestion, RTK_NAME_WORDS(p->spaces[RTK_SPACE_VARIABLE]));
        suggest_from(&suggestion, RTK_NAME_WORDS(p->spaces[RTK_SPACE_CONSTANT]));
        for (size_t i = 0; i < p->symbols.count; i++)
            if (p->symbols.items[i]->local_at.line)
                rtk_suggest(&suggestion, p->symbols.items[i]->name);
        suggest_from(&suggestion, RTK_WORDS(builtins));
        rtk_suggest(&suggestion, "none");
    }
    const char *noun = field ? "field" : "variable";
    if (suggestion.best)
        rtk_refuse(p, at, "the %s '%s' is never assigned\ndid you mean '%s'?", noun, name,
                   suggestion.best);
    rtk_refuse(p, at, "the %s '%s' is never assigned\ngive it a value somewhere, as in '%s%s = 0'",
               noun, name, field ? "x." : "", name);
}

// It reads as none, like any unset place, unless it looks like a slip for one that is assigned.
static void admit_unassigned_field(rtk_parser *p, const rtk_expr_node *node) {
    rtk_suggestion suggestion = {.word = node->symbol->name};
    suggest_from(&suggestion, RTK_NAME_WORDS(p->spaces[RTK_SPACE_FIELD]));
    suggest_from(&suggestion, rtk_property_words());
    bool is_slip = suggestion.best && strlen(suggestion.word) > 2;
    if (is_slip || p->spaces[RTK_SPACE_FIELD].count == RTK_SCENARIO_MAX_FIELDS)
        refuse_unassigned(p, node);
    rtk_symbol_define(p, node->symbol, RTK_SPACE_FIELD);
}

static _Noreturn void refuse_constant(rtk_parser *p, rtk_position at, const char *name) {
    rtk_refuse(
        p, at,
        "'%s' is a const, so it can't be changed or be a list\nuse a variable with another name",
        name);
}

static void resolve_builtin(rtk_parser *p, rtk_expr_node *node) {
    int row = find_word(RTK_WORDS(builtins), node->symbol->name);
    if (row < 0 || node->role == RTK_ROLE_CHANGED) refuse_unassigned(p, node);
    if (needs_event(row) && !node->in_input) rtk_refuse_no_event(p, node->expr.at, node->expr.name);
    node->expr.type = builtins[row].type;
    bool list = node->expr.type == RTK_EXPR_COMPONENTS;
    if (list && node->role != RTK_ROLE_LIST)
        rtk_refuse(p, node->expr.at,
                   "'components' is a list, not a value\nuse it in 'len(components)' or 'for c in "
                   "components'");
    if (!list && node->role == RTK_ROLE_LIST)
        rtk_refuse(p, node->expr.at,
                   "'%s' is a number, not a list\nname a variable, a field or 'components'",
                   node->expr.name);
}

static void resolve_name(rtk_parser *p, rtk_expr_node *node, rtk_position *constant_reads) {
    rtk_expr *expr = &node->expr;
    const uint32_t *ordinals = node->symbol->ordinals;
    if (ordinals[RTK_SPACE_CONSTANT]) {
        if (node->role > RTK_ROLE_CONSTANT) refuse_constant(p, expr->at, expr->name);
        expr->type = RTK_EXPR_CONST;
        expr->index = ordinals[RTK_SPACE_CONSTANT] - 1;
        if (!constant_reads[expr->index].line) constant_reads[expr->index] = expr->at;
    } else if (node->role == RTK_ROLE_CONSTANT) {
        rtk_refuse_unknown(p, expr->at, "const", expr->name,
                           RTK_NAME_WORDS(p->spaces[RTK_SPACE_CONSTANT]));
    } else if (ordinals[RTK_SPACE_VARIABLE]) {
        expr->index = ordinals[RTK_SPACE_VARIABLE] - 1;
    } else {
        resolve_builtin(p, node);
    }
}

void rtk_scope_resolve(rtk_parser *p) {
    rtk_position *reads = rtk_parser_alloc(p, p->spaces[RTK_SPACE_CONSTANT].count * sizeof *reads);
    p->scenario->constant_reads = reads;
    for (size_t i = 0; i < p->symbols.count; i++) {
        const rtk_symbol *symbol = p->symbols.items[i];
        if (symbol->ordinals[RTK_SPACE_CONSTANT] && symbol->local_at.line)
            refuse_constant(p, symbol->local_at, symbol->name);
    }
    for (rtk_expr_node *node = p->first_use; node; node = node->next) {
        const rtk_symbol *symbol = node->symbol;
        if (node->expr.type == RTK_EXPR_VARIABLE) {
            resolve_name(p, node, reads);
        } else if (node->expr.type == RTK_EXPR_FIELD) {
            if (!symbol->ordinals[RTK_SPACE_FIELD]) admit_unassigned_field(p, node);
            node->expr.index = symbol->ordinals[RTK_SPACE_FIELD] - 1;
        } else {
            if (!symbol->ordinals[RTK_SPACE_KIND])
                rtk_refuse_unknown(p, node->name_at, "kind", symbol->name,
                                   RTK_NAME_WORDS(p->spaces[RTK_SPACE_KIND]));
            node->expr.index = symbol->ordinals[RTK_SPACE_KIND] - 1;
        }
    }
}
