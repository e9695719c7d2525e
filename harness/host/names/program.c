// program.c: a module's globals and classes are indexed at the first need, in one pass that leaves
// out the bodies of functions and the standard library.
#include "host/names/program.h"

#include <stdio.h>

#include "common/base/hash.h"
#include "host/base/lines.h"
#include "host/names/entries.h"

typedef struct class_entry {
    uint64_t hash; // Of its name and scopes.
    Dwarf_Die entry;
} class_entry;

typedef struct module_index {
    const char *path;
    rtk_debug_file file;
    Dwarf_CFI *cfi;
    bool is_indexed;
    RTK_ARRAY(rtk_global) globals;
    RTK_ARRAY(class_entry) classes;
    rtk_dwarf_entries units; // Of the code that was asked about.
    size_t units_searched;   // For static locals.
} module_index;

// An answer that is kept, and the question that it is for.
typedef struct kept_text {
    const void *entry;
    rtk_code_place place;
    const char *text;
} kept_text;

struct rtk_program {
    rtk_run_result *run;
    rtk_debug_files *files;
    rtk_arena arena;
    RTK_ARRAY(module_index *) modules;
    RTK_ARRAY(rtk_code *) code;
    RTK_ARRAY(kept_text) names, lines;
};

rtk_program *rtk_program_open(rtk_run_result *run, rtk_debug_files *files) {
    rtk_program *program = rtk_alloc(sizeof *program);
    program->run = run;
    program->files = files;
    return program;
}

void rtk_program_close(rtk_program *program) {
    for (size_t i = 0; i < program->modules.count; i++) {
        module_index *index = program->modules.items[i];
        if (index->cfi) dwarf_cfi_end(index->cfi);
        free(index->globals.items);
        free(index->classes.items);
        free(index->units.items);
    }
    for (size_t i = 0; i < program->code.count; i++) {
        rtk_code *code = program->code.items[i];
        for (size_t s = 0; s < code->scopes.count; s++) free(code->scopes.items[s].variables.items);
        free(code->scopes.items);
    }
    free(program->modules.items);
    free(program->code.items);
    free(program->names.items);
    free(program->lines.items);
    rtk_arena_free(&program->arena);
    free(program);
}

rtk_arena *rtk_program_arena(rtk_program *program) {
    return &program->arena;
}

static module_index *index_of(rtk_program *program, const rtk_module *module) {
    for (size_t i = 0; i < program->modules.count; i++)
        if (strcmp(program->modules.items[i]->path, module->path) == 0)
            return program->modules.items[i];
    module_index *index = rtk_arena_alloc(&program->arena, sizeof *index);
    index->path = module->path;
    index->file = rtk_debug_file_named(program->files, module->path);
    if (index->file.file.elf) index->cfi = dwarf_getcfi_elf(index->file.file.elf);
    RTK_PUSH(&program->modules, index);
    return index;
}

rtk_debug_file rtk_program_file(rtk_program *program, const rtk_module *module) {
    return index_of(program, module)->file;
}

Dwarf_CFI *rtk_program_cfi(rtk_program *program, const rtk_module *module) {
    return index_of(program, module)->cfi;
}

static void add_variables(Dwarf_Die *block, uint64_t pc, int depth, rtk_dwarf_entries *out) {
    RTK_EACH_CHILD (child, block) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) RTK_PUSH(out, child);
        if (tag == DW_TAG_lexical_block && depth < RTK_DEEPEST_ENTRY &&
            dwarf_haspc(&child, pc) == 1)
            add_variables(&child, pc, depth + 1, out);
    }
}

static void note_unit(module_index *index, Dwarf_Die *function) {
    Dwarf_Die unit;
    if (!dwarf_diecu(function, &unit, NULL, NULL)) return;
    for (size_t i = 0; i < index->units.count; i++)
        if (index->units.items[i].addr == unit.addr) return;
    RTK_PUSH(&index->units, unit);
}

static void add_scopes(rtk_program *program, module_index *index, rtk_code *code) {
    uint64_t pc = code->address - code->bias - 1;
    code->is_retakes = pc - index->file.harness.sh_addr < index->file.harness.sh_size;
    if (code->is_retakes) return;
    rtk_dwarf_entries functions = {0};
    rtk_code_places places = {0};
    rtk_dwarf_functions(index->file.dwarf, pc, &functions);
    if (functions.count) rtk_dwarf_places(index->file.dwarf, pc, &program->run->arena, &places);
    for (size_t i = 0; i < functions.count && i < places.count; i++) {
        rtk_scope scope = {functions.items[functions.count - 1 - i], .place = places.items[i]};
        scope.is_users = scope.place.file && !rtk_matches_any(rtk_system_sources, scope.place.file);
        add_variables(&scope.function, pc, 0, &scope.variables);
        RTK_PUSH(&code->scopes, scope);
    }
    if (functions.count) note_unit(index, functions.items);
    free(functions.items);
    free(places.items);
}

const rtk_code *rtk_program_code(rtk_program *program, const rtk_module *module, uint64_t address) {
    for (size_t i = 0; i < program->code.count; i++)
        if (program->code.items[i]->address == address) return program->code.items[i];
    rtk_code *code = rtk_arena_alloc(&program->arena, sizeof *code);
    *code = (rtk_code){address, .bias = module ? module->bias : 0};
    if (module) add_scopes(program, index_of(program, module), code);
    RTK_PUSH(&program->code, code);
    return code;
}

// A global's location is an address, or a series of addresses that each end with a piece's size.
static void add_global(module_index *index, Dwarf_Die *variable) {
    Dwarf_Attribute location;
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &ops, &count) != 0)
        return;
    for (uint64_t i = 0, offset = 0; i < count; i++) {
        bool is_first = i == 0 || ops[i - 1].atom == DW_OP_piece;
        bool is_last = i + 1 == count || ops[i + 1].atom == DW_OP_piece;
        rtk_global it = {*variable, .offset = offset,
                         .size = i + 1 < count ? ops[i + 1].number : 0};
        // The linker leaves an address of 0 for what it has dropped.
        if (is_first && is_last && rtk_op_address(&location, &ops[i], &it.address) && it.address)
            RTK_PUSH(&index->globals, it);
        if (ops[i].atom == DW_OP_piece) offset += ops[i].number;
    }
}

static uint64_t hash_within(uint64_t scopes, const char *name, size_t size) {
    return size ? rtk_hash_pair(scopes, rtk_hash_bytes(name, size)) : scopes;
}

static void index_scope(module_index *index, Dwarf_Die *scope, uint64_t scopes, int depth) {
    RTK_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable) add_global(index, &child);
        bool is_class = rtk_tag_is_class(tag) && !dwarf_hasattr(&child, DW_AT_declaration);
        if ((!is_class && tag != DW_TAG_namespace) || rtk_entry_is_standard(&child)) continue;
        const char *name = rtk_entry_name(&child);
        uint64_t hash = hash_within(scopes, name, strlen(name));
        if (is_class && *name) RTK_PUSH(&index->classes, (class_entry){hash, child});
        if (depth < RTK_DEEPEST_ENTRY) index_scope(index, &child, hash, depth + 1);
    }
}

static void index_module(module_index *index) {
    if (index->is_indexed || !index->file.dwarf) return;
    index->is_indexed = true;
    Dwarf_Die unit, split;
    uint8_t type = 0;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(index->file.dwarf, at, &at, NULL, &type, &unit, &split) == 0;)
        if (!strstr(rtk_entry_name(&unit), "harness/subject/")) // Those are retake's own.
            index_scope(index, type == DW_UT_skeleton && split.addr ? &split : &unit, 0, 0);
}

static void add_static_locals(module_index *index, Dwarf_Die *scope, bool is_in_function,
                              int depth) {
    RTK_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable && is_in_function) add_global(index, &child);
        bool may_hold = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                        (tag == DW_TAG_namespace && !rtk_entry_is_standard(&child));
        if (may_hold && depth < RTK_DEEPEST_ENTRY)
            add_static_locals(index, &child, tag != DW_TAG_namespace, depth + 1);
    }
}

bool rtk_program_global_before(rtk_program *program, const rtk_module *module, uint64_t address,
                               rtk_global *out) {
    module_index *index = index_of(program, module);
    index_module(index);
    while (index->units_searched < index->units.count)
        add_static_locals(index, &index->units.items[index->units_searched++], false, 0);
    const rtk_global *best = NULL;
    for (size_t i = 0; i < index->globals.count; i++) {
        const rtk_global *it = &index->globals.items[i];
        if (it->address <= address - module->bias && (!best || it->address > best->address))
            best = it;
    }
    if (best) *out = *best;
    return best != NULL;
}

// Scopes are parted by "::", but not inside a template's arguments.
static uint64_t hash_of(const char *name) {
    uint64_t hash = 0;
    int nesting = 0;
    for (const char *at = name; *at; at++) {
        nesting += (*at == '<') - (*at == '>');
        if (nesting || !rtk_starts_with(at, "::")) continue;
        hash = hash_within(hash, name, (size_t)(at - name));
        name = ++at + 1;
    }
    return hash_within(hash, name, strlen(name));
}

// Each unit has its own copy of a class. But in C, and in anonymous namespaces, two may only share
// a name.
static bool find_class(module_index *index, const char *name, Dwarf_Die *out) {
    index_module(index);
    uint64_t hash = hash_of(name);
    *out = (Dwarf_Die){0};
    for (size_t i = 0; i < index->classes.count; i++) {
        Dwarf_Die *entry = &index->classes.items[i].entry;
        if (index->classes.items[i].hash != hash) continue;
        if (!out->addr) *out = *entry;
        if (dwarf_bytesize(out) != dwarf_bytesize(entry) ||
            rtk_entry_number(out, DW_AT_decl_line, 0) !=
                rtk_entry_number(entry, DW_AT_decl_line, 0))
            return false;
    }
    return out->addr != NULL;
}

bool rtk_program_class(rtk_program *program, const rtk_module *module, const char *name,
                       Dwarf_Die *out) {
    return find_class(index_of(program, module), name, out);
}

bool rtk_program_definition(rtk_program *program, Dwarf_Die *declaration, Dwarf_Die *out) {
    const char *name = rtk_program_full_name(program, declaration);
    if (!name || rtk_starts_with(name, "std::")) return false;
    for (size_t i = 0; i < program->modules.count; i++)
        if (find_class(program->modules.items[i], name, out)) return true;
    return false;
}

const char *rtk_program_full_name(rtk_program *program, Dwarf_Die *entry) {
    if (!*rtk_entry_name(entry)) return NULL;
    for (size_t i = 0; i < program->names.count; i++)
        if (program->names.items[i].entry == entry->addr) return program->names.items[i].text;
    // An entry that is defined apart from its declaration has its scopes there.
    Dwarf_Die declared = rtk_entry_link(entry, DW_AT_specification), *scopes = NULL;
    rtk_text name = {0};
    for (int i = dwarf_getscopes_die(declared.addr ? &declared : entry, &scopes) - 2; i > 0; i--) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_subprogram) name.size = 0;
        if ((tag == DW_TAG_namespace || rtk_tag_is_class(tag)) && *rtk_entry_name(&scopes[i]) &&
            !rtk_is_reserved(rtk_entry_name(&scopes[i])))
            rtk_text_printf(&name, "%s::", rtk_entry_name(&scopes[i]));
    }
    free(scopes);
    rtk_text_puts(&name, rtk_entry_name(entry));
    const char *kept = rtk_arena_copy(&program->arena, name.bytes, name.size);
    rtk_text_free(&name);
    RTK_PUSH(&program->names, (kept_text){entry->addr, .text = kept});
    return kept;
}

static const char *read_line(rtk_arena *arena, const rtk_code_place *place) {
    const char *line = rtk_line_of_file(place->file, place->line, arena);
    const char *comment = strstr(line, "//");
    return comment ? rtk_arena_copy(arena, line, (size_t)(comment - line)) : line;
}

const char *rtk_program_line(rtk_program *program, const rtk_code_place *place) {
    if (!place->file || !place->line) return "";
    for (size_t i = 0; i < program->lines.count; i++) {
        const kept_text *it = &program->lines.items[i];
        if (it->place.line == place->line && strcmp(it->place.file, place->file) == 0)
            return it->text;
    }
    const char *text = read_line(&program->arena, place);
    RTK_PUSH(&program->lines, (kept_text){.place = *place, .text = text});
    return text;
}
