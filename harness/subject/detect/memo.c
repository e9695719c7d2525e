// memo.c: the cache's memory, and the choice between shared and private lists.
#include "subject/detect/memo.h"

#include "subject/base/system.h"

enum {
    COST_OF_A_LIST = 6, // In hits.
    TRIAL_CREDIT = 512 * COST_OF_A_LIST,
    MOST_CREDIT = 16 * TRIAL_CREDIT,
    SHORTEST_SPELL = 1 << 11,
    LONGEST_SPELL = 1 << 18,
};

RTK_APART _Alignas(64) rtk_memo_entry rtk_memo[1 << RTK_MEMO_BITS];
uint64_t rtk_memo_era;
rtk_memo_policy rtk_memo_state = {SHORTEST_SPELL, TRIAL_CREDIT, SHORTEST_SPELL};

void rtk_memo_pay_for_list(void) {
    rtk_memo_policy *it = &rtk_memo_state;
    if (it->credit > MOST_CREDIT) it->credit = MOST_CREDIT, it->spell = SHORTEST_SPELL;
    it->credit -= COST_OF_A_LIST;
    if (it->credit >= 0) return;
    it->private_left = it->spell;
    it->credit = TRIAL_CREDIT;
    if (it->spell < LONGEST_SPELL) it->spell *= 2;
}
