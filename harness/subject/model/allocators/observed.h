// observed.h: what a call of the program's own malloc, free, operator new or operator delete means.
//
// The function runs, so its counters, headers and failures stay as they are. Around it the model
// declares the block that it gives or takes (detect/own_blocks.h), and keeps its locks from
// ordering its callers, as those of libc's malloc don't (happens_before.h).
#ifndef RTK_MODEL_ALLOCATORS_OBSERVED_H
#define RTK_MODEL_ALLOCATORS_OBSERVED_H

#include "subject/model/heap.h"

typedef struct rtk_allocator_function {
    uintptr_t original; // Where it can be called unobserved.
    rtk_heap_layer layer;
    bool is_instrumented;
    bool is_placement; // An operator with parameters of the program's own.
} rtk_allocator_function;

typedef enum rtk_allocator_action {
    RTK_ALLOCATES, // And frees `memory`, if there is any, as `realloc` does.
    RTK_FREES,
    RTK_MEASURES,
} rtk_allocator_action;

enum { RTK_INTEGER_ARGUMENTS = 12, RTK_FLOATING_ARGUMENTS = 7 };

// As many as any of these functions has. The rest are whatever the registers and the stack held.
typedef struct rtk_arguments {
    uintptr_t words[RTK_INTEGER_ARGUMENTS];
    double floats[RTK_FLOATING_ARGUMENTS];
} rtk_arguments;

typedef struct rtk_allocator_call {
    const rtk_allocator_function *function;
    rtk_allocator_action action;
    const rtk_arguments *arguments;
    void *memory;
    size_t size, alignment;
    void **out; // Where it puts the block, if its result is an error number.
    bool zeroes;
    rtk_heap_form form;
    uintptr_t pc;
} rtk_allocator_call;

// Makes the call, under control or outside it, and returns its result.
uintptr_t rtk_allocator_observe(const rtk_allocator_call *call);

// A shim that passes a call on to the program's allocator names its own caller first, since the
// block is that caller's. rtk_allocator_caller then gives that once, and otherwise `pc`.
void rtk_allocator_call_for(uintptr_t pc);
uintptr_t rtk_allocator_caller(uintptr_t pc);
// The same for an operator. Ask for the form before the caller.
void rtk_allocator_call_as(const rtk_heap_form *form, uintptr_t pc);
rtk_heap_form rtk_allocator_form(rtk_heap_form own);

#endif
