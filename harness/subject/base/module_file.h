// module_file.h: reads the sections of a loaded module's file, which the loader doesn't map. It
// needs nothing of libc to be ready, and allocates nothing.
#ifndef RTK_BASE_MODULE_FILE_H
#define RTK_BASE_MODULE_FILE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct rtk_module_file {
    const uint8_t *bytes;
    size_t size;
    const ElfW(Shdr) * sections;
    size_t section_count;
} rtk_module_file;

// Empty if the file has no such section, or has it compressed.
typedef struct rtk_section {
    const uint8_t *bytes;
    size_t size;
} rtk_section;

// False if it can't be read, or is no ELF file.
bool rtk_module_file_open(const struct link_map *module, rtk_module_file *out);
void rtk_module_file_close(rtk_module_file file);
rtk_section rtk_module_section_at(rtk_module_file file, size_t index);
rtk_section rtk_module_section(rtk_module_file file, const char *name);

#endif
