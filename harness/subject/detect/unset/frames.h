// frames.h: which bytes of a function's frame are still unset when it calls the entry hook.
//
// By then its prologue has saved registers and arguments there, and a fill must leave those alone.
#ifndef RTK_DETECT_UNSET_FRAMES_H
#define RTK_DETECT_UNSET_FRAMES_H

#include <stdint.h>

enum { RTK_FRAME_PARTS = 6 };

// Offsets count up from the stack pointer.
typedef struct rtk_frame_layout {
    uint32_t size;
    uint32_t part_count; // 0 if the prologue isn't understood.
    struct {
        uint32_t from, to;
    } parts[RTK_FRAME_PARTS];
} rtk_frame_layout;

// `entry` is where the hook returns to. The result is valid until the next call.
const rtk_frame_layout *rtk_frame_layout_of(uintptr_t entry) __attribute__((returns_nonnull));

#endif
