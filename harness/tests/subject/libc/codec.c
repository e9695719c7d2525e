// A library that is built without retake, for freed_in_library.c.
#define _GNU_SOURCE 1
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "codec.h"

long codec_call(const char *name, char *bytes, size_t size) {
    char own[64] = "own";
    if (!strcmp(name, "memcpy")) return *(char *)memcpy(own, bytes, size);
    if (!strcmp(name, "memset")) return (long)memset(bytes, 0, size);
    if (!strcmp(name, "memchr")) return (long)memchr(bytes, 0, size);
    if (!strcmp(name, "strlen")) return (long)strlen(bytes);
    if (!strcmp(name, "strncasecmp")) return strncasecmp(own, bytes, size);
    if (!strcmp(name, "snprintf")) return snprintf(own, sizeof own, "%d %.*s", 1, (int)size, bytes);
    if (!strcmp(name, "write")) return write(STDOUT_FILENO, bytes, size);
    if (!strcmp(name, "fread")) return (long)fread(bytes, 1, size, fmemopen(own, 3, "r"));
    return -1;
}
