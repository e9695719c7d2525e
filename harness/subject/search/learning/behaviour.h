// behaviour.h: tells whether a lesson has done anything that no earlier one did.
//
// A run's behaviour is a set of *features*, of two kinds:
//
// - A *pair* is the site of an operation, with the site at which another thread last wrote the same
//   address: what reads from what, as in RFF (Wolff, Shi, Duck, Mathur and Roychoudhury, 2024). A
//   new race counts as one too. A program has few, so a new one says much.
// - A *state* is what the atomics hold and who last wrote the other addresses, together with the
//   sites at which the threads stand. A deep bug lies at the end of a chain of rare states, though
//   each pair on the way is common.
//
// Features are hashed into a table that counts their visits. A collision only hides a new one.
#ifndef RTK_SEARCH_LEARNING_BEHAVIOUR_H
#define RTK_SEARCH_LEARNING_BEHAVIOUR_H

#include "common/base/random.h"
#include "subject/sched/strategy.h"

typedef enum rtk_novelty { RTK_NOTHING_NEW, RTK_NEW_STATE, RTK_NEW_PAIR } rtk_novelty;

void rtk_behaviour_open(void);

// In a lesson: as it begins, at each decision that matters, and as it ends. The last adds the
// schedules that reached new features to the corpus.
void rtk_behaviour_begin(void);
void rtk_behaviour_note(const rtk_decision *decision);
rtk_novelty rtk_behaviour_learn(rtk_random *random);

// Lower for a feature that is more worth another visit.
uint32_t rtk_feature_wear(uint32_t feature);
// The run repeats this many steps of an earlier one, for the sake of the feature. A lesson counts a
// visit to that, and none to those on the way, or a fork in the road would soon look worn out.
void rtk_behaviour_return_to(uint32_t feature, uint64_t steps);

#endif
