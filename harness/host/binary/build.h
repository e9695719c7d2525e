// build.h: how a file of code was built, and which build it is. Any thread.
#ifndef RTK_BINARY_BUILD_H
#define RTK_BINARY_BUILD_H

#include "host/model/run.h"

typedef enum rtk_build_kind {
    RTK_BUILD_UNKNOWN,        // Such as a script: only running it can tell.
    RTK_BUILD_PLAIN,          // It holds no harness.
    RTK_BUILD_ONLY_LINKED,    // It holds the harness, and no code that calls it.
    RTK_BUILD_ONLY_LIBRARIES, // The same, but it needs a library that may.
    RTK_BUILD_READY,
} rtk_build_kind;

rtk_build_kind rtk_build_kind_of(const char *program);
// Whether it is a program that holds the harness, or a library that calls it.
bool rtk_build_is_instrumented(const char *path);
// A hash of its build id, or of all its bytes if it has none. False if it can't be read.
bool rtk_build_hash(const char *path, char out[RTK_HASH_TEXT]);

#endif
