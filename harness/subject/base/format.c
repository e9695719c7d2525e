// format.c: printf for code that may not use stdio.
#include "subject/base/format.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct sink {
    char *at, *last;
    char first_lost;
} sink;

static void put(sink *out, char c) {
    if (out->at < out->last)
        *out->at++ = c;
    else if (!out->first_lost)
        out->first_lost = c;
}

static void put_number(sink *out, uint64_t value, unsigned base) {
    if (value >= base) put_number(out, value / base, base);
    put(out, "0123456789abcdef"[value % base]);
}

static bool continues_character(char c) {
    return (c & 0xc0) == 0x80;
}

void rtk_format_list(char *text, size_t size, const char *format, va_list arguments) {
    sink out = {text, text + size - 1, 0};
    for (; *format; format++) {
        if (*format != '%') {
            put(&out, *format);
            continue;
        }
        bool wide = format[1] == 'l' || format[1] == 'z';
        format += 1 + wide;
        if (*format == 's') {
            for (const char *s = va_arg(arguments, const char *); *s; s++) put(&out, *s);
        } else if (*format == 'd') {
            int64_t value = wide ? va_arg(arguments, long) : va_arg(arguments, int);
            if (value < 0) put(&out, '-');
            put_number(&out, value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
        } else if (*format == 'u' || *format == 'x') {
            uint64_t value = wide ? va_arg(arguments, unsigned long) : va_arg(arguments, unsigned);
            put_number(&out, value, *format == 'u' ? 10 : 16);
        } else {
            put(&out, *format);
        }
    }
    for (char lost = out.first_lost; continues_character(lost) && out.at > text;) lost = *--out.at;
    *out.at = '\0';
}

void rtk_format(char *out, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rtk_format_list(out, size, format, arguments);
    va_end(arguments);
}
