// names.c: looks names up in the tables, and reads enough of the Itanium C++ ABI's mangling to find
// the operators. libc isn't ready yet, so there is no <ctype.h>.
#include "subject/abi/allocators/names.h"

#include <string.h>

// NULL if the text doesn't start so.
static const char *after(const char *text, const char *prefix) {
    while (*prefix && *text == *prefix) text++, prefix++;
    return *prefix ? NULL : text;
}

static const rtk_allocator_row *find(const rtk_allocator_row *rows, const char *name) {
    for (; rows && rows->name; rows++)
        if (rows->name[0] == name[0] && strcmp(rows->name, name) == 0) return rows;
    return NULL;
}

const rtk_allocator_row *rtk_standard_row_named(const char *name) {
    // Most symbols are C++ names that start with `_ZN` or `_ZS`.
    return name[0] != '_' || after(name, "_Zn") || after(name, "_Zd")
               ? find(rtk_standard_rows, name)
               : NULL;
}

const rtk_allocator_row *rtk_library_row_named(const char *name) {
    static const struct {
        const char *prefix;
        const rtk_allocator_row *rows;
    } libraries[] = {{"mi_", rtk_mimalloc_rows},
                     {"je_", rtk_jemalloc_rows},
                     {"scalable_", rtk_tbbmalloc_rows},
                     {"tc_", NULL}};
    if (name[0] == '_') return NULL;
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        const char *rest = after(name, libraries[i].prefix);
        if (!rest) continue;
        const rtk_allocator_row *row = find(libraries[i].rows, rest);
        return row ? row : find(rtk_standard_rows, rest);
    }
    return find(rtk_jemalloc_rows, name);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Skips an identifier with its length, or any other part whose digits are no length.
static const char *skip_part(const char *at) {
    if (is_digit(*at)) {
        size_t length = 0;
        while (is_digit(*at)) length = length * 10 + (size_t)(*at++ - '0');
        return at + strnlen(at, length);
    }
    if (*at == 'L' && at[1] >= 'a' && at[1] <= 'z') return strchrnul(at, 'E'); // A literal.
    if (!strchr("STAE", *at)) return at + 1;
    // A substitution, a template's parameter, an array's length or a lambda's number.
    const char *end = at + 1;
    while (is_digit(*end) || (*at == 'S' && *end >= 'A' && *end <= 'Z')) end++;
    return *end == '_' ? end + 1 : at + 1;
}

// What follows the first parameter. `m` is a size.
static bool is_standard(const char *parameters) {
    parameters += *parameters == 'm';
    if (after(parameters, "St11align_val_t")) parameters = after(parameters, "St11align_val_t");
    return !*parameters || strcmp(parameters, "RKSt9nothrow_t") == 0;
}

// `at` may be an operator's code, which `ending` and the parameters follow.
static const rtk_allocator_row *operator_at(const char *at, const char *ending,
                                            bool *is_placement) {
    static const rtk_allocator_row rows[][3] = {
        {{"operator new", "s", .family = RTK_FAMILY_NEW},
         {"operator delete", "p", .action = RTK_FREES, .family = RTK_FAMILY_NEW},
         {"operator delete", "pz", .action = RTK_FREES, .family = RTK_FAMILY_NEW}},
        {{"operator new[]", "s", .family = RTK_FAMILY_NEW_ARRAY},
         {"operator delete[]", "p", .action = RTK_FREES, .family = RTK_FAMILY_NEW_ARRAY},
         {"operator delete[]", "pz", .action = RTK_FREES, .family = RTK_FAMILY_NEW_ARRAY}}};
    bool is_new = after(at, "nw") || after(at, "na");
    if (!is_new && !after(at, "dl") && !after(at, "da")) return NULL;
    const char *rest = after(at + 2, ending);
    if (rest) rest = after(rest, is_new ? "m" : "Pv");
    // One that takes just a pointer builds there. A dot marks a compiler's clone.
    if (!rest || !strcmp(rest, "Pv") || strchr(rest, '.') ||
        (*rest == 'S' && strchr(rest, '_') == rest + strlen(rest) - 1 && strlen(rest) <= 4))
        return NULL;
    *is_placement = !is_standard(rest) || (is_new && *rest == 'm');
    return &rows[at[1] == 'a'][is_new ? 0 : *rest == 'm' && !*is_placement ? 2 : 1];
}

const rtk_allocator_row *rtk_operator_row_named(const char *name, rtk_allocator_function *out) {
    const char *at = after(name, "_Z");
    if (!at) return NULL;
    out->layer = RTK_LAYER_NEW;
    if (*at != 'N' && *at != 'Z') return operator_at(at, "", &out->is_placement);

    out->layer = RTK_LAYER_CLASS;
    // After a `Z`, an operator may only be the function that a local class or a lambda lies in.
    for (bool is_local = false; *at; at = skip_part(at)) {
        is_local |= *at == 'Z';
        const rtk_allocator_row *row = operator_at(at, "E", &out->is_placement);
        if (row && !(is_local && out->is_placement)) return row;
    }
    return NULL;
}
