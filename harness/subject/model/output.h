// output.h: what the program prints, saves or sends. Only a watched run looks at it, to see whether
// it depends on unset memory. All of these do nothing in another run, or outside control.
#ifndef RTK_MODEL_OUTPUT_H
#define RTK_MODEL_OUTPUT_H

#include <stdarg.h>

#include "subject/run/run.h"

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

#endif
