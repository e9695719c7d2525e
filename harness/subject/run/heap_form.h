// heap_form.h: what a call that makes or releases a block says of it. The two must agree.
#ifndef RTK_RUN_HEAP_FORM_H
#define RTK_RUN_HEAP_FORM_H

#include <stdbool.h>
#include <stddef.h>

typedef enum rtk_heap_family {
    RTK_FAMILY_MALLOC,
    RTK_FAMILY_NEW,
    RTK_FAMILY_NEW_ARRAY,
    RTK_FAMILY_ANY, // It isn't known, or it pairs with each of the others.
} rtk_heap_family;

// An operator of the program's own may take an alignment in a way of its own.
#define RTK_ANY_ALIGNMENT ((size_t)1 << 62)

// Zero is malloc or free.
typedef struct rtk_heap_form {
    rtk_heap_family family;
    bool resizes;  // The release is realloc's.
    bool has_size; // The release states `size`.
    size_t size;
    size_t alignment; // An operator's std::align_val_t, or 0.
} rtk_heap_form;

#endif
