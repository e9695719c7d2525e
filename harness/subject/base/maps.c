// maps.c: reads /proc/self/maps with no heap and no stdio.
#include "subject/base/maps.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "subject/base/memory.h"
#include "subject/base/system.h"

static void read_line(const char *line, void (*visit)(const rtk_mapping *)) {
    char *rest;
    rtk_mapping mapping = {.start = strtoul(line, &rest, 16)};
    mapping.end = strtoul(rest + 1, &rest, 16);
    mapping.has_file = !strstr(rest, " 00:00 0 ");
    bool is_ours = mapping.end > RTK_HEAP && mapping.start < RTK_RESERVED_END;
    if (!is_ours && strncmp(rest, " rw-p", 5) == 0) visit(&mapping);
}

void rtk_maps_each_private(void (*visit)(const rtk_mapping *mapping)) {
    long maps = RTK_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char chunk[4096] = "", line[128] = "";
    size_t length = 0;
    for (long size; (size = RTK_SYSCALL(SYS_read, maps, chunk, sizeof chunk)) > 0;) {
        for (const char *at = chunk; at < chunk + size; at++) {
            if (length + 1 < sizeof line) line[length++] = (char)(*at == '\n' ? ' ' : *at);
            if (*at != '\n') continue;
            line[length] = '\0';
            read_line(line, visit);
            length = 0;
        }
    }
    RTK_SYSCALL(SYS_close, maps);
}
