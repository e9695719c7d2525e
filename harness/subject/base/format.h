// format.h: printf for code that may not use stdio. It knows %s, %d, %u, %x and their `l` forms.
#ifndef RTK_BASE_FORMAT_H
#define RTK_BASE_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

// The result always ends in a zero byte, and is cut between characters if it doesn't fit.
void rtk_format(char *out, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void rtk_format_list(char *out, size_t size, const char *format, va_list arguments);

#endif
