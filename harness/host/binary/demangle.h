// demangle.h: a function's or a variable's name as its source has it.
#ifndef RTK_BINARY_DEMANGLE_H
#define RTK_BINARY_DEMANGLE_H

#include "common/base/text.h"

// Appends the name with its scopes, and no return type, parameters or clone suffix. Any thread.
void rtk_put_function_name(rtk_text *out, const char *symbol);
// Appends the name with its scopes, but for anonymous namespaces. Any thread.
void rtk_put_variable_name(rtk_text *out, const char *symbol);

#endif
