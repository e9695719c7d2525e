// printing.c: the memory that printf and its kin use. A freed name in a log
// line is among the commonest uses after free.
#include "subject/abi/libc/printing.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/model/bounds.h"
#include "subject/model/libc_state.h"

// Stops at whatever it doesn't know, such as numbered arguments.
static void read_arguments(const char *format, va_list arguments, uintptr_t pc) {
    while ((format = strchr(format, '%'))) {
        format += 1 + strspn(format + 1, "-+ #0'123456789");
        if (*format == '*') format++, (void)va_arg(arguments, int);
        long precision = -1;
        if (*format == '.' && *++format == '*') {
            format++;
            precision = va_arg(arguments, int);
        } else if (format[-1] == '.') {
            for (precision = 0; *format >= '0' && *format <= '9'; format++)
                precision = precision * 10 + *format - '0';
        }
        size_t modifiers = strspn(format, "hlLjzt");
        bool is_long_double = *format == 'L';
        format += modifiers;
        char conversion = *format++;
        if (conversion == 's' && !modifiers) {
            const char *text = va_arg(arguments, const char *);
            size_t limit = precision < 0 ? SIZE_MAX / 2 : (size_t)precision;
            size_t length = text ? strnlen(text, limit) : 0;
            if (text) rtk_on_call_range(text, length + (length < limit), RTK_READ, pc);
        } else if (conversion && strchr("diouxXcpsn", conversion)) {
            (void)va_arg(arguments, long); // Each takes one register or slot, whatever its width.
        } else if (conversion && strchr("eEfFgGaA", conversion)) {
            rtk_libc_state_obey_locale(LC_NUMERIC, pc);
            // NOLINTNEXTLINE(bugprone-branch-clone): the types differ.
            if (is_long_double)
                (void)va_arg(arguments, long double);
            else
                (void)va_arg(arguments, double);
        } else if (conversion != '%' && conversion != 'm') {
            return;
        }
    }
}

void rtk_read_format(const char *format, va_list arguments, uintptr_t pc) {
    if (!rtk_self) return;
    va_list copy;
    va_copy(copy, arguments);
    read_arguments(format, copy, pc);
    va_end(copy);
}

static int after_text(char *out, size_t size, int length, uintptr_t pc) {
    if (length >= 0)
        rtk_on_call_range(out, (size_t)length < size ? (size_t)length + 1 : size, RTK_WRITE, pc);
    return length;
}

// An overflow could run over what is needed to report it, so the text is measured first.
static void before_text(char *out, size_t size, const char *format, va_list arguments,
                        uintptr_t pc) {
    enum { LARGEST_SEARCHED = 1024 };
    rtk_read_format(format, arguments, pc);
    if (!rtk_self || !rtk_is_instrumented(rtk_self, pc)) return;
    if (size <= LARGEST_SEARCHED && !rtk_marks_find((uintptr_t)out, size)) return;
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    if (length >= 0)
        rtk_on_checked_access(out, (size_t)length < size ? (size_t)length + 1 : size, true, pc);
}

// Defines the form that takes a va_list, and the form that takes `...`.
#define PRINTS(name, list_name, body, ...)                   \
    int __wrap_##list_name(__VA_ARGS__, va_list arguments) { \
        return body;                                         \
    }                                                        \
    int __wrap_##name(__VA_ARGS__, ...) {                    \
        va_list arguments;                                   \
        va_start(arguments, format);                         \
        int length = body;                                   \
        va_end(arguments);                                   \
        return length;                                       \
    }
#define TO_TEXT(size, real) \
    (before_text(out, size, format, arguments, RTK_CALLER), after_text(out, size, real, RTK_CALLER))

PRINTS(sprintf, vsprintf, TO_TEXT(SIZE_MAX, vsprintf(out, format, arguments)), char *out,
       const char *format)
PRINTS(snprintf, vsnprintf, TO_TEXT(size, vsnprintf(out, size, format, arguments)), char *out,
       size_t size, const char *format)

// `retake cc` undefines _FORTIFY_SOURCE, but a source file that defines it again calls these.
int __vsprintf_chk(char *out, int level, size_t room, const char *format, va_list arguments);
int __vsnprintf_chk(char *out, size_t size, int level, size_t room, const char *format,
                    va_list arguments);

PRINTS(__sprintf_chk, __vsprintf_chk,
       TO_TEXT(SIZE_MAX, __vsprintf_chk(out, level, room, format, arguments)), char *out, int level,
       size_t room, const char *format)
PRINTS(__snprintf_chk, __vsnprintf_chk,
       TO_TEXT(size, __vsnprintf_chk(out, size, level, room, format, arguments)), char *out,
       size_t size, int level, size_t room, const char *format)
