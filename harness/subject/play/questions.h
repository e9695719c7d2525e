// questions.h: inputs that are answers, filed by what was asked.
//
// A rebuilt game asks its display much the same as the player's did, but not in the same order. So
// an entry of a *topic* holds the question too, and is added only when that question's answer
// changes. A replay gets the latest answer that is due to the same question, or else its first.
// A question that has never had an answer needs no entry.
#ifndef RTK_PLAY_QUESTIONS_H
#define RTK_PLAY_QUESTIONS_H

#include "subject/play/tape.h"

// `bytes` is NULL for none.
typedef struct rtk_bytes {
    const void *bytes;
    size_t size;
} rtk_bytes;

typedef struct rtk_topic rtk_topic;

// The topic lasts for the run, and has the source of the same name.
rtk_topic *rtk_topic_named(const char *name) __attribute__((returns_nonnull));
// Once for each question, before any of the functions below.
void rtk_topic_turn(rtk_topic *topic);
// Does nothing unless the run is live.
void rtk_topic_note(rtk_topic *topic, rtk_bytes question, rtk_bytes answer);

// The answer that is due to this very question.
rtk_bytes rtk_topic_due(const rtk_topic *topic, rtk_bytes question);
// For a question that has none: the answer that it gets later in the play. Failing that, and unless
// `is_exact`, the answer to the question of the same size that differs in the fewest bytes. Only
// answers that `fits` accepts count, and it may be NULL.
rtk_bytes rtk_topic_nearest(rtk_topic *topic, rtk_bytes question, bool is_exact,
                            bool (*fits)(rtk_bytes answer));

#endif
