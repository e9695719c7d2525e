// refusal.h: ends the search, as inconclusive, at a call that the model has no meaning for.
#ifndef RTK_MODEL_REFUSAL_H
#define RTK_MODEL_REFUSAL_H

#include <stdnoreturn.h>

// The message reads "'THREAD' called NAME, and WHY".
noreturn void rtk_refuse_call(const char *name, const char *why);

#endif
