// digest.c: XXH64, compiled in, since a subject links no library of ours.
#include "subject/base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t rtk_digest(uint64_t earlier, const void *bytes, size_t size) {
    uint64_t hash = bytes ? XXH64(bytes, size, earlier) : XXH64("", 0, earlier);
    return hash ? hash : 1;
}
