// frameworks.h: tells a test framework's own calls from those of its tests, by the caller's symbol.
// In a stripped program every call is taken for a test's.
#ifndef RTK_MODEL_FRAMEWORKS_H
#define RTK_MODEL_FRAMEWORKS_H

#include <stdbool.h>
#include <stdint.h>

// Set while Criterion starts up. The libraries that it links draw seeds of their own then.
extern bool rtk_framework_is_starting;

// Whether GoogleTest, Catch2 or doctest made the call that returns to `pc`, itself or through
// std::chrono::system_clock or std::random_device.
bool rtk_framework_made_call(uintptr_t pc);
// Whether it is the fork of one of GoogleTest's death tests.
bool rtk_framework_starts_death_test(uintptr_t pc);

#endif
