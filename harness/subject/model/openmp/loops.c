// loops.c: a team has a list of the loops that it has met. After a `nowait` its members may be at
// different places in that list.
#include "subject/model/openmp/loops.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/sync.h"

typedef struct rtk_omp_share {
    struct rtk_omp_share *next;
    rtk_omp_loop loop;
    uint64_t dealt;
    uint64_t turn; // The first iteration of the chunk that may run its ordered blocks.
    void *scratch[2];

    rtk_omp_dimension *dimensions;
    size_t depth, total;
    bool *posted; // For each iteration of a doacross nest. Each one's address is its key.
} share;

void rtk_omp_loop_begin(rtk_thread *self, rtk_omp_loop loop, uintptr_t pc) {
    rtk_omp_member *member = rtk_omp_self();
    rtk_jobs_step(self, member->team, pc);
    share **place = member->share ? &member->share->next : &member->team->shares;
    if (!*place) {
        if (loop.schedule.kind == RTK_OMP_RUNTIME) loop.schedule = member->task->settings.schedule;
        if (loop.schedule.kind == RTK_OMP_AUTO)
            loop.schedule = (rtk_omp_schedule){.kind = RTK_OMP_GUIDED};
        *place = rtk_take(sizeof **place);
        (*place)->loop = loop;
        rtk_order_forget(&(*place)->turn);
    }
    member->share = *place;
    member->chunks = member->from = member->to = 0;
}

static rtk_omp_chunk chunk_at(const rtk_omp_loop *loop, uint64_t from, uint64_t size) {
    return (rtk_omp_chunk){from, size < loop->count - from ? from + size : loop->count};
}

static rtk_omp_chunk deal_statically(const rtk_omp_loop *loop, const rtk_omp_member *member) {
    uint64_t size = (uint64_t)member->team->size, chunk = loop->schedule.chunk, from;
    uint64_t index = member->chunks * size + (uint64_t)member->number;
    if (!chunk && !member->chunks) return rtk_omp_even_part(loop->count, size, index);
    if (!chunk || __builtin_mul_overflow(index, chunk, &from) || from >= loop->count)
        return (rtk_omp_chunk){0};
    return chunk_at(loop, from, chunk);
}

static rtk_omp_chunk deal_on_demand(share *it, const rtk_omp_team *team) {
    if (team->is_loop_cancelled) return (rtk_omp_chunk){0};
    uint64_t size = it->loop.schedule.chunk ? it->loop.schedule.chunk : 1;
    uint64_t part = rtk_omp_even_part(it->loop.count - it->dealt, (uint64_t)team->size, 0).to;
    if (it->loop.schedule.kind == RTK_OMP_GUIDED && part > size) size = part;
    rtk_omp_chunk chunk = chunk_at(&it->loop, it->dealt, size);
    it->dealt = chunk.to;
    return chunk;
}

static void await_turn(rtk_thread *self, const rtk_omp_member *member, uintptr_t pc) {
    while (member->from != member->to && member->share->turn != member->from &&
           !member->team->is_cancelled)
        rtk_jobs_wait(self, member->team, "its turn in an ordered loop", pc);
}

static void pass_turn(rtk_omp_member *member) {
    member->share->turn = member->from = member->to;
    rtk_jobs_wake(member->team);
}

const rtk_omp_loop *rtk_omp_loop_next(rtk_thread *self, rtk_omp_chunk *out, uintptr_t pc) {
    rtk_omp_member *member = rtk_omp_self();
    share *it = member->share;
    RTK_ASSERT(it);
    rtk_jobs_step(self, member->team, pc);
    if (member->from != member->to) {
        await_turn(self, member, pc);
        pass_turn(member);
    }
    bool is_static = it->loop.schedule.kind == RTK_OMP_STATIC;
    *out = is_static ? deal_statically(&it->loop, member) : deal_on_demand(it, member->team);
    if (out->from == out->to) return NULL;
    member->chunks++;
    rtk_effects.changes++;
    if (it->loop.is_ordered) member->from = out->from, member->to = out->to;
    if (!is_static && member->team->size > 1) rtk_jobs_share_turn(self, pc);
    return &it->loop;
}

void *rtk_omp_loop_scratch(rtk_omp_scratch_use use, size_t size, size_t alignment) {
    void **scratch = &rtk_omp_self()->share->scratch[use];
    if (!*scratch) *scratch = memset(rtk_jobs_allocate(size, alignment, 0), 0, size);
    return *scratch;
}

void rtk_omp_ordered_begin(rtk_thread *self, uintptr_t pc) {
    const rtk_omp_member *member = rtk_omp_self();
    if (!member->share) return;
    rtk_jobs_step(self, member->team, pc);
    await_turn(self, member, pc);
    rtk_order_acquire(self, &member->share->turn);
}

void rtk_omp_ordered_end(rtk_thread *self, uintptr_t pc) {
    rtk_omp_member *member = rtk_omp_self();
    if (!member->share) return;
    rtk_jobs_step(self, member->team, pc);
    rtk_order_release(self, &member->share->turn);
    // An iteration has at most one ordered block, so a chunk of one can have no more.
    if (member->to - member->from == 1) pass_turn(member);
}

void rtk_omp_doacross_begin(const rtk_omp_dimension *dimensions, size_t count) {
    rtk_omp_member *member = rtk_omp_self();
    share *it = member->doacross = member->share;
    if (it->dimensions) return;
    it->depth = count;
    it->dimensions =
        memcpy(rtk_take(count * sizeof *dimensions), dimensions, count * sizeof *dimensions);
    it->total = 1;
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(it->total, dimensions[i].count, &it->total) ||
            it->total > UINT32_MAX)
            rtk_run_give_up("a doacross loop has more iterations than retake can keep track of");
    it->posted = rtk_take(it->total + 1);
}

size_t rtk_omp_doacross_depth(void) {
    return rtk_omp_self()->doacross->depth;
}

// NULL for an iteration that the nest doesn't have.
static bool *flag_of(const share *it, const int64_t *iteration) {
    uint64_t index = 0;
    for (size_t i = 0; i < it->depth; i++) {
        const rtk_omp_dimension *loop = &it->dimensions[i];
        int64_t distance = iteration[i] - loop->first;
        if (distance % loop->step || (uint64_t)(distance / loop->step) >= loop->count) return NULL;
        index = index * loop->count + (uint64_t)(distance / loop->step);
    }
    return &it->posted[index];
}

void rtk_omp_doacross_post(rtk_thread *self, const int64_t *iteration, uintptr_t pc) {
    bool *flag = flag_of(rtk_omp_self()->doacross, iteration);
    if (!flag) return;
    rtk_jobs_step(self, flag, pc);
    if (!*flag) rtk_order_forget(flag);
    *flag = true;
    rtk_sync_give(self, flag);
}

void rtk_omp_doacross_wait(rtk_thread *self, const int64_t *iteration, uintptr_t pc) {
    const rtk_omp_member *member = rtk_omp_self();
    const bool *flag = flag_of(member->doacross, iteration);
    if (!flag || member->team->size == 1) return;
    rtk_jobs_step(self, flag, pc);
    while (!*flag) rtk_jobs_wait(self, flag, "an earlier iteration", pc);
    rtk_order_acquire(self, flag);
}

void rtk_omp_shares_free(rtk_omp_team *team, bool keeps_latest) {
    for (share *it; (it = team->shares) && (it->next || !keeps_latest);) {
        team->shares = it->next;
        rtk_jobs_free(it->scratch[RTK_OMP_FOR_COMPILER], 0);
        rtk_jobs_free(it->scratch[RTK_OMP_FOR_REDUCTIONS], 0);
        rtk_give(it->dimensions, it->depth * sizeof *it->dimensions);
        rtk_give(it->posted, it->total + 1);
        rtk_give(it, sizeof *it);
    }
    for (int i = 0; i < team->size; i++) team->members[i].share = team->shares;
}
