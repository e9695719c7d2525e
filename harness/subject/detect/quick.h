// quick.h: the fast path of the race check, which updates a granule's four cells at once. It
// applies if the access races with no cell, and a cell is free for it. The granule then remembers
// the same accesses as rtk_races_access would leave; tests/algorithms/races_test.c compares the
// two.
#ifndef RTK_DETECT_QUICK_H
#define RTK_DETECT_QUICK_H

#include "subject/detect/happens_before.h"
#include "subject/detect/shadow.h"

// If one of the first two cells is this same read from an earlier epoch, updates its epoch and
// returns true. No check is needed: any write since then either removed that cell, or raced with it
// and has been reported.
static inline bool rtk_races_read_again(rtk_granule *granule, rtk_shadow_cell stored) {
    const rtk_shadow_cell all_but_epoch =
        ~((rtk_shadow_cell)RTK_CELL_MAX_EPOCH << RTK_CELL_EPOCH_SHIFT);
    for (int i = 0; i < 2 && !(stored & RTK_CELL_WRITE); i++) {
        if ((granule->cells[i] ^ stored) & all_but_epoch) continue;
        granule->cells[i] = stored;
        return true;
    }
    return false;
}

#ifdef __SSE2__

#include "subject/run/effects.h"
#include <emmintrin.h>

static inline int rtk_lanes_of(__m128i mask) {
    return _mm_movemask_ps(_mm_castsi128_ps(mask));
}

static inline __m128i rtk_lanes_without(__m128i cells, uint32_t bits) {
    return _mm_cmpeq_epi32(_mm_and_si128(cells, _mm_set1_epi32((int)bits)), _mm_setzero_si128());
}

// `stored` is the access with its site. False, with the granule unchanged, if the access needs
// rtk_races_access. Each 32-bit lane below stands for one of the four cells.
static inline __attribute__((always_inline)) bool
rtk_races_quickly(rtk_thread *thread, rtk_granule *granule, rtk_shadow_cell stored) {
    if (rtk_granule_next(granule)) return false;
    // The bytes, the flags and the slot all lie in a cell's low half.
    __m128 first = _mm_load_ps((const float *)granule),
           second = _mm_load_ps((const float *)granule + 4);
    __m128i low = _mm_castps_si128(_mm_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0)));
    __m128i high = _mm_castps_si128(_mm_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)));
    __m128i own_low = _mm_set1_epi32((int)stored), own_high = _mm_set1_epi32((int)(stored >> 32));
    uint32_t bytes = stored & RTK_CELL_BYTES;

    __m128i apart = rtk_lanes_without(low, bytes), differences = _mm_xor_si128(low, own_low);
    __m128i may_be_poison = rtk_lanes_without(low, ~(uint32_t)RTK_CELL_BYTES);
    __m128i own = _mm_andnot_si128(may_be_poison, rtk_lanes_without(differences, RTK_CELL_SLOT));
    for (int others = rtk_lanes_of(_mm_or_si128(apart, own)) ^ 15; others; others &= others - 1) {
        rtk_shadow_cell cell = granule->cells[__builtin_ctz(others)];
        if (rtk_cell_is_poison(cell) ||
            !rtk_order_knows(thread, rtk_cell_slot(cell), rtk_cell_epoch(cell)))
            return false;
        rtk_effects.changes +=
            (stored & (RTK_CELL_WRITE | RTK_CELL_ATOMIC)) == RTK_CELL_WRITE && !thread->observing;
    }

    // A read doesn't supersede an earlier write, nor an atomic access an earlier plain one.
    uint32_t stronger = (~stored & RTK_CELL_WRITE) | (stored & RTK_CELL_ATOMIC);
    __m128i superseded = rtk_lanes_without(differences, stronger);
    low = _mm_andnot_si128(_mm_and_si128(superseded, _mm_set1_epi32((int)bytes)), low);
    __m128i empty = rtk_lanes_without(low, RTK_CELL_BYTES);
    __m128i alike = _mm_and_si128(rtk_lanes_without(differences, ~(uint32_t)RTK_CELL_BYTES),
                                  _mm_cmpeq_epi32(high, own_high));
    int homes = rtk_lanes_of(alike) ? rtk_lanes_of(alike) : rtk_lanes_of(empty);
    if (!homes) return false;

    __m128i home = _mm_cmpeq_epi32(_mm_set1_epi32(homes & -homes), _mm_set_epi32(8, 4, 2, 1));
    low = _mm_or_si128(_mm_andnot_si128(empty, low), _mm_and_si128(home, own_low));
    high = _mm_or_si128(_mm_andnot_si128(empty, high), _mm_and_si128(home, own_high));
    _mm_store_si128((__m128i *)granule, _mm_unpacklo_epi32(low, high));
    _mm_store_si128((__m128i *)granule + 1, _mm_unpackhi_epi32(low, high));
    return true;
}

#else

static inline bool rtk_races_quickly(rtk_thread *thread, rtk_granule *granule,
                                     rtk_shadow_cell stored) {
    (void)thread, (void)granule, (void)stored;
    return false;
}

#endif

#endif
