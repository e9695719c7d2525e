// variables.c: walks the entries of each module that `retake cc` built.
#include "host/values/variables.h"

#include "common/base/suggest.h"
#include "host/binary/dwarf.h"
#include "host/names/entries.h"

enum { MOST_LISTED = 4 };

typedef struct match {
    rtk_variable variable;
    const char *file, *name;
    bool is_exact; // No scope was left out.
} match;

typedef struct finder {
    const rtk_expression *expression;
    const char *last_word;
    const rtk_module *module;
    const rtk_elf *program;
    const char *unit;
    RTK_ARRAY(match) matches;
    const char *objection; // To a variable of that name that can't be watched.
    rtk_suggestion suggestion;
    rtk_arena arena;
} finder;

static bool ends_with_part(const char *whole, const char *end, char separator) {
    size_t size = strlen(whole), length = strlen(end);
    return length <= size && strcmp(whole + size - length, end) == 0 &&
           (length == size || whole[size - length - 1] == separator);
}

typedef struct symbol_query {
    const char *name;
    uint64_t *address;
} symbol_query;

static bool defines(const GElf_Sym *symbol, const char *name, const void *context) {
    const symbol_query *query = context;
    if (symbol->st_shndx == SHN_UNDEF || GELF_ST_BIND(symbol->st_info) == STB_LOCAL ||
        strcmp(name, query->name) != 0)
        return false;
    *query->address = symbol->st_value;
    return true;
}

// 0 if it has no one fixed address.
static uint64_t address_of(finder *it, Dwarf_Die *variable) {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    Dwarf_Addr address = 0;
    if (!dwarf_attr(variable, DW_AT_location, &attribute) ||
        dwarf_getlocation(&attribute, &ops, &count) != 0 || count != 1 ||
        !rtk_op_address(&attribute, ops, &address) || !address)
        return 0;
    address += it->module->bias;
    // A program that uses a library's global has its own copy, which the library then uses too.
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(variable, DW_AT_linkage_name, &attribute));
    if (it->module->bias && dwarf_hasattr_integrate(variable, DW_AT_external))
        rtk_elf_find_symbol(it->program, defines,
                            &(symbol_query){linked ? linked : it->last_word, &address});
    return address;
}

static void consider(finder *it, Dwarf_Die *variable, bool is_in_function) {
    const char *name = rtk_entry_name(variable);
    if (!is_in_function && *name) rtk_suggest(&it->suggestion, name);
    if (strcmp(name, it->last_word) != 0 || dwarf_hasattr(variable, DW_AT_declaration)) return;
    Dwarf_Die declared = rtk_entry_link(variable, DW_AT_specification);
    rtk_text whole = {0};
    rtk_dwarf_put_scopes(declared.addr ? &declared : variable, &whole);
    rtk_text_puts(&whole, name);
    match found = {{*variable, it->module, address_of(it, variable)},
                   it->unit,
                   rtk_arena_copy(&it->arena, whole.bytes, whole.size),
                   strcmp(whole.bytes, it->expression->name) == 0};
    rtk_text_free(&whole);
    if (!ends_with_part(found.name, it->expression->name, ':')) return;
    if (!found.variable.address && (!it->objection || !is_in_function))
        it->objection = is_in_function ? "is a local" : "is thread-local, or was optimised away";
    for (size_t i = 0; i < it->matches.count; i++)
        if (it->matches.items[i].variable.address == found.variable.address) return;
    if (found.variable.address) RTK_PUSH(&it->matches, found);
}

static void search(finder *it, Dwarf_Die *scope, bool is_in_function, int depth) {
    RTK_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable) consider(it, &child, is_in_function);
        bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        if (depth < RTK_DEEPEST_ENTRY &&
            (is_code || (tag == DW_TAG_namespace && !rtk_entry_is_standard(&child))))
            search(it, &child, is_code, depth + 1);
    }
}

static void search_module(finder *it, Dwarf *dwarf) {
    Dwarf_Die unit, split;
    uint8_t type = 0;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, &split) == 0;) {
        Dwarf_Die *entries = type == DW_UT_skeleton && split.addr ? &split : &unit;
        it->unit = rtk_entry_name(entries);
        const char *file = it->expression->file;
        if (!strstr(it->unit, "harness/subject/") && (!file || ends_with_part(it->unit, file, '/')))
            search(it, entries, false, 0);
    }
}

static bool refuse(finder *it, rtk_error *error) {
    const rtk_expression *given = it->expression;
    if (it->matches.count) {
        rtk_text names = {0};
        for (size_t i = 0; i < it->matches.count && i < MOST_LISTED; i++)
            rtk_text_printf(&names, "%s\"'%s'::%s\"", i ? " or " : "", it->matches.items[i].file,
                            it->matches.items[i].name);
        rtk_fail(error, RTK_IN_EXPRESSION(given->column), "%zu variables are named '%s'",
                 it->matches.count, given->name);
        rtk_hint(error, "say which: %s", names.bytes);
        rtk_text_free(&names);
        return false;
    }
    if (it->objection) {
        rtk_fail(error, RTK_IN_EXPRESSION(given->column), "'%s' %s", given->name, it->objection);
        return rtk_hint(error, "`replay --gdb` can watch whatever has an address");
    }
    rtk_fail(error, RTK_IN_EXPRESSION(given->column), "the program has no global named '%s'",
             given->name);
    if (it->suggestion.best && strcmp(it->suggestion.best, given->name) != 0)
        return rtk_hint(error, "did you mean '%s'?", it->suggestion.best);
    return rtk_hint(error, "it must be in code that `retake cc` built, with its debug information");
}

bool rtk_find_variable(rtk_code_map *code, const rtk_expression *expression, rtk_variable *out,
                       rtk_error *error) {
    const char *colon = strrchr(expression->name, ':');
    finder it = {.expression = expression, .last_word = colon ? colon + 1 : expression->name};
    it.suggestion.word = it.last_word;
    size_t count = 0;
    const rtk_module *modules = rtk_code_map_modules(code, &count);
    rtk_debug_file program;
    for (it.module = modules; it.module < modules + count; it.module++) {
        rtk_debug_file file = rtk_debug_file_named(rtk_code_map_files(code), it.module->path);
        if (it.module == modules) program = file;
        it.program = &program.file;
        search_module(&it, file.dwarf);
    }
    size_t exact = 0;
    for (size_t i = 0; i < it.matches.count; i++) {
        exact += it.matches.items[i].is_exact;
        if (it.matches.items[i].is_exact || i == 0) *out = it.matches.items[i].variable;
    }
    bool ok = exact == 1 || it.matches.count == 1 || refuse(&it, error);
    free(it.matches.items);
    rtk_arena_free(&it.arena);
    return ok;
}
