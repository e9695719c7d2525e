// frameworks.c: looks the caller up in its module's symbol table, and keeps the answer for the
// search.
#include "subject/model/frameworks.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "subject/base/symbols.h"
#include "subject/run/callers.h"

bool rtk_framework_is_starting;

typedef enum caller_kind { OTHER, STANDARD_WRAPPER, FRAMEWORK, DEATH_TEST } caller_kind;

typedef struct lookup {
    uintptr_t address;
    caller_kind kind;
} lookup;

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// `names` follows the `_ZN` of a mangled name. A template doesn't count, since the user's code may
// be inlined into it, as a fixture's constructor is into GoogleTest's factory.
static bool is_plain_function(const char *names) {
    while (*names && *names != 'E' && *names != 'I') {
        // A constructor's or destructor's digit is no length.
        if ((*names == 'C' || *names == 'D') && names[1]) return names[2] != 'I';
        size_t length = 0;
        for (; *names >= '0' && *names <= '9'; names++)
            length = length * 10 + (size_t)(*names - '0');
        names += length ? strnlen(names, length) : *names != '\0';
    }
    return *names == 'E';
}

static caller_kind kind_of(const char *symbol) {
    if (starts(symbol, "_ZNSt"))
        return strstr(symbol, "12system_clock3nowE") || strstr(symbol, "13random_deviceclE")
                   ? STANDARD_WRAPPER
                   : OTHER;
    if (!starts(symbol, "_ZN")) return OTHER;
    const char *names = symbol + strlen("_ZN");
    names += *names == 'K';
    bool is_googles = starts(names, "7testing");
    if (!is_googles && !starts(names, "5Catch") && !starts(names, "7doctest")) return OTHER;
    if (!is_plain_function(names)) return OTHER;
    if (!is_googles) return FRAMEWORK;
    // People keep their own tests and helpers in `testing` too, so here each function is named.
    if (starts(names, "7testing8internal") && strstr(names, "ExecDeathTest")) return DEATH_TEST;
    static const char *const timekeepers[] = {
        "15GetTimeInMillisE", "21GetRandomSeedFromFlagE", "12UnitTestImpl", "7testing8TestInfo",
        "7testing9TestSuite", "7testing8TestCase",        "ResultPrinter"};
    for (size_t i = 0; i < sizeof timekeepers / sizeof *timekeepers; i++)
        if (strstr(names, timekeepers[i])) return FRAMEWORK;
    return OTHER;
}

static void visit(const rtk_symbol *symbol, void *context) {
    lookup *it = context;
    if (it->address - symbol->address < symbol->size) it->kind = kind_of(symbol->name);
}

static caller_kind classify(uintptr_t pc) {
    uint64_t *known = &rtk_run.search->caller_kinds[pc % RTK_KNOWN_CALLER_KINDS];
    if (*known >> 2 == pc) return (caller_kind)(*known & 3);
    lookup it = {pc - 1, OTHER};
    Dl_info info;
    struct link_map *module;
    rtk_thread *self = rtk_leave_control();
    int error = errno;
    if (dladdr1((void *)it.address, &info, (void **)&module, RTLD_DL_LINKMAP))
        rtk_symbols_each(module, false, visit, &it);
    errno = error;
    rtk_self = self;
    *known = (uint64_t)pc << 2 | it.kind;
    return it.kind;
}

bool rtk_framework_made_call(uintptr_t pc) {
    caller_kind kind = classify(pc);
    if (kind != STANDARD_WRAPPER) return kind == FRAMEWORK;
    uintptr_t outer = rtk_callers_caller_of(pc);
    return outer && classify(outer) == FRAMEWORK;
}

bool rtk_framework_starts_death_test(uintptr_t pc) {
    return classify(pc) == DEATH_TEST;
}
