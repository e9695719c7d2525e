// variables.h: finds a global or a static local by its name.
#ifndef RTK_VALUES_VARIABLES_H
#define RTK_VALUES_VARIABLES_H

#include "host/reverse/code.h"
#include "host/values/expression.h"

typedef struct rtk_variable {
    Dwarf_Die entry;
    const rtk_module *module;
    uint64_t address; // In the run.
} rtk_variable;

// Scopes may be left out, from the outermost, as long as only one variable fits.
bool rtk_find_variable(rtk_code_map *code, const rtk_expression *expression, rtk_variable *out,
                       rtk_error *error);

#endif
