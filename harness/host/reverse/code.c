// code.c: libdwfl finds the modules and unwinds. Lines come from binary/symbols.h, as in a finding.
#include "host/reverse/code.h"

#include <elfutils/libdwfl.h>

#include "host/binary/build.h"
#include "host/binary/dwarf.h"
#include "host/binary/unwind.h"

enum { MOST_CALLERS = 48 };

typedef struct known_place {
    uint64_t address;
    rtk_code_place place;
    bool is_users;
} known_place;

struct rtk_code_map {
    Dwfl *session;
    rtk_landmarks landmarks;
    rtk_debug_files *files;
    rtk_run_result strings; // Only its arena is used.
    bool has_modules, can_unwind;
    RTK_ARRAY(rtk_module) modules;
    RTK_ARRAY(rtk_function *) functions;
    RTK_ARRAY(known_place) places;
    // While a stack is unwound.
    rtk_tracee *tracee;
    const rtk_cpu *cpu;
    size_t depth;
    uint64_t back;
    rtk_code_place place;
};

rtk_code_map *rtk_code_map_create(const rtk_tracee *tracee) {
    rtk_code_map *map = rtk_alloc(sizeof *map);
    map->landmarks = *tracee->landmarks;
    map->files = rtk_debug_files_open();
    map->session = rtk_unwinder_open(tracee->process);
    return map;
}

void rtk_code_map_free(rtk_code_map *map) {
    if (!map) return;
    for (size_t i = 0; i < map->functions.count; i++) free(map->functions.items[i]->rows.items);
    free(map->functions.items);
    free(map->modules.items);
    free(map->places.items);
    rtk_debug_files_close(map->files);
    rtk_run_free(&map->strings);
    dwfl_end(map->session);
    free(map);
}

static int add_module(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr start,
                      void *context) {
    (void)data;
    rtk_code_map *map = context;
    rtk_module it = {.start = start, .path = path};
    dwfl_module_info(module, NULL, NULL, &it.end, NULL, NULL, NULL, NULL);
    if (*path != '/' || !rtk_build_is_instrumented(path) || !dwfl_module_getelf(module, &it.bias))
        return DWARF_CB_OK;
    RTK_PUSH(&map->modules, it);
    if (map->landmarks.own_code - it.start >= it.end - it.start) return DWARF_CB_OK;
    map->modules.items[map->modules.count - 1] = map->modules.items[0];
    map->modules.items[0] = it;
    return DWARF_CB_OK;
}

const rtk_module *rtk_code_map_modules(rtk_code_map *map, size_t *count) {
    if (!map->has_modules) dwfl_getmodules(map->session, add_module, map, 0);
    map->has_modules = true;
    *count = map->modules.count;
    return map->modules.items;
}

rtk_debug_files *rtk_code_map_files(rtk_code_map *map) {
    return map->files;
}

static const rtk_module *module_at(rtk_code_map *map, uint64_t address) {
    size_t count = 0;
    const rtk_module *modules = rtk_code_map_modules(map, &count);
    for (size_t i = 0; i < count; i++)
        if (address >= modules[i].start && address < modules[i].end) return &modules[i];
    return NULL;
}

static void add_rows(rtk_function *function, Dwarf *dwarf, uint64_t bias) {
    RTK_PUSH(&function->rows, function->start);
    Dwarf_Die unit;
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    if (!rtk_dwarf_unit(dwarf, function->start - bias, &unit) ||
        dwarf_getsrclines(&unit, &lines, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr address = 0;
        dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
        address += bias;
        if (address - function->start < function->size &&
            address > function->rows.items[function->rows.count - 1])
            RTK_PUSH(&function->rows, address);
    }
}

const rtk_function *rtk_function_at(rtk_code_map *map, uint64_t address) {
    if (address - map->landmarks.own_code < map->landmarks.own_code_size) return NULL;
    const rtk_module *module = module_at(map, address);
    if (!module) return NULL;
    for (size_t i = 0; i < map->functions.count; i++) {
        const rtk_function *known = map->functions.items[i];
        if (address - known->start < known->size) return known;
    }
    GElf_Off offset = 0;
    GElf_Sym symbol;
    if (!dwfl_module_addrinfo(dwfl_addrmodule(map->session, address), address, &offset, &symbol,
                              NULL, NULL, NULL) ||
        offset >= symbol.st_size)
        return NULL;
    rtk_function *function = rtk_arena_alloc(&map->strings.arena, sizeof *function);
    *function = (rtk_function){.start = address - offset, .size = symbol.st_size};
    add_rows(function, rtk_debug_file_named(map->files, module->path).dwarf, module->bias);
    RTK_PUSH(&map->functions, function);
    return function;
}

enum { ONLY_THREAD = 1 };

static pid_t next_thread(Dwfl *session, void *map, void **thread) {
    (void)session;
    bool is_first = !*thread;
    *thread = map;
    return is_first ? ONLY_THREAD : 0;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *out, void *context) {
    (void)session;
    const rtk_code_map *map = context;
    return rtk_tracee_read(map->tracee, address, out, sizeof *out) == sizeof *out;
}

static bool give_registers(Dwfl_Thread *thread, void *context) {
    const rtk_code_map *map = context;
    rtk_registers registers;
    rtk_cpu_to_dwarf(map->cpu, &registers);
    dwfl_thread_state_register_pc(thread, registers.pc);
    return dwfl_thread_state_registers(thread, 0, RTK_REGISTER_COUNT, registers.values);
}

static const known_place *place_before(rtk_code_map *map, const rtk_module *module,
                                       uint64_t address) {
    for (size_t i = 0; i < map->places.count; i++)
        if (map->places.items[i].address == address) return &map->places.items[i];
    rtk_caller caller = {.module = module->path, .offset = address - module->bias};
    rtk_site site = {.callers = &caller, .caller_count = 1};
    rtk_resolve_site(&map->strings, &site, map->files);
    known_place it = {address, site.native, false};
    for (size_t i = 0; i < site.caller_count; i++)
        it.is_users |= site.callers[i].owner == RTK_OWNER_USER;
    RTK_PUSH(&map->places, it);
    return &map->places.items[map->places.count - 1];
}

// True once the place is a line of the user's.
static bool add_caller(rtk_code_map *map, uint64_t address) {
    const rtk_module *module = module_at(map, address);
    if (!module) return false;
    const known_place *it = place_before(map, module, address);
    if (it->is_users || !map->place.function) map->place = it->place;
    return it->is_users;
}

static int take_frame(Dwfl_Frame *frame, void *context) {
    rtk_code_map *map = context;
    Dwarf_Addr pc = 0;
    if (map->depth++ == MOST_CALLERS || !dwfl_frame_pc(frame, &pc, NULL)) return DWARF_CB_ABORT;
    if (!add_caller(map, pc)) return DWARF_CB_OK;
    map->back = pc;
    return DWARF_CB_ABORT;
}

rtk_code_place rtk_place_of_last_instruction(rtk_code_map *map, rtk_tracee *tracee,
                                             const rtk_cpu *cpu, uint64_t *back) {
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = give_registers};
    map->depth = map->back = *back = 0;
    map->place = (rtk_code_place){0};
    if (add_caller(map, cpu->pc)) return map->place;
    if (!map->can_unwind)
        map->can_unwind = dwfl_attach_state(map->session, NULL, ONLY_THREAD, &callbacks, map);
    map->tracee = tracee;
    map->cpu = cpu;
    dwfl_getthread_frames(map->session, ONLY_THREAD, take_frame, map);
    *back = map->back;
    return map->place;
}
