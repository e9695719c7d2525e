// pipeline.h: TBB's parallel_pipeline.
#ifndef RTK_MODEL_TBB_PIPELINE_H
#define RTK_MODEL_TBB_PIPELINE_H

#include "subject/model/tbb/state.h"

// At most `tokens` items are in the pipeline at once.
void rtk_tbb_pipeline(rtk_thread *self, rtk_tbb_context *context, size_t tokens,
                      const rtk_tbb_filter_tree *filters, uintptr_t pc);

#endif
