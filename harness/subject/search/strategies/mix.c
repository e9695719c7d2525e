// mix.c: the default, which gives each run to another strategy, by a rotation of 16 places.
//
// Each strategy is sure of a few places, since none finds every kind of bug. The rest go to those
// whose recent lessons have reached new behaviour, or to `hold` if none has. docs/benchmarks.md has
// the grounds for the shares.
#include "subject/search/strategies/mix.h"

#include "common/base/hash.h"
#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/search/strategies/lessons.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

enum { HOLD, PAIR, VARY, POS, WALK, PCT, BLIND, ARMS };

enum {
    PLACES = 16,
    FULL_YIELD = 1 << 16,
    LESSONS_REMEMBERED = 16,
    YIELD_OF_HOLD = FULL_YIELD / 256, // On top of what it earns.
    // Each strategy has its early places until `hold` has had about one run for each suspect, and
    // for at least this many runs.
    EARLY_RUNS = 256,
};

static const struct {
    const rtk_strategy *strategy;
    uint32_t early_places, places;
} arms[ARMS] = {
    [HOLD] = {&rtk_strategy_hold, 7, 2},   [PAIR] = {&rtk_strategy_pair, 4, 2},
    [VARY] = {&rtk_strategy_vary, 1, 1},   [POS] = {&rtk_strategy_pos, 1, 1},
    [WALK] = {&rtk_strategy_walk, 2, 1},   [PCT] = {&rtk_strategy_pct, 0, 1},
    [BLIND] = {&rtk_strategy_blind, 1, 1},
};

// For the warm-up's runs after the first.
static const uint8_t opening[RTK_WARM_UP_RUNS - 1] = {HOLD, HOLD, WALK, PAIR, HOLD, WALK,
                                                      PAIR, HOLD, WALK, PAIR, HOLD};

static struct shares {
    uint8_t rotation[PLACES];
    uint64_t since;              // The turn from which that has been the rotation.
    uint64_t turns_before[ARMS]; // How many each arm had until then.
    uint32_t yields[ARMS];
} * shares;

static uint64_t turn_of(uint64_t number) {
    return number - RTK_WARM_UP_RUNS - 1;
}

static uint64_t turns_until(uint32_t arm, uint64_t turn) {
    uint64_t turns = shares->turns_before[arm];
    for (uint32_t place = 0; place < PLACES; place++)
        if (shares->rotation[place] == arm)
            turns += (turn + PLACES - 1 - place) / PLACES -
                     (shares->since + PLACES - 1 - place) / PLACES;
    return turns;
}

static bool is_early(void) {
    return shares->since < EARLY_RUNS ||
           shares->turns_before[HOLD] < rtk_learned->suspect_count * 3 / 2;
}

// Only lessons add to the corpus, so `vary` gets every other one, however little it has yielded.
static uint32_t arm_for(uint64_t number) {
    uint32_t arm = shares->rotation[turn_of(number) % PLACES];
    bool is_free = number == rtk_lesson_due() && arm != BLIND && !is_early();
    return is_free && rtk_hash_mix(number) % 2 ? VARY : arm;
}

// By the highest averages, as seats are shared out among parties.
static void count_places(uint32_t *places) {
    uint32_t given = 0, won[ARMS] = {0};
    for (uint32_t arm = 0; arm < ARMS; arm++)
        given += places[arm] = is_early() ? arms[arm].early_places : arms[arm].places;
    RTK_ASSERT(given <= PLACES);
    for (; given < PLACES; given++) {
        uint32_t best = HOLD;
        uint64_t highest = 0;
        for (uint32_t arm = 0; arm < BLIND; arm++) {
            uint64_t yield = shares->yields[arm] + (arm == HOLD ? YIELD_OF_HOLD : 0);
            uint64_t average = yield * yield / (won[arm] + 1);
            if (average <= highest) continue;
            highest = average;
            best = arm;
        }
        won[best]++;
        places[best]++;
    }
}

// Spreads each arm's places evenly. The last is always the blind one.
static void share_out(uint64_t turn) {
    for (uint32_t arm = 0; arm < ARMS; arm++) shares->turns_before[arm] = turns_until(arm, turn);
    shares->since = turn;
    uint32_t places[ARMS];
    int32_t credits[ARMS] = {0};
    count_places(places);
    for (uint32_t place = 0; place < PLACES - 1; place++) {
        uint32_t best = HOLD;
        for (uint32_t arm = 0; arm < BLIND; arm++) {
            credits[arm] += (int32_t)places[arm];
            if (credits[arm] > credits[best]) best = arm;
        }
        credits[best] -= PLACES - 1;
        shares->rotation[place] = (uint8_t)best;
    }
    shares->rotation[PLACES - 1] = BLIND;
}

void rtk_mix_open(void) {
    shares = rtk_memory_shared(sizeof *shares);
    for (uint32_t arm = 0; arm < ARMS; arm++) shares->yields[arm] = FULL_YIELD / 2;
}

void rtk_mix_reward(uint64_t number, rtk_novelty novelty) {
    static const uint32_t rewards[] = {
        [RTK_NEW_STATE] = FULL_YIELD / 2, [RTK_NEW_PAIR] = FULL_YIELD};
    if (number > RTK_WARM_UP_RUNS) {
        uint32_t *yield = &shares->yields[arm_for(number)];
        *yield = (*yield * (LESSONS_REMEMBERED - 1) + rewards[novelty]) / LESSONS_REMEMBERED;
    }
    if (number >= RTK_WARM_UP_RUNS) share_out(turn_of(number + 1));
}

bool rtk_mix_is_blind(uint64_t number) {
    return number > RTK_WARM_UP_RUNS && turn_of(number) % PLACES == PLACES - 1;
}

static const rtk_strategy *delegate(void) {
    uint64_t number = rtk_run.number;
    if (number <= RTK_WARM_UP_RUNS) return arms[opening[number - 2]].strategy;
    uint32_t arm = arm_for(number);
    if (arm == HOLD || arm == PAIR)
        rtk_strategy_run.earlier_runs = turns_until(arm, turn_of(number));
    return arms[arm].strategy;
}

const rtk_strategy rtk_strategy_mix = {.delegate = delegate};
