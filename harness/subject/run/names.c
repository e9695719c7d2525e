// names.c: interns names, and tells the host of each one before any record uses it.
#include "subject/run/names.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/run/run.h"

typedef struct entry {
    const char *text;
    uint32_t hash;
    uint32_t uses[RTK_SERIES_COUNT];
} entry;

static struct {
    entry *entries;
    uint32_t count, capacity;
    rtk_map by_hash;
    struct {
        const char *text;
        rtk_name name;
    } constants[64];
} names;

static rtk_name define(const char *text, size_t size, uint64_t hash) {
    rtk_name name = ++names.count;
    RTK_RESERVE(names.entries, names.capacity, name);
    names.entries[name] =
        (entry){.text = memcpy(rtk_take(size), text, size), .hash = (uint32_t)hash};
    if (rtk_run.request->events) rtk_run_send(RTK_RECORD_NAME, text, size);
    return name;
}

static rtk_name look_up(const char *text) {
    size_t length = strlen(text);
    if (length >= RTK_MAX_NAME) {
        char cut[RTK_MAX_NAME];
        rtk_format(cut, sizeof cut, "%s", text);
        return look_up(cut);
    }
    uint64_t hash = rtk_hash_bytes(text, length);
    for (uint64_t key = hash | 1;; key += 2) {
        uint64_t *name = rtk_map_at(&names.by_hash, key);
        if (!*name) *name = define(text, length + 1, hash);
        if (strcmp(names.entries[*name].text, text) == 0) return (rtk_name)*name;
    }
}

rtk_name rtk_name_of(const char *text) {
    extern const char __executable_start[], __data_start[];
    if (!text || !*text) return 0;
    if (text < __executable_start || text >= __data_start) return look_up(text);
    // The program's constants never change, so their addresses are enough to know them by.
    __typeof__(*names.constants) *known =
        &names.constants[(uintptr_t)text * 0x9e3779b97f4a7c15u >> 58];
    if (known->text != text) known->name = look_up(known->text = text);
    return known->name;
}

rtk_name rtk_name_next(rtk_series series, const char *stem) {
    char text[RTK_MAX_NAME];
    rtk_format(text, sizeof text - sizeof "#4294967295", "%s", stem && *stem ? stem : "unnamed");
    rtk_name first = rtk_name_of(text), name = first;
    size_t length = strlen(text);
    // A program may itself have called something `stem#2`.
    for (uint32_t number = names.entries[first].uses[series]; names.entries[name].uses[series];) {
        rtk_format(text + length, sizeof text - length, "#%u", ++number);
        name = rtk_name_of(text);
        names.entries[first].uses[series] = number;
    }
    names.entries[name].uses[series] = 1;
    names.entries[name].hash = names.entries[first].hash;
    return name;
}

const char *rtk_name_text(rtk_name name) {
    return name ? names.entries[name].text : "";
}

uint32_t rtk_name_hash(rtk_name name) {
    return name ? names.entries[name].hash : 0;
}
