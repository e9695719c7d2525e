// more_strings.c: as strings.c, for the less common string functions, the wide ones, and those that
// give a result through a pointer.
#include <math.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

#include "subject/abi/shim.h"

#define READS(address, count) \
    rtk_on_call_range(address, (count) * sizeof *(address), RTK_READ, RTK_CALLER)
#define WRITES(address, count) \
    rtk_on_call_range(address, (count) * sizeof *(address), RTK_WRITE, RTK_CALLER)
#define READS_TEXT(text) READS(text, strlen(text) + 1)

// The accesses are judged before the call, since an overflow may leave nothing to report it with.
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define WRAPS(type, name, parameters, arguments, ...) \
    type __wrap_##name parameters {                   \
        if (rtk_self) __VA_ARGS__;                    \
        return name arguments;                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

// With the zero after the text, if that comes within the limit.
static size_t with_end(size_t length, size_t limit) {
    return length + (length < limit);
}

static size_t span_up_to(const char *bytes, int last, size_t limit) {
    const char *found = memchr(bytes, last, limit);
    return found ? (size_t)(found - bytes) + 1 : limit;
}

static size_t span_ignoring_case(const char *a, const char *b, size_t limit) {
    size_t same = 0;
    while (same < limit && a[same] && strncasecmp(a + same, b + same, 1) == 0) same++;
    return with_end(same, limit);
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.*): the program asked for these.
WRAPS(char *, strncat, (char *to, const char *from, size_t size), (to, from, size),
      READS(from, with_end(strnlen(from, size), size)),
      WRITES(to + strlen(to), strnlen(from, size) + 1))
WRAPS(char *, stpncpy, (char *to, const char *from, size_t size), (to, from, size),
      READS(from, with_end(strnlen(from, size), size)), WRITES(to, size))
WRAPS(void *, mempcpy, (char *to, const char *from, size_t size), (to, from, size),
      READS(from, size), WRITES(to, size))
WRAPS(void *, memccpy, (char *to, const char *from, int last, size_t size), (to, from, last, size),
      READS(from, span_up_to(from, last, size)), WRITES(to, span_up_to(from, last, size)))

WRAPS(int, strcasecmp, (const char *a, const char *b), (a, b),
      READS(a, span_ignoring_case(a, b, SIZE_MAX)), READS(b, span_ignoring_case(a, b, SIZE_MAX)))
WRAPS(int, strncasecmp, (const char *a, const char *b, size_t size), (a, b, size),
      READS(a, span_ignoring_case(a, b, size)), READS(b, span_ignoring_case(a, b, size)))
WRAPS(size_t, strspn, (const char *text, const char *set), (text, set),
      READS(text, strspn(text, set) + 1), READS_TEXT(set))
WRAPS(size_t, strcspn, (const char *text, const char *set), (text, set),
      READS(text, strcspn(text, set) + 1), READS_TEXT(set))
WRAPS(char *, strpbrk, (const char *text, const char *set), (text, set),
      READS(text, strcspn(text, set) + 1), READS_TEXT(set))

WRAPS(size_t, wcslen, (const wchar_t *text), (text), READS(text, wcslen(text) + 1))
WRAPS(wchar_t *, wcscpy, (wchar_t * to, const wchar_t *from), (to, from),
      READS(from, wcslen(from) + 1), WRITES(to, wcslen(from) + 1))
WRAPS(wchar_t *, wcscat, (wchar_t * to, const wchar_t *from), (to, from),
      READS(from, wcslen(from) + 1), WRITES(to + wcslen(to), wcslen(from) + 1))
WRAPS(wchar_t *, wcsncpy, (wchar_t * to, const wchar_t *from, size_t count), (to, from, count),
      READS(from, with_end(wcsnlen(from, count), count)), WRITES(to, count))
WRAPS(wchar_t *, wmemcpy, (wchar_t * to, const wchar_t *from, size_t count), (to, from, count),
      READS(from, count), WRITES(to, count))
WRAPS(wchar_t *, wmemmove, (wchar_t * to, const wchar_t *from, size_t count), (to, from, count),
      READS(from, count), WRITES(to, count))
WRAPS(wchar_t *, wmemset, (wchar_t * to, wchar_t letter, size_t count), (to, letter, count),
      WRITES(to, count))
// NOLINTEND(clang-analyzer-security.insecureAPI.*)

WRAPS(double, frexp, (double value, int *exponent), (value, exponent), WRITES(exponent, 1))
WRAPS(float, frexpf, (float value, int *exponent), (value, exponent), WRITES(exponent, 1))
WRAPS(double, modf, (double value, double *whole), (value, whole), WRITES(whole, 1))
WRAPS(float, modff, (float value, float *whole), (value, whole), WRITES(whole, 1))
