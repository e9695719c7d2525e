// kmpc_loops.c: libomp's loops, for each of four types of variable. Their bounds are inclusive.
#include "subject/abi/jobs/kmpc.h"

enum {
    STATIC_CHUNKED = 33,
    STATIC = 34,
    DYNAMIC = 35,
    GUIDED = 36,
    RUNTIME = 37,
    AUTO = 38,
    STATIC_FOR_SIMD = 45,
    GUIDED_FOR_SIMD = 46,
    RUNTIME_FOR_SIMD = 47,
    FIRST_ORDERED = 65, // Each ordered kind is this far above the plain one:
    ORDERED_OFFSET = 32,
    DISTRIBUTE_CHUNKED = 91,
    DISTRIBUTE = 92,
    KIND_MASK = 0xff, // The rest are modifiers.
};

// `is_empty` comes from a comparison in the variable's own type.
static rtk_omp_loop loop_of(uint64_t first, uint64_t last, int64_t step, bool is_empty) {
    uint64_t steps = step > 0 ? (last - first) / (uint64_t)step : (first - last) / -(uint64_t)step;
    return (rtk_omp_loop){.count = is_empty ? 0 : steps + 1, .first = first, .step = step};
}

#define LOOP_OF(first, last, step) \
    loop_of(first, last, step, (step) > 0 ? (last) < (first) : (first) < (last))

// In a static loop the caller gets its first chunk, and moves on by the stride by itself.
typedef struct portion {
    uint64_t first, last, stride;
    bool has_last_iteration;
} portion;

static portion portion_of(rtk_omp_loop loop, int kind, int64_t asked_chunk) {
    const rtk_omp_member *member = rtk_omp_self();
    kind &= KIND_MASK;
    bool is_league = kind == DISTRIBUTE || kind == DISTRIBUTE_CHUNKED;
    uint64_t size = (uint64_t)(is_league ? member->team->league_size : member->team->size);
    uint64_t number = (uint64_t)(is_league ? member->team->league_number : member->number);
    rtk_omp_chunk part = rtk_omp_even_part(loop.count, size, number);
    uint64_t stride = loop.count;
    bool has_last = part.from != part.to && part.to == loop.count;
    if (kind != STATIC && kind != DISTRIBUTE) {
        uint64_t chunk = asked_chunk > 0 ? (uint64_t)asked_chunk : 1;
        if (kind == STATIC_FOR_SIMD) chunk *= (loop.count - 1) / size / chunk + 1;
        if (chunk > loop.count) chunk = loop.count;
        uint64_t chunks = (loop.count - 1) / chunk + 1;
        part = (rtk_omp_chunk){number * chunk, (number + 1) * chunk};
        if (number >= chunks) part.from = part.to = loop.count;
        stride = chunk * (chunks < size ? chunks : size);
        has_last = (chunks - 1) % size == number;
    }
    return (portion){loop.first + part.from * loop.step, loop.first + (part.to - 1) * loop.step,
                     stride * loop.step, has_last};
}

static void begin(rtk_thread *self, rtk_omp_loop loop, int kind, int64_t chunk, uintptr_t pc) {
    kind &= KIND_MASK;
    loop.is_ordered = kind >= FIRST_ORDERED;
    if (loop.is_ordered) kind -= ORDERED_OFFSET;
    loop.schedule.chunk = chunk > 0 && kind != STATIC ? (uint64_t)chunk : 0;
    switch (kind) {
    case STATIC:
    case STATIC_CHUNKED:
    case STATIC_FOR_SIMD: loop.schedule.kind = RTK_OMP_STATIC; break;
    case GUIDED:
    case GUIDED_FOR_SIMD: loop.schedule.kind = RTK_OMP_GUIDED; break;
    case RUNTIME:
    case RUNTIME_FOR_SIMD: loop.schedule.kind = RTK_OMP_RUNTIME; break;
    case AUTO: loop.schedule.kind = RTK_OMP_AUTO; break;
    default: loop.schedule.kind = RTK_OMP_DYNAMIC;
    }
    rtk_omp_loop_begin(self, loop, pc);
}

static bool next(rtk_thread *self, portion *out, uintptr_t pc) {
    rtk_omp_chunk chunk;
    const rtk_omp_loop *loop = rtk_omp_loop_next(self, &chunk, pc);
    if (loop)
        *out = (portion){loop->first + chunk.from * loop->step,
                         loop->first + (chunk.to - 1) * loop->step, loop->step,
                         chunk.to == loop->count};
    return loop;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define LOOPS(suffix, type, signed_type)                                                         \
    static bool put_##suffix(portion it, int *is_last, type *first, type *last,                  \
                             signed_type *stride) {                                              \
        if (is_last) *is_last = it.has_last_iteration;                                           \
        if (stride) *stride = (signed_type)it.stride;                                            \
        *first = (type)it.first;                                                                 \
        *last = (type)it.last;                                                                   \
        return true;                                                                             \
    }                                                                                            \
    RTK_KMPC(void, for_static_init_##suffix,                                                     \
             (int kind, int *is_last, type *first, type *last, signed_type *stride,              \
              signed_type step, signed_type chunk),                                              \
             (kind, is_last, first, last, stride, step, chunk), ({                               \
                 rtk_omp_loop loop = LOOP_OF(*first, *last, step);                               \
                 portion none = {*first, *last, step, false};                                    \
                 put_##suffix(loop.count ? portion_of(loop, kind, chunk) : none, is_last, first, \
                              last, stride);                                                     \
             }))                                                                                 \
    RTK_KMPC(void, dispatch_init_##suffix,                                                       \
             (int kind, type first, type last, signed_type step, signed_type chunk),             \
             (kind, first, last, step, chunk),                                                   \
             begin(self, LOOP_OF(first, last, step), kind, chunk, pc))                           \
    RTK_KMPC(int, dispatch_next_##suffix,                                                        \
             (int *is_last, type *first, type *last, signed_type *step),                         \
             (is_last, first, last, step), ({                                                    \
                 portion it;                                                                     \
                 next(self, &it, pc) && put_##suffix(it, is_last, first, last, step);            \
             }))                                                                                 \
    RTK_KMPC(void, dispatch_fini_##suffix, (), (), 0)                                            \
    RTK_REFUSED(__kmpc_dist_for_static_init_##suffix)                                            \
    RTK_REFUSED(__kmpc_dist_dispatch_init_##suffix)
// NOLINTEND(bugprone-macro-parentheses)

LOOPS(4, int32_t, int32_t)
LOOPS(4u, uint32_t, int32_t)
LOOPS(8, int64_t, int64_t)
LOOPS(8u, uint64_t, int64_t)
RTK_KMPC(void, for_static_fini, (), (), 0)
RTK_KMPC(void, dispatch_deinit, (), (), 0)
RTK_KMPC(void, ordered, (), (), rtk_omp_ordered_begin(self, pc))
RTK_KMPC(void, end_ordered, (), (), rtk_omp_ordered_end(self, pc))

typedef struct bounds {
    int64_t first, last, step;
} bounds;

// The table goes in a loop of its own, since a static loop has no record in the model.
static void begin_doacross(rtk_thread *self, int depth, const bounds *nest, uintptr_t pc) {
    if (depth > RTK_OMP_MOST_DIMENSIONS)
        rtk_refuse_call("__kmpc_doacross_init", "the nest is too deep for retake");
    rtk_omp_dimension dimensions[RTK_OMP_MOST_DIMENSIONS];
    for (int i = 0; i < depth; i++)
        dimensions[i] = (rtk_omp_dimension){
            nest[i].first, nest[i].step, LOOP_OF(nest[i].first, nest[i].last, nest[i].step).count};
    rtk_omp_loop_begin(self, (rtk_omp_loop){0}, pc);
    rtk_omp_doacross_begin(dimensions, (size_t)depth);
}

RTK_KMPC(void, doacross_init, (int depth, const bounds *nest), (depth, nest),
         begin_doacross(self, depth, nest, pc))
RTK_KMPC(void, doacross_post, (const int64_t *at), (at), rtk_omp_doacross_post(self, at, pc))
RTK_KMPC(void, doacross_wait, (const int64_t *at), (at), rtk_omp_doacross_wait(self, at, pc))
RTK_KMPC(void, doacross_fini, (), (), 0)
