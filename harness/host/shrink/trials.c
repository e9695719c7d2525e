// trials.c: the recorded choices fit only the recorded input. So a draft is played by the canonical
// schedule, and then by a search if the finding is known to need one.
#include "host/shrink/trials.h"

#include <stdatomic.h>
#include <string.h>
#include <uv.h>

#include "common/strategies.h"
#include "host/base/pool.h"
#include "host/binary/symbols.h"
#include "host/supervise/interrupt.h"

// With less input, a finding may come a little later.
enum { SPARE_FRAMES = 2 };

typedef struct trial {
    const rtk_draft *draft;
    atomic_bool is_abandoned, has_finding;
    bool was_made;
    rtk_finding found;
    rtk_choices choices;
} trial;

typedef struct batch {
    const rtk_trials *trials;
    trial *items;
    size_t count;
} batch;

bool rtk_trials_must_stop(const rtk_trials *trials) {
    return rtk_interrupted || (trials->until_ns && uv_hrtime() >= trials->until_ns);
}

rtk_subject rtk_trials_subject(const rtk_trials *trials, const rtk_draft *draft,
                               const rtk_play *tape) {
    rtk_subject subject = *trials->subject;
    uint64_t frames = (uint64_t)rtk_draft_frames(draft) + (draft->is_trimmed ? 0 : SPARE_FRAMES);
    subject.plan.strategy = RTK_STRATEGY_CANONICAL;
    subject.plan.tape = tape;
    subject.plan.frames = frames ? frames : 1;
    subject.plan.last_step = 0;
    return subject;
}

static bool is_same_text(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

static bool has_same_lines(const rtk_site *a, const rtk_site *b) {
    for (size_t i = 0; i < RTK_KEY_CALLERS && (i < a->caller_count || i < b->caller_count); i++) {
        if (i == a->caller_count || i == b->caller_count) return false;
        const rtk_caller *first = &a->callers[i], *second = &b->callers[i];
        if (first->offset != second->offset &&
            !(first->place.line == second->place.line &&
              is_same_text(first->place.file, second->place.file)))
            return false;
    }
    return true;
}

// Whether each site of the first's fault has its like in the second. One with no such site has
// none.
static bool lies_within(const rtk_finding *a, const rtk_finding *b) {
    bool has_any = false;
    for (const rtk_site *site = a->sites; site < a->sites + a->site_count; site++) {
        if (!rtk_site_is_at_fault(a, site) || !site->caller_count) continue;
        has_any = false;
        for (size_t i = 0; i < b->site_count && !has_any; i++)
            has_any = rtk_site_is_at_fault(b, &b->sites[i]) && has_same_lines(site, &b->sites[i]);
        if (!has_any) break;
    }
    return has_any;
}

// A key tells apart even the read and the write of one `++`, which are the same fault to a person.
static const rtk_finding *find_sought(const rtk_finding *sought, rtk_run_result *run) {
    if (run->verdict != sought->kind) return NULL;
    const rtk_finding *first = run->findings.items, *end = first + run->findings.count;
    for (const rtk_finding *it = first; it < end; it++)
        if (it->kind == sought->kind && it->key == sought->key) return it;
    rtk_resolve_sites(run);
    for (const rtk_finding *it = first; it < end; it++)
        if (it->kind == sought->kind && lies_within(it, sought) && lies_within(sought, it))
            return it;
    return NULL;
}

static bool play(const rtk_trials *trials, const rtk_subject *subject, const rtk_choices *follow,
                 trial *it) {
    rtk_run_result run;
    rtk_supervise_once(subject, &(rtk_once_task){.follow = follow}, &run);
    const rtk_finding *finding = find_sought(trials->sought, &run);
    if (finding) {
        it->found = (rtk_finding){finding->kind, finding->key, .frame = finding->frame};
        // A run doesn't send back the choices that tell of unset memory.
        const rtk_choices *made = follow ? follow : &run.choices;
        for (size_t i = 0; i < made->count; i++) RTK_PUSH(&it->choices, made->items[i]);
    }
    rtk_run_free(&run);
    return finding != NULL;
}

static bool search(const rtk_trials *trials, const rtk_subject *subject, trial *it) {
    rtk_subject searching = *subject;
    searching.plan.strategy = RTK_STRATEGY_MIX;
    searching.plan.ignored |=
        rtk_kinds_with(RTK_CUTS_NOTHING_SHORT) & ~RTK_VERDICT_BIT(trials->sought->kind);
    rtk_search found;
    // To stop at the first finding is far quicker, but a game may have many races.
    rtk_budget budget = {.runs = trials->runs,
                         .keep_going = trials->sought->kind == RTK_DATA_RACE,
                         .stop_if_only_one = true};
    rtk_supervise_search(&searching, &budget, &found);
    bool has_finding = false;
    for (size_t i = 0; i < found.reported.count && !has_finding; i++)
        has_finding = found.reported.items[i].verdict == trials->sought->kind &&
                      !it->is_abandoned &&
                      play(trials, subject, &found.reported.items[i].choices, it);
    rtk_search_free(&found);
    return has_finding;
}

static void work(void *context, size_t index) {
    const batch *all = context;
    const rtk_trials *trials = all->trials;
    trial *it = &all->items[index];
    if (it->is_abandoned || rtk_trials_must_stop(trials)) return;
    rtk_play tape;
    rtk_draft_tape(it->draft, &tape);
    rtk_subject subject = rtk_trials_subject(trials, it->draft, &tape);
    subject.is_abandoned = &it->is_abandoned;
    it->has_finding = play(trials, &subject, NULL, it) ||
                      (trials->runs && !it->is_abandoned && search(trials, &subject, it));
    it->was_made = true;
    for (size_t later = index + 1; it->has_finding && later < all->count; later++)
        all->items[later].is_abandoned = true;
    rtk_play_free(&tape);
}

static bool is_listed(const rtk_keys *keys, uint64_t key) {
    for (size_t i = 0; i < keys->count; i++)
        if (keys->items[i] == key) return true;
    return false;
}

// Abandons each draft that has been tried, or is the same as the best or as an earlier one.
static void pass_over_known(const rtk_trials *trials, const batch *all) {
    rtk_keys seen = {0};
    if (trials->best.original) RTK_PUSH(&seen, rtk_draft_hash(&trials->best));
    for (size_t i = 0; i < all->count; i++) {
        uint64_t hash = rtk_draft_hash(all->items[i].draft);
        all->items[i].is_abandoned = is_listed(&trials->failed, hash) || is_listed(&seen, hash);
        RTK_PUSH(&seen, hash);
    }
    free(seen.items);
}

static void show_progress(const rtk_trials *trials, size_t done) {
    const rtk_shrink_progress *progress = &trials->task->progress;
    if (!progress->show) return;
    bool has_best = trials->best.original;
    progress->show(progress->context, trials->count + done,
                   has_best ? rtk_draft_actions(&trials->best) : SIZE_MAX,
                   has_best ? rtk_draft_frames(&trials->best) : 0);
}

static void run_batch(const rtk_trials *trials, batch *all) {
    rtk_error unused;
    rtk_pool *pool =
        rtk_pool_start(&(rtk_pool_task){work, all, all->count, trials->task->jobs}, &unused);
    for (size_t i = 0; i < all->count; i++) {
        if (!pool) work(all, i);
        while (pool && !rtk_pool_poll(pool, i)) {
            show_progress(trials, i);
            for (size_t t = i; rtk_trials_must_stop(trials) && t < all->count; t++)
                all->items[t].is_abandoned = true;
        }
    }
    if (pool) rtk_pool_free(pool);
}

size_t rtk_trials_try(rtk_trials *trials, rtk_drafts *drafts) {
    batch all = {trials, rtk_alloc((drafts->count + 1) * sizeof(trial)), drafts->count};
    for (size_t i = 0; i < all.count; i++) all.items[i].draft = &drafts->items[i];
    pass_over_known(trials, &all);
    run_batch(trials, &all);

    size_t first = 0;
    for (; first < all.count; first++) {
        trial *it = &all.items[first];
        trials->count += it->was_made;
        if (it->has_finding) break;
        if (it->was_made) RTK_PUSH(&trials->failed, rtk_draft_hash(it->draft));
    }
    if (first < all.count) {
        rtk_draft_free(&trials->best);
        free(trials->choices.items);
        trials->best = rtk_draft_copy(&drafts->items[first]);
        trials->choices = all.items[first].choices;
        trials->found = all.items[first].found;
        all.items[first].choices = (rtk_choices){0};
    }
    for (size_t i = 0; i < all.count; i++) {
        free(all.items[i].choices.items);
        rtk_draft_free(&drafts->items[i]);
    }
    free(all.items);
    free(drafts->items);
    *drafts = (rtk_drafts){0};
    return first;
}

void rtk_trials_free(rtk_trials *trials) {
    rtk_draft_free(&trials->best);
    free(trials->choices.items);
    free(trials->failed.items);
}
