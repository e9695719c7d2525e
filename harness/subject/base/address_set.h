// address_set.h: a set of addresses that can tell which member lies next to any address.
#ifndef RTK_BASE_ADDRESS_SET_H
#define RTK_BASE_ADDRESS_SET_H

#include "subject/base/map.h"

// Zero is empty. Members are above 0 and below 2^48. Each call takes a few lookups, however many
// members there are.
typedef struct rtk_address_set {
    rtk_map nodes;
} rtk_address_set;

void rtk_address_set_add(rtk_address_set *set, uintptr_t address);
// Does nothing if it is no member.
void rtk_address_set_remove(rtk_address_set *set, uintptr_t address);
// The nearest member below the address, or above it. 0 if there is none.
uintptr_t rtk_address_set_before(const rtk_address_set *set, uintptr_t address);
uintptr_t rtk_address_set_after(const rtk_address_set *set, uintptr_t address);

#endif
