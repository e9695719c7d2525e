// jemalloc.c: stands in for jemalloc's own interface.
#include <string.h>

#include "subject/abi/allocators/functions.h"
#include "subject/abi/shim.h"
#include "subject/base/format.h"
#include "subject/model/heap.h"

static bool starts(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

// False if retake has no answer.
static bool read_setting(const char *name, uint64_t *out) {
    static uint64_t handles;
    *out = 0;
    if (!strcmp(name, "arenas.create") || !strcmp(name, "tcache.create"))
        *out = ++handles;
    else if (!strcmp(name, "arenas.narenas") || !strcmp(name, "epoch"))
        *out = 1;
    else if (!strcmp(name, "version"))
        *out = (uintptr_t) "5.3.0-0-retake";
    else if (rtk_self && (!strcmp(name, "stats.allocated") || !strcmp(name, "stats.active") ||
                          !strcmp(name, "stats.resident") || !strcmp(name, "stats.mapped")))
        *out = rtk_heap_count_bytes().live;
    else
        return !strcmp(name, "background_thread") || !strcmp(name, "thread.arena") ||
               !strcmp(name, "thread.tcache.enabled") || !strcmp(name, "opt.prof") ||
               !strcmp(name, "prof.active") || starts(name, "config.");
    return true;
}

// Tuning changes nothing that a program can see, unless it hands over memory or drops blocks.
static bool can_be_ignored(const char *name, bool writes) {
    const char *last = strrchr(name, '.');
    if (!starts(name, "arena")) return true;
    return !(writes && !strcmp(name, "arenas.create")) &&
           (!last || (strcmp(last, ".reset") != 0 && strcmp(last, ".destroy") != 0 &&
                      strcmp(last, ".extent_hooks") != 0));
}

static uintptr_t refuse(const char *call) {
    if (rtk_self) rtk_refuse_call(call, "retake's heap, which stands in for jemalloc, lacks that");
    return ENOENT;
}

static uintptr_t control(const rtk_unpacked *it) {
    const uintptr_t *words = it->call.arguments->words;
    const char *name = (const char *)words[0];
    void *old = (void *)words[1];
    const size_t *size = (const size_t *)words[2];
    uint64_t value = 0;
    if (!can_be_ignored(name, words[3]) || (old && size && !read_setting(name, &value))) {
        char call[RTK_MAX_NAME];
        rtk_format(call, sizeof call, "mallctl(\"%s\")", name);
        return refuse(call);
    }
    if (old && size && *size > sizeof value) return EINVAL;
    if (old && size) memcpy(old, &value, *size);
    return 0;
}

static uintptr_t control_by_number(const rtk_unpacked *it) {
    (void)it;
    return refuse("mallctlbymib");
}

const rtk_allocator_row rtk_jemalloc_rows[] = {
    {"mallocx", .parameters = "sf"},
    {"rallocx", .parameters = "psf"},
    {"xallocx", "p", .action = RTK_MEASURES}, // It may decline to resize.
    {"sallocx", "p", .action = RTK_MEASURES},
    {"dallocx", "p", .action = RTK_FREES},
    {"sdallocx", "pz", .action = RTK_FREES},
    {"nallocx", "s", .stand_in = rtk_stand_in_for_good_size},
    {"mallctl", "", .stand_in = control},
    {"mallctlbymib", "", .stand_in = control_by_number},
    {0},
};
