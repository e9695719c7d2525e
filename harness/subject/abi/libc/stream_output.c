// stream_output.c: the calls that write to a stream.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "subject/abi/libc/printing.h"
#include "subject/abi/libc/streams.h"
#include "subject/model/output.h"

#undef fwrite_unlocked

enum { LOCKED = RTK_USE_WRITE, UNLOCKED = RTK_USE_WRITE | RTK_SKIPS_LOCK };
enum { USUAL_BUFFER = 4096 };

#define SHOWS_TEXT(text, size) rtk_output_text(text, size, RTK_CALLER)
#define SHOWS_BYTES(bytes, size) rtk_output_bytes(bytes, size, RTK_CALLER)
#define SHOWS_LETTER(...) SHOWS_TEXT(&letter, sizeof letter)
#define SHOWS_CHAR(...) SHOWS_TEXT(&(char){(char)byte}, 1)
// Only in a file may the byte be a part of a struct.
#define SHOWS_BYTE(...) \
    (stream == stdout || stream == stderr ? SHOWS_CHAR() : SHOWS_BYTES(&(char){(char)byte}, 1))

// Each of those has a form that gives the very bytes that are printed, for a run that is compared.
#define COMPARES(to, bytes, size) \
    rtk_output_compare(rtk_stream_descriptor(to), bytes, size, RTK_CALLER)
#define AS_SHOWS_BYTES COMPARES
#define AS_SHOWS_TEXT(to, text, size) COMPARES(to, text, (size) - sizeof *(text))
#define AS_SHOWS_LETTER(to, ...) COMPARES(to, &letter, letter < 0x80 ? 1 : sizeof letter)
#define AS_SHOWS_CHAR(to, ...) COMPARES(to, &(char){(char)byte}, 1)
#define AS_SHOWS_BYTE AS_SHOWS_CHAR
#define SHOWS_LINE SHOWS_TEXT
#define AS_SHOWS_LINE(to, text, size) (AS_SHOWS_TEXT(to, text, size), COMPARES(to, "\n", 1))

// `to` is the stream, and the call reads `size` bytes of `bytes`.
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define WRITES(type, name, use, parameters, arguments, to, bytes, size, shows)      \
    type name parameters;                                                           \
    type name parameters {                                                          \
        size_t length = rtk_self ? (size) : 0;                                      \
        if (length) rtk_on_call_range(bytes, length, RTK_READ, RTK_CALLER);         \
        if (rtk_output_is_watched()) shows(bytes, size);                            \
        RTK_ON_STREAM(to, (use) | (length >= USUAL_BUFFER ? RTK_SKIPS_BUFFER : 0)); \
        if (rtk_output_is_compared()) AS_##shows(to, bytes, size);                  \
        return RTK_REAL(name) arguments;                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define WRITES_BYTE(name, use) \
    WRITES(int, name, use, (int byte, FILE *stream), (byte, stream), stream, NULL, 0, SHOWS_BYTE)
#define WRITES_WIDE(name)                                                                         \
    WRITES(wint_t, name, LOCKED | RTK_IS_WIDE, (wchar_t letter, FILE * stream), (letter, stream), \
           stream, NULL, 0, SHOWS_LETTER)
#define WRITES_TEXT(name, use)                                                             \
    WRITES(int, name, use, (const char *text, FILE *stream), (text, stream), stream, text, \
           strlen(text) + 1, SHOWS_TEXT)
#define WRITES_ITEMS(name, use)                                                             \
    WRITES(size_t, name, use, (const void *items, size_t size, size_t count, FILE *stream), \
           (items, size, count, stream), stream, items, size *count, SHOWS_BYTES)

WRITES_BYTE(putc, LOCKED)
WRITES_BYTE(fputc, LOCKED)
WRITES_BYTE(_IO_putc, LOCKED)
WRITES_BYTE(putc_unlocked, UNLOCKED)
WRITES_BYTE(fputc_unlocked, UNLOCKED)
WRITES_WIDE(putwc)
WRITES_WIDE(fputwc)
WRITES_TEXT(fputs, LOCKED)
WRITES_TEXT(fputs_unlocked, UNLOCKED)
WRITES_ITEMS(fwrite, LOCKED)
WRITES_ITEMS(fwrite_unlocked, UNLOCKED)
WRITES(int, putchar, LOCKED, (int byte), (byte), stdout, NULL, 0, SHOWS_CHAR)
WRITES(int, puts, LOCKED, (const char *text), (text), stdout, text, strlen(text) + 1, SHOWS_LINE)
WRITES(int, fputws, LOCKED | RTK_IS_WIDE, (const wchar_t *text, FILE *stream), (text, stream),
       stream, text, (wcslen(text) + 1) * sizeof *text, SHOWS_TEXT)
// An inlined putc_unlocked calls this when the buffer is full.
RTK_STREAM_CALL(int, __overflow, UNLOCKED, (FILE * stream, int byte), (stream, byte))

// `retake cc` undefines _FORTIFY_SOURCE, but other code calls the forms that have a `level`. With
// a level of 0 they are the plain ones.
int __vfprintf_chk(FILE *stream, int level, const char *format, va_list arguments);
int __vfwprintf_chk(FILE *stream, int level, const wchar_t *format, va_list arguments);
int __vdprintf_chk(int descriptor, int level, const char *format, va_list arguments);
int __vasprintf_chk(char **out, int level, const char *format, va_list arguments);

static int print(FILE *stream, int level, const char *format, va_list arguments, uintptr_t pc) {
    rtk_read_format(format, arguments, pc);
    rtk_output_format(format, arguments, pc);
    RTK_HOLDS_STREAM(rtk_self ? rtk_stream_enter(rtk_self, stream, LOCKED, pc)
                              : (rtk_stream_call){0});
    if (rtk_output_is_compared())
        rtk_output_compare_format(rtk_stream_descriptor(stream), format, arguments, pc);
    return RTK_REAL(__vfprintf_chk)(stream, level, format, arguments);
}

static int print_wide(FILE *stream, int level, const wchar_t *format, va_list arguments,
                      uintptr_t pc) {
    RTK_HOLDS_STREAM(rtk_self ? rtk_stream_enter(rtk_self, stream, LOCKED | RTK_IS_WIDE, pc)
                              : (rtk_stream_call){0});
    return RTK_REAL(__vfwprintf_chk)(stream, level, format, arguments);
}

// libc would write unseen, and the descriptor may be a pipe.
static int print_to_descriptor(int descriptor, int level, const char *format, va_list arguments,
                               uintptr_t pc) {
    if (!rtk_self) return RTK_REAL(__vdprintf_chk)(descriptor, level, format, arguments);
    rtk_read_format(format, arguments, pc);
    char *text;
    int length = __vasprintf_chk(&text, level, format, arguments);
    if (length < 0) return length;
    ssize_t written = 0;
    for (int done = 0; done < length && written >= 0; done += (int)written)
        written = write(descriptor, text + done, (size_t)(length - done));
    free(text);
    return written < 0 ? -1 : length;
}

// Defines the form that takes a va_list, and the form that takes `...`.
#define PRINTS(name, list_name, function, to, level, ...)                \
    int list_name(__VA_ARGS__, va_list arguments);                       \
    int list_name(__VA_ARGS__, va_list arguments) {                      \
        return function(to, level, format, arguments, RTK_CALLER);       \
    }                                                                    \
    int name(__VA_ARGS__, ...);                                          \
    int name(__VA_ARGS__, ...) {                                         \
        va_list arguments;                                               \
        va_start(arguments, format);                                     \
        int length = function(to, level, format, arguments, RTK_CALLER); \
        va_end(arguments);                                               \
        return length;                                                   \
    }

PRINTS(printf, vprintf, print, stdout, 0, const char *format)
PRINTS(fprintf, vfprintf, print, stream, 0, FILE *stream, const char *format)
PRINTS(fwprintf, vfwprintf, print_wide, stream, 0, FILE *stream, const wchar_t *format)
PRINTS(dprintf, vdprintf, print_to_descriptor, descriptor, 0, int descriptor, const char *format)
PRINTS(__printf_chk, __vprintf_chk, print, stdout, level, int level, const char *format)
PRINTS(__fprintf_chk, __vfprintf_chk, print, stream, level, FILE *stream, int level,
       const char *format)
PRINTS(__fwprintf_chk, __vfwprintf_chk, print_wide, stream, level, FILE *stream, int level,
       const wchar_t *format)
PRINTS(__dprintf_chk, __vdprintf_chk, print_to_descriptor, descriptor, level, int descriptor,
       int level, const char *format)
