// traceable.c: judges each copy of a matching function, and describes those that can be followed.
#include "host/binary/traceable.h"

#include <assert.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/intern.h"
#include "common/stream/stream.h"
#include "host/base/lines.h"
#include "host/binary/demangle.h"
#include "host/binary/named_functions.h"

typedef struct survey {
    rtk_traceable *all;
    const char *path;
    uint32_t module;
    rtk_name_patterns *patterns;
    rtk_error *error;
    rtk_call_graph graph;
    rtk_own_code own;
    rtk_named_functions found;
    rtk_intern dynamic_types; // The names of classes that have a virtual table or type information.
    // By a function's place in the graph: its own copy, and whether it has been added.
    const rtk_function_copy **copy_of;
    bool *is_added;
} survey;

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

uint32_t rtk_traceable_string(rtk_traceable *all, const char *text) {
    if (!text) return 0;
    if (!all->strings.size) rtk_text_add(&all->strings, "", 1);
    size_t offset = all->strings.size;
    rtk_text_add(&all->strings, text, strlen(text) + 1);
    return (uint32_t)offset;
}

static size_t place_of(const survey *it, const rtk_function *code) {
    return (size_t)(rtk_call_graph_at(&it->graph, code->address) - it->graph.functions.items);
}

static bool take_table(const GElf_Sym *symbol, const char *name, const void *context) {
    survey *it = (survey *)context;
    bool is_table = starts(name, "_ZTV");
    if (!is_table && !starts(name, "_ZTS")) return false;
    rtk_text bare = {0}, whole = {0}, plain = {0};
    rtk_text_add(&bare, name, strcspn(name, ".@"));
    rtk_put_variable_name(&whole, bare.bytes);
    const char *after = strstr(whole.bytes, " for "); // As in "vtable for game::Bullet".
    rtk_put_plain_name(&plain, after ? after + strlen(" for ") : whole.bytes);
    const char *type = rtk_name_without_scopes(rtk_text_string(&plain));
    rtk_intern_add(&it->dynamic_types, &it->found.arena, type, strlen(type));
    if (is_table && symbol->st_shndx != SHN_UNDEF)
        RTK_PUSH(&it->all->tables, (rtk_traced_table){symbol->st_value, symbol->st_size, it->module,
                                                      rtk_traceable_string(it->all, type)});
    rtk_text_free(&bare);
    rtk_text_free(&whole);
    rtk_text_free(&plain);
    return false;
}

// NULL if it isn't known.
static const char *file_of(Dwarf_Die *die) {
    Dwarf_Die unit;
    const char *file = dwarf_decl_file(die);
    // clang numbers a unit's own file 0, which an older libdw takes for none.
    return file || !dwarf_diecu(die, &unit, NULL, NULL) ? file : dwarf_diename(&unit);
}

// `copy` may be NULL.
static bool refuse(survey *it, const rtk_function_copy *copy, const char *name, const char *cause,
                   const char *remedy) {
    Dwarf_Die die = copy ? copy->die : (Dwarf_Die){0};
    int line = 0, column = 0;
    if (copy) dwarf_decl_line(&die, &line), dwarf_decl_column(&die, &column);
    const char *file = line ? file_of(&die) : NULL;
    rtk_fail(it->error, file ? file : it->path,
             (rtk_position){(uint32_t)line, (uint32_t)(line && !column ? 1 : column)},
             "retake can't follow %s: %s", name, cause);
    if (rtk_name_patterns_match(it->patterns, name, false).is_frame)
        return rtk_hint(it->error, "%s", remedy);
    return rtk_hint(it->error, "%s; or leave it out with --trace '!%s'", remedy, name);
}

static bool calls(survey *it, rtk_function *code, const char *symbol) {
    rtk_call_graph_read(&it->graph, code);
    for (size_t i = 0; i < code->callees.count; i++)
        if (strcmp(code->callees.items[i]->symbol, symbol) == 0) return true;
    return false;
}

static bool is_mere_check(const char *symbol) {
    return starts(symbol, "__tsan_func_") || starts(symbol, "__asan_") ||
           starts(symbol, "__ubsan_") || starts(symbol, "__stack_chk");
}

static bool does_nothing(survey *it, rtk_function *code) {
    rtk_call_graph_read(&it->graph, code);
    for (size_t i = 0; i < code->callees.count; i++)
        if (!is_mere_check(code->callees.items[i]->symbol)) return false;
    return true;
}

// Whether it only reads memory, as far as its calls of hooks show.
static bool has_no_effect(survey *it, rtk_function *code, int depth) {
    enum { DEEPEST = 4 };
    const rtk_function_copy *copy = code->size ? it->copy_of[place_of(it, code)] : NULL;
    if (!copy || copy->calls_pointer || depth == DEEPEST) return false;
    rtk_call_graph_read(&it->graph, code);
    for (size_t i = 0; i < code->callees.count; i++) {
        rtk_function *callee = code->callees.items[i];
        bool reads = starts(callee->symbol, "__tsan_unaligned_read") ||
                     starts(callee->symbol, "__tsan_read");
        if (!reads && callee != code && !is_mere_check(callee->symbol) &&
            !has_no_effect(it, callee, depth + 1))
            return false;
    }
    return true;
}

static bool is_called_in_its_unit(survey *it, const rtk_function_copy *callee) {
    for (size_t i = 0; i < it->found.copies.count; i++) {
        const rtk_function_copy *copy = &it->found.copies.items[i];
        if (copy->unit == callee->unit && !copy->is_inlined &&
            calls(it, copy->code, callee->code->symbol))
            return true;
    }
    return false;
}

static const char *producer_of(const rtk_function_copy *copy) {
    Dwarf_Die die = copy->die, unit;
    Dwarf_Attribute attribute;
    const char *producer = dwarf_diecu(&die, &unit, NULL, NULL)
                               ? dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute))
                               : NULL;
    return producer ? producer : "";
}

// gcc has options that keep every call and argument, and clang has them only in part. Only
// optimised code describes its calls.
static bool may_lose_calls(const rtk_function_copy *copy) {
    Dwarf_Die die = copy->die;
    return strstr(producer_of(copy), "clang") && (dwarf_hasattr(&die, DW_AT_call_all_calls) ||
                                                  dwarf_hasattr(&die, DW_AT_GNU_all_call_sites));
}

// From clang 18, `retake cc` keeps the calls of all but `static` and inline functions as they are.
static bool is_kept_whole(const rtk_function_copy *copy) {
    static const char before_version[] = "clang version ";
    const char *at = strstr(producer_of(copy), before_version);
    return at && copy->code->is_global && strtol(at + strlen(before_version), NULL, 10) >= 18;
}

static bool lacks_parameters(const rtk_function_copy *copy) {
    Dwarf_Die die = copy->declaration;
    const char *level = strstr(producer_of(copy), " -g1");
    return (level && !strstr(level + 1, " -g")) || !dwarf_hasattr_integrate(&die, DW_AT_decl_line);
}

// A thunk adjusts `this` for a second base class. If the function is inlined there, the thunk is
// as good a place to see the call.
static bool is_thunk(const rtk_function *code) {
    return code && (starts(code->symbol, "_ZTh") || starts(code->symbol, "_ZTv"));
}

static bool is_clone(const rtk_function *code) {
    return strstr(code->symbol, ".isra") || strstr(code->symbol, ".constprop") ||
           strstr(code->symbol, ".part") || strstr(code->symbol, ".specialized");
}

static bool shares_code(const survey *it, const rtk_function *code) {
    const rtk_function *first = it->graph.functions.items, *last = first + place_of(it, code);
    for (const rtk_function *at = last; at > first && at[-1].address == last->address; at--)
        if (strncmp(at[-1].symbol, last->symbol, strcspn(last->symbol, ".")) != 0) return true;
    return false;
}

// An abstract entry says only that there are inlined copies, which then speak for themselves.
static bool has_placed_copies(const survey *it, const rtk_function_copy *abstract) {
    for (size_t i = 0; i < it->found.copies.count; i++) {
        const rtk_function_copy *copy = &it->found.copies.items[i];
        if (copy->name && copy->is_inlined && copy->code && strcmp(copy->name, abstract->name) == 0)
            return true;
    }
    return false;
}

#define RECOMPILE "compile its file with `retake cc`"
#define UNOPTIMISE "compile its file with -O0, or with gcc"
#define MAY_BE_DROPPED "it changes nothing, so clang may have dropped its calls"

static bool check_code(survey *it, const rtk_function_copy *copy) {
    const char *name = copy->name;
    if (copy->is_inlined && !is_thunk(copy->code))
        return refuse(it, copy, name, "the compiler has inlined it",
                      "build with -fno-inline or -O0, or define it without `inline`, outside its "
                      "class");
    assert(copy->code); // Only an inlined copy may have none.
    if (is_clone(copy->code))
        return refuse(it, copy, name, "the compiler has made a clone of it", RECOMPILE " and -O0");
    if (shares_code(it, copy->code))
        return refuse(it, copy, name, "it shares its code with another function",
                      "link without --icf, and give it no alias");
    if (!calls(it, copy->code, "__tsan_func_entry") && !does_nothing(it, copy->code))
        return refuse(it, copy, name, "it has none of retake's hooks",
                      RECOMPILE ", and with no no_sanitize attribute");
    return !lacks_parameters(copy) ||
           refuse(it, copy, name, "its debug information has only lines", RECOMPILE " and -g");
}

static bool check_calls(survey *it, const rtk_function_copy *copy, const rtk_signature *signature) {
    Dwarf_Die die = copy->die;
    if (signature->argument < 0)
        return refuse(
            it, copy, copy->name, "the debug information lacks the type that it returns",
            "compile with clang's -fstandalone-debug, or gcc's -femit-class-debug-always");
    if (copy->is_inlined || !may_lose_calls(copy) || is_kept_whole(copy)) return true;
    if (!signature->is_virtual && has_no_effect(it, copy->code, 0))
        return refuse(it, copy, copy->name, MAY_BE_DROPPED, UNOPTIMISE);
    if (signature->type && !rtk_signature_keeps_object(&die, copy->code->address) &&
        is_called_in_its_unit(it, copy))
        return refuse(it, copy, copy->name, "clang has stopped passing it its object", UNOPTIMISE);
    return true;
}

static bool add_function(survey *it, rtk_function_copy *copy) {
    rtk_name_match match = rtk_name_patterns_match(it->patterns, copy->name, true);
    if (!match.is_frame && !match.is_callback) return true;
    if (copy->code ? !copy->is_inlined && it->is_added[place_of(it, copy->code)]
                   : has_placed_copies(it, copy))
        return true;
    if (!check_code(it, copy)) return false;
    rtk_signature signature = rtk_signature_of(&copy->die, &copy->declaration, &it->found.classes);
    if (!match.is_callback) signature = (rtk_signature){.is_virtual = signature.is_virtual};
    if (!check_calls(it, copy, &signature)) return false;
    if (it->is_added[place_of(it, copy->code)]) return true;
    it->is_added[place_of(it, copy->code)] = true;

    rtk_text type = {0};
    if (signature.type) rtk_put_plain_name(&type, signature.type);
    rtk_traced_function function = {
        .address = copy->code->address,
        .size = copy->code->size,
        .module = it->module,
        .name = rtk_traceable_string(it->all, rtk_name_without_scopes(copy->name)),
        .argument = (uint8_t)signature.argument,
        .is_polymorphic = type.size && (signature.is_virtual || signature.is_dynamic ||
                                        rtk_intern_find(&it->dynamic_types, type.bytes,
                                                        type.size) != RTK_NOT_INTERNED),
        .is_frame = match.is_frame,
        .is_callback = match.is_callback,
        .has_hooks = calls(it, copy->code, "__tsan_func_entry"),
        .does_nothing = does_nothing(it, copy->code),
    };
    function.type = rtk_traceable_string(it->all, type.bytes);
    RTK_PUSH(&it->all->functions, function);
    rtk_text_free(&type);
    return true;
}

// What the compiler and the C library add to every program.
static bool is_start_up_code(const char *symbol) {
    return (symbol[0] == '_' && symbol[1] != 'Z') || starts(symbol, "_ZT") ||
           starts(symbol, "_ZG") || strstr(symbol, "register_tm_clones") ||
           starts(symbol, "frame_dummy") || starts(symbol, "call_weak_fn") ||
           starts(symbol, "tsan.") || starts(symbol, "asan.");
}

// A function that DWARF doesn't describe may have been inlined anywhere, and its object is unknown.
static bool check_undescribed(survey *it) {
    bool ok = true;
    for (size_t i = 0; ok && i < it->graph.functions.count; i++) {
        const rtk_function *code = &it->graph.functions.items[i];
        if (!code->size || code->address - it->own.start < it->own.size ||
            is_start_up_code(code->symbol))
            continue;
        const rtk_function_copy *described = it->copy_of[place_of(it, code)];
        if (described && (described->name || !shares_code(it, code))) continue;
        rtk_text whole = {0}, name = {0};
        rtk_put_function_name(&whole, code->symbol);
        rtk_put_plain_name(&name, whole.bytes);
        rtk_name_match match = rtk_name_patterns_match(it->patterns, rtk_text_string(&name), true);
        if (match.is_frame || match.is_callback)
            ok = described
                     ? refuse(it, NULL, name.bytes, "it shares its code with another function",
                              "link without --icf, and give it no alias")
                     : refuse(it, NULL, name.bytes, "it has no debug information",
                              RECOMPILE " and -g");
        rtk_text_free(&whole);
        rtk_text_free(&name);
    }
    return ok;
}

// Whether its line of source has the whole of its body, and that neither calls nor assigns.
static bool has_idle_body(survey *it, Dwarf_Die die) {
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    int number = 0;
    const char *file = dwarf_decl_line(&die, &number) == 0 ? file_of(&die) : NULL;
    if (!file || !dwarf_diecu(&die, &unit, NULL, NULL)) return false;
    const char *folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    rtk_text path = {0};
    if (file[0] != '/' && folder) rtk_text_printf(&path, "%s/", folder);
    rtk_text_puts(&path, file);
    const char *line = rtk_line_of_file(path.bytes, (uint32_t)number, &it->found.arena);
    rtk_text_free(&path);
    const char *name = strstr(line, dwarf_diename(&die));
    const char *body = name ? strpbrk(name, "{;") : NULL;
    return body && *body == '{' && body[strcspn(body, "}=(+-<")] == '}';
}

// An idle function that is defined in its class leaves no code where clang inlines it, and so only
// its declaration. A virtual one may have none just because its table isn't needed.
static bool check_vanished(survey *it) {
    const rtk_function_copy *copies = it->found.copies.items,
                            *end = copies + it->found.copies.count;
    for (size_t i = 0; i < it->found.declared.count; i++) {
        rtk_function_copy *declared = &it->found.declared.items[i];
        if (!strstr(producer_of(declared), "clang") ||
            dwarf_hasattr(&declared->die, DW_AT_virtuality))
            continue;
        bool has_copy = false, is_optimised = false;
        for (const rtk_function_copy *copy = copies; copy < end && !has_copy; copy++) {
            has_copy = copy->name && strcmp(copy->name, declared->name) == 0;
            is_optimised |= copy->die.cu == declared->die.cu && may_lose_calls(copy);
        }
        if (has_copy || !is_optimised || !has_idle_body(it, declared->die)) continue;
        rtk_name_match match = rtk_name_patterns_match(it->patterns, declared->name, true);
        if (match.is_frame || match.is_callback)
            return refuse(it, declared, declared->name, MAY_BE_DROPPED, UNOPTIMISE);
    }
    return true;
}

// Whether it is the thunk's own function. `_ZThn16_N4Ship4DrawEv` leads to `_ZN4Ship4DrawEv`.
static bool is_target(const rtk_function *thunk, const rtk_function *code) {
    const char *rest = strchr(thunk->symbol + 1, '_');
    if (rest && starts(thunk->symbol, "_ZTv")) rest = strchr(rest + 1, '_');
    size_t size = rest ? strcspn(++rest, ".") : 0;
    return size && strcspn(code->symbol, ".") == size + 2 &&
           strncmp(code->symbol + 2, rest, size) == 0;
}

// gcc describes nothing of a thunk. One that has hooks, or no room for a jump, and that doesn't
// call its function has that inlined.
static void add_copies_in_thunks(survey *it) {
    enum { SMALLEST_THAT_JUMPS = 6 };
    size_t count = it->found.copies.count;
    for (size_t i = 0; i < it->graph.functions.count; i++) {
        rtk_function *thunk = &it->graph.functions.items[i];
        if (!thunk->size || !is_thunk(thunk) ||
            (thunk->size >= SMALLEST_THAT_JUMPS && does_nothing(it, thunk)))
            continue;
        for (size_t j = 0; j < count; j++) {
            rtk_function_copy copy = it->found.copies.items[j];
            if (!copy.name || copy.is_inlined || !is_target(thunk, copy.code)) continue;
            if (calls(it, thunk, copy.code->symbol)) break;
            copy.code = thunk;
            copy.is_inlined = true;
            RTK_PUSH(&it->found.copies, copy);
            break;
        }
    }
}

static bool add_functions(survey *it) {
    add_copies_in_thunks(it);
    for (size_t i = 0; i < it->found.copies.count; i++) {
        const rtk_function_copy *copy = &it->found.copies.items[i];
        if (!copy->is_inlined) it->copy_of[place_of(it, copy->code)] = copy;
    }
    for (size_t i = 0; i < it->found.copies.count; i++)
        if (it->found.copies.items[i].name && !add_function(it, &it->found.copies.items[i]))
            return false;
    return check_undescribed(it) && check_vanished(it);
}

bool rtk_traceable_add(rtk_traceable *all, const char *path, const char *module,
                       rtk_name_patterns *patterns, rtk_error *error) {
    rtk_elf file = rtk_elf_open(path);
    Dwarf *dwarf = file.elf ? dwarf_begin_elf(file.elf, DWARF_C_READ, NULL) : NULL;
    survey it = {all,      path,  rtk_traceable_string(all, module),
                 patterns, error, .graph = rtk_call_graph_open(&file)};
    GElf_Shdr section;
    if (rtk_elf_section(&file, RTK_OWN_SECTION, &section))
        it.own = (rtk_own_code){section.sh_addr, section.sh_size};
    it.found = rtk_named_functions_find(dwarf, &it.graph, it.own, patterns);
    it.copy_of =
        (const rtk_function_copy **)rtk_alloc(it.graph.functions.count * sizeof *it.copy_of);
    it.is_added = rtk_alloc(it.graph.functions.count);
    rtk_elf_find_symbol(&file, take_table, &it);
    bool ok = add_functions(&it);
    // Its static and hidden functions have left no name to match.
    if (ok && !rtk_elf_section(&file, ".symtab", &section)) {
        rtk_fail(error, path, RTK_NOWHERE, "retake can't follow functions in a stripped file");
        ok = rtk_hint(error, "link it without -s, and don't strip it");
    }

    free((void *)it.copy_of);
    free(it.is_added);
    rtk_intern_free(&it.dynamic_types);
    rtk_named_functions_free(&it.found);
    rtk_call_graph_close(&it.graph);
    dwarf_end(dwarf);
    rtk_elf_close(&file);
    return ok;
}

void rtk_traceable_free(rtk_traceable *all) {
    free(all->functions.items);
    free(all->tables.items);
    rtk_text_free(&all->strings);
}
