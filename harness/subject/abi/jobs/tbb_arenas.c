// tbb_arenas.c: oneTBB's arenas, observers and global controls.
#include "subject/abi/jobs/tbb.h"
#include "subject/model/processors.h"
#include "subject/model/tbb/arenas.h"
#include "subject/model/tbb/dispatch.h"
#include "subject/model/tbb/observers.h"
#include "subject/model/tbb/workers.h"

typedef rtk_tbb_arena_handle handle;

RTK_TBB("10initializeERNS0_2d115task_arena_baseE", void, initialize_arena, (handle * it), (it),
        rtk_tbb_arena_of(it))
RTK_TBB("9terminateERNS0_2d115task_arena_baseE", void, terminate, (handle * it), (it),
        it->arena = NULL)
RTK_TBB("6attachERNS0_2d115task_arena_baseE", bool, attach, (handle * it), (it),
        rtk_tbb_arena_attach(it))
RTK_TBB("7executeERNS0_2d115task_arena_baseERNS2_13delegate_baseE", void, execute,
        (handle * it, const rtk_tbb_delegate *delegate), (it, delegate),
        rtk_tbb_execute(self, rtk_tbb_arena_of(it), delegate, pc))
RTK_TBB("4waitERNS0_2d115task_arena_baseE", void, wait_for_arena, (handle * it), (it),
        rtk_tbb_workers_await(self, rtk_tbb_arena_of(it), pc))
RTK_TBB("15max_concurrencyEPKNS0_2d115task_arena_baseE", int, max_concurrency, (const handle *it),
        (it), rtk_tbb_arena_concurrency(it))
RTK_TBB("14execution_slotERKNS0_2d115task_arena_baseE", uint16_t, slot_in_arena, (const handle *it),
        (it), it->arena ? rtk_tbb_arena_slot(it->arena) : RTK_TBB_NO_SLOT)
RTK_TBB("20isolate_within_arenaERNS0_2d113delegate_baseEl", void, isolate_within_arena,
        (const rtk_tbb_delegate *delegate, intptr_t isolation), (delegate, isolation),
        rtk_tbb_isolate(delegate, isolation))
RTK_TBB("7observeERNS0_2d123task_scheduler_observerEb", void, observe,
        (rtk_tbb_observer * it, bool is_on), (it, is_on), rtk_tbb_observe(self, it, is_on, pc))
// These only say how soon idle workers should leave.
RTK_TBB("20enter_parallel_phaseEPNS0_2d115task_arena_baseEm", void, enter_parallel_phase,
        (handle * it, uintptr_t flags), (it, flags), 0)
RTK_TBB("19exit_parallel_phaseEPNS0_2d115task_arena_baseEm", void, exit_parallel_phase,
        (handle * it, uintptr_t flags), (it, flags), 0)

RTK_TBB("6createERNS0_2d114global_controlE", void, create_control, (const rtk_tbb_control *it),
        (it), rtk_tbb_control_add(self, it, pc))
RTK_TBB("7destroyERNS0_2d114global_controlE", void, destroy_control, (const rtk_tbb_control *it),
        (it), rtk_tbb_control_remove(self, it, pc))
RTK_TBB("27global_control_active_valueEi", size_t, global_control_active_value, (int parameter),
        (parameter), rtk_tbb_control_value(parameter))

// A task_scheduler_handle is one pointer, which the headers only compare with NULL.
static bool finalize(rtk_thread *self, void **it, intptr_t mode, uintptr_t pc) {
    enum { ONLY_RELEASES, RETURNS_FAILURE, THROWS };
    *it = NULL;
    if (mode == ONLY_RELEASES || rtk_tbb_workers_dismiss(self, pc)) return true;
    if (mode == THROWS) rtk_tbb_throw(RTK_TBB_UNSAFE_WAIT);
    return false;
}

RTK_TBB("3getERNS0_2d121task_scheduler_handleE", void, get, (void **it), (it), *it = &rtk_tbb_key)
RTK_TBB("8finalizeERNS0_2d121task_scheduler_handleEl", bool, finalize, (void **it, intptr_t mode),
        (it, mode), finalize(self, it, mode, pc))

// The machine that the model shows has one kind of core, in one node. TBB numbers each as -1 when
// it knows no more.
RTK_TBB("15numa_node_countEv", unsigned, numa_node_count, (void), (), 1)
RTK_TBB("17fill_numa_indicesEPi", void, fill_numa_indices, (int *out), (out), *out = -1)
RTK_TBB("15core_type_countEl", unsigned, core_type_count, (intptr_t unused), (unused), 1)
RTK_TBB("22fill_core_type_indicesEPil", void, fill_core_type_indices, (int *out, intptr_t unused),
        (out, unused), *out = -1)
RTK_TBB("24numa_default_concurrencyEi", int, numa_default_concurrency, (int node), (node),
        rtk_processors_count())
RTK_TBB("31constraints_default_concurrencyERKNS0_2d111constraintsEl", int,
        constraints_default_concurrency, (const void *constraints, intptr_t unused),
        (constraints, unused), rtk_processors_count())
