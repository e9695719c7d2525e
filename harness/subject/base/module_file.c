// module_file.c: maps the whole file, and checks that what it hands out lies within that.
#include "subject/base/module_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "subject/base/system.h"

bool rtk_module_file_open(const struct link_map *module, rtk_module_file *out) {
    const char *path = module->l_name[0] ? module->l_name : "/proc/self/exe";
    long descriptor = RTK_SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    size_t size = (size_t)RTK_SYSCALL(SYS_lseek, descriptor, 0, SEEK_END);
    long bytes = RTK_SYSCALL(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    RTK_SYSCALL(SYS_close, descriptor);
    if (bytes < 0) return false;

    *out = (rtk_module_file){(const uint8_t *)bytes, .size = size};
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)bytes;
    if (size < sizeof *header || memcmp(header, ELFMAG, SELFMAG) != 0 || header->e_shoff > size ||
        header->e_shnum > (size - header->e_shoff) / sizeof(ElfW(Shdr))) {
        rtk_module_file_close(*out);
        return false;
    }
    out->sections = (const ElfW(Shdr) *)(out->bytes + header->e_shoff);
    out->section_count = header->e_shnum;
    return true;
}

void rtk_module_file_close(rtk_module_file file) {
    RTK_SYSCALL(SYS_munmap, file.bytes, file.size);
}

rtk_section rtk_module_section_at(rtk_module_file file, size_t index) {
    const ElfW(Shdr) *it = index < file.section_count ? &file.sections[index] : NULL;
    if (!it || it->sh_offset > file.size || it->sh_size > file.size - it->sh_offset ||
        it->sh_flags & SHF_COMPRESSED)
        return (rtk_section){file.bytes, 0};
    return (rtk_section){file.bytes + it->sh_offset, it->sh_size};
}

rtk_section rtk_module_section(rtk_module_file file, const char *name) {
    rtk_section names = rtk_module_section_at(file, ((const ElfW(Ehdr) *)file.bytes)->e_shstrndx);
    size_t index = 0, size = strlen(name) + 1;
    for (; index < file.section_count; index++) {
        size_t at = file.sections[index].sh_name;
        if (at + size <= names.size && memcmp(names.bytes + at, name, size) == 0) break;
    }
    return rtk_module_section_at(file, index);
}
