// locales.c: setlocale, and the calls that obey what it sets. printf's part is in printing.c.
//
// localeconv counts only as a read. It does fill one struct for all threads, but with the same
// values each time, and many a JSON library calls it from any thread.
#include "subject/abi/libc/locales.h"

#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "subject/abi/libc/scanning.h"
#include "subject/abi/shim.h"
#include "subject/model/libc_state.h"

// A change is a plain write although glibc locks it, since it frees the name that the last call
// returned.
char *setlocale(int category, const char *name) {
    if (name && !*name) rtk_libc_state_use(RTK_STATE_ENVIRONMENT, RTK_READ, RTK_CALLER);
    rtk_libc_state_use_locale(category, name ? RTK_WRITE : RTK_READ, RTK_CALLER);
    return RTK_REAL(setlocale)(category, name);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define OBEYS(category, type, name, parameters, arguments) \
    type name parameters {                                 \
        rtk_libc_state_obey_locale(category, RTK_CALLER);  \
        return RTK_REAL(name) arguments;                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

OBEYS(LC_NUMERIC, struct lconv *, localeconv, (void), ())
OBEYS(_NL_ITEM_CATEGORY(item), char *, nl_langinfo, (nl_item item), (item))
OBEYS(LC_COLLATE, int, strcoll, (const char *a, const char *b), (a, b))
OBEYS(LC_COLLATE, int, wcscoll, (const wchar_t *a, const wchar_t *b), (a, b))
OBEYS(LC_COLLATE, size_t, strxfrm, (char *out, const char *text, size_t size), (out, text, size))
OBEYS(LC_CTYPE, size_t, mbstowcs, (wchar_t * out, const char *text, size_t size), (out, text, size))
OBEYS(LC_CTYPE, size_t, wcstombs, (char *out, const wchar_t *text, size_t size), (out, text, size))
OBEYS(LC_CTYPE, int, mbtowc, (wchar_t * out, const char *text, size_t size), (out, text, size))
OBEYS(LC_CTYPE, int, wctomb, (char *out, wchar_t letter), (out, letter))
OBEYS(LC_CTYPE, size_t, mbrtowc, (wchar_t * out, const char *text, size_t size, mbstate_t *state),
      (out, text, size, state))
OBEYS(LC_CTYPE, size_t, wcrtomb, (char *out, wchar_t letter, mbstate_t *state),
      (out, letter, state))
OBEYS(LC_TIME, char *, strptime, (const char *text, const char *format, struct tm *out),
      (text, format, out))

size_t strftime(char *out, size_t size, const char *format, const struct tm *parts) {
    rtk_libc_state_obey_locale(LC_TIME, RTK_CALLER);
    // The struct is often localtime's own. Its later fields needn't be set.
    if (parts) rtk_on_call_range(parts, offsetof(struct tm, tm_wday), RTK_READ, RTK_CALLER);
    return RTK_REAL(strftime)(out, size, format, parts);
}

#define PARSES(type, name)                                  \
    type name(const char *text, char **end) {               \
        rtk_libc_state_obey_locale(LC_NUMERIC, RTK_CALLER); \
        rtk_on_call_range(text, 1, RTK_READ, RTK_CALLER);   \
        return RTK_REAL(name)(text, end);                   \
    }

PARSES(float, strtof)
PARSES(double, strtod)
PARSES(long double, strtold)

// The header defines this one inline, so the shim names its own symbol.
double atof_shim(const char *text) __asm__("atof");

double atof_shim(const char *text) {
    rtk_libc_state_obey_locale(LC_NUMERIC, RTK_CALLER);
    rtk_on_call_range(text, 1, RTK_READ, RTK_CALLER);
    return RTK_REAL(atof)(text);
}

void rtk_scan_obeys_locale(const char *format, uintptr_t pc) {
    while (rtk_self && (format = strchr(format, '%'))) {
        format += 1 + strspn(format + 1, "0123456789$*'lL");
        if (!*format) return;
        if (strchr("aAeEfFgG", *format++)) return rtk_libc_state_obey_locale(LC_NUMERIC, pc);
    }
}

typedef int scanner(const char *text, const char *format, va_list arguments);

static int scan(scanner *real, const char *text, const char *format, va_list arguments,
                uintptr_t pc) {
    rtk_scan_obeys_locale(format, pc);
    rtk_on_call_range(text, 1, RTK_READ, pc);
    return RTK_SCAN(real, text, format, arguments, pc);
}

// libc has these functions for each C standard, as it has fscanf in stream_input.c.
#define SCANS(standard)                                                                     \
    scanner standard##vsscanf;                                                              \
    scanner standard##vsscanf_shim __asm__(#standard "vsscanf");                            \
    int standard##vsscanf_shim(const char *text, const char *format, va_list arguments) {   \
        return scan(RTK_REAL(standard##vsscanf), text, format, arguments, RTK_CALLER);      \
    }                                                                                       \
    int standard##sscanf_shim(const char *text, const char *format,                         \
                              ...) __asm__(#standard "sscanf");                             \
    int standard##sscanf_shim(const char *text, const char *format, ...) {                  \
        va_list arguments;                                                                  \
        va_start(arguments, format);                                                        \
        int count = scan(RTK_REAL(standard##vsscanf), text, format, arguments, RTK_CALLER); \
        va_end(arguments);                                                                  \
        return count;                                                                       \
    }

SCANS()
SCANS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
SCANS(__isoc23_)
#endif
