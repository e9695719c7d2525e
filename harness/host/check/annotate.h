// annotate.h: has GitHub Actions show a failure beside the line that it is about.
#ifndef RTK_CHECK_ANNOTATE_H
#define RTK_CHECK_ANNOTATE_H

#include "host/check/trial.h"

bool rtk_wants_annotations(void);
// Prints one line.
void rtk_annotate(FILE *out, const char *command, const rtk_test_label *label,
                  const rtk_result *result);

#endif
