// strings.c: the accesses that libc's memory and string functions make for instrumented code.
//
// The linker sends the program's own calls here (--wrap), and those of its static libraries. Shared
// libraries go to library_strings.c.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "subject/abi/shim.h"
#include "subject/model/allocators/observed.h"
#include "subject/model/heap.h"

#define JUDGED (rtk_self != NULL)
#define READS(address, size) rtk_on_call_range(address, size, RTK_READ, RTK_CALLER)
#define WRITES(address, size) rtk_on_call_range(address, size, RTK_WRITE, RTK_CALLER)

// With its zero byte, if that comes within the limit.
static size_t span_of(const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    return length + (length < limit);
}

static size_t compared_span(const char *a, const char *b, size_t limit) {
    size_t same = 0;
    while (same < limit && a[same] && a[same] == b[same]) same++;
    return same + (same < limit);
}

#define COPIES(name, real, ...)                                                   \
    void *__wrap_##name(void *to, const void *from, size_t size, ##__VA_ARGS__) { \
        if (JUDGED) READS(from, size), WRITES(to, size);                          \
        return real;                                                              \
    }

COPIES(memcpy, memcpy(to, from, size))
COPIES(memmove, memmove(to, from, size))
COPIES(__memcpy_chk, __builtin___memcpy_chk(to, from, size, room), size_t room)
COPIES(__memmove_chk, __builtin___memmove_chk(to, from, size, room), size_t room)

void *__wrap_memset(void *to, int byte, size_t size) {
    if (JUDGED) WRITES(to, size);
    return memset(to, byte, size);
}

void *__wrap___memset_chk(void *to, int byte, size_t size, size_t room) {
    if (JUDGED) WRITES(to, size);
    return __builtin___memset_chk(to, byte, size, room);
}

// From version 16, clang calls these for the copies and fills that it makes itself, as of a struct.
void *__tsan_memcpy(void *to, const void *from, size_t size)
    __attribute__((alias("__wrap_memcpy")));
void *__tsan_memmove(void *to, const void *from, size_t size)
    __attribute__((alias("__wrap_memmove")));
void *__tsan_memset(void *to, int byte, size_t size) __attribute__((alias("__wrap_memset")));

void __wrap_bzero(void *to, size_t size) {
    if (JUDGED) WRITES(to, size);
    memset(to, 0, size);
}

int __wrap_memcmp(const void *a, const void *b, size_t size) {
    if (JUDGED) READS(a, size), READS(b, size);
    return memcmp(a, b, size);
}

int __wrap_bcmp(const void *a, const void *b, size_t size) __attribute__((alias("__wrap_memcmp")));

void *__wrap_memchr(const void *bytes, int byte, size_t size) {
    char *found = memchr(bytes, byte, size);
    if (JUDGED) READS(bytes, found ? (size_t)(found - (const char *)bytes) + 1 : size);
    return found;
}

size_t __wrap_strlen(const char *text) {
    if (JUDGED) READS(text, strlen(text) + 1);
    return strlen(text);
}

size_t __wrap_strnlen(const char *text, size_t limit) {
    if (JUDGED) READS(text, span_of(text, limit));
    return strnlen(text, limit);
}

int __wrap_strcmp(const char *a, const char *b) {
    if (JUDGED) READS(a, compared_span(a, b, SIZE_MAX)), READS(b, compared_span(a, b, SIZE_MAX));
    return strcmp(a, b);
}

int __wrap_strncmp(const char *a, const char *b, size_t limit) {
    if (JUDGED) READS(a, compared_span(a, b, limit)), READS(b, compared_span(a, b, limit));
    return strncmp(a, b, limit);
}

char *__wrap_strchr(const char *text, int byte) {
    if (JUDGED) READS(text, (size_t)(strchrnul(text, byte) - text) + 1);
    return strchr(text, byte);
}

char *__wrap_strrchr(const char *text, int byte) {
    if (JUDGED) READS(text, strlen(text) + 1);
    return strrchr(text, byte);
}

char *__wrap_strstr(const char *text, const char *part) {
    char *found = strstr(text, part);
    if (JUDGED) {
        READS(text, found ? (size_t)(found - text) + strlen(part) : strlen(text) + 1);
        READS(part, strlen(part) + 1);
    }
    return found;
}

#define COPIES_TEXT(name, target, real, ...)                                         \
    char *__wrap_##name(char *to, const char *from, ##__VA_ARGS__) {                 \
        if (JUDGED) READS(from, strlen(from) + 1), WRITES(target, strlen(from) + 1); \
        return real;                                                                 \
    }

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy): the program asked for these.
COPIES_TEXT(strcpy, to, strcpy(to, from))
COPIES_TEXT(stpcpy, to, stpcpy(to, from))
COPIES_TEXT(strcat, to + strlen(to), strcat(to, from))
COPIES_TEXT(__strcpy_chk, to, __builtin___strcpy_chk(to, from, room), size_t room)
COPIES_TEXT(__stpcpy_chk, to, __builtin___stpcpy_chk(to, from, room), size_t room)
COPIES_TEXT(__strcat_chk, to + strlen(to), __builtin___strcat_chk(to, from, room), size_t room)
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)

char *__wrap_strncpy(char *to, const char *from, size_t size) {
    if (JUDGED) READS(from, span_of(from, size)), WRITES(to, size);
    return strncpy(to, from, size);
}

char *__wrap___strncpy_chk(char *to, const char *from, size_t size, size_t room) {
    if (JUDGED) READS(from, span_of(from, size)), WRITES(to, size);
    return __builtin___strncpy_chk(to, from, size, room);
}

#if __GLIBC_PREREQ(2, 38)
size_t __strlcpy_chk(char *to, const char *from, size_t size, size_t room);
size_t __strlcat_chk(char *to, const char *from, size_t size, size_t room);

// `kept` is how many bytes at the start of the target stay as they are.
#define COPIES_WITHIN(name, kept, real, ...)                                       \
    size_t __wrap_##name(char *to, const char *from, size_t size, ##__VA_ARGS__) { \
        if (JUDGED) {                                                              \
            size_t start = kept;                                                   \
            READS(from, strlen(from) + 1), READS(to, start);                       \
            WRITES(to + start, span_of(from, size - start));                       \
        }                                                                          \
        return real;                                                               \
    }

COPIES_WITHIN(strlcpy, 0, strlcpy(to, from, size))
COPIES_WITHIN(strlcat, strnlen(to, size), strlcat(to, from, size))
COPIES_WITHIN(__strlcpy_chk, 0, __strlcpy_chk(to, from, size, room), size_t room)
COPIES_WITHIN(__strlcat_chk, strnlen(to, size), __strlcat_chk(to, from, size, room), size_t room)
#endif

// The copy is the program's own block, which it can leak.
static char *duplicate(const char *text, size_t limit, uintptr_t pc) {
#ifndef RTK_IDLE_HOOKS
    if (rtk_self) {
        rtk_on_call_range(text, span_of(text, limit), RTK_READ, pc);
        size_t length = strnlen(text, limit);
        if (rtk_replaced.malloc) rtk_allocator_call_for(pc);
        char *copy = rtk_replaced.malloc ? malloc(length + 1) : rtk_allocate(length + 1, 1, pc);
        if (!copy) return NULL;
        memcpy(copy, text, length);
        copy[length] = '\0';
        return copy;
    }
#endif
    (void)pc;
    return strndup(text, limit);
}

char *__wrap_strdup(const char *text) {
    return duplicate(text, strlen(text) + 1, RTK_CALLER);
}

char *__wrap_strndup(const char *text, size_t limit) {
    return duplicate(text, limit, RTK_CALLER);
}
