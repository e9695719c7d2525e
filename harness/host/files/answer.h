// answer.h: decides what becomes of one system call that the filter has held.
#ifndef RTK_FILES_ANSWER_H
#define RTK_FILES_ANSWER_H

#include "host/files/call.h"

// `call` has its session, its view and its caller. Returns what a serving function does.
long rtk_answer(rtk_trapped_call *call, const struct seccomp_data *data);

#endif
