// assert.h: checks of the harness's own invariants. libc's `assert` won't do, since a failure of
// that is a finding in the program. These stay on in every build: a harness that is wrong must
// stop, and the host then reports the run as inconclusive.
#ifndef RTK_BASE_ASSERT_H
#define RTK_BASE_ASSERT_H

#include "subject/base/system.h"

#define RTK_TEXT_OF(token) #token
#define RTK_LINE_TEXT(line) RTK_TEXT_OF(line)

#define RTK_ASSERT(condition)                                                            \
    (RTK_LIKELY(condition)                                                               \
         ? (void)0                                                                       \
         : rtk_die("a fault in retake itself, at " __FILE__ ":" RTK_LINE_TEXT(__LINE__), \
                   #condition))

#endif
