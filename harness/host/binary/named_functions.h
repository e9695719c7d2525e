// named_functions.h: finds the functions of a file whose names match, with their code and every
// place where they were inlined.
#ifndef RTK_BINARY_NAMED_FUNCTIONS_H
#define RTK_BINARY_NAMED_FUNCTIONS_H

#include "host/binary/call_graph.h"
#include "host/binary/name_patterns.h"
#include "host/binary/signatures.h"

// A function's own code, or a copy that was inlined.
typedef struct rtk_function_copy {
    Dwarf_Die die, declaration;
    const char *name; // Plain. NULL unless it matches.
    // The code that it is, or lies in. NULL for a copy that is only known to have been made.
    rtk_function *code;
    uint32_t unit; // Copies from one source file have the same number.
    bool is_inlined;
    bool calls_pointer; // As far as DWARF tells.
} rtk_function_copy;

typedef struct rtk_named_functions {
    RTK_ARRAY(rtk_function_copy) copies;
    RTK_ARRAY(rtk_function_copy) declared; // Each declaration that matches. None has `code`.
    rtk_dies classes;                      // Each definition.
    rtk_arena arena;
} rtk_named_functions;

// The range of retake's own code in a file, whose functions are left out.
typedef struct rtk_own_code {
    GElf_Addr start, size;
} rtk_own_code;

// `dwarf` may be NULL. The result holds every function that has code, and each inlined copy of one
// that matches.
rtk_named_functions rtk_named_functions_find(Dwarf *dwarf, const rtk_call_graph *graph,
                                             rtk_own_code own, rtk_name_patterns *patterns);
void rtk_named_functions_free(rtk_named_functions *found);

#endif
