// symbols.c: maps the file, and walks one of its symbol tables.
#include "subject/base/symbols.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "subject/base/system.h"

static bool lies_within(const ElfW(Shdr) * section, size_t file_size) {
    return section->sh_offset <= file_size && section->sh_size <= file_size - section->sh_offset;
}

static void visit_file(const char *file, size_t size, uintptr_t bias, bool exported_only,
                       rtk_symbol_visitor *visit, void *context) {
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file;
    if (size < sizeof *header || memcmp(file, ELFMAG, SELFMAG) != 0 || header->e_shoff > size ||
        header->e_shnum > (size - header->e_shoff) / sizeof(ElfW(Shdr)))
        return;
    const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(file + header->e_shoff), *table = NULL;
    for (const ElfW(Shdr) *at = sections; at < sections + header->e_shnum; at++)
        if (at->sh_type == SHT_DYNSYM ? !table : at->sh_type == SHT_SYMTAB && !exported_only)
            table = at;
    if (!table || table->sh_link >= header->e_shnum) return;
    const ElfW(Shdr) *names = &sections[table->sh_link];
    if (!lies_within(table, size) || !lies_within(names, size)) return;

    const ElfW(Sym) *symbols = (const ElfW(Sym) *)(file + table->sh_offset);
    for (const ElfW(Sym) *at = symbols; at < symbols + table->sh_size / sizeof *at; at++)
        if (ELF64_ST_TYPE(at->st_info) == STT_FUNC && at->st_shndx != SHN_UNDEF &&
            at->st_name < names->sh_size)
            visit(&(rtk_symbol){file + names->sh_offset + at->st_name, bias + at->st_value,
                                at->st_size},
                  context);
}

void rtk_symbols_each(const struct link_map *module, bool exported_only, rtk_symbol_visitor *visit,
                      void *context) {
    const char *path = module->l_name[0] ? module->l_name : "/proc/self/exe";
    long descriptor = RTK_SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    long size = RTK_SYSCALL(SYS_lseek, descriptor, 0, SEEK_END);
    long file = RTK_SYSCALL(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    RTK_SYSCALL(SYS_close, descriptor);
    if (file < 0) return;
    visit_file((const char *)file, (size_t)size, module->l_addr, exported_only, visit, context);
    RTK_SYSCALL(SYS_munmap, file, size);
}
