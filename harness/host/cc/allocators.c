// allocators.c: searches the preprocessor's output. A wrong yes costs only speed.
#include "host/cc/allocators.h"

#include <ctype.h>
#include <string.h>

// The second half are for a known library that is compiled into the program.
static const char function_names[] =
    "malloc free calloc realloc mi_malloc mi_free mallocx je_mallocx";
// These would make the preprocessor write files, or something other than the program.
static const char dropped[] = "-c -S -MD -MMD -MP -MG -save-temps --compile --assemble -P -C -CC";
static const char dropped_with_value[] = "-o -MF -MT -MQ -MJ --output --serialize-diagnostics "
                                         "-serialize-diagnostics";

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *line_end(const char *at) {
    return at + strcspn(at, "\n");
}

// Skips white space, and the preprocessor's lines.
static const char *skip_space(const char *at) {
    for (; isspace((unsigned char)*at); at++)
        if (at[0] == '\n' && at[1] == '#') at = line_end(at + 1) - 1;
    return at;
}

static const char *skip_word(const char *at) {
    while (is_in_word(*at)) at++;
    return at;
}

// `at` is an opening parenthesis.
static const char *skip_parentheses(const char *at) {
    for (int depth = 0; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!depth) return at + 1;
    }
    return at;
}

static const char *skip_literal(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n') at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at == quote ? at + 1 : at;
}

static bool has(const char *start, const char *end, const char *text) {
    return memmem(start, (size_t)(end - start), text, strlen(text)) != NULL;
}

// Whether a body, or an alias, follows the parameters that end at `at`.
static bool is_defined(const char *at) {
    for (;;) {
        const char *word = skip_space(at);
        if (!is_in_word(*word)) return *word == '{';
        at = skip_space(skip_word(word));
        if (*at == '(') at = skip_parentheses(at);
        if (has(word, at, "alias")) return true;
    }
}

// Whether the body does no more than pass the call on to the standard function.
static bool only_forwards(const char *parameters_end) {
    static const char *const calls[] = {"malloc(",          "free(",          "aligned_alloc(",
                                        "operatornew(",     "operatornew[](", "operatordelete(",
                                        "operatordelete[]("};
    char body[128];
    size_t size = 0;
    const char *at = strchr(parameters_end, '{');
    for (at = at ? skip_space(at + 1) : ""; *at && *at != ';' && size + 1 < sizeof body;
         at = skip_space(at + 1))
        body[size++] = *at;
    body[size] = '\0';
    if (*at != ';' || *skip_space(at + 1) != '}') return false;
    const char *call = body + (rtk_cc_starts(body, "return") ? strlen("return") : 0);
    call += rtk_cc_starts(call, "std::") ? strlen("std") : 0;
    bool is_global = rtk_cc_starts(call, "::");
    call += is_global ? 2 : 0;
    for (size_t i = 0; i < RTK_COUNT(calls); i++)
        if (rtk_cc_starts(call, calls[i])) return is_global || calls[i][0] != 'o';
    return false;
}

// `at` follows the word `operator`. A placement form alone is no reason to slow a file down.
static bool defines_operator(const char *at, bool is_in_class) {
    const char *word = skip_space(at), *end = skip_word(word);
    bool is_new = end - word == 3 && rtk_cc_starts(word, "new");
    if (!is_new && !(end - word == 6 && rtk_cc_starts(word, "delete"))) return false;
    const char *open = end + strspn(end, "[] \t\n");
    if (*open != '(') return false;
    const char *close = skip_parentheses(open), *comma = memchr(open, ',', (size_t)(close - open));
    bool is_standard =
        !comma || has(comma, close, "align_val_t") || (!is_new && has(comma, close, "size_t"));
    return is_standard && is_defined(close) && !(is_in_class && only_forwards(close));
}

static bool defines_function(const char *word, const char *end) {
    char name[16];
    if (end - word >= (ptrdiff_t)sizeof name || word[-1] == ':') return false;
    *(char *)mempcpy(name, word, (size_t)(end - word)) = '\0';
    const char *open = skip_space(end);
    return *open == '(' && rtk_cc_is_among(name, function_names) &&
           is_defined(skip_parentheses(open));
}

typedef struct scope {
    int depth;             // Of braces, but for those of `extern "C"`.
    uint64_t are_linkages; // A bit for each open brace, from the innermost.
    bool is_systems;       // In a system header.
} scope;

// A line marker is `# LINE "FILE" FLAGS`, where flag 3 means a system header.
static void read_directive(scope *it, const char *at) {
    const char *end = line_end(at), *quote = memrchr(at, '"', (size_t)(end - at));
    if (quote && at[1] == ' ') it->is_systems = has(quote, end, "3");
}

static bool defines_allocator(const char *text) {
    scope it = {0};
    char previous = '\n';
    const char *declaration = text; // Where the latest starts.
    for (const char *at = text, *end; *at; at = end) {
        end = at + 1;
        if (*at == '#' && (at == text || at[-1] == '\n')) {
            read_directive(&it, at);
            end = line_end(at);
            continue;
        }
        if (*at == '"' || (*at == '\'' && at > text && !isxdigit((unsigned char)at[-1]))) {
            end = skip_literal(at);
        } else if (*at == '{') {
            it.are_linkages = it.are_linkages << 1 | (previous == '"');
            it.depth += previous != '"';
        } else if (*at == '}') {
            it.depth -= it.depth && !(it.are_linkages & 1);
            it.are_linkages >>= 1;
        } else if (is_in_word(*at) && at > text) {
            end = skip_word(at);
            bool is_operator = end - at == 8 && rtk_cc_starts(at, "operator");
            bool is_in_class = it.depth || at[-1] == ':';
            // No option keeps a call to a function that is always inlined.
            if (is_operator
                    ? !(it.is_systems && is_in_class) && defines_operator(end, is_in_class) &&
                          !has(declaration, at, "always_inline")
                    : !it.depth && defines_function(at, end))
                return true;
        }
        if (*at == ';' || *at == '{' || *at == '}') declaration = at;
        if (!isspace((unsigned char)*at)) previous = *at;
    }
    return false;
}

static void add_for_preprocessor(rtk_cc_words *argv, const rtk_cc_words *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (rtk_cc_is_among(word, dropped_with_value))
            i++;
        else if (!rtk_cc_is_among(word, dropped) && !rtk_cc_starts(word, "-o") &&
                 !rtk_cc_starts(word, "-MF") && !rtk_cc_starts(word, "-MT") &&
                 !rtk_cc_starts(word, "-Wp,-M") && !rtk_cc_starts(word, "--output="))
            rtk_cc_add(argv, "%s", word);
    }
}

bool rtk_cc_defines_allocator(const rtk_cc_compiler *compiler, const rtk_cc_job *job,
                              const rtk_cc_words *additions) {
    if (!job->generates_code || job->reads_pipe) return false;
    rtk_cc_words argv = {0}, flat = {0};
    for (size_t i = 0; i < compiler->command.count; i++)
        rtk_cc_add(&argv, "%s", compiler->command.items[i]);
    for (size_t i = 0; i < job->arguments.count; i++) rtk_cc_expand(&flat, job->arguments.items[i]);
    add_for_preprocessor(&argv, &flat);
    add_for_preprocessor(&argv, additions);
    rtk_cc_split(&argv, "-w -E");
    RTK_PUSH(&argv, NULL);
    rtk_text text = {0};
    rtk_cc_read_output(argv.items, true, &text);
    bool defines = defines_allocator(rtk_text_string(&text));
    rtk_text_free(&text);
    rtk_cc_words_free(&flat);
    rtk_cc_words_free(&argv);
    return defines;
}

void rtk_cc_allocator_flags(rtk_cc_words *out) {
    // Room for one jump, counted in no-ops.
#if defined(__x86_64__)
    rtk_cc_split(out, "-O0 -fpatchable-function-entry=5");
#else
    rtk_cc_split(out, "-O0 -fpatchable-function-entry=1");
#endif
}
