// build.c: reads what `retake cc` leaves in a file, without running it.
#include "host/binary/build.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/stream/stream.h"
#include "host/binary/elf.h"
#include "host/binary/light.h"

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0) return true;
    return false;
}

// Each file that gcc or clang instruments gets a constructor, which calls __tsan_init.
static bool is_hook_constructor(const GElf_Sym *symbol, const char *name, const void *unused) {
    (void)symbol, (void)unused;
    return strstr(name, "_sub_I_00099_") || strstr(name, "tsan.module_ctor");
}

// `strip -x` keeps the symbol table, but not the local names that are looked for above.
static bool is_local_function(const GElf_Sym *symbol, const char *name, const void *unused) {
    (void)unused;
    return GELF_ST_TYPE(symbol->st_info) == STT_FUNC && strcmp(name, "frame_dummy") == 0;
}

// Plugins don't count: the harness itself refers to dlopen, so that tells nothing.
static bool needs_other_libraries(const rtk_elf *file) {
    static const char *const toolchain[] = {
        "libc.so", "libm.so", "libstdc++.so", "libgcc_s.so", "libatomic.so", "ld-linux", NULL};
    const char *library;
    for (size_t i = 0; (library = rtk_elf_needed(file, i)) != NULL; i++)
        if (!starts_with_any(library, toolchain)) return true;
    return false;
}

static rtk_build_kind kind_of(const rtk_elf *file) {
    GElf_Shdr header;
    if (!rtk_elf_section(file, ".text", &header)) return RTK_BUILD_UNKNOWN;
    if (!rtk_elf_section(file, RTK_OWN_SECTION, &header)) return RTK_BUILD_PLAIN;
    if (rtk_elf_find_symbol(file, is_hook_constructor, NULL) || rtk_has_light_code(file) ||
        !rtk_elf_find_symbol(file, is_local_function, NULL))
        return RTK_BUILD_READY;
    return needs_other_libraries(file) ? RTK_BUILD_ONLY_LIBRARIES : RTK_BUILD_ONLY_LINKED;
}

rtk_build_kind rtk_build_kind_of(const char *program) {
    rtk_elf file = rtk_elf_open(program);
    rtk_build_kind kind = kind_of(&file);
    rtk_elf_close(&file);
    return kind;
}

bool rtk_build_is_instrumented(const char *path) {
    rtk_elf file = rtk_elf_open(path);
    GElf_Shdr header;
    bool is = rtk_elf_section(&file, RTK_OWN_SECTION, &header) ||
              rtk_elf_imports(&file, "__tsan_init") || rtk_elf_imports(&file, "__tsan_init_light");
    rtk_elf_close(&file);
    return is;
}

static bool hash_bytes(int fd, uint64_t *hash) {
    char bytes[64 * 1024];
    ssize_t size;
    for (off_t at = 0; (size = pread(fd, bytes, sizeof bytes, at)) > 0; at += size)
        *hash = XXH3_64bits_withSeed(bytes, (size_t)size, *hash);
    return size == 0;
}

bool rtk_build_hash(const char *path, char out[RTK_HASH_TEXT]) {
    rtk_elf file = rtk_elf_open(path);
    const void *id = NULL;
    ssize_t size = file.elf ? dwelf_elf_gnu_build_id(file.elf, &id) : 0;
    uint64_t hash = size > 0 ? XXH3_64bits(id, (size_t)size) : 0;
    bool ok = size > 0 || hash_bytes(file.fd, &hash);
    rtk_elf_close(&file);
    snprintf(out, RTK_HASH_TEXT, "%016" PRIx64, hash);
    return ok;
}
