// flags.c: what to append for each kind of job. Its files are found relative to the executable.
#include "host/cc/flags.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/marks_offset.h"
#include "host/binary/checks.h"
#include "host/binary/light.h"

#define GCC_PLUGIN "retake_checks.so"

typedef struct builder {
    rtk_cc_words *out;
    const char *prefix;
    bool failed;
    rtk_error *error;
} builder;

static void add_kit_file(builder *build, const char *option, const char *name) {
    rtk_text path = {0};
    rtk_text_printf(&path, "%s/lib/retake/%s", build->prefix, name);
    if (access(path.bytes, R_OK) != 0) {
        rtk_fail(build->error, path.bytes, RTK_NOWHERE, "a part of retake can't be read: %s",
                 strerror(errno));
        rtk_hint(build->error, "keep lib/ and include/ beside the folder that holds retake");
        build->failed = true;
    }
    rtk_cc_add(build->out, "%s%s", option, path.bytes);
    rtk_text_free(&path);
}

// -Wl would split a path at its commas, and after `-x c` a bare path would be taken for C.
static void add_for_linker(builder *build, const char *option, const char *name) {
    rtk_cc_add(build->out, "-Xlinker");
    add_kit_file(build, option, name);
}

static void add_code_generation(builder *build, bool is_clang, bool links) {
    if (is_clang) {
        rtk_cc_split(build->out, "-fsanitize=thread -fno-sanitize-link-runtime");
        // clang has no hook for an access of more than 16 bytes.
        rtk_cc_split(build->out, "-fno-vectorize -fno-slp-vectorize");
        // A signal's handler may share a volatile flag with any thread.
        rtk_cc_split(build->out, "-Xclang -mllvm -Xclang -tsan-distinguish-volatile");
    } else {
        // Given the option itself, gcc would link ThreadSanitizer's library.
        if (links)
            add_kit_file(build, "-specs=", "gcc.specs");
        else
            rtk_cc_add(build->out, "-fsanitize=thread");
        // A function's cold part would have an unwind entry of its own, and no hook at its start.
        rtk_cc_split(build->out, "-Wno-tsan -fno-reorder-blocks-and-partition");
        rtk_cc_add(build->out, "--param=tsan-distinguish-volatile=1");
    }
    // Otherwise a memcpy is inlined with no hook, and an unused malloc or a spin is deleted.
    rtk_cc_split(build->out, "-fno-builtin -fno-finite-loops -fasynchronous-unwind-tables");
}

// Code that stands for several places in the source has only one function and one line, so a
// finding in it would be told in the wrong place.
static void keep_places_apart(builder *build, bool is_clang) {
    if (is_clang)
        rtk_cc_split(build->out, "-Xclang -mllvm -Xclang -simplifycfg-sink-common=false "
                                 "-Xclang -mllvm -Xclang -simplifycfg-hoist-common=false "
                                 "-Xclang -mllvm -Xclang -simplifycfg-merge-cond-stores=false "
                                 "-Xclang -mllvm -Xclang -enable-tail-merge=false");
    else
        rtk_cc_split(build->out, "-fno-ipa-icf -fno-tree-tail-merge -fno-crossjumping "
                                 "-fno-code-hoisting -fno-tree-sink -fno-tree-cselim");
}

// An optimiser may load a variable on a path that never uses it, such as both fields for
// `side ? it->a : it->b`. That load would get a hook, and race with the field's real owner.
static void keep_loads_on_their_paths(builder *build, rtk_cc_kind kind) {
    if (kind.is_clang)
        return rtk_cc_split(build->out, "-Xclang -mllvm -Xclang -disable-licm-promotion");
    rtk_cc_add(build->out, "-fno-hoist-adjacent-loads");
    if (kind.version >= 12) rtk_cc_add(build->out, "-fno-move-loop-stores");
}

// AddressSanitizer's checks, for bounds and for locals that are gone, and
// UndefinedBehaviorSanitizer's for an index. The driver would refuse the first beside
// ThreadSanitizer, and link the libraries of both, so it isn't told. Each check can go on past its
// finding, for --ignore.
static void add_checks_of_clang(builder *build, const rtk_cc_job *job) {
    if (!job->refuses_address_checks)
        rtk_cc_split(build->out,
                     "-Xclang -fsanitize=address -Xclang -fsanitize-recover=address "
                     "-Xclang -fsanitize-address-use-after-scope "
                     "-Xclang -mllvm -Xclang -asan-mapping-offset=" RTK_MARKS_OFFSET_TEXT " "
                     // With a frame of fixed size, detect/returns.h finds the locals on a fiber.
                     "-Xclang -mllvm -Xclang -asan-stack-dynamic-alloca=0 "
                     // Or a library would put its red zone after the program's copy of a global.
                     "-Xclang -mllvm -Xclang -asan-use-private-alias "
                     "-Xclang -mllvm -Xclang -asan-initialization-order=0");
    if (!job->refuses_index_checks)
        rtk_cc_split(build->out,
                     "-Xclang -fsanitize=array-bounds -Xclang -fsanitize-recover=array-bounds");
}

static void add_checks_of_gcc(builder *build, const rtk_cc_job *job, bool takes_plugins) {
    if (!job->refuses_address_checks && takes_plugins) {
        add_kit_file(build, "-fplugin=", GCC_PLUGIN);
        rtk_cc_split(build->out, "-fsanitize-recover=address -fsanitize-address-use-after-scope");
        // Code that reads past an object on purpose looks for this, and then turns the checks off.
        if (job->preprocesses) rtk_cc_add(build->out, "-D__SANITIZE_ADDRESS__");
    }
    if (job->refuses_index_checks) return;
    if (job->product == RTK_CC_COMPILED)
        rtk_cc_add(build->out, "-fsanitize=bounds");
    else
        add_kit_file(build, "-specs=", "gcc-bounds.specs");
    rtk_cc_add(build->out, "-fsanitize-recover=bounds");
}

// --trace and --frame-at see a function only where it is called, with the arguments that its source
// has. What is declared inline is still inlined, so the standard library keeps its speed.
static void keep_calls(builder *build, bool is_clang) {
    // A recursion would become a loop. A tiny function needs padding, for a detour's jump.
    rtk_cc_split(build->out, "-fno-optimize-sibling-calls -falign-functions=16");
    // LLVM infers nothing from the body of a `nobuiltin` function, and so keeps a call that seems
    // to have no effect. Before version 18 it passes over the option.
    if (is_clang)
        return rtk_cc_split(
            build->out,
            "-finline-hint-functions -Xclang -mllvm -Xclang -force-attribute=nobuiltin");
    rtk_cc_split(build->out, "-fno-inline-functions -fno-inline-small-functions "
                             "-fno-inline-functions-called-once -fno-partial-inlining "
                             "-fno-devirtualize-speculatively -fno-ipa-cp -fno-ipa-sra "
                             "-fno-ipa-pure-const -fno-ipa-modref -fno-ipa-ra");
}

// Or a frame of many megabytes would skip its stack's guard, and land in another thread's stack.
//
// clang probes a frame of over eight strides in a loop, and a variadic function with that loop
// loses its floating-point arguments. From version 18 a stride can be as long as the guard allows.
// An older clang is better off with no probes.
static void probe_large_frames(builder *build, rtk_cc_kind kind) {
    if (kind.is_clang && kind.version < 18) return;
    rtk_cc_add(build->out, "-fstack-clash-protection");
    if (kind.is_clang) rtk_cc_add(build->out, "-mstack-probe-size=%d", 2 << 20);
}

// A light build's only hooks are at atomics. The compiler still optimizes and inlines as it likes.
static void add_light_code_generation(builder *build, bool is_clang) {
    if (is_clang)
        rtk_cc_split(build->out, "-fsanitize=thread -fno-sanitize-link-runtime "
                                 "-fno-sanitize-thread-func-entry-exit " RTK_LIGHT_OPTION_OF_CLANG);
    else
        rtk_cc_add(build->out, RTK_LIGHT_OPTION_OF_GCC);
    // The options stay in the object, and give it away if it is linked into a checked program.
    rtk_cc_add(build->out, "-frecord-gcc-switches");
    rtk_cc_split(build->out, "-fno-finite-loops -fasynchronous-unwind-tables "
                             "-fno-optimize-sibling-calls -falign-functions=16");
    // These calls are counted, or decide addresses, so a checked build must make the same ones.
    static const char *const kept[] = {"malloc", "calloc",  "realloc", "free",   "aligned_alloc",
                                       "printf", "fprintf", "fputs",   "fwrite", "strdup"};
    for (size_t i = 0; i < RTK_COUNT(kept); i++) rtk_cc_add(build->out, "-fno-builtin-%s", kept[i]);
}

// Code that looks for a sanitizer must take the same path as in a checked build.
static void add_light_preprocessing(builder *build, bool is_clang) {
    rtk_cc_add(build->out, "-DRETAKE_LIGHT");
    if (is_clang) return;
    rtk_cc_split(build->out, "-D__SANITIZE_THREAD__ -D__SANITIZE_ADDRESS__");
    add_kit_file(build, "-imacros", "light_atomics.h");
}

static void add_preprocessing(builder *build, bool is_clang, bool is_light) {
    // Distributions define _FORTIFY_SOURCE through -Wp, which a plain -U doesn't undo.
    rtk_cc_split(build->out, "-DRETAKE -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE");
    // Last in the search, since the prefix may be /usr.
    rtk_cc_add(build->out, "-idirafter%s/include", build->prefix);
    if (is_light) return add_light_preprocessing(build, is_clang);
    // This makes each file compile std::string's code, and not call the copy in libstdc++.so.
    rtk_cc_add(build->out, "-D_GLIBCXX_ASSERTIONS");
    // libc++ has no switch for that. So we stand in for the header that lists the members of
    // std::string that are left to libc++.so, with empty lists.
    if (is_clang)
        rtk_cc_split(build->out, "-D_LIBCPP___STRING_EXTERN_TEMPLATE_LISTS_H "
                                 "-D_LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST(f,t)= "
                                 "-D_LIBCPP_STRING_UNSTABLE_EXTERN_TEMPLATE_LIST(f,t)=");
    if (is_clang) {
        add_kit_file(build, "-imacros", "weak_swaps.h");
        rtk_cc_add(build->out, "-Wno-disabled-macro-expansion"); // Each names its own builtin.
    }
}

// Under -fno-builtin, fabs and its like are calls, also in code that never needed -lm.
static void add_math_library(builder *build) {
    rtk_cc_split(build->out, "-Wl,--push-state,--as-needed -lm -Wl,--pop-state");
}

static void add_library_link(builder *build) {
    add_math_library(build);
    add_kit_file(build, "@", "library.rsp");
    add_for_linker(build, "", "libretake-hooks.so");
    rtk_cc_add(build->out, "-Xlinker");
    rtk_cc_add(build->out, "-rpath=%s/lib/retake", build->prefix);
}

static void add_program_link(builder *build, const rtk_cc_job *job) {
    if (job->player) add_for_linker(build, "", "libretake-player.a");
    if (job->runtime) {
        add_for_linker(build, "", "libretake-runtime.a");
        rtk_cc_add(build->out, "-luv");
    }
    add_math_library(build);
    // After every library: one whose functions the subject defines first would seem unneeded.
    add_for_linker(build, "", "subject.o");
    add_kit_file(build, "@", "program.rsp");
    add_for_linker(build, "--dynamic-list=", "exports.list");
    // The compiler names its OpenMP library later still, and the program needs that on its own.
    if (job->uses_openmp) rtk_cc_add(build->out, "-Wl,--no-as-needed");
}

static void add_checked_code_generation(builder *build, const rtk_cc_job *job, rtk_cc_kind kind) {
    // With -flto gcc instruments when it links. clang has done so by then, and would warn.
    if (kind.is_clang && !job->compiles) return;
    add_code_generation(build, kind.is_clang, job->product != RTK_CC_COMPILED);
    keep_places_apart(build, kind.is_clang);
    keep_loads_on_their_paths(build, kind);
    keep_calls(build, kind.is_clang);
    if (kind.is_clang)
        add_checks_of_clang(build, job);
    else
        add_checks_of_gcc(build, job, kind.takes_plugins);
}

bool rtk_cc_flags(const rtk_cc_job *job, const rtk_cc_compiler *compiler, rtk_cc_words *out,
                  rtk_error *error) {
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return rtk_fail(error, "/proc/self/exe", RTK_NOWHERE,
                        "can't tell where retake is installed: %s", strerror(errno));
    builder build = {.out = out, .prefix = dirname(dirname(self)), .error = error};
    rtk_cc_kind kind;
    rtk_text plugin = {0};
    rtk_text_printf(&plugin, "%s/lib/retake/" GCC_PLUGIN, build.prefix);
    bool is_known = rtk_cc_compiler_identify(compiler, plugin.bytes, &kind, error);
    rtk_text_free(&plugin);
    if (!is_known) return false;
    bool is_clang = kind.is_clang;

    if (!job->light) add_checked_code_generation(&build, job, kind);
    if (job->light && (job->compiles || !is_clang)) add_light_code_generation(&build, is_clang);
    if (job->compiles || !is_clang) probe_large_frames(&build, kind);
    // Whether a multiply and an add are fused, and so how they round, would differ between builds.
    if (job->compiles && !job->chose_contraction) rtk_cc_add(out, "-ffp-contract=off");
    // gcc does so by itself, and clang from version 19. The size shows a delete as the wrong type.
    if (job->compiles && is_clang && !job->has_unsized_delete)
        rtk_cc_add(out, "-fsized-deallocation");
    if (job->preprocesses) add_preprocessing(&build, is_clang, job->light);
    if (job->compiles && !job->chose_debug_info) rtk_cc_add(out, "-g");
    if (job->links_light && (job->product == RTK_CC_LIBRARY || job->product == RTK_CC_PROGRAM))
        add_for_linker(&build, "", "light.o");
    if (job->product == RTK_CC_LIBRARY) add_library_link(&build);
    if (job->product == RTK_CC_PROGRAM) add_program_link(&build, job);
    bool is_unchecked = job->refuses_address_checks || !(is_clang || kind.takes_plugins);
    if (job->product == RTK_CC_PROGRAM && is_unchecked)
        rtk_cc_add(out, "-Wl,--defsym=" RTK_UNCHECKED_SYMBOL "=1");
    if (job->folds_code && job->product != RTK_CC_COMPILED) rtk_cc_add(out, "-Wl,--icf=none");
    return !build.failed;
}
