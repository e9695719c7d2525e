// exit.h: the program's end, which ends the run. A status of 77 means a skipped test, and any
// other but 0 is a finding.
#ifndef RTK_MODEL_EXIT_H
#define RTK_MODEL_EXIT_H

#include <stdnoreturn.h>

#include "subject/run/thread.h"

// The program has called `exit` or returned from `main`, and its exit handlers have yet to run. It
// works outside control too.
void rtk_exit_begin(void);
// The last exit handler and destructor have run.
noreturn void rtk_exit_after_handlers(rtk_thread *self, int status, bool main_returned);
// As `_exit`, under control: no other thread runs again, and no leak is looked for.
noreturn void rtk_exit_now(int status);

#endif
