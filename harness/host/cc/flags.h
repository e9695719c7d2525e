// flags.h: the arguments that build a program for retake.
#ifndef RTK_CC_FLAGS_H
#define RTK_CC_FLAGS_H

#include "host/cc/compiler.h"
#include "host/cc/job.h"

// Adds what must follow the job's own arguments. False if a file of the installation is missing,
// or if the compiler is neither gcc nor clang.
bool rtk_cc_flags(const rtk_cc_job *job, const rtk_cc_compiler *compiler, rtk_cc_words *out,
                  rtk_error *error);

#endif
