// named_functions.c: one walk over all of DWARF. Only a function's first declaration stands inside
// its scopes, so that is what is matched, and each copy is then looked up by its declaration.
#include "host/binary/named_functions.h"

#include <dwarf.h>
#include <string.h>

enum { MOST_NESTING = 256 };

typedef struct match {
    Dwarf_Die declaration;
    const char *name;
} match;

typedef struct walk {
    const rtk_call_graph *graph;
    rtk_name_patterns *patterns;
    rtk_named_functions *out;
    RTK_ARRAY(match) matches;
    rtk_text scopes;
    uint32_t unit;
} walk;

// Where an entry stands.
typedef struct place {
    size_t scopes_start; // A class inside a function is named without the function.
    size_t holder;       // The copy whose code it lies in, plus one.
    int nesting;
} place;

static Dwarf_Die first_declaration(Dwarf_Die die) {
    static const unsigned links[] = {DW_AT_abstract_origin, DW_AT_specification};
    Dwarf_Attribute link;
    for (size_t i = 0, hops = 0; i < RTK_COUNT(links) && hops < MOST_NESTING; hops++)
        i = dwarf_formref_die(dwarf_attr(&die, links[i], &link), &die) ? 0 : i + 1;
    return die;
}

static void add_copy(walk *it, Dwarf_Die *die, rtk_function *code, bool is_inlined) {
    RTK_PUSH(&it->out->copies, (rtk_function_copy){*die, first_declaration(*die), .code = code,
                                                   .unit = it->unit, .is_inlined = is_inlined});
}

// NULL for a declaration, and for a copy that the linker has dropped.
static rtk_function *code_of(const walk *it, Dwarf_Die *function) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    if (dwarf_ranges(function, 0, &base, &start, &end) <= 0) return NULL;
    rtk_function *code = rtk_call_graph_at(it->graph, start);
    return code && code->address == start ? code : NULL;
}

static void match_declaration(walk *it, Dwarf_Die *function, place at) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(function, DW_AT_name, &attribute));
    if (!name || dwarf_hasattr(function, DW_AT_artificial)) return;
    size_t size = it->scopes.size;
    rtk_put_plain_name(&it->scopes, name);
    const char *whole = rtk_text_string(&it->scopes) + at.scopes_start;
    if (rtk_name_patterns_match(it->patterns, whole, false).is_any)
        RTK_PUSH(&it->matches,
                 (match){*function, rtk_arena_copy(&it->out->arena, whole, strlen(whole))});
    it->scopes.size = size;
}

static void take_function(walk *it, Dwarf_Die *function, place *at) {
    match_declaration(it, function, *at);
    rtk_function *code = code_of(it, function);
    Dwarf_Attribute attribute;
    Dwarf_Word how = DW_INL_not_inlined;
    dwarf_formudata(dwarf_attr(function, DW_AT_inline, &attribute), &how);
    if (code || how == DW_INL_inlined || how == DW_INL_declared_inlined)
        add_copy(it, function, code, !code);
    at->holder = code ? it->out->copies.count : 0;
    at->scopes_start = it->scopes.size;
}

static void enter_scope(walk *it, Dwarf_Die *scope) {
    const char *name = dwarf_diename(scope);
    bool is_namespace = dwarf_tag(scope) == DW_TAG_namespace;
    if (name && !is_namespace && !dwarf_hasattr(scope, DW_AT_declaration))
        RTK_PUSH(&it->out->classes, *scope);
    if (!name && is_namespace) return;
    rtk_put_plain_name(&it->scopes, name && name[0] != '<' ? name : "{unnamed}");
    rtk_text_puts(&it->scopes, "::");
}

// False if nothing of interest lies inside it.
static bool take(walk *it, Dwarf_Die *die, place *at) {
    rtk_function_copy *holder = at->holder ? &it->out->copies.items[at->holder - 1] : NULL;
    switch (dwarf_tag(die)) {
    case DW_TAG_namespace:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type: enter_scope(it, die); return true;
    case DW_TAG_subprogram: take_function(it, die, at); return true;
    case DW_TAG_inlined_subroutine:
        if (holder) add_copy(it, die, holder->code, true);
        return true;
    case DW_TAG_call_site:
    case DW_TAG_GNU_call_site:
        if (holder && !dwarf_hasattr(die, DW_AT_call_origin) &&
            !dwarf_hasattr(die, DW_AT_abstract_origin))
            holder->calls_pointer = true;
        return false;
    default: return dwarf_tag(die) == DW_TAG_lexical_block;
    }
}

static void visit_children(walk *it, Dwarf_Die *parent, place at) {
    Dwarf_Die die;
    if (++at.nesting == MOST_NESTING || dwarf_child(parent, &die) != 0) return;
    size_t size = it->scopes.size;
    do {
        place inner = at;
        if (take(it, &die, &inner)) visit_children(it, &die, inner);
        it->scopes.size = size;
    } while (dwarf_siblingof(&die, &die) == 0);
}

static bool is_own(Dwarf_Die *unit, rtk_own_code own) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    return dwarf_ranges(unit, 0, &base, &start, &end) > 0 && start - own.start < own.size;
}

static int compare_matches(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const match *)a)->declaration.addr,
              second = (uintptr_t)((const match *)b)->declaration.addr;
    return (first > second) - (first < second);
}

static void name_copies(walk *it) {
    if (it->matches.count)
        qsort(it->matches.items, it->matches.count, sizeof(match), compare_matches);
    size_t kept = 0;
    for (size_t i = 0; i < it->out->copies.count; i++) {
        rtk_function_copy copy = it->out->copies.items[i];
        const match *found = !it->matches.count ? NULL
                                                : bsearch(&(match){.declaration = copy.declaration},
                                                          it->matches.items, it->matches.count,
                                                          sizeof(match), compare_matches);
        if (found) copy.name = found->name;
        if (found || !copy.is_inlined) it->out->copies.items[kept++] = copy;
    }
    it->out->copies.count = kept;
    for (const match *at = it->matches.items; at < it->matches.items + it->matches.count; at++)
        RTK_PUSH(&it->out->declared,
                 (rtk_function_copy){at->declaration, at->declaration, .name = at->name});
}

rtk_named_functions rtk_named_functions_find(Dwarf *dwarf, const rtk_call_graph *graph,
                                             rtk_own_code own, rtk_name_patterns *patterns) {
    rtk_named_functions found = {0};
    walk it = {.graph = graph, .patterns = patterns, .out = &found};
    Dwarf_Die unit, split;
    uint8_t kind = 0;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, &kind, &unit, &split) == 0; it.unit++)
        if (!is_own(&unit, own))
            visit_children(&it, kind == DW_UT_skeleton && split.addr ? &split : &unit, (place){0});
    name_copies(&it);
    free(it.matches.items);
    rtk_text_free(&it.scopes);
    return found;
}

void rtk_named_functions_free(rtk_named_functions *found) {
    free(found->copies.items);
    free(found->declared.items);
    free(found->classes.items);
    rtk_arena_free(&found->arena);
}
