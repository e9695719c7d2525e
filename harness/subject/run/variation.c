// variation.c: reads and logs a variation, and numbers the things that it may vary.
#include "subject/run/variation.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/run/site.h"

bool rtk_is_compared;
rtk_variation rtk_varied;
int32_t rtk_varied_ids;

static struct {
    uint64_t count;
    rtk_moment culprit;
    rtk_map draws; // How many each thread has made, by its id plus one.
} own;

size_t rtk_variation_read(const rtk_choice *choices, size_t count, rtk_variation *out) {
    uint64_t words[RTK_VARIATION_WORDS] = {0};
    size_t used = 0;
    for (; used < count && choices[used].kind == RTK_CHOICE_VARIED; used++)
        if (choices[used].step < RTK_VARIATION_WORDS)
            words[choices[used].step] = choices[used].value;
    memcpy(out, words, sizeof *out);
    out->cause = rtk_choices_cause(choices, count);
    out->other_line[sizeof out->other_line - 1] = '\0';
    return used;
}

void rtk_variation_begin(const rtk_variation *variation) {
    rtk_is_compared = true;
    rtk_varied = *variation;
    if (variation->cause == RTK_CAUSE_ADDRESS) {
        enum { FURTHEST_IDS = 1 << 20 };
        own.count = 1;
        if (variation->from == 0) rtk_varied_ids = (int32_t)(variation->seed % FURTHEST_IDS);
    }
    uint64_t words[RTK_VARIATION_WORDS];
    memcpy(words, variation, sizeof words);
    for (uint64_t i = 0; i < RTK_VARIATION_WORDS; i++)
        if (i == 0 || words[i])
            rtk_run_log_whole_choice(
                (rtk_choice){.kind = RTK_CHOICE_VARIED, .step = i, .value = words[i]});
}

bool rtk_variation_covers(const rtk_thread *self, uint64_t count, uintptr_t pc) {
    uint64_t first = own.count;
    own.count += count;
    if (rtk_varied.culprit - 1 - first < count) own.culprit = rtk_moment_of(self, pc);
    return first >= rtk_varied.from && first < rtk_varied.to;
}

void rtk_variation_note_id(const rtk_thread *self, uintptr_t pc) {
    if (rtk_varied_ids && rtk_varied.culprit == 1 && !own.culprit.thread && self &&
        self->call_depth)
        own.culprit = rtk_moment_of(self, pc);
}

uint64_t rtk_variation_count(void) {
    return own.count;
}

uint64_t rtk_variation_random(void) {
    return rtk_hash_pair(rtk_varied.seed, own.count);
}

const rtk_moment *rtk_variation_culprit(void) {
    return &own.culprit;
}

uint64_t rtk_variation_draw(const rtk_thread *self, uint64_t bound, bool is_date) {
    // Any thread may be the first to ask for the date.
    uint64_t value = rtk_hash_mix(rtk_varied.draws);
    if (!is_date)
        value = rtk_hash_pair(value + self->id, (*rtk_map_at(&own.draws, self->id + 1))++);
    return bound ? value % bound : value;
}

const char *rtk_variation_words(void) {
    static const char *const words[RTK_CAUSE_COUNT] = {
        [RTK_CAUSE_NONE] = "nothing is varied",
        [RTK_CAUSE_SCHEDULE] = "the threads run in another order",
        [RTK_CAUSE_ADDRESS] = "heap blocks and threads get other addresses and ids",
        [RTK_CAUSE_CLOCK] = "the clock shows other times",
        [RTK_CAUSE_UNINITIALIZED] = "memory that was never written holds other bytes",
    };
    return words[rtk_varied.cause];
}
