// light.c: looks for the options that a light object has kept, and for harness/light_mark's
// section.
#include "host/binary/light.h"

#include <string.h>

#define OPTIONS_SECTION ".GCC.command.line"

static bool has(const char *text, size_t size, const char *option) {
    return memmem(text, size, option, strlen(option)) != NULL;
}

bool rtk_has_light_code(const rtk_elf *file) {
    GElf_Shdr header;
    if (!rtk_elf_section(file, OPTIONS_SECTION, &header)) return false;
    const Elf_Data *data =
        elf_getdata_rawchunk(file->elf, (int64_t)header.sh_offset, header.sh_size, ELF_T_BYTE);
    if (!data) return false;
    // There is a text for each different command line. A checked build may have gcc's option too.
    for (size_t at = 0, size; at < data->d_size; at += size + 1) {
        const char *text = (const char *)data->d_buf + at;
        size = strnlen(text, data->d_size - at);
        if (has(text, size, RTK_LIGHT_OPTION_OF_CLANG) ||
            (has(text, size, RTK_LIGHT_OPTION_OF_GCC) && !has(text, size, "-fsanitize=thread")))
            return true;
    }
    return false;
}

static bool has_light_member(int fd) {
    Elf *archive = elf_begin(fd, ELF_C_READ, NULL);
    bool is_found = false;
    for (Elf_Cmd next = ELF_C_READ; elf_kind(archive) == ELF_K_AR && !is_found;) {
        rtk_elf member = {fd, elf_begin(fd, next, archive)};
        if (!member.elf) break;
        is_found = elf_kind(member.elf) == ELF_K_ELF && rtk_has_light_code(&member);
        next = elf_next(member.elf);
        elf_end(member.elf);
    }
    elf_end(archive);
    return is_found;
}

bool rtk_input_has_light_code(const char *path) {
    rtk_elf file = rtk_elf_open(path);
    bool is_found =
        file.elf ? rtk_has_light_code(&file) : file.fd >= 0 && has_light_member(file.fd);
    rtk_elf_close(&file);
    return is_found;
}

bool rtk_is_linked_light(const rtk_elf *file) {
    GElf_Shdr header;
    return rtk_elf_section(file, "retake_light", &header);
}
