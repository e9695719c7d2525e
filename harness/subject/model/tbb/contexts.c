// contexts.c: the tree of contexts is kept in nodes of our own, since a child may outlive its
// parent.
#include "subject/model/tbb/contexts.h"

#include "subject/model/jobs/jobs.h"
#include "subject/model/primitives.h"
#include "subject/model/sync.h"
#include "subject/model/tbb/exceptions.h"
#include "subject/model/tbb/floating_point.h"
#include "subject/model/tbb/workers.h"

typedef struct node {
    rtk_tbb_context *context; // NULL until its first use.
    struct node *children, *sibling;
    struct node **link; // What points to it among its parent's children, or NULL.
} node;

static node *node_of(const rtk_tbb_context *context) {
    static rtk_primitives nodes;
    return rtk_primitive_state(&nodes, context, sizeof(node));
}

static void unlink_node(node *it) {
    if (!it->link) return;
    *it->link = it->sibling;
    if (it->sibling) it->sibling->link = it->link;
    it->link = NULL;
}

static void forget(const rtk_tbb_context *context) {
    node *it = node_of(context);
    while (it->children) unlink_node(it->children);
    unlink_node(it);
    it->context = NULL;
}

void rtk_tbb_context_init(rtk_tbb_context *context) {
    forget(context);
    context->is_cancelled = context->may_have_children = context->state = 0;
    context->parent = context->list = context->exception = NULL;
    context->floating_point = rtk_tbb_floating_point();
}

static void *take_exception(rtk_thread *self, rtk_tbb_context *context) {
    void *exception = context->exception;
    context->exception = NULL;
    if (exception) rtk_order_acquire(self, exception);
    return exception;
}

static void drop_exception(rtk_thread *self, rtk_tbb_context *context) {
    void *exception = take_exception(self, context);
    if (exception) rtk_tbb_drop(exception);
}

void rtk_tbb_context_destroy(rtk_tbb_context *context) {
    forget(context);
    drop_exception(rtk_self, context);
}

void rtk_tbb_context_reset(rtk_thread *self, rtk_tbb_context *context, uintptr_t pc) {
    if (!context->is_cancelled) return;
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    context->is_cancelled = false;
    drop_exception(self, context);
}

void rtk_tbb_context_capture_floating_point(rtk_tbb_context *context) {
    context->floating_point = rtk_tbb_floating_point();
    context->has_floating_point = true;
}

void rtk_tbb_context_use(rtk_tbb_context *context, const rtk_tbb_scope *scope) {
    node *it = node_of(context);
    if (it->context) return;
    it->context = context;
    const rtk_tbb_context *parent = context->is_bound ? scope->context : NULL;
    if (!context->has_floating_point)
        context->floating_point =
            parent ? parent->floating_point : scope->seat->arena->floating_point;
    if (!parent) return;
    context->is_cancelled |= parent->is_cancelled;
    it->link = &node_of(parent)->children;
    it->sibling = *it->link;
    if (it->sibling) it->sibling->link = &it->sibling;
    *it->link = it;
}

static void cancel_children(const node *parent) {
    for (const node *it = parent->children; it; it = it->sibling) {
        it->context->is_cancelled = true;
        cancel_children(it);
    }
}

bool rtk_tbb_context_cancel(rtk_thread *self, rtk_tbb_context *context, uintptr_t pc) {
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    rtk_lifetimes_check_alive(self, (uintptr_t)context, pc);
    if (context->is_cancelled) return false;
    context->is_cancelled = true;
    cancel_children(node_of(context));
    rtk_effects.changes++;
    return true;
}

bool rtk_tbb_context_is_cancelled(rtk_thread *self, const rtk_tbb_context *context, uintptr_t pc) {
    rtk_jobs_poll(self, &rtk_tbb_key, pc);
    rtk_lifetimes_check_alive(self, (uintptr_t)context, pc);
    return context->is_cancelled;
}

void rtk_tbb_context_fail(rtk_thread *self, rtk_tbb_context *context, void *exception,
                          uintptr_t pc) {
    if (rtk_tbb_control_value(RTK_TBB_TERMINATES)) rtk_tbb_terminate(exception);
    if (!rtk_tbb_context_cancel(self, context, pc)) return rtk_tbb_drop(exception);
    rtk_order_release(self, exception);
    context->exception = exception;
}

void rtk_tbb_context_rethrow(rtk_thread *self, rtk_tbb_context *context) {
    void *exception = take_exception(self, context);
    if (exception) rtk_tbb_rethrow(exception);
}
