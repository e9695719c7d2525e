// annotate.h: has GitHub Actions show a failure beside the line that it is about.
#ifndef RTK_CHECK_ANNOTATE_H
#define RTK_CHECK_ANNOTATE_H

#include "host/check/trial.h"

bool rtk_wants_annotations(void);
// Prints one line. `variant` may be NULL, and `line` 0.
void rtk_annotate(FILE *out, const char *file, const char *variant, uint32_t line,
                  const rtk_result *result);

#endif
