// mix.h: what the default strategy needs from the search around it.
#ifndef RTK_SEARCH_STRATEGIES_MIX_H
#define RTK_SEARCH_STRATEGIES_MIX_H

#include "subject/search/learning/behaviour.h"

void rtk_mix_open(void);
// The lesson of this number has ended. Later runs may be shared out anew.
void rtk_mix_reward(uint64_t number, rtk_novelty novelty);
// Whether the run of this number uses nothing that was learnt after the warm-up.
bool rtk_mix_is_blind(uint64_t number);

#endif
