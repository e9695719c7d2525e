// gl.c: a game that calls GL itself. GL has thousands of functions, so each gets a stub only once
// the program's tables, dlsym or a GetProcAddress lead to it. Its answers aren't recorded, and a
// replay needs a display.
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "subject/base/map.h"
#include "subject/play/sdl2/device.h"

#define STUBS 8192
#define STUB_SIZE 32
#define FUNCTION_SIZE 56
#define TEXT_OF(x) #x
#define TEXT(x) TEXT_OF(x)

_Static_assert(sizeof(rtk_device_function) == FUNCTION_SIZE, "the stubs count on it");

RTK_APART __attribute__((used)) static rtk_device_function rtk_gl_functions[STUBS];
extern const char rtk_gl_stubs[];

// clang-format off
__asm__(".pushsection .text\n.balign " TEXT(STUB_SIZE) "\n"
        ".globl rtk_gl_stubs\nrtk_gl_stubs:\n" // A local label has no entry of its own in the GOT.
        ".set .Lfunction, 0\n"
        ".rept " TEXT(STUBS) "\n"
        RTK_DEVICE_STUB("rtk_gl_functions + .Lfunction")
        ".balign " TEXT(STUB_SIZE) "\n"
        ".set .Lfunction, .Lfunction + " TEXT(FUNCTION_SIZE) "\n"
        ".endr\n.popsection");
// clang-format on

static void find_function(rtk_device_call *call);
static void find_symbol(rtk_device_call *call);

static long stub_for(const char *name, void *real) {
    static rtk_map stubs;
    static uint32_t count;
    if (!real) return 0;
    uint64_t *stub = rtk_map_at(&stubs, (uintptr_t)real);
    if (*stub) return (long)*stub;
    if (count == STUBS) rtk_run_give_up("the program uses more than %d of GL's functions", STUBS);
    rtk_gl_functions[count] = (rtk_device_function){
        "GL", strstr(name, "GetProcAddress") ? find_function : rtk_device_invoke, .real = real};
    if (strcmp(name, "dlsym") == 0) rtk_gl_functions[count].serve = find_symbol;
    *stub = (uintptr_t)rtk_gl_stubs + (uintptr_t)count++ * STUB_SIZE;
    return (long)*stub;
}

static void find_function(rtk_device_call *call) {
    rtk_device_invoke(call);
    call->result.low = stub_for((const char *)call->words[0], (void *)call->result.low);
}

static bool is_gl(const char *name) {
    name += name[0] == 'e';
    return name[0] == 'g' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

// Loaders such as glad's find GL's functions this way.
static void find_symbol(rtk_device_call *call) {
    rtk_device_invoke(call);
    const char *name = (const char *)call->words[1];
    if (is_gl(name)) call->result.low = stub_for(name, (void *)call->result.low);
}

// The loader makes these addresses absolute on some architectures only.
uintptr_t rtk_module_table(const struct link_map *module, long tag, bool is_address) {
    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
        uintptr_t value = entry->d_un.d_val;
        if (entry->d_tag == tag)
            return is_address && value < module->l_addr ? value + module->l_addr : value;
    }
    return 0;
}

void rtk_divert_slot(long *slot, const char *name, void *real) {
    uintptr_t page = getauxval(AT_PAGESZ);
    if (RTK_SYSCALL(SYS_mprotect, (uintptr_t)slot & -page, page, PROT_READ | PROT_WRITE) == 0)
        *slot = stub_for(name, real);
}

static void divert_table(const struct link_map *module, long table_tag, long size_tag) {
    const ElfW(Rela) *table = (const ElfW(Rela) *)rtk_module_table(module, table_tag, true);
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)rtk_module_table(module, DT_SYMTAB, true);
    const char *names = (const char *)rtk_module_table(module, DT_STRTAB, true);
    if (!table || !symbols || !names) return;
    for (size_t i = 0, count = rtk_module_table(module, size_tag, false) / sizeof *table; i < count;
         i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = names + symbol->st_name;
        // What dlsym finds depends on the caller's module, and a stub lies in the program's.
        bool looks_up = module == _r_debug.r_map && strcmp(name, "dlsym") == 0;
        if (symbol->st_shndx != SHN_UNDEF || !(is_gl(name) || looks_up)) continue;
        rtk_thread *self = rtk_leave_control();
        void *real = dlsym(RTLD_NEXT, name);
        if (!real) dlerror();
        rtk_self = self;
        if (real) rtk_divert_slot((long *)(module->l_addr + table[i].r_offset), name, real);
    }
}

static void divert(void) {
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        if (strstr(module->l_name, "/libGL.") || strstr(module->l_name, "/libGLX") ||
            strstr(module->l_name, "/libEGL"))
            continue;
        divert_table(module, DT_JMPREL, DT_PLTRELSZ);
        divert_table(module, DT_RELA, DT_RELASZ);
    }
}

static void create_context(rtk_device_call *call) {
    rtk_source *source = RTK_SOURCE("GL");
    rtk_device_invoke(call);
    if (call->result.low) {
        rtk_tape_note(source, NULL, 0);
        if (!rtk_run.is_live) RTK_SDL_DO(call, GL_SetSwapInterval, 0);
        divert();
    } else if (rtk_tape_peek(source) || (rtk_device_is_headless && !rtk_run.is_play)) {
        rtk_gl_refuse();
    }
}

void rtk_gl_refuse(void) {
    rtk_run_give_up("the game calls GL itself, so it needs a display: run retake under xvfb-run%s",
                    rtk_run.is_play ? "" : ", with SDL_VIDEODRIVER=x11");
}

RTK_SDL(GL_CreateContext, create_context);
RTK_SDL(GL_GetProcAddress, find_function);
RTK_SDL_AS(GL_SetSwapInterval, "ai");
