// instructions.h: the few machine instructions that a detour writes, and moves.
#ifndef RTK_BASE_INSTRUCTIONS_H
#define RTK_BASE_INSTRUCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
enum { RTK_JUMP_SIZE = 5 };
#else
enum { RTK_JUMP_SIZE = 4 };
#endif

// A jump reaches this far on both processors.
enum { RTK_JUMP_REACH = 120 << 20, RTK_STUB_SIZE = 32, RTK_LARGEST_MOVED = 64 };

// Skips the instruction that marks a function as the target of indirect calls, if it is there.
uint8_t *rtk_code_after_landing_pad(uintptr_t function);
// Whether the room for a jump holds nothing but no-ops.
bool rtk_code_is_idle(const uint8_t *code);
// Whether it starts as unoptimised code does. Only x86-64 needs to know.
bool rtk_code_sets_frame_pointer(const uint8_t *code);
// 0 unless the instruction is one that rtk_code_write_jump writes.
uintptr_t rtk_code_jump_target(const uint8_t *code);

void rtk_code_write_jump(uint8_t *at, uintptr_t target);
void rtk_code_write_stub(uint8_t *at, uintptr_t handler, const void *context);
void rtk_code_write_keeping_stub(uint8_t *at, uintptr_t handler, const void *context);
// Writes code that does what a call of `code` does now, even once a jump has been written there.
// `size` is the rest of the function. False for an instruction that can't be moved.
bool rtk_code_move_start(uint8_t *to, const uint8_t *code, size_t size);

#endif
