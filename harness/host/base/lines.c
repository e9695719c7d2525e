// lines.c: reads no further than the line that is wanted.
#include "host/base/lines.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Closes the file, which may be NULL.
static const char *line_of(FILE *file, uint32_t number, rtk_arena *arena) {
    if (!file) return "";
    char *line = NULL;
    size_t capacity = 0;
    uint32_t count = 0;
    while (count < number && getline(&line, &capacity, file) >= 0) count++;
    const char *kept =
        line && count == number ? rtk_arena_copy(arena, line, strcspn(line, "\r\n")) : "";
    free(line);
    fclose(file);
    return kept;
}

const char *rtk_line_of_file(const char *path, uint32_t number, rtk_arena *arena) {
    // A program read from a pipe has a source such as /dev/stdin, which must be left alone.
    struct stat status;
    bool is_regular = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return line_of(is_regular ? fopen(path, "re") : NULL, number, arena);
}

const char *rtk_line_of_text(const char *text, uint32_t number, rtk_arena *arena) {
    return line_of(fmemopen((void *)text, strlen(text), "r"), number, arena);
}
