// pipeline.c: each item is carried by a task of the model's own, which runs one stage at a time. An
// item that can't enter a serial stage is parked there, and spawned again by the item that leaves.
//
// One item's pass through a serial stage is ordered before the next's. An item's end is ordered
// before the start of the item that takes over its token, since programs size their buffers by the
// number of tokens.
#include "subject/model/tbb/pipeline.h"

#include "subject/model/jobs/jobs.h"
#include "subject/model/sync.h"
#include "subject/model/tbb/contexts.h"
#include "subject/model/tbb/dispatch.h"

typedef struct item {
    rtk_tbb_task task;
    struct pipeline *line;
    void *value;
    uint32_t stage;
    bool is_inside;  // It has been let into its stage, which is serial.
    uint64_t number; // From 1, as it came through the first stage that keeps order.
    struct item *next;
} item;

// Its address is the key of the passes through it.
typedef struct stage {
    rtk_tbb_filter *filter;
    bool is_busy;
    uint64_t passed;
    item *parked;
} stage;

typedef struct pipeline {
    rtk_tbb_counter running; // Counts the items that aren't parked.
    rtk_tbb_context *context;
    stage *stages;
    uint32_t stage_count, stage_capacity;
    size_t free_tokens; // Its address is the key of the items' ends.
    size_t unused_tokens;
    uint64_t numbered;
    bool has_ended, is_reading;
} pipeline;

static rtk_tbb_task_method advance, abandon;

static void spawn(item *it) {
    rtk_tbb_request request = {&it->task, it->line->context, .affinity_slot = RTK_TBB_NO_SLOT};
    it->line->running.count++;
    rtk_tbb_submit(rtk_self, request, 0);
}

// NULL if no item may start now.
static item *new_item(pipeline *line) {
    static const rtk_tbb_task_methods methods = {.execute = advance, .cancel = abandon};
    if (line->has_ended || line->is_reading || !line->free_tokens) return NULL;
    line->free_tokens--;
    line->is_reading = true;
    item *it = rtk_jobs_allocate(sizeof *it, 1, 0);
    *it = (item){{&methods}, .line = line};
    return it;
}

static void start_item(pipeline *line) {
    item *it = new_item(line);
    if (it) spawn(it);
}

static void stop_running(pipeline *line) {
    rtk_order_release(rtk_self, &line->running.count);
    line->running.count--;
    rtk_tbb_notify_waiters();
}

static rtk_tbb_task *finish(item *it) {
    pipeline *line = it->line;
    rtk_jobs_free(it, 0);
    rtk_order_release(rtk_self, &line->free_tokens);
    line->free_tokens++;
    start_item(line);
    stop_running(line);
    return NULL;
}

static void discard(item *it) {
    rtk_tbb_filter *filter = it->line->stages[it->stage].filter;
    if (it->value) filter->methods->discard(filter, it->value);
}

static rtk_tbb_task *abandon(rtk_tbb_task *task, rtk_tbb_execution *execution) {
    (void)execution;
    item *it = (item *)task;
    discard(it);
    rtk_jobs_step(rtk_self, &rtk_tbb_key, 0);
    it->line->has_ended = true;
    return finish(it);
}

static bool try_enter(stage *at, item *it) {
    if (!at->filter->is_out_of_order && !it->number) it->number = ++it->line->numbered;
    if (at->is_busy || (!at->filter->is_out_of_order && it->number != at->passed + 1)) return false;
    return at->is_busy = it->is_inside = true;
}

static void park(stage *at, item *it) {
    item **last = &at->parked;
    while (*last) last = &(*last)->next;
    *last = it;
    it->next = NULL;
    rtk_order_forget(it);
    rtk_order_release(rtk_self, it);
    stop_running(it->line);
}

static void leave(stage *at, item *it) {
    rtk_order_release(rtk_self, at);
    at->is_busy = it->is_inside = false;
    at->passed++;
    for (item **place = &at->parked; *place; place = &(*place)->next) {
        item *next = *place;
        if (!try_enter(at, next)) continue;
        *place = next->next;
        spawn(next);
        return;
    }
}

static void begin_input(pipeline *line, const rtk_tbb_filter *filter) {
    if (line->unused_tokens)
        line->unused_tokens--;
    else
        rtk_order_acquire(rtk_self, &line->free_tokens);
    if (filter->is_serial) return;
    line->is_reading = false;
    start_item(line);
}

// False at the end of the input.
static bool end_input(pipeline *line, const rtk_tbb_filter *filter, bool is_over) {
    line->has_ended |= is_over;
    if (filter->is_serial) line->is_reading = false;
    start_item(line);
    return !is_over;
}

static rtk_tbb_task *advance(rtk_tbb_task *task, rtk_tbb_execution *execution) {
    (void)execution;
    rtk_thread *self = rtk_self;
    item *it = (item *)task;
    pipeline *line = it->line;
    stage *at = &line->stages[it->stage];
    rtk_tbb_filter *filter = at->filter;
    bool is_input = it->stage == 0;
    rtk_jobs_step(self, &rtk_tbb_key, 0);
    if (is_input && line->has_ended) return finish(it);
    if (it->is_inside) rtk_order_acquire(self, it);
    if (filter->is_serial && !it->is_inside && !try_enter(at, it)) return park(at, it), NULL;
    if (filter->is_serial) rtk_order_acquire(self, at);
    if (is_input) begin_input(line, filter);

    it->value = filter->methods->apply(filter, it->value);
    bool is_over =
        is_input && !it->value && (!filter->may_give_null || rtk_tbb_self()->has_ended_input);
    if (is_input) rtk_tbb_self()->has_ended_input = false;

    rtk_jobs_step(self, &rtk_tbb_key, 0);
    if (filter->is_serial) leave(at, it);
    if (is_input && !end_input(line, filter, is_over)) return finish(it);
    if (++it->stage == line->stage_count) return finish(it);
    rtk_jobs_share_turn(self, 0);
    return task;
}

static void add_stages(pipeline *line, const rtk_tbb_filter_tree *tree) {
    if (tree->left && tree->right) {
        add_stages(line, tree->left);
        add_stages(line, tree->right);
        return;
    }
    RTK_RESERVE(line->stages, line->stage_capacity, line->stage_count);
    line->stages[line->stage_count++].filter = (*tree->make)(tree);
}

static void destroy(pipeline *line) {
    for (stage *at = line->stages; at < line->stages + line->stage_count; at++) {
        for (item *it; (it = at->parked);) {
            at->parked = it->next;
            discard(it);
            rtk_jobs_free(it, 0);
        }
        at->filter->methods->destructors[0](at->filter);
        rtk_jobs_free(at->filter, 0);
    }
    rtk_give(line->stages, line->stage_capacity * sizeof *line->stages);
    rtk_give(line, sizeof *line);
}

void rtk_tbb_pipeline(rtk_thread *self, rtk_tbb_context *context, size_t tokens,
                      const rtk_tbb_filter_tree *filters, uintptr_t pc) {
    pipeline *line = rtk_take(sizeof *line);
    *line = (pipeline){.context = context, .free_tokens = tokens, .unused_tokens = tokens};
    add_stages(line, filters);
    rtk_order_forget(&line->free_tokens);
    for (uint32_t i = 0; i < line->stage_count; i++) rtk_order_forget(&line->stages[i]);
    item *first = new_item(line);
    line->running.count = first != NULL;
    if (first) rtk_tbb_run_now(self, &first->task, context, pc);
    rtk_tbb_wait(self, &line->running, pc);
    destroy(line);
    rtk_tbb_context_rethrow(self, context);
}
