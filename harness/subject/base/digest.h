// digest.h: a hash for long stretches of bytes. Recordings store it, so it never changes.
#ifndef RTK_BASE_DIGEST_H
#define RTK_BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

// `earlier` is the digest of what came before, or 0. The result is never 0.
uint64_t rtk_digest(uint64_t earlier, const void *bytes, size_t size);

#endif
