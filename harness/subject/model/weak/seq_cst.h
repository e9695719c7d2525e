// seq_cst.h: the single order of seq_cst operations.
//
// Fences and stores get their *positions* in it as they run. A load stands just after the latest
// one that happens before it, so it can still miss a store that has run, if only a relaxed
// operation has told of that.
//
// Whatever happens before one fence is visible after every later fence, though that makes no edge
// of happens-before. So the fences build up one *view*: the join of their threads' clocks. Each
// vector clock carries the number of the latest fence that happens before it, and so tells which
// view its thread has.
#ifndef RTK_MODEL_WEAK_SEQ_CST_H
#define RTK_MODEL_WEAK_SEQ_CST_H

#include "subject/run/thread.h"

// For the exhaustive search: a fence writes this key, and a seq_cst access reads it.
extern const uint64_t rtk_fences_key;

uint32_t rtk_fences_count(void);
// The view after so many fences. It is empty for 0, and may be a later view if that one is old.
const rtk_vector_clock *rtk_fences_view(uint32_t count);

// The position of the latest fence or store, from 1.
uint32_t rtk_seq_cst_position(void);
// The thread makes a seq_cst store.
void rtk_seq_cst_store(rtk_thread *self);
// The thread passes a fence, or a barrier in the kernel. It does nothing unless memory is weak.
void rtk_fences_pass(rtk_thread *self);

#endif
