// bisection.c: git picks the commits, and we mark them. Its state is read from its references,
// never from its messages, which are translated.
#include "host/bisect/bisection.h"

#include <string.h>

#include "host/base/words.h"
#include "host/supervise/interrupt.h"

#define FORMAT(it, ...) rtk_format_in(&tree_of(it)->arena, __VA_ARGS__)

static rtk_worktree *tree_of(const rtk_bisection *it) {
    return it->goal->tester->tree;
}

const char *rtk_mark_name(rtk_commit_mark mark) {
    static const char *const names[] = {
        [RTK_MARK_GOOD] = "good", [RTK_MARK_BAD] = "bad", [RTK_MARK_SKIP] = "skip"};
    return names[mark];
}

const rtk_commit_test *rtk_bisection_test_of(const rtk_bisection *bisection, const char *commit) {
    for (size_t i = bisection->steps.count; i-- > 0;)
        if (strcmp(bisection->steps.items[i].commit, commit) == 0)
            return &bisection->steps.items[i];
    return NULL;
}

// Leaves one printable line in the step. At an end, which can't be skipped, the rest is shown too.
static void tell(rtk_bisection *it, rtk_occasion occasion, rtk_commit_test *step) {
    rtk_text why = {0}, line = {0}, out = {0};
    rtk_tester_put_text(it->goal->tester, step->why, &why);
    const char *text = rtk_text_string(&why), *rest = strchrnul(text, '\n');
    rtk_put_printable(&line, FORMAT(it, "%.*s", (int)(rest - text), text));
    step->why = FORMAT(it, "%s", rtk_text_string(&line));
    rtk_text_printf(&out, "%-4s  ", rtk_mark_name(step->mark));
    rtk_put_printable(&out, rtk_worktree_title(tree_of(it), step->commit));
    rtk_text_printf(&out, " (%s%s)\n", occasion == RTK_AT_RECHECK ? "rechecked: " : "", step->why);
    if (occasion < RTK_AT_MIDDLE && *rest) rtk_put_indented(&out, "  ", rest + 1, strlen(rest + 1));
    rtk_print(stderr, &out);
    rtk_text_free(&line);
    rtk_text_free(&why);
}

static bool test(rtk_bisection *it, const char *commit, rtk_occasion occasion,
                 rtk_commit_test *step, rtk_error *error) {
    const rtk_commit_test *earlier = rtk_bisection_test_of(it, commit);
    if (earlier && earlier->unbuilt) {
        *step = *earlier;
        return true;
    }
    *step = (rtk_commit_test){.commit = commit, .mark = RTK_MARK_SKIP};
    if (!rtk_tester_build(it->goal->tester, commit, &step->why, error)) return false;
    step->unbuilt = step->why != NULL;
    if (!step->unbuilt) it->judge(it->goal, occasion, step);
    if (rtk_interrupted) return false;
    tell(it, occasion, step);
    RTK_PUSH(&it->steps, *step);
    return true;
}

static bool refuse_end(rtk_bisection *it, bool is_bad, const rtk_commit_test *step,
                       rtk_error *error) {
    const rtk_bisect_task *task = it->goal->tester->task;
    const char *name =
        is_bad ? FORMAT(it, "--bad %s", task->bad) : FORMAT(it, "--good %s", task->good);
    if (step->unbuilt) {
        rtk_fail(error, NULL, RTK_NOWHERE, "%s can't be tested: %s", name, step->why);
        return rtk_hint(
            error, task->build ? "--build must use `retake cc`; --carry PATH brings a file that "
                                 "the commit lacks, and --patch FILE changes one"
                               : "each commit starts with no build, so give --build CMD");
    }
    if (step->mark == RTK_MARK_SKIP) {
        it->reason = FORMAT(it, "%s can't be judged: %s", name, step->why);
        return false;
    }
    rtk_fail(error, NULL, RTK_NOWHERE, "%s %s: %s", name, is_bad ? "isn't bad" : "is bad too",
             step->why);
    if (is_bad && it->seeks_fix)
        return rtk_hint(error, "with --bad the older, retake seeks a fix; are the ends swapped?");
    if (task->golden) return rtk_hint(error, "give the golden as it was at the good commit");
    return rtk_hint(error, is_bad ? "search further with --runs N, or commit the change that fails"
                           : it->seeks_fix ? "name a newer commit, from after the fix"
                                           : "name an older commit");
}

static bool check_end(rtk_bisection *it, rtk_occasion end, rtk_commit_test *step,
                      rtk_error *error) {
    bool is_bad = end == RTK_AT_BAD_END;
    if (!test(it, is_bad ? it->bad : it->good, end, step, error)) return false;
    return step->mark == (is_bad ? RTK_MARK_BAD : RTK_MARK_GOOD) ||
           refuse_end(it, is_bad, step, error);
}

static bool is_marked_since(const rtk_strings *marked, const char *commit) {
    for (size_t i = 0; i < marked->count; i++)
        if (strcmp(marked->items[i], commit) == 0) return true;
    return false;
}

static bool list_candidates(rtk_bisection *it, rtk_child *git) {
    it->candidates.count = 0;
    if (!RTK_GIT(git, "rev-list", "--topo-order", "--reverse", "refs/bisect/bad", "--not",
                 "--glob=refs/bisect/good-*", "--"))
        return false;
    char *rest = git->out.size ? git->out.bytes : NULL;
    for (const char *line; (line = strsep(&rest, "\n")) != NULL;)
        RTK_PUSH(&it->candidates, FORMAT(it, "%s", line));
    return true;
}

// git's statuses for "only skipped commits are left" and "the merge base is bad".
static bool has_ended(const rtk_child *git) {
    return git->status == 2 || git->status == 3;
}

// git calls the newer side bad, whichever it is.
static const char *git_mark(const rtk_bisection *it, rtk_commit_mark mark) {
    if (it->seeks_fix && mark != RTK_MARK_SKIP)
        mark = mark == RTK_MARK_GOOD ? RTK_MARK_BAD : RTK_MARK_GOOD;
    return rtk_mark_name(mark);
}

static bool start(const rtk_bisection *it, rtk_child *git) {
    const char *bad = it->nearest_bad.commit;
    if (!RTK_GIT(git, "update-ref", "--no-deref", "HEAD", it->good)) return false;
    return it->seeks_fix
               ? RTK_GIT(git, "bisect", "start", "--no-checkout", it->good, bad, it->bad, "--")
               : RTK_GIT(git, "bisect", "start", "--no-checkout", bad, it->good, "--");
}

// Runs git's bisection between the good end and the nearest bad commit, and moves both nearest
// ones.
static bool narrow(rtk_bisection *it, rtk_error *error) {
    rtk_child git = {.folder = tree_of(it)->top};
    rtk_strings marked = {0};
    RTK_PUSH(&marked, it->good);
    RTK_PUSH(&marked, it->nearest_bad.commit);
    // BISECT_HEAD stays at HEAD if there is nothing to test, and later at the last commit marked.
    bool tested = true;
    bool ok = start(it, &git);
    while (ok && (ok = RTK_GIT(&git, "rev-parse", "--verify", "BISECT_HEAD"))) {
        const char *commit = FORMAT(it, "%s", rtk_text_string(&git.out));
        if (is_marked_since(&marked, commit)) break;
        RTK_PUSH(&marked, commit);
        rtk_commit_test step;
        tested = test(it, commit, RTK_AT_MIDDLE, &step, error);
        if (!tested) break;
        if (step.mark == RTK_MARK_BAD) it->nearest_bad = step;
        if (step.mark == RTK_MARK_GOOD) it->nearest_good = step;
        ok = RTK_GIT(&git, "bisect", git_mark(it, step.mark), commit);
    }
    if (tested)
        ok = ((ok || has_ended(&git)) && list_candidates(it, &git) &&
              RTK_GIT(&git, "bisect", "reset", "HEAD")) ||
             rtk_child_fail(&git, "run git's bisect", error);
    free(marked.items);
    rtk_child_free(&git);
    return tested && ok;
}

// Across a merge, the last commit that was marked good need not be next to the answer.
static const char *neighbour(rtk_bisection *it) {
    if (it->seeks_fix) return it->nearest_good.commit;
    rtk_error unused;
    const char *name = FORMAT(it, "%s^", it->nearest_bad.commit);
    const char *parent =
        it->candidates.count == 1 ? rtk_worktree_resolve(tree_of(it), "", name, &unused) : NULL;
    return parent ? parent : it->nearest_good.commit;
}

// A search can miss, and one false `good` would name the wrong commit. So the good commit at the
// boundary is searched again, and if it proves bad, no other `good` but the end's is trusted.
static bool close_in(rtk_bisection *it, rtk_error *error) {
    const rtk_bisect_task *task = it->goal->tester->task;
    for (const rtk_commit_test good_end = it->nearest_good;; it->nearest_good = good_end) {
        if (!narrow(it, error)) return false;
        if (!it->candidates.count) {
            rtk_fail(error, NULL, RTK_NOWHERE,
                     "--good %s was bad too until a fix on its own branch", task->good);
            return rtk_hint(error, "name a good commit from before %.12s, where the two branch off",
                            it->nearest_bad.commit);
        }
        const char *commit = neighbour(it);
        if (task->golden && strcmp(commit, it->nearest_good.commit) == 0) return true;
        rtk_commit_test step;
        if (!test(it, commit, RTK_AT_RECHECK, &step, error)) return false;
        if (step.mark == RTK_MARK_GOOD) it->nearest_good = step;
        if (step.mark != RTK_MARK_GOOD && strcmp(commit, it->good) == 0)
            return refuse_end(it, false, &step, error);
        if (step.mark != RTK_MARK_BAD) return true;
        it->nearest_bad = step;
        if (it->seeks_fix || !rtk_worktree_is_ancestor(tree_of(it), commit, it->good)) continue;
        rtk_fail(error, NULL, RTK_NOWHERE, "--good %s comes after %.12s, which is bad: %s",
                 task->good, commit, step.why);
        return rtk_hint(error, "name an older commit");
    }
}

rtk_exit rtk_bisection_run(rtk_bisection *bisection, rtk_error *error) {
    bool ok = check_end(bisection, RTK_AT_BAD_END, &bisection->nearest_bad, error) &&
              check_end(bisection, RTK_AT_GOOD_END, &bisection->nearest_good, error);
    if (ok) bisection->nearest_bad.found = bisection->goal->known;
    ok = ok && close_in(bisection, error);
    if (!ok) bisection->candidates.count = 0;
    if (!ok && rtk_interrupted) bisection->reason = "interrupted";
    if (bisection->candidates.count > 1)
        bisection->reason =
            FORMAT(bisection, "skipped commits leave %zu candidates", bisection->candidates.count);
    if (bisection->reason) return RTK_EXIT_INCONCLUSIVE;
    return ok ? RTK_EXIT_OK : RTK_EXIT_ERROR;
}
