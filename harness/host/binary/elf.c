// elf.c: sections and symbols, through libelf. The file may be anything that a subject named.
#include "host/binary/elf.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "host/binary/stand_ins.h"

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

rtk_elf rtk_elf_open(const char *path) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    // It might be a pipe that never answers. Nor is it mapped, since a build may cut it short.
    rtk_elf file = {.fd = rtk_stand_in_open(path)};
    if (file.fd < 0) file.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file.fd >= 0) file.elf = elf_begin(file.fd, ELF_C_READ, NULL);
    if (elf_kind(file.elf) == ELF_K_ELF) return file;
    elf_end(file.elf);
    return (rtk_elf){.fd = file.fd};
}

void rtk_elf_close(rtk_elf *file) {
    elf_end(file->elf);
    if (file->fd >= 0) close(file->fd);
    *file = (rtk_elf){.fd = -1};
}

// Start from NULL.
static Elf_Scn *next_section(const rtk_elf *file, Elf_Scn *section, GElf_Shdr *header) {
    do section = elf_nextscn(file->elf, section);
    while (section && !gelf_getshdr(section, header));
    return section;
}

bool rtk_elf_section(const rtk_elf *file, const char *name, GElf_Shdr *out) {
    size_t names = 0;
    if (elf_getshdrstrndx(file->elf, &names) != 0) return false;
    for (Elf_Scn *section = NULL; (section = next_section(file, section, out)) != NULL;) {
        const char *own = elf_strptr(file->elf, names, out->sh_name);
        if (own && strcmp(own, name) == 0) return true;
    }
    return false;
}

static const char *find_symbol(const rtk_elf *file, bool in_dynamic_too, rtk_symbol_test *test,
                               const void *context) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_section(file, section, &header)) != NULL;) {
        if (header.sh_type != SHT_SYMTAB && !(in_dynamic_too && header.sh_type == SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
            if (name && test(&symbol, name, context)) return name;
        }
    }
    return NULL;
}

const char *rtk_elf_find_symbol(const rtk_elf *file, rtk_symbol_test *test, const void *context) {
    return find_symbol(file, true, test, context);
}

static bool holds(const GElf_Sym *symbol, const char *name, const void *address) {
    (void)name;
    return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT &&
           *(const GElf_Addr *)address - symbol->st_value < symbol->st_size;
}

const char *rtk_elf_variable_at(const rtk_elf *file, GElf_Addr address) {
    return find_symbol(file, false, holds, &address);
}

static bool covers(const GElf_Sym *symbol, const char *name, const void *address) {
    (void)name;
    return GELF_ST_TYPE(symbol->st_info) == STT_FUNC &&
           *(const GElf_Addr *)address - symbol->st_value < symbol->st_size;
}

const char *rtk_elf_function_at(const rtk_elf *file, GElf_Addr address) {
    return rtk_elf_find_symbol(file, covers, &address);
}

bool rtk_elf_read(const rtk_elf *file, GElf_Addr address, void *out, size_t size) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        GElf_Addr offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset < segment.p_filesz &&
            size <= segment.p_filesz - offset)
            return pread(file->fd, out, size, (off_t)(segment.p_offset + offset)) == (ssize_t)size;
    }
    return false;
}

static bool is_import(const GElf_Sym *symbol, const char *name, const void *wanted) {
    return symbol->st_shndx == SHN_UNDEF && strcmp(name, wanted) == 0;
}

bool rtk_elf_imports(const rtk_elf *file, const char *name) {
    return rtk_elf_find_symbol(file, is_import, name) != NULL;
}

const char *rtk_elf_needed(const rtk_elf *file, size_t index) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_section(file, section, &header)) != NULL;) {
        Elf_Data *data = header.sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
        GElf_Dyn entry;
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
            if (entry.d_tag == DT_NEEDED && index-- == 0)
                return elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
    }
    return NULL;
}
