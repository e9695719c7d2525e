// demangle.c: borrows the C++ library's demangler. That is loaded on first use, so retake needs
// no C++ library, and a machine that runs C++ programs has one.
#include "host/binary/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

static char *(*demangle)(const char *symbol, char *buffer, size_t *size, int *status);

static void load_demangler(void) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    if (!library) library = dlopen("libc++abi.so.1", RTLD_LAZY);
    if (library) *(void **)&demangle = dlsym(library, "__cxa_demangle");
}

// The caller frees the result. NULL unless this is a C++ name that can be read.
static char *demangled(const char *symbol) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (strncmp(symbol, "_Z", 2) != 0) return NULL;
    pthread_once(&once, load_demangler);
    int status = 0;
    return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}

static void cut_parameters(char *name) {
    char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth > 0) continue;
        *at = '\0';
        return;
    }
}

// Only a template has one, and it ends at the last space outside all brackets.
static const char *skip_return_type(const char *name) {
    const char *start = name;
    if (!name[0] || name[strlen(name) - 1] != '>') return start;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth == 0 && strncmp(at, "operator", strlen("operator")) == 0) break;
        depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
        if (depth == 0 && *at == ' ' && strncmp(at, " const::", strlen(" const::")) != 0)
            start = at + 1;
    }
    return start;
}

void rtk_put_function_name(rtk_text *out, const char *symbol) {
    char *bare = strndup(symbol, strcspn(symbol, ".@")); // As in tick.constprop.0
    char *name = bare ? demangled(bare) : NULL;
    if (name) cut_parameters(name);
    rtk_text_puts(out, name ? skip_return_type(name) : bare ? bare : symbol);
    free(name);
    free(bare);
}

static void cut_all(char *name, const char *noise) {
    for (char *at; (at = strstr(name, noise)) != NULL;)
        memmove(at, at + strlen(noise), strlen(at + strlen(noise)) + 1);
}

void rtk_put_variable_name(rtk_text *out, const char *symbol) {
    // A C++ variable that is static to its file, as in _ZL5count.
    if (strncmp(symbol, "_ZL", 3) == 0 && !strstr(symbol, "B5cxx11"))
        symbol += 3 + strspn(symbol + 3, "0123456789");
    char *bare = rtk_strdup(symbol);
    // gcc numbers a function's static variables, as in count.0.
    char *suffix = strrchr(bare, '.');
    if (suffix && suffix[1] >= '0' && suffix[1] <= '9') *suffix = '\0';
    // In C, clang puts the function's name first, as in tick.count.
    suffix = strrchr(bare, '.');
    if (suffix && suffix > bare && strncmp(bare, "_Z", 2) != 0)
        memmove(bare, suffix + 1, strlen(suffix));
    char *name = demangled(bare);
    if (name) {
        cut_all(name, "(anonymous namespace)::");
        cut_all(name, "[abi:cxx11]");
    }
    rtk_text_puts(out, name ? name : bare);
    free(name);
    free(bare);
}
