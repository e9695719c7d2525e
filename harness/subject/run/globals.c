// globals.c: reads the symbol table of the running executable, whose addresses are fixed.
#include "subject/run/globals.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "subject/base/format.h"
#include "subject/base/system.h"
#include "subject/run/thread.h"

static const char *map_executable(void) {
    long file = RTK_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    long size = RTK_SYSCALL(SYS_lseek, file, 0, SEEK_END);
    long image = RTK_SYSCALL(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, file, 0);
    RTK_SYSCALL(SYS_close, file);
    return image < 0 ? NULL : (const char *)image;
}

static const char *symbol_at(uintptr_t address) {
    static const char *image;
    if (!image) image = map_executable();
    if (!image) return NULL;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
        for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols;
             i++)
            if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT &&
                address - symbols[i].st_value < symbols[i].st_size)
                return image + sections[table->sh_link].sh_offset + symbols[i].st_name;
    }
    return NULL;
}

static void cut(char *name, const char *noise) {
    for (char *at; (at = strstr(name, noise));)
        memmove(at, at + strlen(noise), strlen(at + strlen(noise)) + 1);
}

// Borrows the C++ library's demangler, if the program has that library.
static void demangle(char *name, size_t size) {
    char *(*real)(const char *symbol, char *buffer, size_t *size, int *status);
    *(void **)&real = rtk_find_global("__cxa_demangle");
    rtk_thread *self = rtk_leave_control();
    int status;
    char *plain = real ? real(name, NULL, NULL, &status) : NULL;
    if (plain) {
        cut(plain, "(anonymous namespace)::");
        cut(plain, "[abi:cxx11]");
        rtk_format(name, size, "%s", plain);
        free(plain);
    }
    rtk_self = self;
}

bool rtk_global_name(uintptr_t address, char *out, size_t size) {
    const char *symbol = symbol_at(address);
    if (!symbol) return false;
    if (strncmp(symbol, "_ZL", 3) == 0 && !strstr(symbol, "B5cxx11"))
        symbol += 3 + strspn(symbol + 3, "0123456789");
    rtk_format(out, size, "%s", symbol);
    // gcc numbers a function's static variables, as in count.0.
    char *suffix = strrchr(out, '.');
    if (suffix && suffix[1] >= '0' && suffix[1] <= '9') *suffix = '\0';
    if (strncmp(out, "_Z", 2) == 0) demangle(out, size);
    return true;
}
