// expect.c: each expected finding must turn up, and no other kind may.
#include "host/check/expect.h"

#include <string.h>

#include "host/base/words.h"

rtk_tally rtk_tally_begin(const rtk_config *config) {
    return (rtk_tally){config, rtk_alloc((config->expected_count + 1) * sizeof(bool)), 0};
}

static bool expects_doubt(const rtk_config *config) {
    return config->expected_count && config->expected[0].verdict == RTK_INCONCLUSIVE;
}

bool rtk_is_unexpected(const rtk_config *config, rtk_verdict kind) {
    for (size_t i = 0; i < config->expected_count; i++)
        if (config->expected[i].verdict == kind) return false;
    // A fault between threads nearly always comes with the race that caused it.
    return kind != RTK_DATA_RACE || config->expected_count == 0 || expects_doubt(config);
}

bool rtk_is_expected_doubt(const rtk_config *config, const rtk_run_result *run) {
    return expects_doubt(config) && run->verdict == RTK_INCONCLUSIVE && run->stopped_itself;
}

static bool meets(const rtk_run_result *run, const rtk_expectation *expected) {
    for (size_t i = 0; i < run->findings.count; i++) {
        const rtk_finding *it = &run->findings.items[i];
        if (it->kind != expected->verdict) continue;
        if (!expected->object || (it->object && strcmp(it->object, expected->object) == 0))
            return true;
    }
    return false;
}

static uint32_t unexpected_kinds(const rtk_config *config, const rtk_run_result *run) {
    uint32_t kinds = 0;
    for (size_t i = 0; i < run->findings.count; i++) {
        rtk_verdict kind = run->findings.items[i].kind;
        if (rtk_is_unexpected(config, kind)) kinds |= RTK_VERDICT_BIT(kind);
    }
    return kinds;
}

rtk_news rtk_tally_news(const rtk_tally *tally, const rtk_run_result *run) {
    const rtk_config *config = tally->config;
    if (unexpected_kinds(config, run) & ~tally->unexpected) return RTK_NEWS_UNEXPECTED;
    for (size_t i = 0; i < config->expected_count; i++)
        if (!tally->met[i] && meets(run, &config->expected[i])) return RTK_NEWS_EXPECTED;
    return RTK_NEWS_NONE;
}

void rtk_tally_add(rtk_tally *tally, const rtk_run_result *run) {
    const rtk_config *config = tally->config;
    if (rtk_is_expected_doubt(config, run)) tally->met[0] = true;
    tally->unexpected |= unexpected_kinds(config, run);
    for (size_t i = 0; i < config->expected_count; i++)
        tally->met[i] |= meets(run, &config->expected[i]);
}

bool rtk_tally_all_met(const rtk_tally *tally) {
    for (size_t i = 0; i < tally->config->expected_count; i++)
        if (!tally->met[i]) return false;
    return true;
}

void rtk_tally_free(rtk_tally *tally) {
    free(tally->met);
}

void rtk_expected_describe(const rtk_config *config, const bool *met, rtk_text *out) {
    if (config->expected_count == 0) rtk_text_puts(out, "ok");
    size_t start = out->size;
    for (size_t i = 0; i < config->expected_count; i++) {
        if (met && met[i]) continue;
        const rtk_expectation *it = &config->expected[i];
        rtk_text_printf(out, "%s%s", out->size > start ? ", " : "", rtk_verdict_name(it->verdict));
        if (!it->object) continue;
        rtk_text_puts(out, " ");
        rtk_put_printable(out, it->object);
    }
}
