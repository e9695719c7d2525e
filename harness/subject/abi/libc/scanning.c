// scanning.c: a `%s` with no width, or a `%lf` into a float, is a common overflow.
#include "subject/abi/libc/scanning.h"

#include <stdlib.h>
#include <string.h>

#include "subject/abi/shim.h"

static size_t size_of_integer(const char *modifiers) {
    if (modifiers[0] == 'h') return modifiers[1] == 'h' ? sizeof(char) : sizeof(short);
    return strchr("lLqjzt", modifiers[0]) ? sizeof(long) : sizeof(int);
}

// 0 if the conversion is one that we don't know.
static size_t size_written(const char *modifiers, char conversion, size_t width, const char *out) {
    bool is_plain = modifiers[0] == conversion;
    if (strchr("diouxX", conversion)) return size_of_integer(modifiers);
    if (strchr("eEfFgG", conversion)) return is_plain ? sizeof(float) : sizeof(double);
    if (conversion == 'p') return sizeof(void *);
    if (conversion == 'c' && is_plain) return width > 1 ? 0 : 1; // The input may have ended sooner.
    return strchr("s[", conversion) && is_plain ? strlen(out) + 1 : 0;
}

// Stops at whatever it doesn't know, such as numbered arguments.
void rtk_note_scanned(const char *format, va_list arguments, int count, uintptr_t pc) {
    while (rtk_self && count > 0 && (format = strchr(format, '%'))) {
        bool is_skipped = *++format == '*';
        size_t width = 0;
        for (format += is_skipped; *format >= '0' && *format <= '9'; format++)
            width = width * 10 + (size_t)(*format - '0');
        const char *modifiers = format;
        format += strspn(format, "hlLqjzt");
        char conversion = *format++;
        if (!conversion) return;
        if (conversion == '[') {
            format += *format == '^';
            format = *format ? strchr(format + 1, ']') : NULL; // The set's first may be a bracket.
            if (!format) return;
        }
        if (is_skipped || conversion == '%') continue;
        const char *out = va_arg(arguments, const char *);
        if (conversion == 'n') continue;
        size_t size = size_written(modifiers, conversion, width, out);
        if (!size) return;
        rtk_on_call_range(out, size, RTK_WRITE, pc);
        count--;
    }
}
