// corpus.h: the beginnings of schedules that led to new behaviour, for `vary` to go on from.
//
// Room is fixed, and the newest push out the oldest.
#ifndef RTK_SEARCH_LEARNING_CORPUS_H
#define RTK_SEARCH_LEARNING_CORPUS_H

#include "common/base/random.h"
#include "subject/sched/strategy.h"

// A moment of a run: its steps so far, and its choices since the strategy began.
typedef struct rtk_corpus_cut {
    uint64_t steps;
    uint32_t choice_count;
} rtk_corpus_cut;

typedef struct rtk_corpus_entry {
    uint32_t feature; // Which the run reached at `cut`.
    rtk_corpus_cut cut;
    uint64_t first_step, first_choice; // The second counts all that the corpus has ever held.
    rtk_extra_stops stops;
} rtk_corpus_entry;

void rtk_corpus_open(void);

// In a lesson: as it begins, at any decision, and as it ends.
void rtk_corpus_begin(void);
rtk_corpus_cut rtk_corpus_cut_here(void);
void rtk_corpus_add(uint32_t feature, rtk_corpus_cut cut);

// Draws an entry, mostly one whose feature has had few visits. NULL if there is none.
const rtk_corpus_entry *rtk_corpus_draw(rtk_random *random);
const rtk_choice *rtk_corpus_choices(const rtk_corpus_entry *entry);

#endif
