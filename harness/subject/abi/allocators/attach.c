// attach.c: finds the program's allocators before any library's constructor runs, and gives their
// functions detours.
//
// retake's shims are in the executable, so they hide a shared library's malloc or operator new. A
// shim then gets a detour to that function too, even when the program runs on its own.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "subject/abi/allocators/names.h"
#include "subject/abi/shim.h"
#include "subject/base/detour.h"
#include "subject/base/early.h"
#include "subject/base/format.h"
#include "subject/base/symbols.h"
#include "subject/model/outside_heap.h"

enum { MOST_ROWS = 64, FEWEST_OF_A_LIBRARY = 4 };

// clang-format off
#define SHIMS(X)                                                                                   \
    X(malloc) X(calloc) X(realloc) X(reallocarray) X(memalign) X(aligned_alloc) X(posix_memalign)  \
    X(valloc) X(free) X(malloc_usable_size) X(_Znwm) X(_Znam) X(_ZnwmSt11align_val_t)              \
    X(_ZnamSt11align_val_t) X(_ZnwmRKSt9nothrow_t) X(_ZnamRKSt9nothrow_t)                          \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t) X(_ZnamSt11align_val_tRKSt9nothrow_t) X(_ZdlPv)          \
    X(_ZdaPv) X(_ZdlPvm) X(_ZdaPvm) X(_ZdlPvSt11align_val_t) X(_ZdaPvSt11align_val_t)              \
    X(_ZdlPvmSt11align_val_t) X(_ZdaPvmSt11align_val_t)
// clang-format on
#define DECLARE(name) extern const char linked_##name[] __asm__(#name);
#define LIST(name) {#name, linked_##name},
SHIMS(DECLARE)

// What the executable calls by that name: retake's shim or the program's own. 0 if there's no shim.
static uintptr_t linked_as(const char *name) {
    static const struct { const char *name, *function; } linked[] = {SHIMS(LIST)};
    for (size_t i = 0; i < sizeof linked / sizeof *linked; i++)
        if (strcmp(linked[i].name, name) == 0) return (uintptr_t)linked[i].function;
    return 0;
}

typedef struct survey {
    bool is_controlled;
    bool is_taken[MOST_ROWS]; // An earlier module defines the standard row's name.
    // Of the module that is being visited.
    bool is_executable;
    int library_functions;
} survey;

// Why the allocator can't be followed, or "".
RTK_APART static char obstacle[2 * RTK_MAX_NAME];

static bool stands_in; // For some function.

static rtk_allocator_entry *new_entry(const rtk_allocator_row *row) {
    enum { AT_ONCE = 1024 };
    static rtk_allocator_entry *next, *end;
    if (next == end) {
        next = rtk_memory_shared(AT_ONCE * sizeof *next);
        end = next + AT_ONCE;
    }
    next->row = row;
    return next++;
}

static void note_obstacle(const char *name) {
    if (obstacle[0]) return;
    const char *readable = strncmp(name, "_Zn", 3) == 0   ? "operator new"
                           : strncmp(name, "_Zd", 3) == 0 ? "operator delete"
                                                          : name;
    rtk_format(obstacle, sizeof obstacle,
               "retake can't follow the program's own %s; compile it with `retake cc`", readable);
}

// Another name for the row's code has had its detour already.
static void note_alias(const rtk_allocator_row *row) {
    rtk_replaced.operators_are_merged |= row->family != RTK_FAMILY_MALLOC;
}

static void stand_in_for(const rtk_symbol *symbol, const rtk_allocator_row *row) {
    stands_in = true;
    // A shared library's operators are hidden by the shims, which tell them apart.
    if (rtk_detour_is_made(symbol->address) && symbol->address < RTK_RESERVED) note_alias(row);
    if (!rtk_detour_is_made(symbol->address) &&
        !rtk_detour(symbol->address, symbol->size, rtk_standing_in_handler, new_entry(row), NULL))
        note_obstacle(symbol->name);
}

// A detour is made at `door`, which is the function itself, or the shim that hides it.
static void observe(const rtk_symbol *symbol, uintptr_t door, const rtk_allocator_row *row,
                    rtk_allocator_function function) {
    if (rtk_detour_is_made(door)) return note_alias(row);
    rtk_allocator_entry *entry = new_entry(row);
    entry->function = function;
    entry->function.original = symbol->address;
    entry->function.is_instrumented = rtk_detour_has_room(symbol->address);
    bool is_itself = door == symbol->address;
    if (!rtk_detour(door, is_itself ? symbol->size : 0, rtk_observing_handler, entry,
                    is_itself ? &entry->function.original : NULL))
        note_obstacle(symbol->name);
}

static bool is_known_library(const survey *it) {
    return it->library_functions >= FEWEST_OF_A_LIBRARY;
}

static void take_standard(survey *it, const rtk_symbol *symbol, const rtk_allocator_row *row) {
    uintptr_t linked = linked_as(row->name);
    // A program may have a static function of such a name.
    if (it->is_executable && linked && linked != symbol->address) return;
    bool *is_taken = &it->is_taken[row - rtk_standard_rows], is_first = !*is_taken;
    *is_taken = true;
    bool is_malloc = row->name[0] != '_';
    if (!linked && is_malloc && !is_known_library(it) && !it->is_taken[0]) return;
    bool is_hidden = is_first && linked && !it->is_executable;
    if (!it->is_controlled) {
        if (is_hidden) rtk_detour(linked, 0, symbol->address, NULL, NULL);
    } else if (is_known_library(it) &&
               !(it->is_executable && rtk_detour_has_room(symbol->address))) {
        stand_in_for(symbol, row);
        if (!it->is_executable) return; // The shim does the same.
    } else if (is_first) {
        rtk_allocator_function function = {.layer = is_malloc ? RTK_LAYER_MALLOC : RTK_LAYER_NEW};
        bool has_room = rtk_detour_has_room(symbol->address);
        if (it->is_executable || has_room) observe(symbol, symbol->address, row, function);
        if (is_hidden && has_room) rtk_detour(linked, 0, symbol->address, NULL, NULL);
        if (is_hidden && !has_room) observe(symbol, linked, row, function);
    }
    if (!is_first || !linked) return;
    rtk_replaced.operators = true;
    rtk_replaced.malloc |= row == rtk_standard_rows;
}

static void count_library_function(const rtk_symbol *symbol, void *context) {
    survey *it = context;
    if (strcmp(symbol->name, "__TBB_malloc_proxy") == 0)
        it->library_functions = FEWEST_OF_A_LIBRARY;
    it->library_functions += rtk_library_row_named(symbol->name) != NULL;
}

static void take_library_function(const rtk_symbol *symbol, void *context) {
    (void)context;
    const rtk_allocator_row *row = rtk_library_row_named(symbol->name);
    if (row) stand_in_for(symbol, row);
}

static void take_exported(const rtk_symbol *symbol, void *context) {
    const rtk_allocator_row *row = rtk_standard_row_named(symbol->name);
    if (row && !rtk_is_own_code(symbol->address)) take_standard(context, symbol, row);
}

// Without room the function may have been inlined too, and those calls would be missed.
static void take_operator(const rtk_symbol *symbol, void *context) {
    (void)context;
    if (symbol->name[0] != '_') return;
    if (rtk_standard_row_named(symbol->name)) {
        rtk_replaced.new_may_be_malloc |= !rtk_is_own_code(symbol->address);
        return;
    }
    rtk_allocator_function function = {0};
    const rtk_allocator_row *row = rtk_operator_row_named(symbol->name, &function);
    if (row && rtk_detour_has_room(symbol->address))
        observe(symbol, symbol->address, row, function);
}

// For a malloc that passes its calls on to libc's.
static void take_libcs(const rtk_symbol *symbol, void *context) {
    (void)context;
    const rtk_allocator_row *row = rtk_standard_row_named(symbol->name);
    if (row) stand_in_for(symbol, row);
}

static const char *file_name(const struct link_map *module) {
    const char *slash = strrchr(module->l_name, '/');
    return slash ? slash + 1 : module->l_name;
}

// Of the system's libraries, only allocators are worth the time that it takes to read them.
static bool may_have_allocator(const struct link_map *module) {
    const char *path = module->l_name;
    bool is_systems = !strncmp(path, "/lib", 4) || !strncmp(path, "/usr/lib", 8) ||
                      !strncmp(file_name(module), "libstdc++", 9) ||
                      !strncmp(file_name(module), "libc++", 6) ||
                      !strncmp(file_name(module), "libc.so", 7);
    return !path[0] || (strchr(path, '/') && (!is_systems || strstr(file_name(module), "alloc")));
}

static void attach(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    survey it = {.is_controlled = rtk_early_stream_descriptor(environment) >= 0};
    const struct link_map *libc = NULL;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        if (strncmp(file_name(module), "libc.so", 7) == 0) libc = module;
        if (!may_have_allocator(module)) continue;
        // libc's own functions hide those of any later library.
        for (int i = 0; libc && rtk_standard_rows[i].name[0] != '_'; i++) it.is_taken[i] = true;
        it.is_executable = !module->l_name[0];
        it.library_functions = 0;
        if (it.is_controlled) rtk_symbols_each(module, false, count_library_function, &it);
        if (is_known_library(&it)) rtk_symbols_each(module, false, take_library_function, NULL);
        rtk_symbols_each(module, !it.is_executable || !it.is_controlled, take_exported, &it);
        if (it.is_controlled) rtk_symbols_each(module, false, take_operator, NULL);
    }
    if (it.is_controlled && rtk_replaced.malloc && libc)
        rtk_symbols_each(libc, true, take_libcs, NULL);
    // Last, or its address space would take the room beside the libraries that their detours need.
    if (stands_in) rtk_outside_take_over();
}

RTK_RUN_EARLY(attach);

void rtk_allocators_require_followed(void) {
    if (!rtk_is_own_code((uintptr_t)malloc) && !rtk_replaced.malloc) note_obstacle("malloc");
    if (obstacle[0]) rtk_run_give_up("%s", obstacle);
}
