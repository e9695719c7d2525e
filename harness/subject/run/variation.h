// variation.h: what this run varies, if it is one of those that a search for a desync compares.
// search/desync/seek.h has the whole idea.
#ifndef RTK_RUN_VARIATION_H
#define RTK_RUN_VARIATION_H

#include "common/stream/variation.h"
#include "subject/run/run.h"

extern bool rtk_is_compared;
extern rtk_variation rtk_varied; // Zero unless the run is compared.

// Takes the variation from the start of a run's choices, and returns how many choices held it.
size_t rtk_variation_read(const rtk_choice *choices, size_t count, rtk_variation *out);
// Before the run's first step. It logs the variation as the run's first choices.
void rtk_variation_begin(const rtk_variation *variation);

// Numbers the next `count` things of the kind that the run varies, which `self` makes at `pc`. True
// if the first is to be varied.
bool rtk_variation_covers(const rtk_thread *self, uint64_t count, uintptr_t pc);
// How many things have been numbered.
uint64_t rtk_variation_count(void);
// A random number for the thing that was numbered last. It doesn't depend on which are varied.
uint64_t rtk_variation_random(void);
// A run that varies addresses gives the first number to the ids of the process and its threads.
// This is how far they have moved.
extern int32_t rtk_varied_ids;
// The program asks for one of those ids.
void rtk_variation_note_id(const rtk_thread *self, uintptr_t pc);
// Where the story's culprit was made. It has no thread until then.
const rtk_moment *rtk_variation_culprit(void);

// The program's own random numbers are part of its input. So they follow from the thread and its
// count of draws, and not from the schedule. A `bound` of 0 gives 64 bits.
uint64_t rtk_variation_draw(const rtk_thread *self, uint64_t bound, bool is_date);

// What differs from the reference, as in "heap blocks lie at other addresses".
const char *rtk_variation_words(void);

#endif
