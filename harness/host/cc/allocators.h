// allocators.h: finds the sources that define an allocator: malloc, or an operator new or delete.
//
// retake follows such a function by a detour at its start. So the function needs room for one, and
// must not be inlined, cloned or have its arguments optimised away. gcc has no option that says so
// of one function, so the whole file is compiled without optimisation.
#ifndef RTK_CC_ALLOCATORS_H
#define RTK_CC_ALLOCATORS_H

#include "host/cc/compiler.h"
#include "host/cc/job.h"

// Runs the preprocessor with the job's arguments and `additions`. False also if that fails, which
// the compiler will then report.
bool rtk_cc_defines_allocator(const rtk_cc_compiler *compiler, const rtk_cc_job *job,
                              const rtk_cc_words *additions);
// Adds the options for such a job.
void rtk_cc_allocator_flags(rtk_cc_words *out);

#endif
