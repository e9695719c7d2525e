// trailing_arrays.h: makes up for an old clang's check of indexes.
//
// Much C declares a struct's last member as an array of some size, allocates more, and indexes on.
// gcc leaves such an array unchecked, and so does clang from version 16. An older clang checks it
// like any other, and tells retake only the array's type. So there we ask the debug information.
#ifndef RTK_RUN_TRAILING_ARRAYS_H
#define RTK_RUN_TRAILING_ARRAYS_H

#include <stdbool.h>
#include <stdint.h>

// Whether the check at `pc` might be of such an array, given its count of elements. It is false if
// no old clang has a part in the module, or if no struct there ends in an array of that count.
bool rtk_array_may_be_trailing(uintptr_t pc, uint64_t count);

#endif
