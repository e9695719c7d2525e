// names.h: tells an allocator's function by its symbol.
#ifndef RTK_ABI_ALLOCATORS_NAMES_H
#define RTK_ABI_ALLOCATORS_NAMES_H

#include "subject/abi/allocators/functions.h"

// Each gives NULL for any other name.
const rtk_allocator_row *rtk_standard_row_named(const char *name);
// A function that only a known library has, such as `mi_malloc` or `mallocx`.
const rtk_allocator_row *rtk_library_row_named(const char *name);
// A class's operator new or delete, or a placement form. Fills in its layer, and `is_placement`.
const rtk_allocator_row *rtk_operator_row_named(const char *name, rtk_allocator_function *out);

#endif
