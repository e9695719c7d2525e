// exempt.h: memory that the C++ library lets threads share with no lock, so that a race on it is
// nothing that the program could mend.
#ifndef RTK_DETECT_EXEMPT_H
#define RTK_DETECT_EXEMPT_H

#include <stdbool.h>
#include <stdint.h>

// Asked only once a race has been seen there.
bool rtk_race_is_exempt(uintptr_t address);

#endif
