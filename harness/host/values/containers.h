// containers.h: a std::string is told by its text, and a std::vector by its length. Their fields
// would say little, and the text may change while none of them does.
#ifndef RTK_VALUES_CONTAINERS_H
#define RTK_VALUES_CONTAINERS_H

#include "host/values/parts.h"

typedef enum rtk_container_kind {
    RTK_CONTAINER_NONE,
    RTK_CONTAINER_GNU_STRING,
    RTK_CONTAINER_LLVM_STRING,
    RTK_CONTAINER_VECTOR,
} rtk_container_kind;

typedef struct rtk_container {
    rtk_container_kind kind;
    uint64_t element_size;
} rtk_container;

typedef struct rtk_elements {
    uint64_t address, count;
} rtk_elements;

// `element` is the type that its pointer leads to.
rtk_container rtk_container_of(rtk_value_part *value, const rtk_type *element);
// From the container's own bytes, which lie at `address`.
rtk_elements rtk_container_elements(rtk_container container, const uint8_t *bytes,
                                    uint64_t address);

#endif
