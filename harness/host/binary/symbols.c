// symbols.c: reads the DWARF in a module's own file, or in the one that it names beside itself. It
// doesn't use libdwfl's search for debug files, which may ask a debuginfod server.
#include "host/binary/symbols.h"

#include <elfutils/libdwelf.h>
#include <fnmatch.h>
#include <pthread.h>
#include <string.h>

#include "common/stream/stream.h"
#include "host/binary/build.h"
#include "host/binary/demangle.h"
#include "host/binary/dwarf.h"
#include "host/binary/elf.h"
#include "host/binary/unseen.h"

const char *const rtk_system_sources[] = {
    "/usr/include/*", "/usr/local/include/*", "/usr/lib/*",         "*/include/c++/*",
    "*/lib/gcc/*",    "*/lib/clang/*",        "*/include/retake/*", NULL,
};

typedef struct answer {
    uint64_t address;
    rtk_code_places places; // At least one.
} answer;

typedef struct module {
    const char *path;
    rtk_elf file, debug_file;
    Dwarf *dwarf;
    GElf_Shdr harness; // Its size is 0 in a library.
    bool is_instrumented;
    RTK_ARRAY(answer) answers; // Findings share most of their callers, and each search is slow.
} module;

struct rtk_debug_files {
    module *items;
    size_t count, capacity;
};

static rtk_elf open_debug_file(const module *it) {
    GElf_Word checksum = 0;
    const char *name = dwelf_elf_gnu_debuglink(it->file.elf, &checksum);
    if (!name) return (rtk_elf){.fd = -1};
    rtk_text path = {0};
    rtk_text_printf(&path, "%.*s%s", (int)(basename(it->path) - it->path), it->path, name);
    char own[RTK_HASH_TEXT], other[RTK_HASH_TEXT];
    bool same_build = rtk_build_hash(it->path, own) && rtk_build_hash(path.bytes, other) &&
                      strcmp(own, other) == 0;
    rtk_elf file = same_build ? rtk_elf_open(path.bytes) : (rtk_elf){.fd = -1};
    rtk_text_free(&path);
    return file;
}

static module *module_named(rtk_debug_files *all, const char *path) {
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->items[i].path, path) == 0) return &all->items[i];
    module it = {.path = path, .file = rtk_elf_open(path), .debug_file = {.fd = -1}};
    if (it.file.elf) {
        it.is_instrumented = rtk_build_is_instrumented(path);
        it.debug_file = open_debug_file(&it);
        // By its descriptor, from which libdw learns where to look for .dwo files.
        it.dwarf = dwarf_begin(it.debug_file.elf ? it.debug_file.fd : it.file.fd, DWARF_C_READ);
    }
    if (!rtk_elf_section(&it.file, RTK_OWN_SECTION, &it.harness)) it.harness.sh_size = 0;
    RTK_PUSH(all, it);
    return &all->items[all->count - 1];
}

rtk_debug_file rtk_debug_file_named(rtk_debug_files *files, const char *path) {
    const module *it = module_named(files, path);
    return (rtk_debug_file){it->file, it->dwarf, it->harness};
}

static void close_module(module *it) {
    dwarf_end(it->dwarf);
    rtk_elf_close(&it->file);
    rtk_elf_close(&it->debug_file);
    for (size_t i = 0; i < it->answers.count; i++) free(it->answers.items[i].places.items);
    free(it->answers.items);
}

rtk_debug_files *rtk_debug_files_open(void) {
    return rtk_alloc(sizeof(rtk_debug_files));
}

void rtk_debug_files_close(rtk_debug_files *files) {
    for (size_t i = 0; i < files->count; i++) close_module(&files->items[i]);
    free(files->items);
    free(files);
}

static const char *symbol_at(rtk_run_result *run, const module *it, uint64_t address) {
    const char *symbol = rtk_elf_function_at(&it->file, address);
    if (!symbol) return NULL;
    rtk_text name = {0};
    rtk_put_function_name(&name, symbol);
    const char *kept = rtk_run_keep(run, name.bytes);
    rtk_text_free(&name);
    return kept;
}

static rtk_code_places places_at(rtk_run_result *run, module *it, uint64_t address) {
    for (size_t i = 0; i < it->answers.count; i++)
        if (it->answers.items[i].address == address) return it->answers.items[i].places;
    rtk_code_places places = {0};
    rtk_dwarf_places(it->dwarf, address, &run->arena, &places);
    if (places.count == 0) RTK_PUSH(&places, (rtk_code_place){0});
    rtk_code_place *outermost = &places.items[places.count - 1];
    if (!outermost->function) outermost->function = symbol_at(run, it, address);
    RTK_PUSH(&it->answers, (answer){address, places});
    return places;
}

bool rtk_matches_any(const char *const *patterns, const char *text) {
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0) return true;
    return false;
}

static rtk_owner owner_of(const module *it, uint64_t address, const rtk_code_place *place) {
    static const char *const standard_names[] = {"std::*", "__gnu_cxx::*", "_start", NULL};
    if (address - it->harness.sh_addr < it->harness.sh_size) return RTK_OWNER_RETAKE;
    bool is_users = place->file
                        ? !rtk_matches_any(rtk_system_sources, place->file)
                        : it->is_instrumented && !rtk_matches_any(standard_names, place->function);
    return is_users ? RTK_OWNER_USER : RTK_OWNER_SYSTEM;
}

// A site is shown as its innermost caller of the highest worth.
static int worth_of(const rtk_caller *caller) {
    if (caller->owner == RTK_OWNER_USER) return caller->place.file ? 4 : 3;
    if (caller->owner == RTK_OWNER_RETAKE) return 0;
    return caller->place.file ? 2 : caller->place.function != NULL;
}

void rtk_resolve_site(rtk_run_result *run, rtk_site *site, rtk_debug_files *files) {
    RTK_ARRAY(rtk_caller) stack = {0};
    int best = 0;
    for (size_t i = 0; i < site->caller_count; i++) {
        rtk_caller caller = site->callers[i];
        module *it = module_named(files, caller.module);
        // A return address may already belong to the next line, or the next function.
        rtk_code_places places = places_at(run, it, caller.offset - 1);
        for (size_t p = 0; p < places.count; p++) {
            caller.place = places.items[p];
            caller.owner = owner_of(it, caller.offset - 1, &caller.place);
            caller.inlined = p + 1 < places.count;
            RTK_PUSH(&stack, caller);
            if (worth_of(&caller) <= best) continue;
            best = worth_of(&caller);
            site->native = caller.place;
        }
    }
    if (stack.count)
        site->callers = rtk_arena_copy(&run->arena, stack.items, stack.count * sizeof *stack.items);
    site->caller_count = stack.count;
    free(stack.items);
}

static void resolve_each(rtk_run_result *run, const rtk_findings *findings, rtk_debug_files *all) {
    for (size_t i = 0; i < findings->count; i++)
        for (size_t s = 0; s < findings->items[i].site_count; s++)
            rtk_resolve_site(run, &findings->items[i].sites[s], all);
}

void rtk_resolve_sites(rtk_run_result *run) {
    rtk_resolve_sites_and(run, NULL);
}

void rtk_resolve_sites_and(rtk_run_result *run,
                           void (*then)(rtk_run_result *run, rtk_debug_files *files)) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // libdw has state of its own.
    pthread_mutex_lock(&lock);
    rtk_debug_files *all = rtk_debug_files_open();
    resolve_each(run, &run->findings, all);
    resolve_each(run, &run->why, all);
    resolve_each(run, &run->stacks, all);
    resolve_each(run, &run->wakes, all);
    for (size_t i = 0; i < run->stops.count; i++) rtk_resolve_site(run, &run->stops.items[i], all);
    if (then) then(run, all);
    rtk_debug_files_close(all);
    rtk_hint_at_unseen_code(run);
    pthread_mutex_unlock(&lock);
}
