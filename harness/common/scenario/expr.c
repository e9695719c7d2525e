// expr.c: parses expressions, with C's precedence. No tree that it builds is deeper than the limit.
#include "common/scenario/parser.h"

static const struct {
    const char *sign;
    unsigned precedence;
    rtk_expr_type type;
    rtk_operator operation;
} binaries[] = {
    {"||", 1, RTK_EXPR_OR, 0},
    {"&&", 2, RTK_EXPR_AND, 0},
    {"|", 3, RTK_EXPR_BINARY, RTK_OP_BIT_OR},
    {"^", 4, RTK_EXPR_BINARY, RTK_OP_BIT_XOR},
    {"&", 5, RTK_EXPR_BINARY, RTK_OP_BIT_AND},
    {"==", 6, RTK_EXPR_BINARY, RTK_OP_EQUAL},
    {"!=", 6, RTK_EXPR_BINARY, RTK_OP_NOT_EQUAL},
    {"<", 7, RTK_EXPR_BINARY, RTK_OP_LESS},
    {"<=", 7, RTK_EXPR_BINARY, RTK_OP_LESS_EQUAL},
    {">", 7, RTK_EXPR_BINARY, RTK_OP_GREATER},
    {">=", 7, RTK_EXPR_BINARY, RTK_OP_GREATER_EQUAL},
    {"<<", 8, RTK_EXPR_BINARY, RTK_OP_SHIFT_LEFT},
    {">>", 8, RTK_EXPR_BINARY, RTK_OP_SHIFT_RIGHT},
    {"+", 9, RTK_EXPR_BINARY, RTK_OP_ADD},
    {"-", 9, RTK_EXPR_BINARY, RTK_OP_SUBTRACT},
    {"*", 10, RTK_EXPR_BINARY, RTK_OP_MULTIPLY},
    {"/", 10, RTK_EXPR_BINARY, RTK_OP_DIVIDE},
    {"%", 10, RTK_EXPR_BINARY, RTK_OP_REMAINDER},
};

static const char *const unaries[] = {
    [RTK_OP_NEGATE] = "-", [RTK_OP_NOT] = "!", [RTK_OP_COMPLEMENT] = "~"};

static const struct {
    const char *name, *form;
    rtk_expr_type type;
} functions[] = {
    {"len", "len(LIST)", RTK_EXPR_LEN},
    {"live", "live(KIND)", RTK_EXPR_LIVE},
    {"updates", "updates(OBJECT)", RTK_EXPR_UPDATES},
    {"draws", "draws(OBJECT)", RTK_EXPR_DRAWS},
    {"contains", "contains(OBJECT)", RTK_EXPR_CONTAINS},
    {"done", "done(THREAD)", RTK_EXPR_DONE},
    {"random", "random(N)", RTK_EXPR_RANDOM},
    {"pressed", "pressed(KEY)", RTK_EXPR_PRESSED},
    {"key", "key(KEY)", RTK_EXPR_KEY},
};

static const char *const properties[] = {
    [RTK_PROPERTY_ORDER] = "order",
    [RTK_PROPERTY_DRAW_ORDER] = "draw_order",
    [RTK_PROPERTY_ENABLED] = "enabled",
    [RTK_PROPERTY_VISIBLE] = "visible",
};

rtk_words rtk_property_words(void) {
    return RTK_WORDS(properties);
}

// The tree is read-only for its users, but it is ours until the parse ends.
static rtk_expr_node *node_of(const rtk_expr *expr) {
    return (rtk_expr_node *)expr;
}

static const rtk_expr *make(rtk_parser *p, rtk_expr expr) {
    bool constant = expr.type == RTK_EXPR_INTEGER || expr.type == RTK_EXPR_VARIABLE ||
                    (expr.type >= RTK_EXPR_UNARY && expr.type <= RTK_EXPR_CHOICE);
    if (p->in_order && !constant)
        rtk_refuse(p, expr.at,
                   "a kind's order can only use numbers, consts and operators\n"
                   "to work it out while running, assign 'self.order' in 'on new'");
    rtk_expr_node *node = rtk_parser_alloc(p, sizeof *node);
    node->expr = expr;
    node->in_input = p->in_input;
    node->role = p->in_order ? RTK_ROLE_CONSTANT : RTK_ROLE_VALUE;
    const rtk_expr *children[] = {expr.a, expr.b, expr.c};
    for (size_t i = 0; i < RTK_COUNT(children); i++)
        if (children[i] && node_of(children[i])->height >= node->height)
            node->height = node_of(children[i])->height + 1;
    rtk_parser_check_depth(p, expr.at, node->height);
    return &node->expr;
}

static const rtk_expr *make_named(rtk_parser *p, rtk_expr expr, rtk_symbol *symbol) {
    const rtk_expr *made = make(p, expr);
    node_of(made)->name_at = p->previous.at;
    rtk_scope_defer(p, node_of(made), symbol);
    return made;
}

// An inner assignment has named its object already, so this stops there.
static void name_new_objects(const rtk_expr *value, const char *name) {
    if (value->type == RTK_EXPR_NEW) node_of(value)->expr.name = name;
    if (value->type == RTK_EXPR_STRONG || value->type == RTK_EXPR_WEAK)
        name_new_objects(value->a, name);
    if (value->type == RTK_EXPR_CHOICE) {
        name_new_objects(value->b, name);
        name_new_objects(value->c, name);
    }
}

static const rtk_expr *make_assignment(rtk_parser *p, const rtk_expr *place,
                                       const rtk_expr *value) {
    if (place->type != RTK_EXPR_PROPERTY) name_new_objects(value, place->name);
    return make(p, (rtk_expr){.type = RTK_EXPR_ASSIGN, .at = place->at, .a = place, .b = value});
}

// Gives `place` itself if no `=` follows.
static const rtk_expr *parse_assignment(rtk_parser *p, const rtk_expr *place) {
    if (!rtk_parser_accept_joint(p, "=")) return place;
    if (place->type != RTK_EXPR_PROPERTY) rtk_scope_use_place(p, node_of(place), RTK_ROLE_ASSIGNED);
    return make_assignment(p, place, rtk_parse_value(p, "PLACE = VALUE"));
}

static const rtk_expr *parse_let(rtk_parser *p) {
    static const char form[] = "let NAME = VALUE";
    rtk_position at = p->token.at;
    rtk_symbol *symbol = rtk_parse_name(p, "a name", form);
    rtk_symbol_check_free(p, symbol, at);
    if (!rtk_parser_accept_joint(p, "=")) rtk_refuse_token(p, "'='", form);
    const rtk_expr *value = rtk_parse_value(p, form);
    rtk_expr local = {.type = RTK_EXPR_LOCAL, .at = at, .name = symbol->name};
    local.place = rtk_symbol_define(p, symbol, RTK_SPACE_PLACE) + 1;
    local.index = rtk_scope_bind(p, symbol, at);
    return make_assignment(p, make(p, local), value);
}

static const rtk_expr *parse_kind(rtk_parser *p, rtk_expr expr, const char *form) {
    return make_named(p, expr, rtk_parse_name(p, "the name of a kind", form));
}

static rtk_position open_parenthesis(rtk_parser *p) {
    p->parentheses++;
    rtk_parser_advance(p);
    return p->previous.at;
}

static void close_parenthesis(rtk_parser *p, rtk_position opened, const char *form) {
    p->parentheses--;
    if (rtk_parser_accept(p, ")")) return;
    if (p->token.at.line == p->previous.at.line && !rtk_parser_at_end(p) &&
        !rtk_parser_sees(p, "{"))
        rtk_refuse_token(p, "')'", form);
    rtk_refuse(p, opened, "this '(' is never closed\nadd a ')' after '%s' on line %u",
               rtk_parser_show(p, &p->previous), p->previous.at.line);
}

static const rtk_expr *parse_call(rtk_parser *p) {
    int row = rtk_words_find(RTK_WORDS(functions), &p->token);
    if (row < 0) rtk_refuse_word(p, "function", RTK_WORDS(functions));
    const char *form = functions[row].form;
    rtk_expr call = {.type = functions[row].type, .at = p->token.at};
    if (call.type == RTK_EXPR_KEY && !p->in_input) rtk_refuse_no_event(p, call.at, "key");
    rtk_parser_advance(p);
    rtk_position opened = open_parenthesis(p);
    if (call.type == RTK_EXPR_LEN)
        call.a = rtk_parse_place(p, RTK_ROLE_LIST, form);
    else if (call.type == RTK_EXPR_PRESSED || call.type == RTK_EXPR_KEY)
        call.index = rtk_parse_key(p, form);
    else if (call.type != RTK_EXPR_LIVE)
        call.a = rtk_parse_value(p, form);
    const rtk_expr *made = call.type == RTK_EXPR_LIVE ? parse_kind(p, call, form) : make(p, call);
    close_parenthesis(p, opened, form);
    return made;
}

static const rtk_expr *parse_subject(rtk_parser *p) {
    rtk_expr subject = {.type = RTK_EXPR_LOCAL, .at = p->token.at, .name = p->subject};
    if (p->subject && rtk_parser_accept(p, p->subject)) return make(p, subject);
    bool self = rtk_parser_sees(p, "self");
    const char *cause = self ? "'self' is known only in the hooks of a kind"
                             : "'it' is known only in the game's 'added' and 'removed' hooks";
    if (p->subject) rtk_refuse(p, subject.at, "%s\nhere the object is '%s'", cause, p->subject);
    rtk_refuse(p, subject.at, "%s\nkeep the object in a variable with another name", cause);
}

static const rtk_expr *parse_word(rtk_parser *p) {
    rtk_expr expr = {.at = p->token.at};
    rtk_token next = rtk_parser_peek(p);
    if (!next.starts_line && rtk_token_is(&next, "(")) return parse_call(p);
    if (!next.starts_line && rtk_token_is(&next, "="))
        rtk_symbol_check_free(p, rtk_symbol_of(p, p->token.text, p->token.size), expr.at);
    if (rtk_parser_sees(p, "self") || rtk_parser_sees(p, "it")) return parse_subject(p);
    if (rtk_parser_accept(p, "let")) return parse_let(p);
    if (rtk_parser_accept(p, "none"))
        return make(p, (rtk_expr){.type = RTK_EXPR_NONE, .at = expr.at});
    if (rtk_parser_accept(p, "new"))
        return parse_kind(p, (rtk_expr){.type = RTK_EXPR_NEW, .at = expr.at}, "new KIND");

    rtk_symbol *symbol = rtk_parse_name(p, "a name", "NAME");
    expr.name = symbol->name;
    expr.type = symbol->local ? RTK_EXPR_LOCAL : RTK_EXPR_VARIABLE;
    if (!symbol->local) return make_named(p, expr, symbol);
    expr.index = symbol->local - 1;
    return make(p, expr);
}

static const rtk_expr *parse_number(rtk_parser *p, rtk_position at, bool negative) {
    int64_t number = rtk_parse_digits(p, negative);
    return make(p, (rtk_expr){.type = RTK_EXPR_INTEGER, .at = at, .number = number});
}

static const rtk_expr *parse_primary(rtk_parser *p, const char *form) {
    if (rtk_parser_at_end(p)) rtk_refuse_token(p, "a value", form);
    if (p->token.type == RTK_TOKEN_NUMBER) return parse_number(p, p->token.at, false);
    if (p->token.type == RTK_TOKEN_WORD) return parse_word(p);
    if (!rtk_parser_sees(p, "(")) rtk_refuse_token(p, "a value", form);
    rtk_position opened = open_parenthesis(p);
    const rtk_expr *inner = rtk_parse_value(p, "(VALUE)");
    close_parenthesis(p, opened, "(VALUE)");
    return inner;
}

static const rtk_expr *parse_postfix(rtk_parser *p, const char *form) {
    const rtk_expr *expr = parse_primary(p, form);
    while (rtk_parser_accept(p, ".")) {
        rtk_expr member = {.type = RTK_EXPR_FIELD, .at = p->token.at, .a = expr};
        int property = rtk_words_find(RTK_WORDS(properties), &p->token);
        rtk_symbol *symbol = rtk_parse_name(p, "the name of a field", "OBJECT.FIELD");
        member.name = symbol->name;
        if (property >= 0) {
            member.type = RTK_EXPR_PROPERTY;
            member.index = (uint32_t)property;
        }
        expr = property >= 0 ? make(p, member) : make_named(p, member, symbol);
    }
    return expr;
}

// `strong` and `weak` are names like any other, unless an object follows.
static bool sees_strength(const rtk_parser *p) {
    if (!rtk_parser_sees(p, "strong") && !rtk_parser_sees(p, "weak")) return false;
    rtk_token next = rtk_parser_peek(p);
    return !next.starts_line && (next.type == RTK_TOKEN_WORD || rtk_token_is(&next, "("));
}

static const rtk_expr *parse_unary(rtk_parser *p, const char *form) {
    rtk_expr expr = {.type = RTK_EXPR_UNARY, .at = p->token.at};
    while (rtk_parser_accept(p, "+")) continue;
    int operation = p->token.starts_line ? -1 : rtk_words_find(RTK_WORDS(unaries), &p->token);
    if (sees_strength(p))
        expr.type = rtk_parser_sees(p, "weak") ? RTK_EXPR_WEAK : RTK_EXPR_STRONG;
    else if (operation >= 0)
        expr.index = (uint32_t)operation;
    else
        return parse_postfix(p, form);
    rtk_parser_advance(p);
    // INT64_MIN has no positive counterpart, so the sign must be read as part of the number.
    if (operation == RTK_OP_NEGATE && !p->token.starts_line && p->token.type == RTK_TOKEN_NUMBER)
        return parse_number(p, expr.at, true);
    rtk_parser_descend(p);
    expr.a = parse_unary(p, form);
    if (expr.type != RTK_EXPR_UNARY) expr.a = parse_assignment(p, expr.a);
    p->depth--;
    return make(p, expr);
}

static const rtk_expr *parse_binary(rtk_parser *p, unsigned least, const char *form) {
    const rtk_expr *left = parse_unary(p, form);
    while (p->token.type == RTK_TOKEN_SIGN && !rtk_parser_at_end(p)) {
        int row = rtk_words_find(RTK_WORDS(binaries), &p->token);
        if (row < 0 || binaries[row].precedence < least) break;
        rtk_parser_check_habits(p);
        rtk_expr expr = {.type = binaries[row].type,
                         .at = p->token.at,
                         .index = binaries[row].operation,
                         .a = left};
        rtk_parser_accept_joint(p, binaries[row].sign);
        expr.b = parse_binary(p, binaries[row].precedence + 1, "VALUE OPERATOR VALUE");
        left = make(p, expr);
    }
    return left;
}

static const rtk_expr *parse_choice(rtk_parser *p, const char *form) {
    static const char choice_form[] = "CONDITION ? VALUE : VALUE";
    rtk_expr choice = {.type = RTK_EXPR_CHOICE, .a = parse_binary(p, 1, form)};
    choice.at = p->token.at;
    if (!rtk_parser_accept_joint(p, "?")) return choice.a;
    choice.b = rtk_parse_value(p, choice_form);
    if (!rtk_parser_accept_joint(p, ":")) rtk_refuse_token(p, "':'", choice_form);
    choice.c = rtk_parse_value(p, choice_form);
    return make(p, choice);
}

const rtk_expr *rtk_parse_value(rtk_parser *p, const char *form) {
    rtk_parser_descend(p);
    const rtk_expr *value = parse_assignment(p, parse_choice(p, form));
    p->depth--;
    return value;
}

const rtk_expr *rtk_parse_place(rtk_parser *p, rtk_role role, const char *form) {
    if (rtk_parser_at_end(p) || (p->token.type != RTK_TOKEN_WORD && !rtk_parser_sees(p, "(")))
        rtk_refuse_token(p, "a variable or a field", form);
    rtk_parser_descend(p);
    const rtk_expr *place = parse_postfix(p, form);
    p->depth--;
    rtk_scope_use_place(p, node_of(place), role);
    return place;
}
