// reuses.h: names the reused address that a finding needs, as its rare cause (run/rare_causes.h).
//
// retake's heap reuses addresses at once only by a choice, which shrinking drops unless the finding
// needs it. Such a run has many reuses, and the likeliest is named: the best by this order, and of
// equals the latest.
//
//   1. A thread read the address from an atomic, another thread reused it, and then the first
//      thread's compare-and-swap succeeded on it. That is the ABA problem.
//   2. Any compare-and-swap succeeded on it.
//   3. A global or a small live block still held the address when it was reused.
//   4. The program asked for the new block, and not a library.
//
// The program's own allocator reuses addresses in every run, so there only the first counts.
//
// Call these only in a detailed run.
#ifndef RTK_DETECT_REUSES_H
#define RTK_DETECT_REUSES_H

#include "subject/run/heap.h"

// The block, which has just been made, has the address of one that was freed at `vacated`.
void rtk_reuses_note(const rtk_heap_block *block, rtk_moment vacated, bool is_by_choice);
// The thread has read these bytes from the atomic, or has swapped them out of it.
void rtk_reuses_note_read(const rtk_thread *thread, const volatile void *atomic,
                          const volatile void *value, size_t size);
void rtk_reuses_note_swap(const rtk_thread *thread, const volatile void *atomic, const void *value,
                          size_t size);

#endif
