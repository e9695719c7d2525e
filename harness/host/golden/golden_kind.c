// golden_kind.c: goes by a file's opening lines, so that a damaged golden is still known for one.
#include "host/golden/golden_kind.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "host/golden/golden.h"

enum { HEAD_BYTES = 64 << 10 };

// Keeps only ASCII other than zero, which drops a byte-order mark and undoes UTF-16.
static bool read_head(const char *path, char *head) {
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    size_t size = 0, read = 0;
    for (int c; read++ < HEAD_BYTES && (c = getc(file)) != EOF;)
        if (c && c < 0x80) head[size++] = (char)c;
    head[size] = '\0';
    fclose(file);
    return true;
}

static bool starts(const char *line, const char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

// 0 unless the header comes first, after only comments or the start of a merge conflict.
static unsigned long long format_of(const char *line) {
    for (;; line = strchrnul(line, '\n')) {
        while (isspace((unsigned char)*line)) line++;
        if (*line != '#' && !starts(line, "<<<<<<<") && !starts(line, "=======")) break;
    }
    char digits[32];
    return sscanf(line, "retake golden %31[0-9]", digits) == 1 ? strtoull(digits, NULL, 10) : 0;
}

rtk_golden_kind rtk_golden_kind_of(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) return errno == ENOENT ? RTK_KIND_NOTHING : RTK_KIND_OTHER_FILE;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return RTK_KIND_OTHER_FILE;
    if (status.st_size == 0) return RTK_KIND_NOTHING;

    char head[HEAD_BYTES + 1] = "";
    unsigned long long format = read_head(path, head) ? format_of(head) : 0;
    if (!format) return RTK_KIND_OTHER_FILE;
    if (format > RTK_GOLDEN_FORMAT) return RTK_KIND_NEWER;
    return strstr(head, RTK_GOLDEN_PROGRAM_MARK) ? RTK_KIND_MARKED : RTK_KIND_UNMARKED;
}
