// callers.c: asks libgcc's unwinder, outside control since that takes locks of its own.
#include "subject/run/callers.h"

#include <unwind.h>

#include "common/base/hash.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"

enum { MOST_FRAMES = 64, MOST_STALE_CALLS = 256, LARGEST_PRINTED_STACK = 1 << 20 };

// The registers that a call preserves, by their DWARF numbers.
#if defined(__x86_64__)
static const int preserved[] = {3, 6, 12, 13, 14, 15};
#else
static const int preserved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                                29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif

uint64_t *rtk_known_callers;

typedef struct walk {
    uintptr_t wanted;
    uintptr_t stack_top;
    uint64_t result;
    int frames;
} walk;

// Set while this thread walks its stack, which the program may have left in any state.
static _Thread_local void **volatile escape __attribute__((tls_model("initial-exec")));

static uint64_t unwind(_Unwind_Trace_Fn visit, walk state) {
    rtk_thread *self = rtk_leave_control();
    void *place[5];
    volatile uint64_t result = 0;
    if (__builtin_setjmp(place) == 0) {
        escape = place;
        _Unwind_Backtrace(visit, &state);
        result = state.result;
    }
    escape = NULL;
    rtk_self = self;
    return result;
}

void rtk_callers_abandon_walk(void) {
    if (!escape) return;
    rtk_unblock_faults();
    __builtin_longjmp(escape, 1);
}

uintptr_t rtk_callers_function_of(uintptr_t pc) {
    rtk_thread *self = rtk_leave_control();
    void *start = _Unwind_FindEnclosingFunction((void *)pc);
    rtk_self = self;
    return (uintptr_t)start;
}

bool rtk_callers_is_code(uintptr_t pc) {
    return rtk_callers_function_of(pc) != 0;
}

// A function is instrumented if its entry hook has put it among the thread's calls. It is nearly
// always the innermost, but a longjmp leaves stale calls above it.
bool rtk_callers_classify(const rtk_thread *thread, uintptr_t pc) {
    uintptr_t function = rtk_callers_function_of(pc);
    bool found = false;
    for (uint32_t i = 0; !found && i < thread->call_depth && i < MOST_STALE_CALLS; i++)
        found =
            rtk_callers_function_of(rtk_call_at(thread, thread->call_depth - i)->entry) == function;
    rtk_known_callers[pc % RTK_KNOWN_CALLERS] = pc << 1 | found;
    return found;
}

static _Unwind_Reason_Code find_function(struct _Unwind_Context *frame, void *argument) {
    walk *state = argument;
    if (_Unwind_GetRegionStart(frame) == state->wanted) state->result = _Unwind_GetIP(frame);
    return state->result || ++state->frames == MOST_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

uintptr_t rtk_callers_library_call(const rtk_thread *self) {
    uintptr_t function = rtk_callers_function_of(rtk_call_at(self, self->call_depth)->entry);
    return unwind(find_function, (walk){.wanted = function});
}

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *frame, void *argument) {
    walk *state = argument;
    if (++state->frames == MOST_FRAMES) return _URC_END_OF_STACK;
    if (_Unwind_GetIP(frame) != state->wanted) return _URC_NO_REASON;

    // Here the CFA is still that of the callee, and so this frame's own stack pointer.
    uintptr_t bottom = _Unwind_GetCFA(frame);
    if (state->stack_top - bottom > LARGEST_PRINTED_STACK) return _URC_END_OF_STACK;
    uint64_t print = bottom;
    for (size_t i = 0; i < sizeof preserved / sizeof *preserved; i++)
        print = rtk_hash_pair(print, _Unwind_GetGR(frame, preserved[i]));
    for (const uint64_t *word = (const uint64_t *)bottom; (uintptr_t)word < state->stack_top;
         word++)
        print = rtk_hash_pair(print, *word);
    state->result = print | 1;
    return _URC_END_OF_STACK;
}

uint64_t rtk_callers_fingerprint(const rtk_thread *self, uintptr_t pc) {
    return unwind(print_frame, (walk){.wanted = pc, .stack_top = self->stack_top});
}

void rtk_callers_prepare(void) {
    rtk_known_callers = rtk_memory_shared(RTK_KNOWN_CALLERS * sizeof *rtk_known_callers);
    // The unwinder's first use would otherwise be a step in some runs and not in others.
    unwind(find_function, (walk){.frames = MOST_FRAMES - 1});
}
