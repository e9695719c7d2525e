// varied.c: turns a variation's way and seed into moves of blocks, and into the clock's lead.
#include "subject/model/varied.h"

#include "common/base/hash.h"
#include "subject/detect/desync/states.h"
#include "subject/run/elapsed.h"
#include "subject/run/heap.h"
#include "subject/run/heap_moves.h"

rtk_clock_lead rtk_lead;

void rtk_varied_place_block(const rtk_thread *self, uintptr_t pc) {
    enum { REVERSED, SHUFFLED, REUSED, A_FEW_MOVED, WAYS };
    static const uint64_t one_in[WAYS] = {
        [REVERSED] = 1, [SHUFFLED] = 2, [REUSED] = 2, [A_FEW_MOVED] = 5};
    rtk_heap_move = 0;
    if (!rtk_variation_covers(self, 1, pc)) return;
    uint64_t way = rtk_varied.way % WAYS, random = rtk_variation_random();
    if (random % one_in[way] == 0) rtk_heap_move = random | 1;
    if (way == REUSED) rtk_heap_reuse_at_once();
}

enum { SLOWER, STARTED_LATER, HITCHES, JITTER, CLOCK_WAYS };

// How much more time has passed since the last read, on the slower machine.
static uint64_t delay_ns(uint64_t way, uint64_t elapsed_ns) {
    enum { MILLISECOND_NS = 1000000, JITTER_SCALES = 12, READS_IN_A_HITCH = 16 };
    uint64_t random = rtk_variation_random(), low = (uint32_t)random, high = random >> 32;
    switch (way) {
    case SLOWER: return low % MILLISECOND_NS + high % (elapsed_ns / 2 + 1);
    case HITCHES: return low % READS_IN_A_HITCH ? 0 : high % (rtk_run.request->slack_ns + 1);
    case JITTER: return low % ((uint64_t)MILLISECOND_NS * 8 >> rtk_varied.seed % JITTER_SCALES);
    default: return 0;
    }
}

void rtk_varied_read_clock(const rtk_thread *self, uintptr_t pc) {
    // A program may keep its milliseconds in an int, which 25 days would overflow.
    const uint64_t latest_start_ns = UINT64_C(1000000000) * 86400 * 20;
    enum { SLACKS_IN_ALL = 5 };
    static uint64_t last_ns, work_ns;
    rtk_states_note_clock();
    if (rtk_varied.cause != RTK_CAUSE_CLOCK) return;
    bool is_varied = rtk_variation_covers(self, 1, pc);
    uint64_t way = rtk_varied.way % CLOCK_WAYS, now_ns = rtk_elapsed.now_ns;
    work_ns += delay_ns(way, now_ns - last_ns);
    last_ns = now_ns;
    // With no bound, a loop that polls the clock would run out any timeout.
    if (work_ns > now_ns && (work_ns - now_ns) / SLACKS_IN_ALL > rtk_run.request->slack_ns)
        work_ns = now_ns + rtk_run.request->slack_ns * SLACKS_IN_ALL;
    if (!is_varied) return;
    rtk_lead.work_ns = work_ns;
    if (way == STARTED_LATER) rtk_lead.origin_ns = rtk_hash_mix(rtk_varied.seed) % latest_start_ns;
}
