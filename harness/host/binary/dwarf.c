// dwarf.c: walks a unit's entries itself. dwarf_getscopes loses the callers of an inlined function,
// and misses a lambda, whose entry gcc nests in a function that doesn't hold its code.
#include "host/binary/dwarf.h"

#include <dwarf.h>
#include <string.h>

#include "host/binary/demangle.h"

enum { MAX_NESTING = 256 };

// The functions that hold an address, outermost first.
typedef rtk_dwarf_entries chain;

static bool may_hold_functions(int tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_inlined_subroutine;
}

static bool find_functions(Dwarf_Die *parent, Dwarf_Addr address, int nesting, chain *out) {
    Dwarf_Die die;
    if (nesting == MAX_NESTING || dwarf_child(parent, &die) != 0) return false;
    do {
        int tag = dwarf_tag(&die);
        if (!may_hold_functions(tag)) continue;
        bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                     dwarf_haspc(&die, address) == 1;
        if (holds) RTK_PUSH(out, die);
        if (find_functions(&die, address, nesting + 1, out) || holds) return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static const char *string_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name, Dwarf_Word if_missing) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : if_missing;
}

static Dwarf_Die declaration_of(Dwarf_Die die) {
    Dwarf_Attribute link;
    for (int i = 0; i < MAX_NESTING; i++) {
        bool linked = dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                      dwarf_attr(&die, DW_AT_specification, &link);
        if (!linked || !dwarf_formref_die(&link, &die)) break;
    }
    return die;
}

void rtk_dwarf_put_scopes(Dwarf_Die *entry, rtk_text *out) {
    Dwarf_Die declaration = declaration_of(*entry), *scopes = NULL;
    // The first is the entry itself, and the last its unit.
    for (int i = dwarf_getscopes_die(&declaration, &scopes) - 2; i > 0; i--) {
        int tag = dwarf_tag(&scopes[i]);
        const char *name = dwarf_diename(&scopes[i]);
        if (!name) name = tag == DW_TAG_namespace ? "(anonymous namespace)" : "{lambda}";
        if (tag != DW_TAG_lexical_block) rtk_text_printf(out, "%s::", name);
    }
    free(scopes);
}

static const char *name_of(Dwarf_Die *function, rtk_arena *arena) {
    const char *symbol = string_of(function, DW_AT_linkage_name), *plain = dwarf_diename(function);
    rtk_text name = {0};
    if (symbol && (strncmp(symbol, "_Z", 2) == 0 || !plain)) {
        rtk_put_function_name(&name, symbol);
    } else if (plain && strstr(plain, "._omp_fn.")) {
        // gcc's function for an OpenMP construct is a clone, nested in the one that has the source.
        rtk_put_function_name(&name, plain);
    } else if (plain) {
        rtk_dwarf_put_scopes(function,
                             &name); // gcc gives no symbol to what other files can't call.
        rtk_text_puts(&name, plain);
    }
    const char *kept = name.size ? rtk_arena_copy(arena, name.bytes, name.size) : NULL;
    rtk_text_free(&name);
    return kept;
}

// By its text alone, since the file may be on another machine.
static void put_without_dots(char *path, rtk_text *out) {
    for (const char *part; (part = strsep(&path, "/")) != NULL;) {
        if (strcmp(part, "..") == 0 && out->size)
            out->size = (size_t)((char *)memrchr(out->bytes, '/', out->size) - out->bytes);
        else if (part[0] && strcmp(part, ".") != 0 && strcmp(part, "..") != 0)
            rtk_text_printf(out, "/%s", part);
    }
}

static const char *whole_path(Dwarf_Die *unit, const char *file, rtk_arena *arena) {
    if (!file) return NULL;
    const char *folder = file[0] == '/' ? "/" : string_of(unit, DW_AT_comp_dir);
    if (!folder || folder[0] != '/') return rtk_arena_copy(arena, file, strlen(file));
    rtk_text joined = {0}, clean = {0};
    rtk_text_printf(&joined, "%s/%s", folder, file);
    put_without_dots(joined.bytes, &clean);
    const char *kept = rtk_arena_copy(arena, rtk_text_string(&clean), clean.size);
    rtk_text_free(&joined);
    rtk_text_free(&clean);
    return kept;
}

static rtk_code_place line_at(Dwarf_Die *unit, Dwarf_Addr address, rtk_arena *arena) {
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    int number = 0;
    if (!line || dwarf_lineno(line, &number) != 0) return (rtk_code_place){0};
    return (rtk_code_place){.file = whole_path(unit, dwarf_linesrc(line, NULL, NULL), arena),
                            .line = (uint32_t)number};
}

static bool is_directly_in(Dwarf_Die *function, Dwarf_Addr address) {
    chain inlined = {0};
    bool is =
        dwarf_haspc(function, address) == 1 && !find_functions(function, address, 0, &inlined);
    free(inlined.items);
    return is;
}

// clang gives line 0 to code that stands for several lines, such as a function's one way out. The
// function's nearest code before it is the best guess.
static rtk_code_place line_before(Dwarf_Die *unit, Dwarf_Die *function, Dwarf_Addr address,
                                  rtk_arena *arena) {
    enum { FURTHEST_BYTES = 4096 };
    for (Dwarf_Addr at = address; at > 0 && address - at < FURTHEST_BYTES;) {
        Dwarf_Line *line = dwarf_getsrc_die(unit, at);
        int number = 0;
        if (!line || dwarf_lineno(line, &number) != 0 || dwarf_lineaddr(line, &at) != 0) break;
        if (number && is_directly_in(function, at)) return line_at(unit, at, arena);
        at--;
    }
    return line_at(unit, address, arena);
}

static rtk_code_place call_of(Dwarf_Die *unit, Dwarf_Die *inlined, rtk_arena *arena) {
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0) return (rtk_code_place){0};
    const char *file =
        dwarf_filesrc(files, number_of(inlined, DW_AT_call_file, SIZE_MAX), NULL, NULL);
    return (rtk_code_place){.file = whole_path(unit, file, arena),
                            .line = (uint32_t)number_of(inlined, DW_AT_call_line, 0)};
}

// dwarf_addrdie needs .debug_aranges, which clang doesn't emit. With -gsplit-dwarf, the unit has
// only the lines, and `entries` comes from another file.
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit, Dwarf_Die *entries) {
    Dwarf_CU *at = NULL;
    uint8_t type = 0;
    while (dwarf && dwarf_get_units(dwarf, at, &at, NULL, &type, unit, entries) == 0) {
        if (type != DW_UT_skeleton || !entries->addr) *entries = *unit;
        if (dwarf_haspc(unit, address) == 1) return true;
    }
    return false;
}

bool rtk_dwarf_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *out) {
    Dwarf_Die entries;
    return find_unit(dwarf, address, out, &entries);
}

void rtk_dwarf_functions(Dwarf *dwarf, Dwarf_Addr address, rtk_dwarf_entries *out) {
    Dwarf_Die unit, entries;
    if (find_unit(dwarf, address, &unit, &entries)) find_functions(&entries, address, 0, out);
}

void rtk_dwarf_places(Dwarf *dwarf, Dwarf_Addr address, rtk_arena *arena, rtk_code_places *out) {
    Dwarf_Die unit, entries;
    if (!find_unit(dwarf, address, &unit, &entries)) return;
    chain functions = {0};
    find_functions(&entries, address, 0, &functions);
    rtk_code_place place = line_at(&unit, address, arena);
    if (!place.line && functions.count)
        place = line_before(&unit, &functions.items[functions.count - 1], address, arena);
    if (functions.count == 0) RTK_PUSH(out, place);
    for (size_t i = functions.count; i-- > 0;) {
        place.function = name_of(&functions.items[i], arena);
        RTK_PUSH(out, place);
        if (i > 0) place = call_of(&unit, &functions.items[i], arena);
    }
    free(functions.items);
}
