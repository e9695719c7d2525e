// expect.h: compares the findings of a variant's runs with its `expect`.
#ifndef RTK_CHECK_EXPECT_H
#define RTK_CHECK_EXPECT_H

#include "host/model/run.h"

typedef struct rtk_tally {
    const rtk_config *config;
    bool *met;           // For each expectation.
    uint32_t unexpected; // RTK_VERDICT_BIT of each kind that turned up and shouldn't have.
} rtk_tally;

// Most important last.
typedef enum rtk_news { RTK_NEWS_NONE, RTK_NEWS_EXPECTED, RTK_NEWS_UNEXPECTED } rtk_news;

rtk_tally rtk_tally_begin(const rtk_config *config);
// What rtk_tally_add would learn from the run. A run with no news isn't worth confirming.
rtk_news rtk_tally_news(const rtk_tally *tally, const rtk_run_result *run);
void rtk_tally_add(rtk_tally *tally, const rtk_run_result *run);
bool rtk_tally_all_met(const rtk_tally *tally);
// Whether this is of a kind that the variant must not have.
bool rtk_is_unexpected(const rtk_config *config, rtk_verdict kind);
// Whether the run meets `expect inconclusive`. A timeout, a kill or an interrupt never does.
bool rtk_is_expected_doubt(const rtk_config *config, const rtk_run_result *run);
void rtk_tally_free(rtk_tally *tally);

// Appends the expectations as a scenario writes them: `ok`, or `leak, use-after-free victim`.
// `met`, unless NULL, marks those to leave out.
void rtk_expected_describe(const rtk_config *config, const bool *met, rtk_text *out);

#endif
