// trial.c: a passing test writes nothing. A run that a report names is made again, and recorded.
#include "host/check/trial.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "host/base/words.h"
#include "host/check/expect.h"
#include "host/check/old_build.h"
#include "host/check/owner.h"
#include "host/engine/confirm.h"
#include "host/engine/explore.h"
#include "host/engine/mute.h"
#include "host/golden/diff.h"
#include "host/golden/golden.h"
#include "host/golden/golden_kind.h"
#include "host/golden/limits.h"
#include "host/golden/pictures.h"
#include "host/report/collect.h"
#include "host/report/finding.h"
#include "host/report/outcome.h"
#include "host/supervise/interrupt.h"

typedef struct trial {
    const rtk_trial_setup *setup;
    const rtk_test *test;
    rtk_subject canonical, searching;
    rtk_tally tally;
    bool tried_to_record;
    bool is_search_sure;  // Nothing in the search has been inconclusive.
    rtk_text unmet_limit; // One of --only that no event meets, or empty.
    rtk_result result;
} trial;

static rtk_text *worsen(trial *it, rtk_status status) {
    if (status > it->result.status) it->result.status = status;
    return &it->result.report;
}

static void doubt(trial *it, const char *reason, const rtk_text *output) {
    rtk_text *report = worsen(it, RTK_UNDECIDED);
    rtk_put_toned(report, it->setup->colour, RTK_TONE_DOUBT, "inconclusive");
    rtk_text_puts(report, ": ");
    rtk_put_printable(report, reason);
    rtk_text_puts(report, "\n");
    rtk_output_format(output, report);
}

// A recording that can't be written is noted, and takes nothing from the rest of the report.
static void record(trial *it, const rtk_subject *subject, const rtk_run_result *seen,
                   rtk_run_result *out) {
    it->tried_to_record = true;
    rtk_error error;
    char *path = rtk_recording_path(it->setup->task->spec, &it->test->target);
    if (rtk_confirm(subject, seen, path, out, &error)) {
        free(it->result.recording);
        it->result.recording = path;
        return;
    }
    free(path);
    rtk_put_error(&it->result.report, &error);
}

static void put_replay(trial *it, const rtk_run_result *run) {
    if (!run->id) return;
    rtk_text_puts(&it->result.report, "replay: ");
    rtk_replay_command(it->result.recording, run, &it->result.report);
    rtk_text_puts(&it->result.report, "\n");
}

static void put_expected(const trial *it, const bool *met, rtk_text *report) {
    rtk_put_printable(report, it->test->target.path);
    if (it->test->scenario) rtk_text_printf(report, ":%" PRIu32, it->test->config.at.line);
    rtk_text_puts(report, ": expected ");
    rtk_expected_describe(&it->test->config, met, report);
}

static void report_unexpected(trial *it, const rtk_run_result *run) {
    rtk_text *report = worsen(it, RTK_FAILED);
    put_expected(it, NULL, report);
    rtk_text_puts(report, ", but found:\n");
    uint32_t told = it->tally.unexpected; // One race may come with hundreds like it.
    for (size_t i = 0; i < run->findings.count; i++) {
        const rtk_finding *finding = &run->findings.items[i];
        uint32_t bit = RTK_VERDICT_BIT(finding->kind);
        if (!(told & bit) && rtk_is_unexpected(&it->test->config, finding->kind)) {
            rtk_finding_format(run, finding, it->setup->colour, report);
            if (run->id) rtk_finding_hint_why(it->result.recording, run, finding, report);
        }
        told |= bit;
    }
    rtk_picture_format(it->result.recording, run, report);
    rtk_output_format(&run->output, report);
}

// Compares an unconfirmed run with `expect`. If the run shows anything new, it is confirmed,
// counted and reported. False if it leaves the test inconclusive.
static bool weigh(trial *it, const rtk_subject *subject, const rtk_run_result *seen) {
    if (rtk_is_expected_doubt(&it->test->config, seen)) {
        rtk_tally_add(&it->tally, seen);
        return true;
    }
    rtk_news news = rtk_tally_news(&it->tally, seen);
    if (news == RTK_NEWS_NONE && !seen->reason) return true;
    rtk_run_result run;
    rtk_error unused;
    if (!rtk_interrupted && (news == RTK_NEWS_UNEXPECTED || seen->reason))
        record(it, subject, seen, &run);
    else
        rtk_confirm(subject, seen, NULL, &run, &unused);

    if (rtk_tally_news(&it->tally, &run) == RTK_NEWS_UNEXPECTED) report_unexpected(it, &run);
    rtk_tally_add(&it->tally, &run);
    bool sure = !run.reason;
    if (!sure) {
        doubt(it, run.reason, &run.output);
        rtk_stacks_format(&run, &it->result.report);
    }
    put_replay(it, &run);
    rtk_run_free(&run);
    return sure;
}

// Only what the report will show is worth shrinking: the first finding of each unexpected kind.
static const rtk_finding *first_unreported(void *context, const rtk_run_result *run) {
    const trial *it = context;
    for (size_t i = 0; i < run->findings.count; i++) {
        rtk_verdict kind = run->findings.items[i].kind;
        if (!(it->tally.unexpected & RTK_VERDICT_BIT(kind)) &&
            rtk_is_unexpected(&it->test->config, kind))
            return &run->findings.items[i];
    }
    return NULL;
}

static void note_search(void *context, const rtk_search *search) {
    trial *it = context;
    it->result.runs = search->runs;
    it->is_search_sure = search->reason.size == 0;
    if (!it->is_search_sure) doubt(it, search->reason.bytes, &search->output);
}

static bool weigh_found(void *context, const rtk_run_result *seen) {
    trial *it = context;
    bool sure = weigh(it, &it->searching, seen);
    it->is_search_sure &= sure;
    return sure;
}

// It takes the whole budget even once `expect` is met: the next run might have some other finding.
static void search(trial *it) {
    const rtk_check_task *task = it->setup->task;
    // A search of one schedule would only play it all again, and three times more for unset memory.
    if (task->spec->recorded && !task->runs && rtk_tally_all_met(&it->tally)) {
        it->result.runs = 1;
        return;
    }
    rtk_explore_task exploring = {
        .budget = {.runs = task->runs ? task->runs : it->test->config.runs,
                   .keep_going = true,
                   .stop_if_only_one = true},
        .no_shrink = task->no_shrink,
        .reviewer = &(rtk_reviewer){note_search, first_unreported, weigh_found, it},
    };
    rtk_exploration found;
    rtk_error unused;
    // The two subjects share one list of muted keys, which may move as it grows.
    it->searching.plan.muted = it->canonical.plan.muted;
    rtk_explore(&it->searching, &exploring, &found, &unused);
    it->canonical.plan.muted = it->searching.plan.muted;
    bool sure = it->is_search_sure;
    if (sure && rtk_interrupted) {
        doubt(it, "interrupted", &found.search.output);
    } else if (sure && !rtk_tally_all_met(&it->tally)) {
        rtk_text *report = worsen(it, RTK_FAILED);
        put_expected(it, it->tally.met, report);
        rtk_text_puts(report, ", which didn't turn up in ");
        rtk_put_count(report, found.search.runs, "schedule");
        rtk_text_printf(report, " from seed %" PRIu64 "\n", task->spec->plan.seed);
    }
    rtk_exploration_free(&found);
}

static void put_option(const char *name, const char *path, rtk_text *report) {
    if (!path) return;
    rtk_text_printf(report, "%s ", name);
    rtk_put_shell_path(report, path);
    rtk_text_puts(report, " ");
}

static void put_each(const char *name, const rtk_strings *values, rtk_text *report) {
    for (size_t i = 0; i < values->count; i++) {
        rtk_text_printf(report, "%s ", name);
        rtk_put_shell_word(report, values->items[i]);
        rtk_text_puts(report, " ");
    }
}

static void advise_update(trial *it, rtk_text *report) {
    const rtk_check_task *task = it->setup->task;
    rtk_text_puts(report, "to accept this trace: retake check --update ");
    put_option("--golden", task->golden, report);
    put_each("--frame-at", &task->spec->plan.frame_at, report);
    put_each("--trace", &task->spec->plan.traced, report);
    put_each("--only", &task->spec->limits, report);
    if (task->spec->plan.frames)
        rtk_text_printf(report, "--frames %" PRIu64 " ", task->spec->plan.frames);
    put_option("--from", task->spec->from, report);
    if (task->spec->run) rtk_text_printf(report, "--run %" PRIu64 " ", task->spec->run);
    put_option("--player", task->spec->player, report);
    rtk_test_describe(it->test, report);
    if (task->goldens) {
        rtk_text_puts(report, " --goldens ");
        rtk_put_shell_path(report, task->goldens);
    }
    rtk_text_puts(report, "\n");
}

static void record_canonical(trial *it, const rtk_run_result *seen) {
    if (rtk_interrupted) return;
    rtk_run_result run;
    record(it, &it->canonical, seen, &run);
    put_replay(it, &run);
    rtk_run_free(&run);
}

static void report_difference(trial *it, const rtk_trace *golden, const rtk_trace *trace,
                              const rtk_run_result *seen) {
    rtk_text *report = worsen(it, RTK_FAILED);
    rtk_text_puts(report, "the trace differs from its golden: ");
    rtk_diff_summary(golden, trace, report);
    rtk_text_puts(report, "\n");
    rtk_diff_style style = {it->test->golden, "this run", it->setup->colour};
    rtk_diff_format_counting_pictures(golden, trace, &style, report);
    rtk_old_build_compare(it->test->golden, golden, trace, &it->canonical,
                          it->setup->task->spec->recorded, report);
    advise_update(it, report);
    record_canonical(it, seen);
}

// Such a golden would match whatever the test did.
static void refuse_empty_trace(trial *it) {
    rtk_error error;
    rtk_fail(&error, it->test->golden, RTK_NOWHERE,
             "the run logged no event, and an empty golden checks nothing");
    rtk_hint(&error, it->test->scenario
                         ? "add a component or a `mark`, or search it with `retake "
                           "explore`, which needs no golden"
                         : "give --trace, call the probes of <retake/probe.h>, or use "
                           "`retake explore`, which needs no golden");
    rtk_put_error(worsen(it, RTK_FAILED), &error);
}

// It may be misspelt, and the golden would then say nothing of what was meant.
static void refuse_unmet_limit(trial *it) {
    rtk_error error;
    rtk_fail(&error, it->test->golden, RTK_NOWHERE, "no event of the run meets --only %s",
             it->unmet_limit.bytes);
    rtk_hint(&error, "`retake run` and then `retake show` list the run's events");
    rtk_put_error(worsen(it, RTK_FAILED), &error);
}

static void update_golden(trial *it, const rtk_trace *trace) {
    const rtk_test *test = it->test;
    rtk_error error;
    if (it->result.status != RTK_PASSED)
        rtk_text_puts(&it->result.report, "--update writes a golden only if `expect` is met\n");
    else if (rtk_test_owns_golden(test, &error) &&
             (test->scenario ? rtk_golden_save : rtk_golden_save_for_program)(test->golden, trace,
                                                                              &error))
        it->result.golden = RTK_GOLDEN_WRITTEN;
    else
        rtk_put_error(worsen(it, RTK_FAILED), &error);
    if (it->result.golden == RTK_GOLDEN_WRITTEN && rtk_trace_has_pictures(trace))
        rtk_old_build_keep(test->golden, it->canonical.executable);
}

// A golden from before there were pictures still checks all that it did. Returns the trace to
// compare with such a golden, which the caller frees; or NULL for any other.
static rtk_trace *trace_for_old_golden(const trial *it, const rtk_trace *golden,
                                       const rtk_trace *trace) {
    if (!golden || it->setup->task->update || !rtk_trace_has_pictures(trace) ||
        rtk_trace_has_pictures(golden))
        return NULL;
    return rtk_trace_without_pictures(trace);
}

static void compare_with_golden(trial *it, const rtk_trace *trace, const rtk_run_result *seen) {
    const char *path = it->test->golden;
    rtk_golden_status *status = &it->result.golden;
    rtk_error error;
    bool newer = false, missing = access(path, F_OK) != 0 && errno == ENOENT;
    rtk_trace *golden = missing ? NULL : rtk_golden_load(path, &newer, &error);
    rtk_trace *plain = trace_for_old_golden(it, golden, trace);
    if (plain) trace = plain;
    if (golden)
        *status = rtk_trace_equal(golden, trace) ? RTK_GOLDEN_SAME : RTK_GOLDEN_DIFFERS;
    else
        *status = missing ? RTK_GOLDEN_MISSING : RTK_GOLDEN_UNREADABLE;

    // Without its mark, a program's golden could be taken for a scenario's orphan.
    bool due = it->setup->task->update && !newer &&
               (*status != RTK_GOLDEN_SAME ||
                (!it->test->scenario && rtk_golden_kind_of(path) == RTK_KIND_UNMARKED));
    // A trace that has lost events, even all of them, is best shown as a difference.
    if (due && it->unmet_limit.size) {
        refuse_unmet_limit(it);
    } else if (rtk_trace_count(trace) == 0 && rtk_trace_verdict(trace) == RTK_OK &&
               (due || *status != RTK_GOLDEN_DIFFERS)) {
        refuse_empty_trace(it);
    } else if (due) {
        update_golden(it, trace);
    } else if (*status == RTK_GOLDEN_DIFFERS) {
        report_difference(it, golden, trace, seen);
    } else if (*status == RTK_GOLDEN_UNREADABLE) {
        rtk_put_error(worsen(it, RTK_FAILED), &error);
    } else if (*status == RTK_GOLDEN_MISSING) {
        rtk_text *report = worsen(it, RTK_FAILED);
        rtk_put_printable(report, path);
        rtk_text_puts(report, ": the golden is missing\n");
        advise_update(it, report);
    }
    rtk_trace_free(golden);
    if (plain) {
        rtk_put_printable(&it->result.report, path);
        rtk_text_puts(&it->result.report, ": note: it checks no pictures; --update adds them\n");
    }
    rtk_trace_free(plain);
}

rtk_result rtk_trial_run(const rtk_trial_setup *setup, const rtk_test *test) {
    uint64_t start_ns = uv_hrtime();
    trial it = {.setup = setup, .test = test, .tally = rtk_tally_begin(&test->config)};
    it.canonical = it.searching =
        rtk_subject_for(setup->task->spec, setup->executable, &test->target);
    rtk_subject_make_canonical(&it.canonical);
    rtk_mute_run(&it.canonical, NULL);

    rtk_trace *trace = rtk_trace_create();
    rtk_run_result run;
    rtk_supervise_once(&it.canonical, &(rtk_once_task){.events = rtk_collect_into(trace)}, &run);
    rtk_trace_set_verdict(trace, run.verdict);
    trace = rtk_trace_add_pictures(trace, &run.play);
    trace = rtk_trace_limit(trace, &setup->task->spec->limits, &it.unmet_limit);
    if (weigh(&it, &it.canonical, &run)) {
        search(&it);
        // Last, since only a variant that met its expectation may have its golden written.
        compare_with_golden(&it, trace, &run);
    }
    if (it.result.status == RTK_FAILED && !it.tried_to_record) record_canonical(&it, &run);
    rtk_run_free(&run);
    rtk_trace_free(trace);
    rtk_tally_free(&it.tally);
    it.result.suppressed = rtk_plan_suppressed(&it.canonical.plan);
    rtk_text_free(&it.unmet_limit);
    free(it.canonical.plan.muted.items);
    it.result.spent_ns = uv_hrtime() - start_ns;
    return it.result;
}

size_t rtk_result_headline_size(const rtk_result *result) {
    const char *report = rtk_text_string(&result->report);
    size_t size = strcspn(report, "\n");
    // A line that ends in a colon only leads up to the next.
    if (size && report[size - 1] == ':' && report[size])
        size += 1 + strcspn(report + size + 1, "\n");
    return size;
}

void rtk_result_free(rtk_result *result) {
    rtk_text_free(&result->report);
    free(result->recording);
}
