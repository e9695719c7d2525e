// ticks.h: what a reversible run shows to the host, which traces it (host/reverse/history.h).
//
// A tick is a decision of the scheduler. A reversible run makes one at least every 64 steps, and
// counts them. The count is the same in each copy of the run, so it tells how far a copy has come,
// as a processor's count of branches does for rr.
#ifndef RTK_STREAM_TICKS_H
#define RTK_STREAM_TICKS_H

#include "common/stream/scene.h"

typedef struct rtk_thread_view {
    uint64_t id;
    uint64_t name; // The address of its text.
    uint64_t thread_pointer;
    uint64_t function;       // An address in the program's function that it ran last, or 0.
    uint64_t depth;          // How many of the program's calls it is in.
    rtk_registers registers; // As of its last switch.
} rtk_thread_view;

// It lies in the subject's own memory, so each copy has its own.
typedef struct rtk_ticker {
    uint64_t ticks;
    uint64_t pause_at; // The run executes a trap instruction as `ticks` reaches this.
    uint64_t switches;
    // The original run also pauses at a finding, and at its end.
    uint64_t findings, has_ended;
    uint64_t is_traced; // The original run waits for this before it starts.
    uint64_t is_copy;   // Then it sends no records.
    uint64_t answer;    // Of the two functions below.
} rtk_ticker;

// The addresses of things in the subject.
typedef struct rtk_landmarks {
    uint64_t ticker;
    uint64_t frame;       // A uint32_t that counts the frames.
    uint64_t pause;       // The ticker's trap instruction.
    uint64_t system_call; // A system call instruction, and then a trap instruction.
    // Two functions for the host to call, on this stack. Each ends with a trap instruction.
    uint64_t stack_top;
    uint64_t list_threads; // Fills `views`, and answers with their number.
    uint64_t find_tls;     // Takes a link_map, and answers with the thread's block for that module.
    uint64_t views;
    uint64_t own_code, own_code_size;
    uint64_t stacks, stacks_size; // Where all the threads' stacks lie.
    int64_t control_offset; // From a thread pointer to the word that keeps the thread in control.
} rtk_landmarks;

#endif
