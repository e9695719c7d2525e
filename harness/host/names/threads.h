// threads.h: finds the function that each of a finding's threads runs, and the line that started
// it.
#ifndef RTK_NAMES_THREADS_H
#define RTK_NAMES_THREADS_H

#include "host/binary/symbols.h"

// The finding's sites must be resolved.
void rtk_name_origins(rtk_run_result *run, rtk_debug_files *files, rtk_finding *finding);
// Appends a function's name, but a lambda's as "a lambda in main".
void rtk_put_function_plainly(rtk_text *out, const char *function);

#endif
