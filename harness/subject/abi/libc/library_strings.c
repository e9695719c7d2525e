// library_strings.c: libc's memory and string functions, as shared libraries call them.
//
// The linker sends the program's own calls to strings.c, and retake's calls of the same names are
// renamed to get past that. This file is linked in after the renaming, so that the executable
// defines the plain names, and every library binds to them.
//
// Those calls of retake's end up here too, and are passed on at once. No shim measures a string.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

#include "subject/abi/libc/printing.h"
#include "subject/abi/shim.h"
#include "subject/model/output.h"

#define READS(address, size) rtk_on_library_range(address, size, RTK_READ, RTK_CALLER)
#define WRITES(address, size) rtk_on_library_range(address, size, RTK_WRITE, RTK_CALLER)
#define TEXT SIZE_MAX // As a size: up to the zero byte.

// libc's headers rename some of these functions, so each shim names its own symbol.
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define SHIM(type, name, parameters, arguments, ...) \
    type(name) parameters;                           \
    type name##_shim parameters __asm__(#name);      \
    type name##_shim parameters {                    \
        if (!rtk_is_own_code(RTK_CALLER)) {          \
            __VA_ARGS__;                             \
        }                                            \
        return RTK_REAL(name) arguments;             \
    }
#define LIST(...) __VA_ARGS__
// With the form that _FORTIFY_SOURCE calls, as most of a distribution's libraries do.
#define FORTIFIED(type, name, parameters, arguments, ...) \
    SHIM(type, name, parameters, arguments, __VA_ARGS__)  \
    SHIM(type, __##name##_chk, (LIST parameters, size_t room), (LIST arguments, room), __VA_ARGS__)

#define COPIES(name, unit)                                                                \
    FORTIFIED(unit *, name, (unit * to, const unit *from, size_t size), (to, from, size), \
              READS(from, size), WRITES(to, size))
#define COPIES_BYTES(name)                                                               \
    FORTIFIED(void *, name, (void *to, const void *from, size_t size), (to, from, size), \
              READS(from, size), WRITES(to, size);                                       \
              if (rtk_output_is_watched()) rtk_output_copy(from, size, RTK_CALLER))
#define COPIES_TEXT(name, unit)                                                           \
    FORTIFIED(unit *, name, (unit * to, const unit *from), (to, from), READS(from, TEXT), \
              WRITES(to, TEXT))
#define COMPARES(name, unit)                                                                   \
    SHIM(int, name, (const unit *a, const unit *b, size_t size), (a, b, size), READS(a, size), \
         READS(b, size))
#define READS_TWO_TEXTS(type, name, unit) \
    SHIM(type, name, (const unit *a, const unit *b), (a, b), READS(a, TEXT), READS(b, TEXT))
#define READS_TEXT(type, name, unit) SHIM(type, name, (const unit *text), (text), READS(text, TEXT))
#define READS_AT_MOST(type, name, unit) \
    SHIM(type, name, (const unit *text, size_t size), (text, size), READS(text, size))
#define FINDS_BYTE(name)                                                                \
    SHIM(void *, name, (const void *bytes, int byte, size_t size), (bytes, byte, size), \
         READS(bytes, size))
#define FINDS_LETTER(name) \
    SHIM(char *, name, (const char *text, int letter), (text, letter), READS(text, TEXT))
#define PARSES(type, name) \
    SHIM(type, name, (const char *text, char **end, int base), (text, end, base), READS(text, TEXT))
// NOLINTEND(bugprone-macro-parentheses)

COPIES_BYTES(memcpy)
COPIES_BYTES(memmove)
COPIES(mempcpy, void)
COPIES(strncpy, char)
COPIES(stpncpy, char)
COPIES(strncat, char)
COPIES(wmemcpy, wchar_t)
COPIES(wmemmove, wchar_t)
COPIES(wcsncpy, wchar_t)
COPIES_TEXT(strcpy, char)
COPIES_TEXT(stpcpy, char)
COPIES_TEXT(strcat, char)
COPIES_TEXT(wcscpy, wchar_t)
FORTIFIED(void *, memset, (void *to, int byte, size_t size), (to, byte, size), WRITES(to, size))

COMPARES(memcmp, void)
COMPARES(bcmp, void)
COMPARES(strncmp, char)
COMPARES(strncasecmp, char)
COMPARES(wmemcmp, wchar_t)
READS_TWO_TEXTS(int, strcmp, char)
READS_TWO_TEXTS(int, strcasecmp, char)
READS_TWO_TEXTS(int, wcscmp, wchar_t)
READS_TWO_TEXTS(char *, strstr, char)
READS_TWO_TEXTS(char *, strcasestr, char)
READS_TWO_TEXTS(char *, strpbrk, char)
READS_TWO_TEXTS(size_t, strspn, char)
READS_TWO_TEXTS(size_t, strcspn, char)

READS_TEXT(size_t, strlen, char)
READS_TEXT(size_t, wcslen, wchar_t)
READS_TEXT(char *, strdup, char)
READS_TEXT(int, atoi, char)
READS_TEXT(long, atol, char)
READS_AT_MOST(size_t, strnlen, char)
READS_AT_MOST(char *, strndup, char)
FINDS_BYTE(memchr)
FINDS_BYTE(memrchr)
FINDS_LETTER(strchr)
FINDS_LETTER(strrchr)
FINDS_LETTER(strchrnul)
SHIM(void *, memmem, (const void *bytes, size_t size, const void *part, size_t part_size),
     (bytes, size, part, part_size), READS(bytes, part_size ? size : 0), READS(part, part_size))

PARSES(long, strtol)
PARSES(unsigned long, strtoul)
PARSES(long long, strtoll)
PARSES(unsigned long long, strtoull)

#if __GLIBC_PREREQ(2, 38)
PARSES(long, __isoc23_strtol)
PARSES(unsigned long, __isoc23_strtoul)
PARSES(long long, __isoc23_strtoll)
PARSES(unsigned long long, __isoc23_strtoull)
FORTIFIED(size_t, strlcpy, (char *to, const char *from, size_t size), (to, from, size),
          READS(from, TEXT), WRITES(to, size))
FORTIFIED(size_t, strlcat, (char *to, const char *from, size_t size), (to, from, size),
          READS(from, TEXT), WRITES(to, size))
#endif

static void before_print(char *out, size_t size, const char *format, va_list arguments,
                         uintptr_t pc) {
    if (rtk_is_own_code(pc)) return; // Such as printing.c, which has seen to the call already.
    rtk_read_format(format, arguments, pc);
    rtk_on_library_range(out, size, RTK_WRITE, pc);
}

// Defines the form that takes a va_list, and the form that takes `...`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PRINTS(name, list_name, size, parameters, names)                                \
    SHIM(int, list_name, (LIST parameters, va_list arguments), (LIST names, arguments), \
         before_print(out, size, format, arguments, RTK_CALLER))                        \
    int name##_shim(LIST parameters, ...) __asm__(#name);                               \
    int name##_shim(LIST parameters, ...) {                                             \
        va_list arguments;                                                              \
        va_start(arguments, format);                                                    \
        before_print(out, size, format, arguments, RTK_CALLER);                         \
        int length = RTK_REAL(list_name)(LIST names, arguments);                        \
        va_end(arguments);                                                              \
        return length;                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

PRINTS(sprintf, vsprintf, TEXT, (char *out, const char *format), (out, format))
PRINTS(snprintf, vsnprintf, size, (char *out, size_t size, const char *format), (out, size, format))
PRINTS(__sprintf_chk, __vsprintf_chk, TEXT, (char *out, int level, size_t room, const char *format),
       (out, level, room, format))
PRINTS(__snprintf_chk, __vsnprintf_chk, size,
       (char *out, size_t size, int level, size_t room, const char *format),
       (out, size, level, room, format))
