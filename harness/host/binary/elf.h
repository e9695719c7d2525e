// elf.h: an open ELF file, and what the host asks of one. Any thread.
#ifndef RTK_BINARY_ELF_H
#define RTK_BINARY_ELF_H

#include <gelf.h>
#include <stdbool.h>

typedef struct rtk_elf {
    int fd;
    Elf *elf; // NULL unless the file can be read and is ELF. The functions below then find nothing.
} rtk_elf;

rtk_elf rtk_elf_open(const char *path);
void rtk_elf_close(rtk_elf *file);

bool rtk_elf_section(const rtk_elf *file, const char *name, GElf_Shdr *out);

typedef bool rtk_symbol_test(const GElf_Sym *symbol, const char *name, const void *context);
// The name of the first symbol that passes the test, or NULL. It lasts until the file is closed.
const char *rtk_elf_find_symbol(const rtk_elf *file, rtk_symbol_test *test, const void *context);
const char *rtk_elf_function_at(const rtk_elf *file, GElf_Addr address);
// NULL in a stripped file.
const char *rtk_elf_variable_at(const rtk_elf *file, GElf_Addr address);
// Copies the bytes that the file has for this address. False unless it has them all.
bool rtk_elf_read(const rtk_elf *file, GElf_Addr address, void *out, size_t size);
// Whether it leaves this symbol for another file to define.
bool rtk_elf_imports(const rtk_elf *file, const char *name);
// The name of a library that it needs, counting from 0. NULL after the last.
const char *rtk_elf_needed(const rtk_elf *file, size_t index);

#endif
