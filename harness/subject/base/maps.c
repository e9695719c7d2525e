// maps.c: reads /proc/self/maps with no heap and no stdio.
#include "subject/base/maps.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "subject/base/memory.h"
#include "subject/base/system.h"

// `rest` is the mapping's line, from the space after its addresses.
typedef void line_reader(rtk_mapping *mapping, const char *rest, void *user);

static void read_line(const char *line, line_reader *read, void *user) {
    char *rest;
    rtk_mapping mapping = {.start = strtoul(line, &rest, 16)};
    mapping.end = strtoul(rest + 1, &rest, 16);
    mapping.has_file = !strstr(rest, " 00:00 0 ");
    read(&mapping, rest, user);
}

static void each_line(line_reader *read, void *user) {
    long maps = RTK_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char chunk[4096] = "", line[512] = "";
    size_t length = 0;
    for (long size; (size = RTK_SYSCALL(SYS_read, maps, chunk, sizeof chunk)) > 0;) {
        for (const char *at = chunk; at < chunk + size; at++) {
            if (length + 1 < sizeof line) line[length++] = (char)(*at == '\n' ? ' ' : *at);
            if (*at != '\n') continue;
            line[length] = '\0';
            read_line(line, read, user);
            length = 0;
        }
    }
    RTK_SYSCALL(SYS_close, maps);
}

static void visit_if_private(rtk_mapping *mapping, const char *rest, void *visit) {
    bool is_ours = mapping->end > RTK_HEAP && mapping->start < RTK_RESERVED_END;
    if (!is_ours && strncmp(rest, " rw-p", 5) == 0) ((void (*)(const rtk_mapping *))visit)(mapping);
}

typedef struct listed {
    rtk_mapping mapping;
    const struct listed *next;
} listed;

static const listed *frozen;

void rtk_maps_each_private(void (*visit)(const rtk_mapping *mapping)) {
    if (!frozen) each_line(visit_if_private, (void *)visit);
    for (const listed *at = frozen; at; at = at->next) visit(&at->mapping);
}

static void freeze(const rtk_mapping *mapping) {
    listed *fresh = rtk_memory_kept(sizeof *fresh);
    *fresh = (listed){*mapping, frozen};
    frozen = fresh;
}

void rtk_maps_freeze(void) {
    each_line(visit_if_private, (void *)freeze);
}

void rtk_maps_thaw(void) {
    frozen = NULL;
}

static void add_if_shared(rtk_mapping *mapping, const char *rest, void *bytes) {
    if (rest[2] == 'w' && rest[4] == 's') *(size_t *)bytes += mapping->end - mapping->start;
}

size_t rtk_maps_shared_bytes(void) {
    size_t bytes = 0;
    each_line(add_if_shared, &bytes);
    return bytes;
}

typedef struct question {
    uintptr_t address;
    rtk_sharing answer;
} question;

static void answer(rtk_mapping *mapping, const char *rest, void *user) {
    question *it = user;
    if (it->address < mapping->start || it->address >= mapping->end || rest[4] != 's') return;
    it->answer = strstr(rest, " (deleted)") ? RTK_SHARED : RTK_SHARED_BY_NAME;
}

rtk_sharing rtk_maps_sharing(uintptr_t address) {
    question it = {address, RTK_PRIVATE};
    each_line(answer, &it);
    return it.answer;
}
