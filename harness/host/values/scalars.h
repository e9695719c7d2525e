// scalars.h: the numbers, pointers and strings that a value is made of, and how each is written.
#ifndef RTK_VALUES_SCALARS_H
#define RTK_VALUES_SCALARS_H

#include "host/values/parts.h"

typedef struct rtk_scalar {
    const char *name;    // From the value, as in ".tiles[3]". Empty if it is the whole of it.
    rtk_value_part part; // Its offset counts from the value's.
} rtk_scalar;

typedef RTK_ARRAY(rtk_scalar) rtk_scalars;

// An array of `char` is one string. The names last as long as the program.
void rtk_list_scalars(rtk_program *program, const rtk_value_part *value, rtk_scalars *out);
// `bytes` are the whole value's.
void rtk_put_scalar(rtk_text *out, rtk_program *program, const rtk_scalar *scalar,
                    const uint8_t *bytes);
// In quotes, with C's escapes.
void rtk_put_string(rtk_text *out, const uint8_t *bytes, size_t size);

#endif
