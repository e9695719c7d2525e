// route.h: what an expression means in a program: the pointers to follow, and what lies at the end.
#ifndef RTK_VALUES_ROUTE_H
#define RTK_VALUES_ROUTE_H

#include "host/values/containers.h"
#include "host/values/variables.h"

enum { RTK_LARGEST_VALUE = 16 << 10 };

// From `start`, add each link and follow the pointer there. The value's offset counts from where
// that ends.
typedef struct rtk_route {
    uint64_t start;
    RTK_ARRAY(uint64_t) links;
    rtk_value_part value;
    rtk_container container;
} rtk_route;

// Whatever this returns, the caller frees the items of the links.
bool rtk_route_find(rtk_code_map *code, rtk_program *program, const rtk_expression *expression,
                    rtk_route *out, rtk_error *error);

#endif
