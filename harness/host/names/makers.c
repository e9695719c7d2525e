// makers.c: DWARF has the arguments of the standard library's templates, but no word of a `new` or
// a cast. For those, the names on the line of source are looked up in its unit.
#include "host/names/makers.h"

#include <ctype.h>

#include "host/names/entries.h"
#include "host/names/path.h"

enum { MOST_TYPE_WORDS = 16 };

typedef struct type_word {
    const char *text;
    size_t size;
    rtk_belief belief;
} type_word;

typedef struct reading {
    rtk_program *program;
    const char *line;
    type_word words[MOST_TYPE_WORDS];
    size_t word_count;
    rtk_making *out;
} reading;

static void add_guess(rtk_making *making, rtk_type type, rtk_belief belief) {
    bool is_useful = type.size && (belief == RTK_BELIEF_CERTAIN || rtk_tag_is_class(type.tag));
    if (is_useful && making->count < RTK_MOST_GUESSES)
        making->guesses[making->count++] = (rtk_guess){type, belief};
}

// False if the function is one that only passes a request on, so that its caller may say more.
static bool read_library_call(rtk_program *program, rtk_scope *scope, rtk_making *out) {
    const char *name = rtk_entry_name(&scope->function);
    rtk_type type = {0};
    if (strcmp(name, "allocate") == 0) {
        rtk_type result = rtk_type_of(program, &scope->function);
        if (rtk_type_is_pointer(&result)) type = rtk_type_of(program, &result.entry);
        out->may_be_array = true;
    } else if (rtk_starts_with(name, "make_unique")) {
        type = rtk_type_argument(program, &scope->function);
        out->may_be_array = type.tag == DW_TAG_array_type;
        if (out->may_be_array) type = rtk_type_of(program, &type.entry);
    }
    add_guess(out, type, RTK_BELIEF_CERTAIN);
    return !rtk_starts_with(name, "__libcpp_");
}

static const char *skip_spaces(const char *at) {
    while (isspace((unsigned char)*at)) at++;
    return at;
}

// If `text` comes before `at` but for spaces, where it starts. Otherwise NULL, as for a NULL `at`.
static const char *back_over(const reading *it, const char *at, const char *text) {
    while (at && at > it->line && isspace((unsigned char)at[-1])) at--;
    size_t size = strlen(text);
    if (!at || (size_t)(at - it->line) < size || strncmp(at - size, text, size) != 0) return NULL;
    at -= size;
    return at > it->line && rtk_is_word_character(*text) && rtk_is_word_character(at[-1]) ? NULL
                                                                                          : at;
}

static const char *back_over_any(const reading *it, const char *at, const char *text) {
    const char *before = back_over(it, at, text);
    return before ? before : at;
}

// As in `new T`, `sizeof(struct T)`, `(T *)`, `static_cast<T *>` and `NEW(T, count)`.
static void read_as_type(reading *it, const char *word, size_t size) {
    const char *start = word, *next = skip_spaces(word + size);
    while (start > it->line && (start[-1] == ':' || rtk_is_word_character(start[-1]))) start--;
    start = back_over_any(it, back_over_any(it, start, "struct"), "union");
    bool is_measured = back_over(it, back_over(it, start, "("), "sizeof");
    bool is_made = back_over(it, start, "new") || back_over(it, start, "nothrow)");
    bool is_whole = !*next || !strchr("*<:", *next);
    bool is_cast = *next == '*' && !is_measured &&
                   (*skip_spaces(next + 1) == ')' || *skip_spaces(next + 1) == '>');
    bool is_stated = is_whole && (is_measured || is_made);
    if ((is_stated || is_cast || *next == ')' || *next == ',') && it->word_count < MOST_TYPE_WORDS)
        it->words[it->word_count++] =
            (type_word){word, size, is_stated ? RTK_BELIEF_STATED : RTK_BELIEF_HINTED};
}

static bool is_word(Dwarf_Die *entry, const char *word, size_t size) {
    return strlen(rtk_entry_name(entry)) == size && strncmp(rtk_entry_name(entry), word, size) == 0;
}

// As in `p =` and `sizeof *p`.
static void read_as_variable(reading *it, const rtk_scope *scope, const char *word, size_t size) {
    const char *next = skip_spaces(word + size), *star = back_over(it, word, "*");
    bool is_measured = star && back_over(it, back_over_any(it, star, "("), "sizeof") &&
                       (!*next || !strchr("-.[", *next));
    bool is_assigned =
        next[0] == '=' && next[1] != '=' && !back_over(it, word, ".") && !back_over(it, word, "->");
    // The innermost of that name is the last.
    for (size_t i = scope->variables.count; (is_measured || is_assigned) && i-- > 0;) {
        if (!is_word(&scope->variables.items[i], word, size)) continue;
        rtk_type pointer = rtk_type_of(it->program, &scope->variables.items[i]);
        if (rtk_type_is_pointer(&pointer))
            add_guess(it->out, rtk_type_of(it->program, &pointer.entry),
                      is_measured ? RTK_BELIEF_STATED : RTK_BELIEF_HINTED);
        return;
    }
}

static void find_types(reading *it, Dwarf_Die *scope, int depth) {
    RTK_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        for (size_t i = 0; (rtk_tag_is_class(tag) || tag == DW_TAG_typedef) && i < it->word_count;
             i++)
            if (is_word(&child, it->words[i].text, it->words[i].size))
                add_guess(it->out, rtk_type_at(it->program, child), it->words[i].belief);
        bool may_hold = rtk_tag_is_class(tag) || tag == DW_TAG_subprogram ||
                        tag == DW_TAG_lexical_block ||
                        (tag == DW_TAG_namespace && !rtk_entry_is_standard(&child));
        if (may_hold && depth < RTK_DEEPEST_ENTRY) find_types(it, &child, depth + 1);
    }
}

// False if the function is a wrapper, such as xmalloc, whose caller may say more.
static bool read_users_call(rtk_program *program, rtk_scope *scope, rtk_making *out) {
    reading it = {program, rtk_program_line(program, &scope->place), .out = out};
    for (const char *at = it.line; *at;) {
        size_t size = 0;
        while (rtk_is_word_character(at[size])) size++;
        if (size) read_as_type(&it, at, size), read_as_variable(&it, scope, at, size);
        at += size ? size : 1;
    }
    Dwarf_Die unit;
    if (it.word_count && dwarf_diecu(&scope->function, &unit, NULL, NULL))
        find_types(&it, &unit, 0);
    const char *name = rtk_entry_name(&scope->function);
    bool measures = rtk_code_has_word(it.line, "sizeof");
    // In `sizeof(T) * (n + 1)` the sum is a count.
    const char *sum = strchr(it.line, '+'), *size = strstr(it.line, "sizeof");
    const char *after_size = size ? strchr(size, ')') : NULL;
    bool is_count =
        sum && ((after_size && *skip_spaces(after_size + 1) == '*' && sum > after_size &&
                 *skip_spaces(skip_spaces(after_size + 1) + 1) == '(') ||
                (sum < size && strchr(sum, ')') && strchr(sum, ')') < size));
    out->may_be_array = measures && (!sum || is_count);
    return measures || out->count || !(strcasestr(name, "alloc") || strcasestr(name, "new"));
}

rtk_making rtk_making_of(rtk_program *program, const rtk_scene *scene,
                         const rtk_block_record *block) {
    rtk_making making = {0};
    for (size_t i = 0; i < RTK_MAKERS && block->makers[i]; i++) {
        uint64_t address = block->makers[i];
        const rtk_code *code =
            rtk_program_code(program, rtk_scene_module_at(scene, address), address);
        if (!code->scopes.count && !code->is_retakes) break; // A library has made it for itself.
        for (rtk_scope *scope = code->scopes.items; scope < code->scopes.items + code->scopes.count;
             scope++)
            if (scope->is_users ? read_users_call(program, scope, &making)
                                : read_library_call(program, scope, &making))
                return making;
    }
    return making;
}
