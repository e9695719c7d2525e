// causes.h: words each weak outcome, for the findings that come after it (run/rare_causes.h).
#ifndef RTK_MODEL_WEAK_CAUSES_H
#define RTK_MODEL_WEAK_CAUSES_H

#include "subject/model/weak/history.h"

// `distance` is that of the store which the operation uses, and is above 0.
void rtk_weak_name_stale_load(const rtk_thread *self, const rtk_history *history, uint32_t distance,
                              int order, uintptr_t pc);
void rtk_weak_name_overtaken_write(const rtk_thread *self, const rtk_history *history,
                                   uint32_t distance, int order, bool is_update, uintptr_t pc);
void rtk_weak_name_failed_swap(const rtk_thread *self, uintptr_t pc);

#endif
