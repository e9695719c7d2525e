// output.h: what the program prints, saves or sends. A watched run looks at it, to see whether it
// depends on unset memory, and a compared run for a desync. All of these do nothing in another run,
// or outside control.
#ifndef RTK_MODEL_OUTPUT_H
#define RTK_MODEL_OUTPUT_H

#include <stdarg.h>

#include "subject/run/variation.h"

static inline bool rtk_output_is_watched(void) {
    return rtk_self && rtk_run.is_watched;
}

// Bytes that may be a struct, with its padding.
void rtk_output_bytes(const void *bytes, size_t size, uintptr_t pc);
// Bytes of which every one counts.
void rtk_output_text(const void *text, size_t size, uintptr_t pc);
// For any memcpy or memmove, which may be a library's on the way to a file.
void rtk_output_copy(const void *bytes, size_t size, uintptr_t pc);
void rtk_output_format(const char *format, va_list arguments, uintptr_t pc);

static inline bool rtk_output_is_compared(void) {
    return rtk_is_compared && rtk_self;
}

// Call the rest only if that holds. Of what is written, only the standard output and error count.
void rtk_output_compare(int descriptor, const void *bytes, size_t size, uintptr_t pc);
void rtk_output_compare_format(int descriptor, const char *format, va_list arguments, uintptr_t pc);
void rtk_output_compare_state(const void *bytes, size_t size, uintptr_t pc);
void rtk_output_compare_picture(uint64_t hash);
// A play has given the game an input.
void rtk_output_note_input(void);

#endif
