// stream_input.c: the calls that read from a stream.
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

#include "subject/abi/libc/locales.h"
#include "subject/abi/libc/scanning.h"
#include "subject/abi/libc/streams.h"

#undef fread_unlocked

enum { LOCKED = RTK_USE_READ | RTK_AWAITS_INPUT, UNLOCKED = LOCKED | RTK_SKIPS_LOCK };

static void after_read(FILE *stream, bool found_nothing, const void *out, size_t size,
                       uintptr_t pc) {
    if (found_nothing) rtk_shared_files_found_nothing(rtk_self, rtk_stream_descriptor(stream));
    if (size) rtk_on_call_range(out, size, RTK_WRITE, pc);
}

// `from` is the stream. `result` is `nothing` at its end, and otherwise `size` bytes went to `out`.
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define READS(type, name, use, parameters, arguments, from, nothing, out, size)       \
    type name parameters;                                                             \
    type name parameters {                                                            \
        RTK_ON_STREAM(from, use);                                                     \
        type result = RTK_REAL(name) arguments;                                       \
        if (rtk_self)                                                                 \
            after_read(from, result == (nothing), result == (nothing) ? NULL : (out), \
                       result == (nothing) ? 0 : (size), RTK_CALLER);                 \
        return result;                                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define READS_ONE(type, name, use, nothing) \
    READS(type, name, use, (FILE * stream), (stream), stream, nothing, NULL, 0)
#define READS_LINE(name, use, parameters, arguments) \
    READS(char *, name, use, parameters, arguments, stream, NULL, line, strlen(line) + 1)
#define READS_ITEMS(name, use, parameters, arguments) \
    READS(size_t, name, use, parameters, arguments, stream, 0, items, size *result)
#define READS_ANY_LINE(name, parameters, arguments) \
    READS(ssize_t, name, LOCKED, parameters, arguments, stream, -1, *line, (size_t)result + 1)

READS_ONE(int, getc, LOCKED, EOF)
READS_ONE(int, fgetc, LOCKED, EOF)
READS_ONE(int, _IO_getc, LOCKED, EOF)
READS_ONE(int, getc_unlocked, UNLOCKED, EOF)
READS_ONE(int, fgetc_unlocked, UNLOCKED, EOF)
READS_ONE(int, __uflow, UNLOCKED, EOF) // An inlined getc_unlocked calls it to fill the buffer.
READS_ONE(wint_t, getwc, LOCKED | RTK_IS_WIDE, WEOF)
READS_ONE(wint_t, fgetwc, LOCKED | RTK_IS_WIDE, WEOF)
READS(int, getchar, LOCKED, (void), (), stdin, EOF, NULL, 0)

READS_LINE(fgets, LOCKED, (char *line, int size, FILE *stream), (line, size, stream))
READS_LINE(fgets_unlocked, UNLOCKED, (char *line, int size, FILE *stream), (line, size, stream))
READS_LINE(__fgets_chk, LOCKED, (char *line, size_t room, int size, FILE *stream),
           (line, room, size, stream))
READS_LINE(__fgets_unlocked_chk, UNLOCKED, (char *line, size_t room, int size, FILE *stream),
           (line, room, size, stream))
READS(wchar_t *, fgetws, LOCKED | RTK_IS_WIDE, (wchar_t * line, int size, FILE *stream),
      (line, size, stream), stream, NULL, line, (wcslen(line) + 1) * sizeof *line)

READS_ANY_LINE(getline, (char **line, size_t *room, FILE *stream), (line, room, stream))
READS_ANY_LINE(getdelim, (char **line, size_t *room, int last, FILE *stream),
               (line, room, last, stream))
READS_ANY_LINE(__getdelim, (char **line, size_t *room, int last, FILE *stream),
               (line, room, last, stream))

READS_ITEMS(fread, LOCKED, (void *items, size_t size, size_t count, FILE *stream),
            (items, size, count, stream))
READS_ITEMS(fread_unlocked, UNLOCKED, (void *items, size_t size, size_t count, FILE *stream),
            (items, size, count, stream))
READS_ITEMS(__fread_chk, LOCKED,
            (void *items, size_t room, size_t size, size_t count, FILE *stream),
            (items, room, size, count, stream))
READS_ITEMS(__fread_unlocked_chk, UNLOCKED,
            (void *items, size_t room, size_t size, size_t count, FILE *stream),
            (items, room, size, count, stream))

RTK_STREAM_CALL(int, ungetc, RTK_WRITES_OFFSET, (int byte, FILE *stream), (byte, stream))
RTK_STREAM_CALL(wint_t, ungetwc, RTK_WRITES_OFFSET, (wint_t letter, FILE *stream), (letter, stream))

typedef int scanner(FILE *stream, const char *format, va_list arguments);

static int scan(scanner *real, FILE *stream, const char *format, va_list arguments, uintptr_t pc) {
    rtk_scan_obeys_locale(format, pc);
    RTK_HOLDS_STREAM(rtk_self ? rtk_stream_enter(rtk_self, stream, LOCKED, pc)
                              : (rtk_stream_call){0});
    int result = RTK_SCAN(real, stream, format, arguments, pc);
    if (rtk_self) after_read(stream, result == EOF, NULL, 0, pc);
    return result;
}

#define SCANS_LIST(standard, name, from, ...)                                           \
    int standard##name##_shim(__VA_ARGS__, va_list arguments) __asm__(#standard #name); \
    int standard##name##_shim(__VA_ARGS__, va_list arguments) {                         \
        return scan(RTK_REAL(standard##vfscanf), from, format, arguments, RTK_CALLER);  \
    }
#define SCANS_REST(standard, name, from, ...)                                                \
    int standard##name##_shim(__VA_ARGS__, ...) __asm__(#standard #name);                    \
    int standard##name##_shim(__VA_ARGS__, ...) {                                            \
        va_list arguments;                                                                   \
        va_start(arguments, format);                                                         \
        int result = scan(RTK_REAL(standard##vfscanf), from, format, arguments, RTK_CALLER); \
        va_end(arguments);                                                                   \
        return result;                                                                       \
    }
// libc has these functions for each C standard, and its header renames the plain ones. So each shim
// names its own symbol.
#define SCANS(standard)                                                     \
    scanner standard##vfscanf;                                              \
    SCANS_LIST(standard, vfscanf, stream, FILE *stream, const char *format) \
    SCANS_LIST(standard, vscanf, stdin, const char *format)                 \
    SCANS_REST(standard, fscanf, stream, FILE *stream, const char *format)  \
    SCANS_REST(standard, scanf, stdin, const char *format)

SCANS()
SCANS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
SCANS(__isoc23_)
#endif
