// intern.h: gives each distinct string a number, from 0 in the order of arrival.
#ifndef RTK_BASE_INTERN_H
#define RTK_BASE_INTERN_H

#include <stdint.h>

#include "common/base/alloc.h"
#include "common/base/arena.h"
#include "common/base/index.h"

// Zero is empty.
typedef struct rtk_intern {
    RTK_ARRAY(const char *) strings; // By number.
    rtk_index index;
} rtk_intern;

#define RTK_NOT_INTERNED UINT32_MAX

// `bytes` holds no zero byte. A string that is new is copied into `arena`.
uint32_t rtk_intern_add(rtk_intern *table, rtk_arena *arena, const char *bytes, size_t size);
// RTK_NOT_INTERNED if it was never added.
uint32_t rtk_intern_find(const rtk_intern *table, const char *bytes, size_t size);
// The strings stay in their arena.
void rtk_intern_free(rtk_intern *table);

#endif
