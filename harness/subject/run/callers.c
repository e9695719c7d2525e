// callers.c: asks libgcc's unwinder, outside control since that takes locks of its own.
#include "subject/run/callers.h"

#include <unwind.h>

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/fake_stack.h"
#include "subject/run/spare_stack.h"

enum { MOST_FRAMES = 64, MOST_STALE_CALLS = 256, LARGEST_PRINTED_STACK = 3 << 19 };

// The registers that a call preserves, by their DWARF numbers.
#if defined(__x86_64__)
static const int preserved[] = {3, 6, 12, 13, 14, 15};
#else
static const int preserved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                                29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif

uint64_t *rtk_known_callers;

typedef struct walk {
    _Unwind_Trace_Fn visit;
    uintptr_t wanted;
    const rtk_thread *thread;
    uintptr_t stack_top, last_bottom, last_function;
    uint64_t result;
    int frames;
} walk;

// Set while this thread walks its stack, which the program may have left in any state.
static _Thread_local void **volatile escape __attribute__((tls_model("initial-exec")));

typedef struct attempt {
    void (*function)(void *argument);
    void *argument;
} attempt;

static void call_with_escape(void *argument) {
    const attempt *it = argument;
    void *place[5];
    if (__builtin_setjmp(place) == 0) {
        escape = place;
        it->function(it->argument);
    }
    escape = NULL;
}

void rtk_callers_try(void (*function)(void *argument), void *argument) {
    rtk_thread *self = rtk_leave_control();
    rtk_call_with_room(call_with_escape, &(attempt){function, argument});
    rtk_self = self;
}

static void walk_stack(void *state) {
    _Unwind_Backtrace(((walk *)state)->visit, state);
}

static uint64_t unwind(_Unwind_Trace_Fn visit, walk state) {
    state.visit = visit;
    rtk_callers_try(walk_stack, &state);
    return state.result;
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

bool rtk_callers_same_function(uintptr_t a, uintptr_t b) {
    uintptr_t function = rtk_callers_function_of(a);
    return function && function == rtk_callers_function_of(b);
}

uintptr_t rtk_callers_return_slot(const rtk_call *call, uintptr_t end) {
    enum { LARGEST_FRAME = 1 << 20 };
    if (end > call->stack_pointer + LARGEST_FRAME) end = call->stack_pointer + LARGEST_FRAME;
    for (uintptr_t at = call->stack_pointer; at < end; at += sizeof at)
        if (*(const uintptr_t *)at == call->caller) return at;
    return 0;
}

static struct {
    rtk_map is_listed;
    uintptr_t *entries;
    uint32_t count, capacity;
} instrumented;

void rtk_callers_note_instrumented(uintptr_t entry) {
    if (!entry || rtk_map_get(&instrumented.is_listed, entry)) return;
    *rtk_map_at(&instrumented.is_listed, entry) = true;
    RTK_RESERVE(instrumented.entries, instrumented.capacity, instrumented.count);
    instrumented.entries[instrumented.count++] = entry;
}

// A function is instrumented if its entry hook has put it among the thread's calls. It is nearly
// always the innermost, but a jump that we didn't see leaves stale calls above it.
bool rtk_callers_classify(const rtk_thread *thread, uintptr_t pc) {
    uintptr_t function = rtk_callers_function_of(pc);
    bool found = false;
    for (uint32_t i = 0; !found && i < thread->call_depth && i < MOST_STALE_CALLS; i++)
        found =
            rtk_callers_function_of(rtk_call_at(thread, thread->call_depth - i)->entry) == function;
    for (uint32_t i = 0; !found && i < instrumented.count; i++) {
        uintptr_t entry = instrumented.entries[i];
        found = entry > function && entry <= pc && rtk_callers_function_of(entry) == function;
    }
    found &= function != 0;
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

// At each frame the CFA is still that of the callee, and so the frame's own stack pointer.
static _Unwind_Reason_Code find_holder(struct _Unwind_Context *frame, void *argument) {
    walk *state = argument;
    // The walk may begin on a spare stack, which lies above the program's.
    if (state->last_bottom <= state->wanted && state->wanted < _Unwind_GetCFA(frame) &&
        state->last_function) {
        state->result = state->last_function;
        return _URC_END_OF_STACK;
    }
    state->last_bottom = _Unwind_GetCFA(frame);
    state->last_function = _Unwind_GetRegionStart(frame);
    return _URC_NO_REASON;
}

uintptr_t rtk_callers_function_holding(uintptr_t address) {
    return unwind(find_holder, (walk){.wanted = address});
}

static void print_words(uintptr_t low, uintptr_t high, void *print) {
    uint64_t hash = *(uint64_t *)print;
    for (const uint64_t *word = (const uint64_t *)low; (uintptr_t)word < high; word++)
        hash = rtk_hash_pair(hash, *word);
    *(uint64_t *)print = hash;
}

static _Unwind_Reason_Code find_caller(struct _Unwind_Context *frame, void *argument) {
    walk *state = argument;
    if (!state->wanted) state->result = _Unwind_GetIP(frame);
    if (_Unwind_GetIP(frame) == state->wanted) state->wanted = 0;
    return state->result || ++state->frames == MOST_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

uintptr_t rtk_callers_caller_of(uintptr_t pc) {
    return unwind(find_caller, (walk){.wanted = pc});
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
    rtk_fake_stack_each_in_use(state->thread, bottom, state->stack_top, print_words, &print);
    state->result = print | 1;
    return _URC_END_OF_STACK;
}

uint64_t rtk_callers_fingerprint(const rtk_thread *self, uintptr_t pc) {
    return unwind(
        print_frame,
        (walk){.wanted = pc, .thread = self, .stack_top = self->locals_low + self->locals_size});
}

void rtk_callers_prepare(void) {
    rtk_known_callers = rtk_memory_shared(RTK_KNOWN_CALLERS * sizeof *rtk_known_callers);
    // The unwinder's first use would otherwise be a step in some runs and not in others.
    unwind(find_function, (walk){.frames = MOST_FRAMES - 1});
    // The loader binds a symbol at its first use, with more stack than a small fiber may have.
    rtk_callers_function_of(RTK_CALLER);
    rtk_spare_stack_prepare();
}
