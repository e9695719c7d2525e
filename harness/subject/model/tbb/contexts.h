// contexts.h: TBB's task_group_context. To cancel one cancels those that are bound to it.
#ifndef RTK_MODEL_TBB_CONTEXTS_H
#define RTK_MODEL_TBB_CONTEXTS_H

#include "subject/model/tbb/state.h"

void rtk_tbb_context_init(rtk_tbb_context *context);
void rtk_tbb_context_destroy(rtk_tbb_context *context);
void rtk_tbb_context_reset(rtk_thread *self, rtk_tbb_context *context, uintptr_t pc);
void rtk_tbb_context_capture_floating_point(rtk_tbb_context *context);
// At its first use, binds the context to that of the running task.
void rtk_tbb_context_use(rtk_tbb_context *context, const rtk_tbb_scope *scope);

// False if it was cancelled already.
bool rtk_tbb_context_cancel(rtk_thread *self, rtk_tbb_context *context, uintptr_t pc);
bool rtk_tbb_context_is_cancelled(rtk_thread *self, const rtk_tbb_context *context, uintptr_t pc);

// A task has thrown. That cancels the context, which keeps only the exception that does so.
void rtk_tbb_context_fail(rtk_thread *self, rtk_tbb_context *context, void *exception,
                          uintptr_t pc);
// Throws the exception that the context has kept, if any.
void rtk_tbb_context_rethrow(rtk_thread *self, rtk_tbb_context *context);

#endif
