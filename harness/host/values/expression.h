// expression.h: the way from a global to a value, as `why --value` is given it.
//
//     expression = {"*"} (name | "(" expression ")") {"." field | "->" field | "[" number "]"}
//     name       = ["'" file "'::"] {scope "::"} variable
#ifndef RTK_VALUES_EXPRESSION_H
#define RTK_VALUES_EXPRESSION_H

#include "common/base/alloc.h"
#include "common/base/arena.h"
#include "common/base/error.h"

typedef enum rtk_selector_kind {
    RTK_SELECT_FIELD,
    RTK_SELECT_ELEMENT,
    RTK_SELECT_TARGET
} rtk_selector_kind;

typedef struct rtk_selector {
    rtk_selector_kind kind;
    const char *field;
    uint64_t index;
    uint32_t column;
} rtk_selector;

typedef struct rtk_expression {
    const char *text;
    const char *file; // May be NULL.
    const char *name; // With its scopes.
    uint32_t column;
    RTK_ARRAY(rtk_selector) selectors; // In the order in which they apply.
    rtk_arena arena;
} rtk_expression;

// It borrows the text. Whatever this returns, the caller frees `out`.
bool rtk_expression_parse(const char *text, rtk_expression *out, rtk_error *error);
void rtk_expression_free(rtk_expression *expression);

// For rtk_fail, as its path and its position.
#define RTK_IN_EXPRESSION(column) "--value", ((rtk_position){1, column})

#endif
