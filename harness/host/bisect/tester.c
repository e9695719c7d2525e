// tester.c: each attempt gets a recording of its own, which is where its findings are read from.
#include "host/bisect/tester.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/bisect/attempt.h"
#include "host/bisect/carry.h"
#include "host/bisect/patches.h"
#include "host/bisect/submodules.h"
#include "host/report/outcome.h"
#include "host/store/folders.h"
#include "host/store/merge.h"
#include "host/store/recording.h"

#define FORMAT(it, ...) rtk_format_in(&(it)->tree->arena, __VA_ARGS__)

// The build's `retake cc` must be ours, for its program to speak our protocol.
static bool offer_self(rtk_tester *it, rtk_error *error) {
    char *real = realpath("/proc/self/exe", NULL);
    const char *self = FORMAT(it, "%s", real ? real : "/proc/self/exe");
    free(real);
    const char *link = FORMAT(it, "%s/bin/retake", it->tree->scratch), *path = getenv("PATH");
    it->path = FORMAT(it, "%s/bin:%s", it->tree->scratch, path ? path : "/usr/bin:/bin");
    if (!rtk_make_folders_for(link, error)) return false;
    return symlink(self, link) == 0 ||
           rtk_fail(error, link, RTK_NOWHERE, "can't make this link: %s", strerror(errno));
}

static void find_binary(rtk_tester *it) {
    const rtk_bisect_task *task = it->task;
    it->binary = task->spec->player ? task->spec->player : task->spec->program.items[0];
    if (!task->spec->player && !strchr(it->binary, '/')) return;
    const char *place = rtk_worktree_place_of(it->tree, it->binary);
    // Left as it is, an absolute path would name the user's own build at every commit.
    if (place) it->binary = it->product = FORMAT(it, "%s/%s", it->tree->top, place);
}

bool rtk_tester_open(rtk_tester *out, const rtk_bisect_task *task, rtk_worktree *tree,
                     rtk_error *error) {
    *out = (rtk_tester){.task = task, .tree = tree};
    find_binary(out);
    for (size_t i = 0; i < task->carried.count; i++)
        if (!rtk_carry_keep(tree, task->carried.items[i], error)) return false;
    if (!rtk_patches_keep(tree, &task->patches, error)) return false;
    if (task->spec->operands.count) {
        out->scenario = FORMAT(out, "%s/test.scn", tree->scratch);
        if (!rtk_copy_file(task->spec->operands.items[0], out->scenario, error)) return false;
    }
    if (task->spec->from) {
        char *play = rtk_path_absolute(task->spec->from);
        out->play = FORMAT(out, "%s", play);
        free(play);
    }
    // Without this, ccache may give an object from another folder, whose debug information leads
    // to that folder's source lines.
    unsetenv("CCACHE_NOHASHDIR");
    setenv("CCACHE_HASHDIR", "1", 1);
    return offer_self(out, error);
}

static const char *build(rtk_tester *it) {
    rtk_child shell = {.folder = it->tree->folder, .path = it->path, .one_stream = true};
    const char *command = it->task->build;
    rtk_text failure = {0};
    if (command && !rtk_child_run(&shell, (const char *[]){"/bin/sh", "-c", command, NULL}))
        rtk_text_printf(&failure, "the build failed with status %d\n", shell.status);
    else if (it->product && access(it->product, F_OK) != 0)
        rtk_text_printf(&failure, "%s %s\n", command ? "the build didn't make" : "there is no",
                        it->product);
    if (failure.size) rtk_output_format(&shell.out, &failure);
    const char *kept = failure.size ? FORMAT(it, "%s", failure.bytes) : NULL;
    rtk_text_free(&failure);
    rtk_child_free(&shell);
    return kept;
}

bool rtk_tester_build(rtk_tester *it, const char *commit, const char **failure, rtk_error *error) {
    if (!rtk_worktree_checkout(it->tree, commit, error)) return false;
    if (!rtk_submodules_follow(it->tree, error)) {
        *failure = FORMAT(it, "%s", error->cause);
        return true;
    }
    if (!rtk_carry_in(it->tree, error)) return false;
    *failure = rtk_patches_apply(it->tree, &it->task->patches);
    if (!*failure) *failure = build(it);
    return true;
}

static void read_findings(rtk_tester *it, const char *path, rtk_evidence *out) {
    rtk_error error;
    rtk_recording *recording = rtk_recording_open(path, &error);
    bool more = recording != NULL;
    for (int64_t id = 1; more; id++) {
        rtk_run_result run;
        more = rtk_recording_run(recording, id, &run, &error);
        if (more) out->recording = path;
        for (size_t i = 0; more && i < run.findings.count; i++)
            RTK_PUSH(&out->found, rtk_sighting_of(path, &run, &run.findings.items[i],
                                                  it->tree->folder, &it->tree->arena));
        rtk_run_free(&run);
    }
    rtk_recording_close(recording);
}

// The user's spec, with the worktree's files in place of those in the user's checkout.
static rtk_spec spec_in_worktree(rtk_tester *it) {
    rtk_spec spec = *it->task->spec;
    spec.trusts_recording = true;
    spec.from = it->play;
    spec.db = FORMAT(it, "%s/%u.db", it->tree->scratch, ++it->recordings);
    if (it->scenario) {
        spec.operands = (rtk_strings){.items = &it->scenario, .count = 1};
        spec.player = it->binary;
        return spec;
    }
    rtk_strings *words = &spec.program;
    words->items =
        rtk_arena_copy(&it->tree->arena, words->items, words->count * sizeof *words->items);
    words->items[0] = it->binary;
    return spec;
}

static const char *doubt_about(rtk_tester *it, const rtk_child *child) {
    if (child->status == RTK_EXIT_OK) return NULL;
    if (child->status != RTK_EXIT_FOUND && child->status != RTK_EXIT_INCONCLUSIVE)
        return child->errors.size ? FORMAT(it, "%s", child->errors.bytes)
                                  : FORMAT(it, "retake ended with status %d", child->status);
    if (child->out.size) return FORMAT(it, "%s", child->out.bytes);
    return child->status == RTK_EXIT_FOUND ? NULL : "it is inconclusive";
}

static void make_attempt(rtk_tester *it, rtk_attempt *attempt, rtk_evidence *out) {
    rtk_child child = {.folder = it->tree->folder, .path = it->path};
    rtk_child_call(&child, rtk_attempt_make, attempt);
    size_t count = out->found.count;
    out->doubt = doubt_about(it, &child);
    out->recording = NULL;
    read_findings(it, attempt->spec.db, out);
    if (child.status == RTK_EXIT_FOUND && out->found.count == count && !out->doubt)
        out->doubt = "its recording can't be read";
    rtk_child_free(&child);
}

void rtk_tester_canonical(rtk_tester *it, rtk_evidence *out) {
    make_attempt(it, &(rtk_attempt){.kind = RTK_ATTEMPT_CANONICAL, .spec = spec_in_worktree(it)},
                 out);
}

void rtk_tester_replay(rtk_tester *it, const rtk_sighting *known, rtk_evidence *out) {
    rtk_attempt attempt = {.kind = RTK_ATTEMPT_REPLAY, .spec = spec_in_worktree(it)};
    // The known run's recording gives its settings, and a play's input.
    attempt.spec.from = known->recording;
    attempt.spec.run = (uint64_t)known->run;
    attempt.spec.recorded = NULL;
    attempt.spec.given_settings = 0;
    attempt.spec.plan.frames = 0;
    attempt.spec.backend = RTK_BACKEND_AUTO;
    make_attempt(it, &attempt, out);
}

void rtk_tester_search(rtk_tester *it, const rtk_effort *effort, rtk_evidence *out) {
    rtk_attempt attempt = {
        .kind = RTK_ATTEMPT_SEARCH,
        .spec = spec_in_worktree(it),
        .muted = effort->muted,
        .budget = {.runs = effort->runs,
                   .time_ns = it->task->time_ns,
                   .keep_going = effort->keep_going,
                   .shards = 1},
    };
    attempt.spec.plan.seed = effort->seed;
    attempt.spec.plan.ignored |= effort->ignored;
    rtk_budget_set_jobs(&attempt.budget, it->task->jobs);
    make_attempt(it, &attempt, out);
}

const char *rtk_tester_picture(rtk_tester *it, uint32_t frame) {
    rtk_attempt attempt = {
        .kind = RTK_ATTEMPT_PICTURE, .spec = spec_in_worktree(it), .frame = frame};
    attempt.picture = FORMAT(it, "%s.png", attempt.spec.db);
    rtk_child child = {.folder = it->tree->folder, .path = it->path};
    rtk_child_call(&child, rtk_attempt_make, &attempt);
    bool ok = child.status == RTK_EXIT_OK;
    rtk_child_free(&child);
    return ok ? attempt.picture : NULL;
}

bool rtk_tester_keep(rtk_tester *it, const char *recording, rtk_error *error) {
    rtk_merged merged;
    rtk_error cause;
    if (rtk_merge_recordings(it->task->spec->db, &(rtk_strings){.items = &recording, .count = 1},
                             &merged, &cause))
        return true;
    rtk_fail(error, cause.path, RTK_NOWHERE, "can't keep the recording: %s", cause.cause);
    return rtk_hint(error, "%s", cause.hint);
}

void rtk_tester_put_text(const rtk_tester *it, const char *text, rtk_text *out) {
    const struct {
        const char *ours, *theirs;
    } names[] = {
        {it->scenario, it->scenario ? it->task->spec->operands.items[0] : NULL},
        {FORMAT(it, "%s/", it->tree->folder), ""},
        {it->tree->top, it->tree->home},
    };
    while (*text) {
        size_t i = 0;
        while (i < RTK_COUNT(names) &&
               (!names[i].ours || strncmp(text, names[i].ours, strlen(names[i].ours)) != 0))
            i++;
        if (i == RTK_COUNT(names)) {
            rtk_text_add(out, text++, 1);
            continue;
        }
        rtk_text_puts(out, names[i].theirs);
        text += strlen(names[i].ours);
    }
}
