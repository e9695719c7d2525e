// bounds_globals.c: keeps each file's table of globals, to name the one that an access has just
// missed.
#include "subject/detect/bounds_globals.h"

#include <string.h>

#include "subject/base/format.h"
#include "subject/base/marks.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/globals.h"

enum { MOST_FILES = 1 << 15 };

typedef struct table {
    const rtk_global *globals;
    size_t count;
} table;

// A library's constructors run before retake has any memory to hand out. The loader's lock keeps
// these calls apart.
RTK_APART static table tables[MOST_FILES];
static size_t table_count;

void rtk_globals_add(const rtk_global *globals, size_t count) {
    if (table_count == MOST_FILES) return;
    tables[table_count++] = (table){globals, count};
    for (const rtk_global *at = globals; at < globals + count; at++)
        if (at->address % RTK_MARKED_BYTES == 0)
            rtk_marks_add_red_zone(at->address + at->size, at->address + at->size_with_red_zone,
                                   RTK_MARK_AFTER_GLOBAL);
}

void rtk_globals_remove(const rtk_global *globals, size_t count) {
    if ((uintptr_t)globals < RTK_RESERVED) return; // The executable is never unloaded.
    for (size_t i = table_count; i-- > 0;) {
        if (tables[i].globals != globals) continue;
        tables[i] = tables[--table_count];
        for (const rtk_global *at = globals; at < globals + count; at++)
            rtk_marks_fill(at->address, at->size_with_red_zone, 0);
        return;
    }
}

static void describe(const rtk_global *global, rtk_variable *out) {
    *out = (rtk_variable){.start = global->address, .size = global->size};
    // The compilers call these "*.LC0", ".str.1" and "<string literal>".
    if (strchr("*.<", global->name[0])) {
        rtk_format(out->what, sizeof out->what, "a literal");
    } else if (strncmp(global->name, "_Z", 2) == 0) {
        rtk_global_describe(global->address, out->what, sizeof out->what);
    } else {
        rtk_format(out->what, sizeof out->what, "the global '%s'", global->name);
        out->name = rtk_name_of(global->name);
    }
}

bool rtk_globals_judge(const rtk_bad_access *access) {
    // One global's red zone is also what lies before the next.
    const rtk_global *nearest = NULL;
    size_t least = SIZE_MAX;
    bool is_in_red_zone = false;
    for (const table *file = tables; file < tables + table_count; file++) {
        for (const rtk_global *at = file->globals; at < file->globals + file->count; at++) {
            size_t distance = rtk_distance_to(access->address, at->address, at->size);
            is_in_red_zone |= access->address - at->address < at->size_with_red_zone;
            if (distance < least) least = distance, nearest = at;
        }
    }
    if (!is_in_red_zone || !nearest || !least) return false;
    rtk_variable variable;
    describe(nearest, &variable);
    rtk_tell_outside(access, &variable);
    return true;
}
