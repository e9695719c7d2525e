// gomp_loops.c: libgomp's worksharing constructs. gcc works out a plain static schedule by itself.
// For any other there are functions by the schedule's name, for `long` and for `unsigned long
// long`.
#include <stdarg.h>

#include "subject/abi/jobs/gomp.h"

typedef uint64_t word; // Stands for both types.

static rtk_omp_loop scheduled(rtk_omp_loop loop, word kind, word chunk, bool is_ordered) {
    // Where the kind is an argument it may have a flag, and 4 is a nonmonotonic `runtime`.
    kind &= 7;
    loop.schedule = (rtk_omp_schedule){.kind = kind % RTK_OMP_AUTO, .chunk = chunk};
    if ((int64_t)chunk < 0) loop.schedule.chunk = 0;
    loop.is_ordered = is_ordered;
    return loop;
}

static bool next(rtk_thread *self, word *from, word *to, uintptr_t pc) {
    rtk_omp_chunk chunk;
    const rtk_omp_loop *loop = rtk_omp_loop_next(self, &chunk, pc);
    if (!loop) return false;
    *from = rtk_gomp_value(loop, chunk.from);
    *to = rtk_gomp_value(loop, chunk.to);
    return true;
}

// What a construct may ask for besides its chunks. `scratch` holds a size, and gets the memory.
typedef struct extras {
    rtk_gomp_reductions *reductions;
    void **scratch;
    unsigned depth;
    const word *counts; // Of a doacross nest.
} extras;

static void begin(rtk_thread *self, rtk_omp_loop loop, extras more, uintptr_t pc) {
    enum { CACHE_LINE = 64 };
    rtk_omp_loop_begin(self, loop, pc);
    if (more.reductions) rtk_gomp_share_reductions(more.reductions);
    if (more.scratch)
        *more.scratch =
            rtk_omp_loop_scratch(RTK_OMP_FOR_COMPILER, (uintptr_t)*more.scratch, CACHE_LINE);
    if (!more.depth) return;
    if (more.depth > RTK_OMP_MOST_DIMENSIONS)
        rtk_refuse_call("GOMP_loop_doacross_start", "the nest is too deep for retake");
    rtk_omp_dimension dimensions[RTK_OMP_MOST_DIMENSIONS];
    for (unsigned i = 0; i < more.depth; i++)
        dimensions[i] = (rtk_omp_dimension){.step = 1, .count = more.counts[i]};
    rtk_omp_doacross_begin(dimensions, more.depth);
}

static bool start(rtk_thread *self, rtk_omp_loop loop, extras more, word *from, word *to,
                  uintptr_t pc) {
    begin(self, loop, more, pc);
    return !from || next(self, from, to, pc);
}

typedef struct combined {
    rtk_gomp_body *body;
    void *data;
    rtk_omp_loop loop;
    uintptr_t pc;
} combined;

static void run_combined(void *argument) {
    const combined *it = argument;
    rtk_omp_loop_begin(rtk_self, it->loop, it->pc);
    it->body(it->data);
}

static void parallel(rtk_thread *self, rtk_gomp_body *body, void *data, unsigned threads,
                     rtk_omp_loop loop, uintptr_t pc) {
    rtk_omp_parallel(self, run_combined, &(combined){body, data, loop, pc}, (int)threads, pc);
}

// A function's arguments are its bounds, its schedule, where to put the chunk, and its extras. Each
// of these macros gives one form of one part: its parameters, its arguments, and what it means.
#define LONG_TAKES word first, word end, word step
#define LONG_PASSES first, end, step
#define LONG_LOOP rtk_gomp_loop((int64_t)step > 0, true, first, end, step)
#define LONG_NEST 0, NULL
#define ULL_TAKES bool goes_up, LONG_TAKES
#define ULL_PASSES goes_up, LONG_PASSES
#define ULL_LOOP rtk_gomp_loop(goes_up, false, first, end, step)
#define ULL_NEST 0, NULL
#define NEST_TAKES unsigned depth, const word *counts
#define NEST_PASSES depth, counts
#define NEST_LOOP rtk_gomp_loop(true, false, 0, counts[0], 1)
#define NEST_NEST depth, counts

#define CHUNKED_START(name, BOUNDS, kind, is_ordered)                                  \
    RTK_SHIM(bool, name##_start, (BOUNDS##_TAKES, word chunk, word * from, word * to), \
             (BOUNDS##_PASSES, chunk, from, to),                                       \
             start(self, scheduled(BOUNDS##_LOOP, kind, chunk, is_ordered),            \
                   (extras){NULL, NULL, BOUNDS##_NEST}, from, to, pc))
#define RUNTIME_START(name, BOUNDS, kind, is_ordered)                      \
    RTK_SHIM(bool, name##_start, (BOUNDS##_TAKES, word * from, word * to), \
             (BOUNDS##_PASSES, from, to),                                  \
             start(self, scheduled(BOUNDS##_LOOP, kind, 0, is_ordered),    \
                   (extras){NULL, NULL, BOUNDS##_NEST}, from, to, pc))
#define GENERAL_START(name, BOUNDS, is_ordered)                              \
    RTK_SHIM(bool, name##_start,                                             \
             (BOUNDS##_TAKES, word kind, word chunk, word * from, word * to, \
              rtk_gomp_reductions * reductions, void **scratch),             \
             (BOUNDS##_PASSES, kind, chunk, from, to, reductions, scratch),  \
             start(self, scheduled(BOUNDS##_LOOP, kind, chunk, is_ordered),  \
                   (extras){reductions, scratch, BOUNDS##_NEST}, from, to, pc))
#define NEXT(name) \
    RTK_SHIM(bool, name##_next, (word * from, word * to), (from, to), next(self, from, to, pc))

#define CHUNKED_PARALLEL(name, kind)                                                      \
    RTK_SHIM(void, GOMP_parallel_loop_##name,                                             \
             (rtk_gomp_body * body, void *data, unsigned threads, LONG_TAKES, word chunk, \
              unsigned flags),                                                            \
             (body, data, threads, LONG_PASSES, chunk, flags),                            \
             parallel(self, body, data, threads, scheduled(LONG_LOOP, kind, chunk, false), pc))
#define RUNTIME_PARALLEL(name, kind)                                                           \
    RTK_SHIM(void, GOMP_parallel_loop_##name,                                                  \
             (rtk_gomp_body * body, void *data, unsigned threads, LONG_TAKES, unsigned flags), \
             (body, data, threads, LONG_PASSES, flags),                                        \
             parallel(self, body, data, threads, scheduled(LONG_LOOP, kind, 0, false), pc))

#define BOTH_TYPES(FORM, name, kind, is_ordered)                                         \
    FORM##_START(GOMP_loop_##name, LONG, kind, is_ordered)                               \
        FORM##_START(GOMP_loop_ull_##name, ULL, kind, is_ordered) NEXT(GOMP_loop_##name) \
            NEXT(GOMP_loop_ull_##name)
#define UNORDERED(FORM, name, kind) BOTH_TYPES(FORM, name, kind, false) FORM##_PARALLEL(name, kind)
#define EVERY_USE(FORM, name, kind)                            \
    UNORDERED(FORM, name, kind)                                \
    BOTH_TYPES(FORM, ordered_##name, kind, true)               \
    FORM##_START(GOMP_loop_doacross_##name, NEST, kind, false) \
        FORM##_START(GOMP_loop_ull_doacross_##name, NEST, kind, false)

EVERY_USE(CHUNKED, static, RTK_OMP_STATIC)
EVERY_USE(CHUNKED, dynamic, RTK_OMP_DYNAMIC)
EVERY_USE(CHUNKED, guided, RTK_OMP_GUIDED)
EVERY_USE(RUNTIME, runtime, RTK_OMP_RUNTIME)
UNORDERED(CHUNKED, nonmonotonic_dynamic, RTK_OMP_DYNAMIC)
UNORDERED(CHUNKED, nonmonotonic_guided, RTK_OMP_GUIDED)
UNORDERED(RUNTIME, nonmonotonic_runtime, RTK_OMP_RUNTIME)
UNORDERED(RUNTIME, maybe_nonmonotonic_runtime, RTK_OMP_RUNTIME)
GENERAL_START(GOMP_loop, LONG, false)
GENERAL_START(GOMP_loop_ull, ULL, false)
GENERAL_START(GOMP_loop_ordered, LONG, true)
GENERAL_START(GOMP_loop_ull_ordered, ULL, true)
GENERAL_START(GOMP_loop_doacross, NEST, false)
GENERAL_START(GOMP_loop_ull_doacross, NEST, false)

#define ENDS(name)                                                           \
    RTK_SHIM(void, name##_end, (void), (), rtk_omp_barrier(self, pc))        \
    RTK_SHIM(bool, name##_end_cancel, (void), (), rtk_omp_barrier(self, pc)) \
    RTK_SHIM(void, name##_end_nowait, (void), (), 0)

ENDS(GOMP_loop)
ENDS(GOMP_sections)
RTK_SHIM(void, GOMP_ordered_start, (void), (), rtk_omp_ordered_begin(self, pc))
RTK_SHIM(void, GOMP_ordered_end, (void), (), rtk_omp_ordered_end(self, pc))

// A wait has an argument for each loop of the nest. Outside control their number isn't known, so it
// passes on as many words as a nest may have.
#define DOACROSS(name)                                                                          \
    RTK_SHIM(void, name##_post, (const int64_t *at), (at), rtk_omp_doacross_post(self, at, pc)) \
    void name##_wait(int64_t first, ...) {                                                      \
        int64_t at[RTK_OMP_MOST_DIMENSIONS] = {first};                                          \
        size_t depth = rtk_self ? rtk_omp_doacross_depth() : RTK_OMP_MOST_DIMENSIONS;           \
        va_list rest;                                                                           \
        va_start(rest, first);                                                                  \
        for (size_t i = 1; i < depth; i++) at[i] = va_arg(rest, int64_t);                       \
        va_end(rest);                                                                           \
        if (rtk_self) return rtk_omp_doacross_wait(rtk_self, at, RTK_CALLER);                   \
        RTK_REAL_NAMED(name##_wait, #name "_wait")(RTK_16_ITEMS(at));                           \
    }

DOACROSS(GOMP_doacross)
DOACROSS(GOMP_doacross_ull)

static rtk_omp_loop sections(unsigned count) {
    return (rtk_omp_loop){.count = count, .schedule.kind = RTK_OMP_DYNAMIC};
}

// Sections are numbered from 1, and 0 says that none is left.
static unsigned next_section(rtk_thread *self, uintptr_t pc) {
    rtk_omp_chunk chunk;
    return rtk_omp_loop_next(self, &chunk, pc) ? (unsigned)chunk.to : 0;
}

RTK_SHIM(unsigned, GOMP_sections_start, (unsigned count), (count),
         rtk_omp_loop_begin(self, sections(count), pc), next_section(self, pc))
RTK_SHIM(unsigned, GOMP_sections2_start,
         (unsigned count, rtk_gomp_reductions *reductions, void **scratch),
         (count, reductions, scratch),
         begin(self, sections(count), (extras){reductions, .scratch = scratch}, pc),
         next_section(self, pc))
RTK_SHIM(unsigned, GOMP_sections_next, (void), (), next_section(self, pc))
RTK_SHIM(void, GOMP_parallel_sections,
         (rtk_gomp_body * body, void *data, unsigned threads, unsigned count, unsigned flags),
         (body, data, threads, count, flags),
         parallel(self, body, data, threads, sections(count), pc))
RTK_SHIM(void, GOMP_scope_start, (rtk_gomp_reductions * reductions), (reductions),
         begin(self, sections(0), (extras){.reductions = reductions}, pc))
