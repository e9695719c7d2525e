// poisoning.h: what a program tells AddressSanitizer and LeakSanitizer of its own memory. All of
// these do nothing outside control.
#ifndef RTK_MODEL_POISONING_H
#define RTK_MODEL_POISONING_H

#include <stddef.h>
#include <stdint.h>

// As in AddressSanitizer, bytes can be poisoned only up to the end of their aligned 8. So the first
// may do less than it is asked, and the second more.
void rtk_on_poison(uintptr_t address, size_t size);
void rtk_on_unpoison(uintptr_t address, size_t size);
// The first byte of the range that is in the heap but in no live block, or 0.
uintptr_t rtk_first_outside_blocks(uintptr_t address, size_t size);

// The block that holds the address is no leak.
void rtk_on_leak_excused(uintptr_t address);
// Nor is any that the thread allocates while the sum of these is above 0.
void rtk_on_leaks_excused(int change);

#endif
