// corpus.c: a ring of entries, and a ring of the choices that they begin with.
#include "subject/search/learning/corpus.h"

#include <string.h>

#include "subject/base/memory.h"
#include "subject/run/elapsed.h"
#include "subject/search/learning/behaviour.h"

enum { ENTRIES = 1 << 14, CHOICES = 1 << 17, LONGEST = CHOICES / 32, CONTESTANTS = 16 };

static struct corpus {
    uint64_t oldest, added, choices_added; // None of them wraps.
    rtk_corpus_entry entries[ENTRIES];
    rtk_choice choices[CHOICES + LONGEST]; // A schedule may run on past the ring's end.
} * corpus;

static struct {
    uint64_t first_step;
    uint32_t earlier_choices; // Made before the strategy began.
    uint32_t stored;          // Of the later ones, which all of this run's entries share.
} lesson;

void rtk_corpus_open(void) {
    corpus = rtk_memory_shared(sizeof *corpus);
}

void rtk_corpus_begin(void) {
    lesson.first_step = rtk_elapsed.steps;
    rtk_run_choices(&lesson.earlier_choices);
}

rtk_corpus_cut rtk_corpus_cut_here(void) {
    uint32_t count;
    rtk_run_choices(&count);
    return (rtk_corpus_cut){rtk_elapsed.steps, count - lesson.earlier_choices};
}

void rtk_corpus_add(uint32_t feature, rtk_corpus_cut cut) {
    if (cut.choice_count > LONGEST) return;
    uint64_t first = corpus->choices_added - lesson.stored;
    if (cut.choice_count > lesson.stored) {
        uint32_t count;
        memcpy(&corpus->choices[first % CHOICES], rtk_run_choices(&count) + lesson.earlier_choices,
               cut.choice_count * sizeof(rtk_choice));
        lesson.stored = cut.choice_count;
        corpus->choices_added = first + lesson.stored;
    }
    corpus->entries[corpus->added++ % ENTRIES] =
        (rtk_corpus_entry){feature, cut, lesson.first_step, first, rtk_stops};
    while (corpus->added - corpus->oldest > ENTRIES ||
           corpus->choices_added - corpus->entries[corpus->oldest % ENTRIES].first_choice > CHOICES)
        corpus->oldest++;
}

const rtk_corpus_entry *rtk_corpus_draw(rtk_random *random) {
    const rtk_corpus_entry *best = NULL;
    for (int i = 0; corpus->added && i < CONTESTANTS; i++) {
        const rtk_corpus_entry *entry =
            &corpus->entries[(corpus->oldest +
                              rtk_random_below(random, corpus->added - corpus->oldest)) %
                             ENTRIES];
        if (!best || rtk_feature_wear(entry->feature) < rtk_feature_wear(best->feature))
            best = entry;
    }
    return best;
}

const rtk_choice *rtk_corpus_choices(const rtk_corpus_entry *entry) {
    return &corpus->choices[entry->first_choice % CHOICES];
}
