// tbb_tasks.c: oneTBB's tasks, their contexts, and pipelines.
#include "subject/abi/jobs/tbb.h"
#include "subject/model/tbb/arenas.h"
#include "subject/model/tbb/contexts.h"
#include "subject/model/tbb/dispatch.h"
#include "subject/model/tbb/pipeline.h"

typedef rtk_tbb_task task;
typedef rtk_tbb_context context;

static void submit(rtk_thread *self, task *it, context *group, rtk_tbb_arena *arena,
                   rtk_tbb_route route, uintptr_t pc) {
    rtk_tbb_submit(self, (rtk_tbb_request){it, group, arena, route, RTK_TBB_NO_SLOT}, pc);
}

static void enqueue(rtk_thread *self, task *it, context *group, rtk_tbb_arena_handle *handle,
                    uintptr_t pc) {
    submit(self, it, group, handle ? rtk_tbb_arena_of(handle) : NULL, RTK_TBB_ENQUEUE, pc);
}

RTK_TBB("5spawnERNS0_2d14taskERNS2_18task_group_contextE", void, spawn, (task * it, context *group),
        (it, group), submit(self, it, group, NULL, RTK_TBB_SPAWN, pc))
RTK_TBB("5spawnERNS0_2d14taskERNS2_18task_group_contextEt", void, spawn_near,
        (task * it, context *group, uint16_t slot), (it, group, slot),
        rtk_tbb_submit(self, (rtk_tbb_request){it, group, .affinity_slot = slot}, pc))
RTK_TBB("6submitERNS0_2d14taskERNS2_18task_group_contextEPNS1_5arenaEm", void, submit,
        (task * it, context *group, rtk_tbb_arena *arena, uintptr_t is_urgent),
        (it, group, arena, is_urgent),
        submit(self, it, group, arena, is_urgent ? RTK_TBB_URGENT : RTK_TBB_SPAWN, pc))
RTK_TBB("7enqueueERNS0_2d14taskEPNS2_15task_arena_baseE", void, enqueue,
        (task * it, rtk_tbb_arena_handle *arena), (it, arena), enqueue(self, it, NULL, arena, pc))
RTK_TBB("7enqueueERNS0_2d14taskERNS2_18task_group_contextEPNS2_15task_arena_baseE", void,
        enqueue_in_group, (task * it, context *group, rtk_tbb_arena_handle *arena),
        (it, group, arena), enqueue(self, it, group, arena, pc))

RTK_TBB("4waitERNS0_2d112wait_contextERNS2_18task_group_contextE", void, wait,
        (rtk_tbb_counter * counter, context *group), (counter, group),
        rtk_tbb_wait(self, counter, pc), rtk_tbb_context_rethrow(self, group))
RTK_TBB("16execute_and_waitERNS0_2d14taskERNS2_18task_group_contextERNS2_12wait_contextES6_", void,
        execute_and_wait, (task * it, context *its_group, rtk_tbb_counter *counter, context *group),
        (it, its_group, counter, group), rtk_tbb_run_now(self, it, its_group, pc),
        rtk_tbb_wait(self, counter, pc), rtk_tbb_context_rethrow(self, group))
RTK_TBB("14notify_waitersEm", void, notify_waiters, (uintptr_t counter), (counter),
        rtk_tbb_notify_waiters())
// The library gives each thread a counter of its own in front of the shared one, only for speed.
RTK_TBB("27get_thread_reference_vertexEPNS0_2d126wait_tree_vertex_interfaceE", void *,
        get_thread_reference_vertex, (void *shared), (shared), rtk_tbb_seated(), shared)
RTK_TBB("14execution_slotEPKNS0_2d114execution_dataE", uint16_t, execution_slot,
        (const rtk_tbb_execution *execution), (execution), rtk_tbb_arena_slot(NULL))
RTK_TBB("15current_contextEv", context *, current_context, (void), (),
        rtk_tbb_seated()->scope.context)

RTK_TBB("10initializeERNS0_2d118task_group_contextE", void, initialize_context, (context * it),
        (it), rtk_tbb_context_init(it))
RTK_TBB("7destroyERNS0_2d118task_group_contextE", void, destroy_context, (context * it), (it),
        rtk_tbb_context_destroy(it))
RTK_TBB("5resetERNS0_2d118task_group_contextE", void, reset, (context * it), (it),
        rtk_tbb_context_reset(self, it, pc))
RTK_TBB("19capture_fp_settingsERNS0_2d118task_group_contextE", void, capture_fp_settings,
        (context * it), (it), rtk_tbb_context_capture_floating_point(it))
RTK_TBB("22cancel_group_executionERNS0_2d118task_group_contextE", bool, cancel_group_execution,
        (context * it), (it), rtk_tbb_context_cancel(self, it, pc))
RTK_TBB("28is_group_execution_cancelledERNS0_2d118task_group_contextE", bool,
        is_group_execution_cancelled, (context * it), (it),
        rtk_tbb_context_is_cancelled(self, it, pc))

RTK_TBB("17parallel_pipelineERNS0_2d118task_group_contextEmRKNS2_11filter_nodeE", void,
        parallel_pipeline, (context * group, size_t tokens, const rtk_tbb_filter_tree *filters),
        (group, tokens, filters), rtk_tbb_pipeline(self, group, tokens, filters, pc))
RTK_TBB("16set_end_of_inputERNS0_2d111base_filterE", void, set_end_of_input,
        (rtk_tbb_filter * filter), (filter), rtk_tbb_self()->has_ended_input = true)

#define REFUSED(rest, name, shown, what) \
    RTK_REFUSED_NAMED(RTK_TBB_SYMBOL(rest), tbb_##name, shown, "retake doesn't model " what)

REFUSED("7suspendEPFvPvPNS1_18suspend_point_typeEES2_", suspend, "tbb::task::suspend",
        "resumable tasks")
REFUSED("21current_suspend_pointEv", current_suspend_point, "tbb::task::suspend", "resumable tasks")
