// job.c: reads a compiler's command line. What it doesn't know, it leaves to the compiler.
#include "host/cc/job.h"

#include <string.h>
#include <sys/stat.h>

#include "host/binary/light.h"

#define OWN_PREFIX "--retake-"

// The word after each of these is its value, and so neither an input nor an option.
static const char take_a_value[] =
    "-o -x -D -U -I -L -l -A -B -F -T -u -e -z -MF -MT -MQ -MJ -include -include-pch -imacros "
    "-isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib "
    "-cxx-isystem -ivfsoverlay -Xlinker -Xassembler -Xpreprocessor -Xclang -Xanalyzer -mllvm "
    "-target -arch -rpath -specs -wrapper -aux-info -dumpbase -dumpbase-ext -dumpdir "
    "-resource-dir -serialize-diagnostics --serialize-diagnostics --param --sysroot --config "
    "--output --language --include --specs";
static const char stop_before_linking[] =
    "-c -S -E -M -MM -fsyntax-only --compile --assemble --preprocess --dependencies "
    "--user-dependencies --precompile --analyze -emit-ast";
static const char header_suffixes[] = ".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc";
static const char source_suffixes[] =
    ".c .cc .cp .cxx .cpp .CPP .c++ .C .cppm .ccm .cxxm .c++m .m .mm .M .S .sx";
static const char preprocessed_suffixes[] = ".i .ii .bc .ll .pcm";
static const char *const clashing_sanitizers[] = {"address", "hwaddress", "thread", "memory",
                                                  "leak"};

typedef struct survey {
    const char *language; // From the last -x.
    bool has_source, has_preprocessed, has_linker_input;
    bool reads_pipe, makes_no_code;
    bool stops_early, shared, partial;
    const char *static_option;
    bool sanitizes[RTK_COUNT(clashing_sanitizers)];
} survey;

static void note_input(survey *seen, const char *path) {
    const char *suffix = strrchr(path, '.');
    bool header = suffix && rtk_cc_is_among(suffix, header_suffixes);
    bool source = strcmp(path, "-") == 0 || (suffix && rtk_cc_is_among(suffix, source_suffixes));
    bool preprocessed = suffix && rtk_cc_is_among(suffix, preprocessed_suffixes);
    if (strcmp(seen->language, "none") != 0) {
        header = strstr(seen->language, "-header");
        preprocessed = strstr(seen->language, "cpp-output");
        source = !preprocessed && strcmp(seen->language, "assembler") != 0;
    }
    struct stat status;
    seen->reads_pipe |= !strcmp(path, "-") || !strcmp(path, "/dev/stdin") ||
                        (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    seen->has_preprocessed |= preprocessed;
    seen->has_source |= header || source;
    seen->has_linker_input |= !header; // A header alone is precompiled, with no -c.
}

static void note_sanitizers(survey *seen, const char *list, bool on) {
    char *names = rtk_strdup(list);
    for (char *comma = names; (comma = strchr(comma, ','));) *comma = ' ';
    for (size_t i = 0; i < RTK_COUNT(clashing_sanitizers); i++)
        if (rtk_cc_is_among(clashing_sanitizers[i], names) || rtk_cc_is_among("all", names))
            seen->sanitizes[i] = on;
    free(names);
}

static bool is_object_or_archive(const char *word) {
    const char *suffix = strrchr(word, '.');
    return word[0] != '-' && suffix && rtk_cc_is_among(suffix, ".o .obj .a");
}

static bool rules_out_sized_delete(const char *word) {
    const char *version =
        rtk_cc_starts(word, "-std=") || rtk_cc_starts(word, "--std=") ? strstr(word, "++") : NULL;
    return rtk_cc_is_among(word, "-fno-sized-deallocation -ansi") ||
           (version && rtk_cc_is_among(version, "++98 ++03 ++0x ++11"));
}

static bool turns_off(const char *word, const char *sanitizer) {
    if (!rtk_cc_starts(word, "-fno-sanitize=")) return false;
    size_t size = strlen(sanitizer);
    for (const char *at = strchr(word, '='); at; at = strchr(at + 1, ','))
        if (rtk_cc_starts(at + 1, sanitizer) && strchr(",", at[1 + size])) return true;
    return false;
}

static bool sets_debug_level(const char *word) {
    return rtk_cc_is_among(word, "-g -g0 -g1 -g2 -g3 -gmlt -gline-tables-only") ||
           rtk_cc_starts(word, "-ggdb") || rtk_cc_starts(word, "-gdwarf-");
}

static void note_option(survey *seen, const char *word, const char *value) {
    if (rtk_cc_is_among(word, "-x --language"))
        seen->language = value;
    else if (rtk_cc_starts(word, "-x"))
        seen->language = word + 2;
    else if (rtk_cc_starts(word, "-fsanitize=") || rtk_cc_starts(word, "-fno-sanitize="))
        note_sanitizers(seen, strchr(word, '=') + 1, rtk_cc_starts(word, "-fsanitize="));
    else if (rtk_cc_is_among(word, "-static --static -static-pie"))
        seen->static_option = word;
    seen->has_linker_input |=
        rtk_cc_starts(word, "-l") || rtk_cc_starts(word, "-Wl,") || strcmp(word, "-Xlinker") == 0;
    seen->stops_early |= rtk_cc_is_among(word, stop_before_linking);
    seen->makes_no_code |= rtk_cc_is_among(word, "-E -M -MM -fsyntax-only -###");
    seen->shared |= rtk_cc_is_among(word, "-shared --shared");
    seen->partial |= rtk_cc_is_among(word, "-r -Wl,-r -Wl,--relocatable");
}

static rtk_cc_product product_of(const survey *seen) {
    if (seen->stops_early || !seen->has_linker_input)
        return seen->has_source || seen->has_preprocessed ? RTK_CC_COMPILED : RTK_CC_UNTOUCHED;
    if (seen->partial) return RTK_CC_PARTIAL;
    return seen->shared ? RTK_CC_LIBRARY : RTK_CC_PROGRAM;
}

static bool check(const survey *seen, rtk_cc_product product, rtk_error *error) {
    if (product == RTK_CC_UNTOUCHED) return true;
    for (size_t i = 0; i < RTK_COUNT(clashing_sanitizers); i++) {
        if (!seen->sanitizes[i]) continue;
        rtk_fail(error, NULL, RTK_NOWHERE, "-fsanitize=%s can't be combined with retake",
                 clashing_sanitizers[i]);
        return rtk_hint(error, "both replace the heap and the threads, so give each its own build");
    }
    if (product != RTK_CC_PROGRAM || !seen->static_option) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "%s can't be combined with retake", seen->static_option);
    return rtk_hint(error, "retake needs the shared C library; your own libraries may be static");
}

static bool take_own(const char *word, rtk_cc_job *job, rtk_error *error) {
    if (strcmp(word, OWN_PREFIX "player") == 0) return job->player = true;
    if (strcmp(word, OWN_PREFIX "runtime") == 0) return job->runtime = true;
    if (strcmp(word, OWN_PREFIX "light") == 0) return job->light = true;
    if (strcmp(word, OWN_PREFIX "print") == 0) return job->print = true;
    rtk_fail(error, NULL, RTK_NOWHERE, "no option is named '%s'", word);
    return rtk_hint(
        error, "there are --retake-light, --retake-player, --retake-runtime and --retake-print");
}

// `flat` gets the words as the compiler will see them, with response files opened.
static bool take_word(const char *word, rtk_cc_job *job, rtk_cc_words *flat, rtk_error *error) {
    size_t first = flat->count;
    rtk_cc_expand(flat, word);
    bool has_own = false;
    for (size_t i = first; i < flat->count; i++)
        has_own |= rtk_cc_starts(flat->items[i], OWN_PREFIX);
    // A response file stays one if it can, since its words may not fit on a command line.
    if (!has_own) rtk_cc_add(&job->arguments, "%s", word);
    for (size_t i = first; has_own && i < flat->count; i++) {
        if (!rtk_cc_starts(flat->items[i], OWN_PREFIX))
            rtk_cc_add(&job->arguments, "%s", flat->items[i]);
        else if (!take_own(flat->items[i], job, error))
            return false;
    }
    return true;
}

bool rtk_cc_job_read(char **words, size_t count, bool is_light, rtk_cc_job *job, rtk_error *error) {
    *job = (rtk_cc_job){.light = is_light};
    rtk_cc_words flat = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) ok = take_word(words[i], job, &flat, error);

    survey seen = {.language = "none"};
    bool lacks_value = false;
    for (size_t i = 0; i < flat.count; i++) {
        const char *word = flat.items[i], *value = "";
        if (rtk_cc_is_among(word, take_a_value)) {
            lacks_value = ++i == flat.count;
            if (!lacks_value) value = flat.items[i];
        }
        if (word[0] == '-' && word[1])
            note_option(&seen, word, value);
        else
            note_input(&seen, word);
        // Light code in a program that isn't marked so would pass every check.
        job->links_light =
            job->links_light || (is_object_or_archive(word) && rtk_input_has_light_code(word));
        job->uses_openmp |= rtk_cc_starts(word, "-fopenmp");
        job->folds_code |= (rtk_cc_starts(word, "-Wl,") && strstr(word, "-icf=")) ||
                           (strcmp(word, "-Xlinker") == 0 && strstr(value, "-icf="));
        job->has_unsized_delete |= rules_out_sized_delete(word);
        job->refuses_address_checks |= turns_off(word, "address");
        job->refuses_index_checks |= turns_off(word, "bounds") || turns_off(word, "array-bounds");
        job->chose_contraction |= rtk_cc_starts(word, "-ffp-contract=") ||
                                  rtk_cc_starts(word, "-ffp-model=") ||
                                  rtk_cc_is_among(word, "-ffast-math -Ofast");
        job->chose_debug_info |= sets_debug_level(word);
    }
    // A last `-o` would take our first word for its file, and hide the user's mistake.
    job->product = lacks_value ? RTK_CC_UNTOUCHED : product_of(&seen);
    job->preprocesses = seen.has_source;
    job->compiles = seen.has_source || seen.has_preprocessed;
    job->generates_code = job->compiles && !seen.makes_no_code;
    job->links_light |= job->light;
    job->reads_pipe = seen.reads_pipe;
    ok = ok && check(&seen, job->product, error);
    if (ok && job->light && job->player) {
        rtk_fail(error, NULL, RTK_NOWHERE, "--retake-light can't be combined with --retake-player");
        ok = rtk_hint(error, "a light build only records plays; a scenario needs a checked one");
    }
    rtk_cc_words_free(&flat);
    return ok;
}
