// unseen.c: unseen code is a whole shared library, or the functions that a static one has put among
// instrumented code. All of the latter in one file count as one suspect.
#include "host/binary/unseen.h"

#include <string.h>

#include "common/stream/stream.h"
#include "host/binary/build.h"
#include "host/binary/call_graph.h"
#include "host/binary/demangle.h"
#include "host/binary/dwarf.h"
#include "host/binary/symbols.h"

enum { NEAR_CALLS = 3, SIDES = 2 };

// The toolchain, the libraries that retake models, and test frameworks.
static const char *const known_libraries[] = {
    "libc.so*",      "libm.so*",   "ld-linux*",  "libpthread*", "libstdc++*", "libc++*",
    "libgcc_s*",     "libunwind*", "libatomic*", "libretake*",  "libuv.*",    "libSDL2-2*",
    "libgomp*",      "libomp*",    "libtbb*",    "libgtest*",   "libgmock*",  "libCatch2*",
    "libcriterion*", "libSDL3.*",  "libasound*", "libopenal*",  "libudev*",   NULL,
};

// The same where they are linked statically, and what compilers add, by their mangled names.
static const char *const known_functions[] = {
    "_[!Z]*",           "_Z[ndT]*",   "_ZS*",     "_ZNS*",   "_ZNKS*",
    "_ZN*__gnu_cxx*",   "*7testing*", "*5Catch*", "*atexit", "*atfork",
    "execute_native_*", "rtk_*",      NULL,
};

// What is known of one function of a call graph.
typedef struct mark {
    uint32_t search; // The last that came here,
    int calls_left;  // and with how many calls to go.
    bool is_judged, is_unseen;
    struct module *definer; // Of an import, once it is judged. NULL if there is none.
    GElf_Addr definition;
} mark;

typedef struct module {
    const char *path;
    bool is_instrumented;
    rtk_elf file;
    GElf_Shdr harness; // The rest is only for an instrumented one.
    Dwarf *dwarf;
    rtk_call_graph graph;
    mark *marks;
    // For the race at hand: whether each access is near its unseen code, and one such function.
    bool is_near[SIDES];
    const char *symbol;
} module;

typedef struct search {
    RTK_ARRAY(module) modules; // In the loader's order.
    uint32_t number;
    int side;
} search;

static void open_module(module *it) {
    it->file = rtk_elf_open(it->path);
    it->is_instrumented = rtk_build_is_instrumented(it->path);
    if (!it->is_instrumented) return;
    if (!rtk_elf_section(&it->file, RTK_OWN_SECTION, &it->harness)) it->harness.sh_size = 0;
    it->dwarf = dwarf_begin(it->file.fd, DWARF_C_READ);
    it->graph = rtk_call_graph_open(&it->file);
    it->marks = rtk_alloc((it->graph.functions.count + 1) * sizeof *it->marks);
}

static void close_module(module *it) {
    free(it->marks);
    rtk_call_graph_close(&it->graph);
    dwarf_end(it->dwarf);
    rtk_elf_close(&it->file);
}

static mark *mark_of(const module *home, const rtk_function *function) {
    return &home->marks[function - home->graph.functions.items];
}

static bool is_harness(const module *home, const rtk_function *function) {
    return function->address - home->harness.sh_addr < home->harness.sh_size;
}

static bool has_hook(const module *home, rtk_function *function) {
    rtk_call_graph_read(&home->graph, function);
    for (size_t i = 0; i < function->callees.count; i++)
        if (strstr(function->callees.items[i]->symbol, "__tsan_")) return true;
    return false;
}

// A function that only computes has no hook even from `retake cc`, so its whole unit decides.
static bool is_of_unseen_unit(const module *home, const rtk_function *function) {
    Dwarf_Die unit;
    if (!rtk_dwarf_unit(home->dwarf, function->address, &unit)) return function->is_global;
    const rtk_function *end = home->graph.functions.items + home->graph.functions.count;
    Dwarf_Addr base = 0, from = 0, to = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &from, &to)) > 0;)
        for (rtk_function *it = rtk_call_graph_at(&home->graph, from);
             it && it < end && it->address < to; it++)
            if (has_hook(home, it)) return false;
    return true;
}

typedef struct lookup {
    const char *name;
    GElf_Addr *address;
} lookup;

static bool is_export(const GElf_Sym *symbol, const char *name, const void *context) {
    const lookup *sought = context;
    *sought->address = symbol->st_value;
    return symbol->st_shndx != SHN_UNDEF && GELF_ST_BIND(symbol->st_info) != STB_LOCAL &&
           strcmp(name, sought->name) == 0;
}

static const mark *judge(const search *all, const module *home, rtk_function *function) {
    mark *it = mark_of(home, function);
    if (it->is_judged) return it;
    it->is_judged = true;
    if (function->size) {
        it->is_unseen = !has_hook(home, function) && is_of_unseen_unit(home, function);
        return it;
    }
    lookup sought = {function->symbol, &it->definition};
    for (size_t i = 0; !it->definer && i < all->modules.count; i++)
        if (rtk_elf_find_symbol(&all->modules.items[i].file, is_export, &sought))
            it->definer = &all->modules.items[i];
    return it;
}

// For a library, `symbol` is NULL. False if it is known, and so not unseen.
static bool note_near(const search *all, module *it, const char *symbol) {
    if (symbol ? rtk_matches_any(known_functions, symbol)
               : !it->file.elf || rtk_matches_any(known_libraries, basename(it->path)))
        return false;
    if (!it->symbol) it->symbol = symbol;
    return it->is_near[all->side] = true;
}

static void follow_calls(const search *all, module *home, rtk_function *function, int calls_left);

static void follow_call(const search *all, module *home, rtk_function *callee, int calls_left) {
    if (!callee || is_harness(home, callee)) return;
    // A library may export its own copy of a standard template.
    if (!callee->size && rtk_matches_any(known_functions, callee->symbol)) return;
    const mark *it = judge(all, home, callee);
    if (it->is_unseen)
        note_near(all, home, callee->symbol);
    else if (!it->definer)
        follow_calls(all, home, callee, calls_left);
    else if (it->definer->is_instrumented)
        follow_call(all, it->definer, rtk_call_graph_at(&it->definer->graph, it->definition),
                    calls_left);
    else
        note_near(all, it->definer, NULL);
}

static void follow_calls(const search *all, module *home, rtk_function *function, int calls_left) {
    mark *it = mark_of(home, function);
    if (!calls_left || (it->search == all->number && it->calls_left >= calls_left)) return;
    it->search = all->number;
    it->calls_left = calls_left;
    rtk_call_graph_read(&home->graph, function);
    for (size_t i = 0; i < function->callees.count; i++)
        follow_call(all, home, function->callees.items[i], calls_left - 1);
}

// Returns the caller's module if the caller itself is unseen.
static module *visit_caller(const search *all, const rtk_caller *caller) {
    module *home = all->modules.items, *end = home + all->modules.count;
    while (home < end && strcmp(home->path, caller->module) != 0) home++;
    if (home == end) return NULL;
    if (!home->is_instrumented) return note_near(all, home, NULL) ? home : NULL;
    rtk_function *function = rtk_call_graph_at(&home->graph, caller->offset - 1);
    if (!function || is_harness(home, function)) return NULL;
    if (!has_hook(home, function)) return note_near(all, home, function->symbol) ? home : NULL;
    follow_calls(all, home, function, NEAR_CALLS);
    return NULL;
}

static bool starts_threads(const GElf_Sym *symbol, const char *name, const void *unused) {
    static const char *const starters[] = {"pthread_create*", "thrd_create*", "*_M_start_thread*",
                                           NULL};
    (void)unused;
    return symbol->st_shndx == SHN_UNDEF && rtk_matches_any(starters, name);
}

// Returns the module whose unseen code is the site's outermost caller, or NULL.
static module *visit_site(const search *all, const rtk_site *site) {
    module *outermost = NULL;
    size_t frames = 0;
    for (size_t i = 0; i < site->caller_count; i++) {
        if (site->callers[i].inlined) continue;
        outermost = visit_caller(all, &site->callers[i]);
        frames++;
    }
    // The stack was cut short, so any library that starts threads may be further out.
    for (size_t i = 0; frames == RTK_MAX_CALLERS && i < all->modules.count; i++) {
        module *it = &all->modules.items[i];
        if (!it->is_instrumented && rtk_elf_find_symbol(&it->file, starts_threads, NULL))
            note_near(all, it, NULL);
    }
    return outermost;
}

static const module *suspect_for(search *all, const rtk_finding *race) {
    module *first = all->modules.items, *end = first + all->modules.count;
    for (module *it = first; it < end; it++) {
        it->is_near[0] = it->is_near[1] = false;
        it->symbol = NULL;
    }
    for (all->side = 0; all->side < SIDES; all->side++) {
        all->number++;
        const module *starter = visit_site(all, &race->sites[all->side]);
        if (starter) return starter;
    }
    for (const module *it = first; it < end; it++)
        if (it->is_near[0] && it->is_near[1]) return it;
    return NULL;
}

static void add_hint(rtk_run_result *run, rtk_finding *race, const module *suspect) {
    rtk_text note = {0};
    if (suspect->symbol) {
        rtk_text_puts(&note, "the library that has ");
        rtk_put_function_name(&note, suspect->symbol);
    } else {
        rtk_text_puts(&note, basename(suspect->path));
    }
    rtk_text_puts(&note, " may be the cause: retake can't see it hand work between threads. "
                         "If it orders these two, build it with `retake cc`, or suppress the race");
    rtk_site *sites = rtk_arena_alloc(&run->arena, (race->site_count + 1) * sizeof *sites);
    memcpy(sites, race->sites, race->site_count * sizeof *sites);
    sites[race->site_count++] = (rtk_site){.role = "hint",
                                           .thread = "",
                                           .note = rtk_run_keep(run, note.bytes),
                                           .frame = RTK_FRAME_UNKNOWN};
    race->sites = sites;
    rtk_text_free(&note);
}

void rtk_hint_at_unseen_code(rtk_run_result *run) {
    search all = {0};
    for (size_t i = 0; i < run->findings.count && !run->target.scenario; i++) {
        rtk_finding *race = &run->findings.items[i];
        if (race->kind != RTK_DATA_RACE || race->site_count < SIDES ||
            race->site_count == RTK_MAX_SITES)
            continue;
        if (!all.modules.count) {
            for (size_t m = 0; m < run->modules.count; m++)
                RTK_PUSH(&all.modules, (module){.path = run->modules.items[m]});
            // A graph points to its module's file, so the array must have stopped moving.
            for (size_t m = 0; m < all.modules.count; m++) open_module(&all.modules.items[m]);
        }
        const module *suspect = all.modules.count ? suspect_for(&all, race) : NULL;
        if (suspect) add_hint(run, race, suspect);
    }
    for (size_t m = 0; m < all.modules.count; m++) close_module(&all.modules.items[m]);
    free(all.modules.items);
}
