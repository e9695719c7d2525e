// cc.c: `retake cc` and `retake c++`: become the real compiler, with more arguments at the end.
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host/cc/allocators.h"
#include "host/cc/compiler.h"
#include "host/cc/flags.h"
#include "host/cli/command.h"

#define LAUNCH_LIGHT "--retake-launch-light="

static void append(rtk_cc_words *words, const rtk_cc_words *more) {
    for (size_t i = 0; i < more->count; i++) rtk_cc_add(words, "%s", more->items[i]);
}

// Returns only if it fails.
static bool become(rtk_cc_words *command, rtk_error *error) {
    RTK_PUSH(command, NULL);
    signal(SIGXFSZ, SIG_DFL); // `main` ignores it, and the compiler would inherit that.
    execv(command->items[0], command->items);
    return rtk_fail(error, command->items[0], RTK_NOWHERE, "can't run the compiler: %s",
                    strerror(errno));
}

// As CMake's launcher, retake stands in front of a whole command: `--retake-launch=N`, and then the
// compiler's N words. For a light build it is `--retake-launch-light=N`. Returns how many words
// that took.
static size_t take_launched(char **words, size_t count, rtk_cc_words *command) {
    if (!count ||
        !(rtk_cc_starts(words[0], "--retake-launch=") || rtk_cc_starts(words[0], LAUNCH_LIGHT)))
        return 0;
    char *end;
    size_t size = strtoul(strchr(words[0], '=') + 1, &end, 10);
    if (*end || !size || size >= count) return 0;
    for (size_t i = 1; i <= size; i++) rtk_cc_add(command, "%s", words[i]);
    return size + 1;
}

static rtk_exit compile(rtk_cc_compiler compiler, char **words, size_t count, rtk_error *error) {
    rtk_cc_job job = {0};
    rtk_cc_words additions = {0};
    size_t taken = take_launched(words, count, &compiler.command);
    bool is_light = taken && rtk_cc_starts(words[0], LAUNCH_LIGHT);
    words += taken;
    count -= taken;
    bool ok = rtk_cc_compiler_find(&compiler, error);
    if (ok && compiler.nested) {
        for (size_t i = 0; i < count; i++) rtk_cc_add(&job.arguments, "%s", words[i]);
    } else if (ok) {
        ok = rtk_cc_job_read(words, count, is_light, &job, error);
    }
    if (ok && job.product != RTK_CC_UNTOUCHED) {
        ok = rtk_cc_flags(&job, &compiler, &additions, error);
        if (ok && rtk_cc_defines_allocator(&compiler, &job, &additions))
            rtk_cc_allocator_flags(&additions);
    }
    if (ok && job.print) {
        for (size_t i = 0; i < additions.count; i++) puts(additions.items[i]);
    } else if (ok) {
        append(&compiler.command, &job.arguments);
        append(&compiler.command, &additions);
        ok = become(&compiler.command, error);
    }
    rtk_cc_words_free(&additions);
    rtk_cc_words_free(&job.arguments);
    rtk_cc_words_free(&compiler.command);
    return ok ? RTK_EXIT_OK : RTK_EXIT_ERROR;
}

static rtk_exit compile_c(char **words, size_t count, rtk_error *error) {
    rtk_cc_compiler compiler = {.variable = "RETAKE_CC", .default_name = "cc"};
    return compile(compiler, words, count, error);
}

static rtk_exit compile_cxx(char **words, size_t count, rtk_error *error) {
    rtk_cc_compiler compiler = {.variable = "RETAKE_CXX", .default_name = "c++"};
    return compile(compiler, words, count, error);
}

#define SHARED_DESCRIPTION                                                             \
    "Use it to compile and to link. The program still runs on its own.\n"              \
    "\noptions (all others are the compiler's):\n"                                     \
    "  --retake-light    a build for testers, which records at nearly native speed\n"  \
    "  --retake-player   link the scenario interpreter, to make an adapter's player\n" \
    "  --retake-runtime  link retake's frame loop, instrumented, and libuv\n"          \
    "  --retake-print    list the arguments that would be added, and build nothing\n"

const rtk_command rtk_command_cc = {
    .name = "cc",
    .operands = "ARG...",
    .summary = "compile and link C, so that retake can control the program",
    .description = "Runs $RETAKE_CC (default: cc), which is gcc or clang, with retake's "
                   "instrumentation.\n" SHARED_DESCRIPTION,
    .examples = "  retake cc -O2 test.c -o test && retake explore -- ./test\n"
                "  make CC=\"retake cc\"\n",
    .forward = compile_c,
};

const rtk_command rtk_command_cxx = {
    .name = "c++",
    .operands = "ARG...",
    .summary = "the same for C++",
    .description = "Runs $RETAKE_CXX (default: c++), which is g++ or clang++, with retake's "
                   "instrumentation.\n" SHARED_DESCRIPTION,
    .examples = "  retake c++ -O2 test.cpp -o test && retake explore -- ./test\n"
                "  CC=\"retake cc\" CXX=\"retake c++\" cmake -B build-retake\n",
    .forward = compile_cxx,
};
