// answer.h: what a bisection came to, for a person or as JSON.
#ifndef RTK_BISECT_ANSWER_H
#define RTK_BISECT_ANSWER_H

#include "host/bisect/bisection.h"

// Appends it, to be printed once the worktree is gone. `kept` is --db if that was written.
void rtk_answer_format(const rtk_bisection *bisection, const char *kept, rtk_text *out);

#endif
