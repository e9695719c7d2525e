// run.c: sends a run's events and choices, and ends it. A single run sends everything at once, so
// that a kill loses nothing; a search's run keeps its choices until it knows that they matter.
#include "subject/run/run.h"

#include <stdio.h>
#include <time.h>

#include "common/base/hash.h"
#include "subject/base/assert.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/light.h"
#include "subject/run/modules.h"
#include "subject/run/process.h"
#include "subject/run/spare_stack.h"
#include "subject/run/ticker.h"

rtk_run_state rtk_run;
rtk_elapsed_state rtk_elapsed;
rtk_effects_state rtk_effects;
rtk_process_state rtk_process;

static struct {
    rtk_choice *items;
    uint32_t count, capacity;
} kept;

enum { MOST_END_LISTENERS = 16 };

// A reset restores these with the other globals, so what a run registers lasts for that run.
static struct {
    void (*on_end[MOST_END_LISTENERS])(void);
    uint32_t end_count;
    void (*on_limit)(uintptr_t pc);
    void (*leave)(void);
} listeners;

void rtk_run_on_end(void (*listener)(void)) {
    for (uint32_t i = 0; i < listeners.end_count; i++)
        if (listeners.on_end[i] == listener) return;
    RTK_ASSERT(listeners.end_count < MOST_END_LISTENERS);
    listeners.on_end[listeners.end_count++] = listener;
}

void rtk_run_on_limit(void (*show_threads)(uintptr_t pc)) {
    RTK_ASSERT(!listeners.on_limit || listeners.on_limit == show_threads);
    listeners.on_limit = show_threads;
}

void rtk_run_leave_by(void (*leave)(void)) {
    RTK_ASSERT(!listeners.leave);
    listeners.leave = leave;
}

void rtk_run_send(rtk_record_type type, const void *body, size_t size) {
    while (!rtk_the_ticker.is_copy && !rtk_stream_write(rtk_run.stream, type, body, size))
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000});
}

void rtk_run_log_choice(const rtk_thread *thread, rtk_choice_kind kind, uint64_t value) {
    if (rtk_light.is_portable)
        return; // Its strategy logs the switches, and the seed gives the rest.
    rtk_run_log_whole_choice(
        (rtk_choice){.thread = thread->id, .kind = kind, .step = thread->steps, .value = value});
}

void rtk_run_log_whole_choice(rtk_choice choice) {
    if (rtk_run.request->mode == RTK_MODE_ONCE) {
        rtk_run_send(RTK_RECORD_CHOICE, &choice, sizeof choice);
        return;
    }
    RTK_RESERVE(kept.items, kept.capacity, kept.count);
    kept.items[kept.count++] = choice;
}

void rtk_run_log_event(const rtk_thread *thread, rtk_name event, rtk_name object, rtk_name detail) {
    rtk_effects.changes++;
    if (++rtk_elapsed.events > rtk_run.request->max_events)
        rtk_run_meet_limit(0,
                           "the run was still going after %lu events; if it isn't an endless loop, "
                           "--max-events raises the limit",
                           rtk_run.request->max_events);
    if (!rtk_run.request->events) return;
    rtk_event_record record = {
        .time_ns = rtk_elapsed.now_ns,
        .frame = rtk_elapsed.frame,
        .depth = thread->callback_depth,
        .thread = thread->name,
        .event = event,
        .object = object,
        .detail = detail,
    };
    rtk_run_send(RTK_RECORD_EVENT, &record, sizeof record);
}

__attribute__((noinline)) void retake_stop(void) {
    rtk_tick_with_news(&rtk_the_ticker.findings);
    __asm__ volatile("" ::: "memory");
}

static void send_end(rtk_end_record *end, bool with_choices) {
    for (uint32_t i = 0; with_choices && i < kept.count; i++)
        rtk_run_send(RTK_RECORD_CHOICE, &kept.items[i], sizeof(rtk_choice));
    if (rtk_run.request->mode == RTK_MODE_ONCE && !rtk_run.scripted) rtk_modules_send();
    end->run = rtk_run.number;
    end->steps = rtk_elapsed.steps;
    end->time_ns = rtk_elapsed.now_ns;
    rtk_run_send(RTK_RECORD_END, end, sizeof *end);
}

static noreturn void wind_up(void *record) {
    rtk_end_record *end = record;
    if (rtk_run.is_trial && end->ending != RTK_ENDED_DIVERGED)
        *end = (rtk_end_record){.ending = RTK_ENDED_NORMALLY};
    rtk_run.last_thread = rtk_leave_control();
    // The user should see what the program has printed. This takes no lock, since a parked thread
    // may hold stdout's.
    if (rtk_run.request->mode == RTK_MODE_ONCE) fflush_unlocked(stdout);
    for (uint32_t i = listeners.end_count; i-- > 0;) listeners.on_end[i]();
    rtk_search_state *search = rtk_run.search;
    search->gave_up |= end->ending == RTK_ENDED_GIVEN_UP || end->ending == RTK_ENDED_DIVERGED;
    search->ending = end->ending;
    search->kind = end->kind;
    search->steps = rtk_elapsed.steps;
    search->cost = rtk_elapsed.cost;
    search->signature = rtk_hash_pair(rtk_elapsed.steps << 16 ^ kept.count,
                                      rtk_effects.changes << 16 ^ rtk_elapsed.now_ns);
    rtk_mode mode = rtk_run.request->mode;
    bool is_limited = end->ending == RTK_ENDED_BY_LIMIT;
    bool is_news = search->found || search->gave_up || (is_limited && !search->limited_runs);
    search->limited_runs += is_limited;
    if (mode == RTK_MODE_ONCE ||
        (mode == RTK_MODE_SEARCH && !search->is_silent && (is_news || is_limited)))
        send_end(end, is_news);
    search->ended = true;
    if (listeners.leave) listeners.leave();
    for (;;) RTK_SYSCALL(SYS_exit_group, 0);
}

static noreturn void finish(rtk_end_record *end) {
    rtk_call_with_room(wind_up, end);
    __builtin_unreachable();
}

void rtk_run_ask_for_threads(const char *deed) {
    if (rtk_run.request->mode == RTK_MODE_ONCE)
        rtk_run_give_up("a program that %s " RTK_NEEDS_THREADS, deed);
    rtk_run.search->backend = RTK_BACKEND_THREADS;
    rtk_run.search->resume_at = rtk_run.number;
    for (;;) RTK_SYSCALL(SYS_exit_group, 0);
}

const rtk_choice *rtk_run_choices(uint32_t *count) {
    *count = kept.count;
    return kept.items;
}

void rtk_run_end(rtk_ending ending, rtk_verdict kind) {
    finish(&(rtk_end_record){.ending = ending, .kind = kind});
}

void rtk_run_end_trial(void) {
    if (rtk_run.is_trial) rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
}

static noreturn void end_early(rtk_ending ending, uint32_t line, const char *format,
                               va_list arguments) {
    rtk_end_record end = {.ending = ending, .line = line};
    rtk_format_list(end.reason, sizeof end.reason, format, arguments);
    finish(&end);
}

void rtk_run_give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_early(RTK_ENDED_GIVEN_UP, rtk_self ? rtk_self->line : 0, format, arguments);
}

void rtk_run_meet_limit(uintptr_t pc, const char *format, ...) {
    // To describe the threads takes memory, and may meet that limit in turn.
    void (*show_threads)(uintptr_t) = listeners.on_limit;
    listeners.on_limit = NULL;
    if (show_threads && rtk_run.detailed) show_threads(pc);
    va_list arguments;
    va_start(arguments, format);
    end_early(RTK_ENDED_BY_LIMIT, rtk_self ? rtk_self->line : 0, format, arguments);
}

void rtk_run_out_of_memory(void) {
    // To fill so much memory takes about as long as this many steps.
    enum { BYTES_IN_A_STEP = 64 };
    rtk_elapsed.cost += rtk_run.request->max_memory / BYTES_IN_A_STEP;
    rtk_run_meet_limit(0, "the run needs more than %lu MB of memory; --max-memory raises the limit",
                       rtk_run.request->max_memory >> 20);
}

void rtk_run_end_at_ignored(rtk_verdict kind, uintptr_t pc) {
    if (rtk_run.has_finding) rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
    bool is_ignored = rtk_run.request->ignored & RTK_VERDICT_BIT(kind);
    rtk_run_meet_limit(pc, "the run can't go on past the %s %s, so the rest of it wasn't checked",
                       is_ignored ? "ignored" : "suppressed", rtk_verdict_name(kind));
}

void rtk_run_diverge(uint32_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_early(RTK_ENDED_DIVERGED, line, format, arguments);
}
