// objects.h: the objects that oneTBB's headers make and its library reads. Programs have these
// layouts compiled in, so they are fixed for as long as the library is libtbb.so.12. Each struct
// stops at the last field that the model needs.
#ifndef RTK_MODEL_TBB_OBJECTS_H
#define RTK_MODEL_TBB_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RTK_TBB_NO_SLOT = UINT16_MAX, RTK_TBB_CACHE_LINE = 128 };

// task_group_context: what a set of tasks is cancelled by.
typedef struct rtk_tbb_context {
    uint64_t floating_point;
    uint32_t is_cancelled;
    uint8_t version;
    bool has_floating_point : 1, has_concurrent_wait : 1, is_bound : 1;
    uint8_t may_have_children, state;
    void *parent, *list, *links[2];
    void *exception;
} rtk_tbb_context;

// wait_context: counts what a wait is for. The headers change it, by atomics that have hooks.
typedef struct rtk_tbb_counter {
    uint64_t version, count;
} rtk_tbb_counter;

typedef struct rtk_tbb_execution {
    rtk_tbb_context *context;
    uint16_t original_slot, affinity_slot;
} rtk_tbb_execution;

typedef struct rtk_tbb_task {
    const struct rtk_tbb_task_methods *methods;
} rtk_tbb_task;

// Returns a task to run next, or NULL.
typedef rtk_tbb_task *rtk_tbb_task_method(rtk_tbb_task *task, rtk_tbb_execution *execution);

typedef struct rtk_tbb_task_methods {
    void *destructors[2];
    rtk_tbb_task_method *execute, *cancel;
} rtk_tbb_task_methods;

// delegate_base: a function object.
typedef struct rtk_tbb_delegate {
    bool (*const *call)(const struct rtk_tbb_delegate *delegate);
} rtk_tbb_delegate;

static inline bool rtk_tbb_call(const rtk_tbb_delegate *delegate) {
    return (*delegate->call)(delegate);
}

// task_arena_base.
typedef struct rtk_tbb_arena_handle {
    intptr_t version;
    int state;
    struct rtk_tbb_arena *arena;
    int concurrency; // Below 1: the default.
    unsigned reserved;
} rtk_tbb_arena_handle;

// task_scheduler_observer.
typedef struct rtk_tbb_observer {
    const struct {
        void (*enter)(struct rtk_tbb_observer *observer, bool is_worker);
        void (*leave)(struct rtk_tbb_observer *observer, bool is_worker);
    } * methods;
    struct rtk_tbb_watch *watch;
    intptr_t busy;
    rtk_tbb_arena_handle *arena;
} rtk_tbb_observer;

typedef enum rtk_tbb_parameter {
    RTK_TBB_PARALLELISM,
    RTK_TBB_STACK_SIZE,
    RTK_TBB_TERMINATES,
} rtk_tbb_parameter;

// global_control.
typedef struct rtk_tbb_control {
    size_t value;
    intptr_t reserved;
    rtk_tbb_parameter parameter;
} rtk_tbb_control;

// base_filter: a stage of a pipeline.
typedef struct rtk_tbb_filter {
    const struct {
        void *(*apply)(struct rtk_tbb_filter *filter, void *item);
        void (*destructors[2])(struct rtk_tbb_filter *filter);
        void (*discard)(struct rtk_tbb_filter *filter, void *item);
    } * methods;
    void *next, *buffer;
    bool is_serial : 1, is_out_of_order : 1, may_give_null : 1;
} rtk_tbb_filter;

// filter_node: a leaf makes a filter, and any other node joins two chains.
typedef struct rtk_tbb_filter_tree {
    rtk_tbb_filter *(*const *make)(const struct rtk_tbb_filter_tree *leaf);
    intptr_t references;
    const struct rtk_tbb_filter_tree *left, *right;
} rtk_tbb_filter_tree;

#endif
