// library_access.c: with no race to report, the search has to put the free first. Take a thread
// that reads a pointer under a lock, unlocks, and hands the pointer to a library. The free must
// come between the unlock and the library's access, where the thread has no step of its own.
//
// So a library's first access to one of the program's blocks since the thread's last step is a
// step. Its later accesses are not, so a loop inside the library never looks like a spin.
#include "subject/model/library_access.h"

#include "subject/base/map.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/own_blocks.h"
#include "subject/detect/racy.h"
#include "subject/model/files/sharing.h"
#include "subject/run/callers.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/threads.h"

enum { SMALLEST_PAGE = 4096 };
enum { BY_SEVERAL = 1 }; // In place of a stamp: threads have made accesses in no order.

static struct {
    uint32_t thread;
    uint64_t steps;
} latest_step;

// In an exhaustive search: the stamp of a library's latest access to each live block, by address.
static rtk_map visits;

static bool is_unordered(const rtk_thread *self, uint64_t visit) {
    return visit == BY_SEVERAL ||
           (visit && !rtk_order_knows(self, rtk_cell_slot(visit), rtk_cell_epoch(visit)));
}

static uintptr_t key_of(const rtk_heap_block *block) {
    return rtk_shared_key(block->address, 1);
}

static void step_if_first(rtk_thread *self, uintptr_t address, uintptr_t pc) {
    if (latest_step.thread == self->id && latest_step.steps == self->steps) return;
    const rtk_heap_block *block = rtk_heap_block_before(address);
    if (!block || !block->by_program) return;
    // As at an unlock, a strategy may switch here but the canonical schedule never does. An
    // exhaustive search does without, until it has seen a free that could have come first.
    self->steps++;
    if (!rtk_racy.is_exhaustive || rtk_shared_is_contested(RTK_CONTEST_LIBRARY_ACCESSES))
        rtk_stop_at_unlock(self, pc);
    latest_step.thread = self->id;
    latest_step.steps = self->steps;
}

static void note_visit(const rtk_thread *self, uintptr_t address) {
    const rtk_heap_block *block = rtk_heap_block_before(address);
    if (!block || block->freed) return;
    if (rtk_shared_is_contested(RTK_CONTEST_LIBRARY_ACCESSES))
        rtk_depend(key_of(block), RTK_EFFECT_READ);
    uint64_t *visit = rtk_map_at(&visits, block->address);
    *visit = is_unordered(self, *visit) ? BY_SEVERAL : self->stamp;
}

void rtk_library_access(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                        uintptr_t pc) {
    // retake's own code and the scenario player come this way too.
    if (rtk_is_own_code(pc) || (rtk_run.scripted && self->call_depth == self->call_floor)) return;
    if (rtk_threads_live() > 1 && !self->in_allocator) {
        // A play's count of steps mustn't depend on how the player's libraries were compiled.
        if (!rtk_run.is_play && !rtk_run.scripted) step_if_first(self, address, pc);
        if (rtk_racy.is_exhaustive) note_visit(self, address);
    }
    // An unwinder learns whether a page is mapped by writing its first byte to a pipe.
    if (size == 1 && access == RTK_READ && address % SMALLEST_PAGE == 0) return;
    if (rtk_heap_owns(address) && *rtk_unit_state_of(address) == RTK_UNIT_FREED)
        rtk_lifetimes_bad_access(self, address, access & RTK_WRITE, pc);
    else if (rtk_has_inner_blocks)
        rtk_blocks_judge_library(self, address, access & RTK_WRITE, pc);
}

void rtk_library_access_note_free(const rtk_thread *self, const rtk_heap_block *block) {
    if (!rtk_racy.is_exhaustive) return;
    // Even if no library has used the block yet: the search may be holding such a use back.
    if (rtk_shared_is_contested(RTK_CONTEST_LIBRARY_ACCESSES))
        rtk_depend(key_of(block), RTK_EFFECT_WRITE);
    uint64_t visit = visits.count ? rtk_map_get(&visits, block->address) : 0;
    if (!visit) return;
    *rtk_map_at(&visits, block->address) = 0;
    if (is_unordered(self, visit)) rtk_shared_contest(RTK_CONTEST_LIBRARY_ACCESSES);
}
