// intake.c: nothing that a subject sends is used before this file has checked it.
#include "host/supervise/intake.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "host/binary/globals.h"

#define IS_TEXT(field) (memchr((field), '\0', sizeof(field)) != NULL)

void rtk_describe_line(const char *path, uint32_t line, rtk_text *out) {
    if (line) rtk_text_printf(out, "%s:%" PRIu32 ": ", path, line);
}

void rtk_describe_death(int wait_status, rtk_text *out) {
    if (!WIFSIGNALED(wait_status)) {
        rtk_text_printf(out, "exited with status %d", WEXITSTATUS(wait_status));
        return;
    }
    const char *name = sigabbrev_np(WTERMSIG(wait_status));
    if (name)
        rtk_text_printf(out, "was killed by SIG%s", name);
    else
        rtk_text_printf(out, "was killed by signal %d", WTERMSIG(wait_status));
}

static bool refuse(rtk_intake *intake, const char *fault) {
    intake->fault = fault;
    return false;
}

static bool take_name(rtk_intake *intake, const rtk_record *record) {
    const char *text = record->name.text;
    if (!memchr(text, '\0', record->size)) return refuse(intake, "a name has no end");
    rtk_decoder_add_name(&intake->decoder, text);
    return !intake->recorder || rtk_recorder_name(intake->recorder, text);
}

static bool take_object(rtk_intake *intake, const rtk_record *record) {
    const rtk_object_record *object = &record->object;
    if (!rtk_decoder_knows(&intake->decoder, object->name) ||
        !rtk_decoder_knows(&intake->decoder, object->kind))
        return refuse(intake, "an object uses a name that was never defined");
    intake->next_kind = rtk_decoder_name(&intake->decoder, object->kind);
    return !intake->recorder || rtk_recorder_object(intake->recorder, object);
}

static bool take_event(rtk_intake *intake, const rtk_record *record) {
    if (!intake->request->events) return refuse(intake, "an event came that wasn't asked for");
    // The subject may send the one event that takes it past the limit.
    if (intake->open.event_count > intake->request->max_events)
        return refuse(intake, "the events go on past their limit");
    rtk_event event;
    const char *fault = rtk_decoder_next(&intake->decoder, &record->event, &event);
    if (fault) return refuse(intake, fault);
    event.kind = intake->next_kind;
    intake->next_kind = NULL;
    if (intake->events.take && !intake->events.take(intake->events.context, &event)) return false;
    intake->open.event_count++;
    if (intake->hash) rtk_trace_hash_add(intake->hash, &event);
    return !intake->recorder || rtk_recorder_event(intake->recorder, &record->event);
}

static bool take_choice(rtk_intake *intake, const rtk_record *record) {
    if (record->choice.kind > RTK_LAST_CHOICE_KIND)
        return refuse(intake, "a choice is of no known kind");
    RTK_PUSH(&intake->open.choices, record->choice);
    return true;
}

static bool take_module(rtk_intake *intake, const rtk_record *record) {
    const rtk_module_record *module = &record->module;
    if (!memchr(module->path, '\0', record->size - offsetof(rtk_module_record, path)))
        return refuse(intake, "a module's path has no end");
    if (module->start > module->end) return refuse(intake, "a module ends before it starts");
    // The loader keeps the name that it was given, such as ./plugin.so.
    rtk_text whole = {0};
    if (intake->folder && module->path[0] != '/') rtk_text_printf(&whole, "%s/", intake->folder);
    rtk_text_puts(&whole,
                  module->path + (whole.size && strncmp(module->path, "./", 2) == 0 ? 2 : 0));
    const char *path = rtk_arena_copy(&intake->decoder.arena, rtk_text_string(&whole), whole.size);
    rtk_text_free(&whole);
    RTK_PUSH(&intake->modules, (rtk_module){module->start, module->end, module->bias, path});
    return true;
}

static bool take_pin(rtk_intake *intake, const rtk_record *record) {
    if (!intake->pin) return refuse(intake, "a schedule's line came that wasn't asked for");
    if (!memchr(record->pin.text, '\0', record->size))
        return refuse(intake, "a schedule's line has no end");
    rtk_text_printf(intake->pin, "%s\n", record->pin.text);
    return true;
}

static const char *check_site(const rtk_site_record *site) {
    if (!IS_TEXT(site->role) || !IS_TEXT(site->thread) || !IS_TEXT(site->note))
        return "a site's text has no end";
    return site->caller_count > RTK_MAX_CALLERS ? "a site counts more callers than it holds" : NULL;
}

static const char *check_finding(const rtk_finding_record *finding, size_t size) {
    if (!IS_TEXT(finding->object) || !IS_TEXT(finding->message))
        return "a finding's text has no end";
    if (finding->site_count > (size - offsetof(rtk_finding_record, sites)) / sizeof *finding->sites)
        return "a finding counts more sites than it holds";
    for (size_t i = 0; i < finding->site_count; i++) {
        const char *fault = check_site(&finding->sites[i]);
        if (fault) return fault;
    }
    return NULL;
}

static const rtk_module *module_at(const rtk_intake *intake, uint64_t address) {
    rtk_scene loaded = {.modules = intake->modules.items, .module_count = intake->modules.count};
    return rtk_scene_module_at(&loaded, address);
}

// Whether the subject's executable is the file that was started, and not one that a script ran.
// The kernel marks the path of a file that has since been deleted or replaced.
static bool is_started_file(const rtk_intake *intake, const char *path) {
    if (!intake->started_path) return false;
    size_t length = strlen(intake->started_path);
    return strncmp(path, intake->started_path, length) == 0 &&
           (!path[length] || strcmp(path + length, " (deleted)") == 0);
}

// A copy of a message or a note, with its globals named, that lives as long as the run. If `object`
// points to a NULL, that becomes the first of those names.
static const char *keep_text(rtk_intake *intake, const char *sent, const char **object) {
    if (!strstr(sent, RTK_GLOBAL_MARK)) return rtk_run_keep(&intake->open, sent);
    const char *path = intake->modules.count ? intake->modules.items[0].path : "";
    bool is_started = is_started_file(intake, path);
    rtk_elf other = is_started ? (rtk_elf){.fd = -1} : rtk_elf_open(path);
    rtk_text text = {0}, name = {0};
    rtk_put_naming_globals(&text, sent, is_started ? intake->started : &other, &name);
    if (object && !*object) *object = rtk_run_keep(&intake->open, name.bytes);
    rtk_text_free(&name);
    rtk_elf_close(&other);
    const char *kept = rtk_run_keep(&intake->open, rtk_text_string(&text));
    rtk_text_free(&text);
    return kept;
}

static rtk_site keep_site(rtk_intake *intake, const rtk_site_record *record) {
    rtk_run_result *run = &intake->open;
    rtk_site site = {
        .role = rtk_run_keep(run, record->role),
        .thread = rtk_run_keep(run, record->thread),
        .note = record->note[0] ? keep_text(intake, record->note, NULL) : NULL,
        .frame = record->frame,
        .line = record->line,
        .callers = rtk_arena_alloc(&run->arena, record->caller_count * sizeof(rtk_caller)),
    };
    for (size_t i = 0; i < record->caller_count; i++) {
        const rtk_module *module = module_at(intake, record->callers[i]);
        if (!module) continue;
        site.callers[site.caller_count++] = (rtk_caller){
            .module = rtk_run_keep(run, module->path), .offset = record->callers[i] - module->bias};
    }
    rtk_intake_place_site(intake, record, &site);
    return site;
}

static bool keep_finding(rtk_intake *intake, const rtk_record *record, rtk_findings *list) {
    const rtk_finding_record *sent = &record->finding;
    const char *fault = check_finding(sent, record->size);
    if (fault) return refuse(intake, fault);
    rtk_run_result *run = &intake->open;
    rtk_finding finding = {
        .kind = sent->kind,
        .key = sent->key,
        .object = sent->object[0] ? rtk_run_keep(run, sent->object) : NULL,
        .frame = sent->frame,
        .preemptions = sent->preemptions,
        .sites = rtk_arena_alloc(&run->arena, sent->site_count * sizeof(rtk_site)),
        .site_count = sent->site_count,
    };
    finding.message = keep_text(intake, sent->message, &finding.object);
    for (size_t i = 0; i < sent->site_count; i++)
        finding.sites[i] = keep_site(intake, &sent->sites[i]);
    rtk_intake_close_scene(intake, &finding);
    RTK_PUSH(list, finding);
    return true;
}

static bool take_finding(rtk_intake *intake, const rtk_record *record) {
    uint32_t kind = record->finding.kind;
    if (kind >= RTK_VERDICT_COUNT || !rtk_verdict_is_finding(kind))
        return refuse(intake, "a finding is of no known kind");
    rtk_findings *findings = &intake->open.findings;
    if (!keep_finding(intake, record, findings)) return false;
    if (!intake->request->asks_host) return true;
    bool is_known = intake->is_known.test(intake->is_known.context, &intake->open,
                                          &findings->items[findings->count - 1]);
    findings->count -= is_known;
    intake->progress->is_known = is_known;
    intake->progress->answers++;
    return true;
}

static bool take_why(rtk_intake *intake, const rtk_record *record) {
    if (!intake->request->why[0])
        return refuse(intake, "an object's story came that wasn't asked for");
    if (record->finding.kind != RTK_OK) return refuse(intake, "an object's story has a verdict");
    return keep_finding(intake, record, &intake->open.why);
}

static bool take_stacks(rtk_intake *intake, const rtk_record *record) {
    if (record->finding.kind != RTK_OK || intake->open.stacks.count)
        return refuse(intake, "the threads' stacks are malformed");
    return keep_finding(intake, record, &intake->open.stacks);
}

static bool take_wake(rtk_intake *intake, const rtk_record *record) {
    if (record->finding.kind != RTK_OK || rtk_is_mark(record->finding.key) ||
        intake->open.wakes.count == RTK_MAX_WAKES)
        return refuse(intake, "a spurious wake-up is malformed");
    return keep_finding(intake, record, &intake->open.wakes);
}

static bool take_scene_part(rtk_intake *intake, const rtk_record *record) {
    return (intake->fault = rtk_intake_scene_part(intake, record)) == NULL;
}

static bool take_origin(rtk_intake *intake, const rtk_record *record) {
    const rtk_origin_record *sent = &record->origin;
    const char *fault = check_site(&sent->started);
    if (fault || (fault = check_site(&sent->outermost)) != NULL) return refuse(intake, fault);
    if (intake->scene.origins.count == RTK_MAX_SITES)
        return refuse(intake, "a finding has more threads than sites");
    rtk_site outermost = keep_site(intake, &sent->outermost);
    RTK_PUSH(&intake->scene.origins, (rtk_origin){.thread = outermost.thread,
                                                  .started = keep_site(intake, &sent->started),
                                                  .start = sent->start,
                                                  .outermost = outermost});
    return true;
}

static bool take_turn(rtk_intake *intake, const rtk_record *record) {
    return (intake->fault = rtk_intake_turn(intake, record)) == NULL;
}

static bool take_stop(rtk_intake *intake, const rtk_record *record) {
    const char *fault = check_site(&record->stop);
    if (fault) return refuse(intake, fault);
    if (!intake->turns.count || intake->open.stops.count == RTK_MAX_STOPS)
        return refuse(intake, "there are more stops than there may be");
    rtk_site stop = keep_site(intake, &record->stop);
    RTK_PUSH(&intake->open.stops, stop);
    return true;
}

static bool take_input(rtk_intake *intake, const rtk_record *record) {
    return (intake->fault = rtk_intake_input(intake, record)) == NULL;
}

static bool take_frame(rtk_intake *intake, const rtk_record *record) {
    if ((intake->fault = rtk_intake_frame(intake, record)) != NULL) return false;
    return !rtk_intake_is_due_to_save(intake) || rtk_intake_save(intake);
}

static bool take_file(rtk_intake *intake, const rtk_record *record) {
    return (intake->fault = rtk_intake_file(intake, record)) == NULL;
}

// Moves the last finding of this kind to the front.
static bool lead_with(rtk_run_result *run, rtk_verdict kind) {
    rtk_finding *findings = run->findings.items;
    for (size_t i = run->findings.count; i-- > 0;) {
        if (findings[i].kind != kind) continue;
        rtk_finding leader = findings[i];
        memmove(findings + 1, findings, i * sizeof *findings);
        findings[0] = leader;
        return true;
    }
    return false;
}

static void explain_early_end(rtk_intake *intake, const rtk_end_record *end) {
    rtk_run_result *run = &intake->open;
    rtk_text reason = {0};
    rtk_describe_line(intake->path, end->line, &reason);
    if (end->ending == RTK_ENDED_UNSEEN) {
        rtk_text_puts(&reason, "the subject ");
        rtk_describe_death((int)end->kind, &reason);
    } else {
        rtk_text_puts(&reason, end->reason[0] ? end->reason : "the run ended early");
    }
    run->met_limit = end->ending == RTK_ENDED_BY_LIMIT;
    if ((run->met_limit || end->ending == RTK_ENDED_GIVEN_UP) && run->findings.count > 0)
        run->reason = rtk_run_keep(run, reason.bytes);
    else
        rtk_run_make_inconclusive(run, "%s", reason.bytes);
    run->stopped_itself = end->ending != RTK_ENDED_UNSEEN;
    rtk_text_free(&reason);
}

// False unless an earlier run of the search has met a limit too.
static bool count_with_first_limited(rtk_intake *intake, uint64_t number) {
    rtk_run_result *first = rtk_first_limited(&intake->ended);
    if (first) RTK_PUSH(&first->also_limited, number);
    return first != NULL;
}

// A run that has crashed or met a limit is examined afterwards, and unset memory may be the cause.
static void drop_consequences(rtk_runs *ended, uint64_t number) {
    if (ended->count && ended->items[ended->count - 1].schedule == number)
        rtk_run_free(&ended->items[--ended->count]);
}

static bool take_end(rtk_intake *intake, const rtk_record *record) {
    const rtk_end_record *end = &record->end;
    rtk_run_result *run = &intake->open;
    bool search = intake->request->mode == RTK_MODE_SEARCH;
    if (end->ending >= RTK_ENDING_COUNT) return refuse(intake, "a run ends in no known way");
    if (!IS_TEXT(end->reason)) return refuse(intake, "a reason has no end");
    if (search && (end->run == 0 || (intake->request->runs && end->run > intake->request->runs)))
        return refuse(intake, "a run's number is out of range");

    if (search && end->ending == RTK_ENDED_BY_LIMIT && !run->findings.count &&
        !run->choices.count && count_with_first_limited(intake, end->run))
        return true;

    run->verdict = run->findings.count ? run->findings.items[0].kind : RTK_OK;
    if (end->ending == RTK_ENDED_BY_FINDING) {
        if (end->kind >= RTK_VERDICT_COUNT || !rtk_verdict_is_finding(end->kind))
            return refuse(intake, "a run is ended by no known kind of finding");
        // A search doesn't repeat a finding that an earlier run had, and shrinking sends none.
        bool unsent = search ? intake->ended.count > 0 : intake->request->mode == RTK_MODE_SHRINK;
        if (!lead_with(run, end->kind) && !unsent)
            return refuse(intake, "a run is ended by a finding that never came");
        run->verdict = end->kind;
    } else if (end->ending != RTK_ENDED_NORMALLY) {
        explain_early_end(intake, end);
    }
    run->steps = end->steps;
    run->play.length_ns = end->time_ns;
    if (!run->play.is_cut) run->play.last_step = 0;
    // A replay of a play that was cut between frames is cut there too.
    if (intake->request->last_step && end->steps >= intake->request->last_step) {
        run->play.is_cut = true;
        run->play.last_step = intake->request->last_step;
    }
    run->schedule = search ? end->run : 0;
    if (search && run->verdict == RTK_UNINITIALIZED_READ && !intake->request->keep_going)
        drop_consequences(&intake->ended, end->run);
    RTK_PUSH(&intake->ended, *run);
    *run = (rtk_run_result){0};
    return true;
}

bool rtk_intake_take(rtk_intake *intake, const rtk_record *record) {
    static bool (*const takers[RTK_RECORD_TYPE_COUNT])(rtk_intake *, const rtk_record *) = {
        [RTK_RECORD_NAME] = take_name,        [RTK_RECORD_OBJECT] = take_object,
        [RTK_RECORD_EVENT] = take_event,      [RTK_RECORD_CHOICE] = take_choice,
        [RTK_RECORD_MODULE] = take_module,    [RTK_RECORD_FINDING] = take_finding,
        [RTK_RECORD_END] = take_end,          [RTK_RECORD_PIN] = take_pin,
        [RTK_RECORD_WHY] = take_why,          [RTK_RECORD_INPUT] = take_input,
        [RTK_RECORD_FRAME] = take_frame,      [RTK_RECORD_FILE] = take_file,
        [RTK_RECORD_STACKS] = take_stacks,    [RTK_RECORD_ORIGIN] = take_origin,
        [RTK_RECORD_BLOCK] = take_scene_part, [RTK_RECORD_REGISTERS] = take_scene_part,
        [RTK_RECORD_WORDS] = take_scene_part, [RTK_RECORD_PIXELS] = rtk_intake_pixels,
        [RTK_RECORD_WAKE] = take_wake,        [RTK_RECORD_TURN] = take_turn,
        [RTK_RECORD_STOP] = take_stop,
    };
    if (intake->request->mode != RTK_MODE_SEARCH && intake->ended.count > 0)
        return refuse(intake, "a record came after the run's end");
    return takers[record->type](intake, record);
}

void rtk_intake_free(rtk_intake *intake) {
    rtk_runs_free(&intake->ended);
    rtk_run_free(&intake->open);
    rtk_decoder_free(&intake->decoder);
    free(intake->modules.items);
    free(intake->turns.items);
    rtk_open_scene_free(&intake->scene);
    rtk_text_free(&intake->input);
    rtk_image_free(&intake->image);
}
