// symbols.c: the sanitizers' functions that put code and data into words. Only the host reads debug
// information, so these know a module, an offset in it, and the names that it exports.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "subject/abi/shim.h"

// The loader and the unwinder take locks of their own.
#ifdef RTK_IDLE_HOOKS
#define OUTSIDE_CONTROL(statement) statement
#else
#define OUTSIDE_CONTROL(statement)              \
    do {                                        \
        rtk_thread *self = rtk_leave_control(); \
        statement;                              \
        rtk_self = self;                        \
    } while (0)
#endif

typedef struct place {
    const char *module, *symbol;
    uintptr_t offset; // As the module's file numbers it, which is what addr2line takes.
} place;

static bool find_place(const void *address, place *out) {
    Dl_info info;
    struct link_map *module;
    int found;
    OUTSIDE_CONTROL(found = dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP));
    *out = (place){"??", "??", (uintptr_t)address};
    if (!found) return false;
    *out = (place){info.dli_fname, info.dli_sname ? info.dli_sname : "??",
                   (uintptr_t)address - module->l_addr};
    return true;
}

static int put_field(char *out, size_t size, char field, const void *address, const place *at) {
    switch (field) {
    case 'p': return snprintf(out, size, "%p", address);
    case 'm': return snprintf(out, size, "%s", at->module);
    case 'o': return snprintf(out, size, "0x%lx", at->offset);
    case 'f':
    case 'g': return snprintf(out, size, "%s", at->symbol);
    case 'F': return snprintf(out, size, "in %s", at->symbol);
    case 'L':
    case 'M': return snprintf(out, size, "(%s+0x%lx)", at->module, at->offset);
    case 'n':
    case 'l':
    case 'c': return snprintf(out, size, "0");
    case '%': return snprintf(out, size, "%%");
    default: return snprintf(out, size, "??");
    }
}

// The result is a list of strings, one for each inlined function, that ends with an empty one.
void __sanitizer_symbolize_pc(void *pc, const char *format, char *out, size_t size) {
    memset(out, 0, size);
    place at;
    find_place(pc, &at);
    for (size_t used = 0; *format && used + 2 < size; format++) {
        if (*format == '%' && format[1])
            used += (size_t)put_field(out + used, size - used - 1, *++format, pc, &at);
        else
            out[used++] = *format;
    }
}

void __sanitizer_symbolize_global(void *address, const char *format, char *out, size_t size) {
    __sanitizer_symbolize_pc(address, format, out, size);
}

int __sanitizer_get_module_and_offset_for_pc(void *pc, char *path, size_t size, void **offset) {
    place at;
    if (!find_place(pc, &at)) return 0;
    if (path) snprintf(path, size, "%s", at.module);
    if (offset) *offset = (void *)at.offset;
    return 1;
}

// It prints no address, since ASLR would make that differ from run to run.
void __sanitizer_print_stack_trace(void) {
    void *callers[64];
    int count;
    OUTSIDE_CONTROL(count = backtrace(callers, sizeof callers / sizeof *callers));
    for (int i = 1; i < count; i++) {
        char text[512];
        __sanitizer_symbolize_pc((char *)callers[i] - 1, "%f %M", text, sizeof text);
        fprintf(stderr, "    #%d %s\n", i - 1, text);
    }
}
