// framework.c: the list of frameworks, and what is the same for all of them.
#include "host/frameworks/framework.h"

#include <string.h>

#include "host/binary/elf.h"
#include "host/frameworks/reading.h"

const rtk_framework *const rtk_frameworks[] = {&rtk_framework_criterion,  &rtk_framework_catch3,
                                               &rtk_framework_catch2,     &rtk_framework_doctest,
                                               &rtk_framework_googletest, NULL};

static bool is_import(const GElf_Sym *symbol, const char *name, const void *prefix) {
    return symbol->st_shndx == SHN_UNDEF && rtk_after(name, prefix);
}

static bool needs(const rtk_elf *file, const char *prefix) {
    const char *library;
    for (size_t i = 0; (library = rtk_elf_needed(file, i)) != NULL; i++)
        if (rtk_after(library, prefix)) return true;
    return false;
}

// Unlike symbols, constants survive `strip`.
static bool has_constant(const rtk_elf *file, const char *text) {
    GElf_Shdr header;
    if (!rtk_elf_section(file, ".rodata", &header)) return false;
    const Elf_Data *data =
        elf_getdata_rawchunk(file->elf, (int64_t)header.sh_offset, header.sh_size, ELF_T_BYTE);
    return data && memmem(data->d_buf, data->d_size, text, strlen(text));
}

bool rtk_framework_is_in(const rtk_framework *framework, const char *program) {
    rtk_elf file = rtk_elf_open(program);
    bool is_in = (framework->library && needs(&file, framework->library)) ||
                 (framework->text && has_constant(&file, framework->text)) ||
                 (framework->symbol && rtk_elf_find_symbol(&file, is_import, framework->symbol));
    rtk_elf_close(&file);
    return is_in;
}

void rtk_framework_pick_words(const rtk_framework *framework, const rtk_strings *words,
                              unsigned kinds, rtk_strings *out) {
    rtk_word_kind *sorted = rtk_alloc((words->count + 1) * sizeof *sorted);
    framework->sort_words(words, sorted);
    for (size_t i = 0; i < words->count; i++)
        if (sorted[i] & kinds) RTK_PUSH(out, words->items[i]);
    free(sorted);
}

bool rtk_framework_has_word(const rtk_framework *framework, const rtk_strings *words,
                            unsigned kinds) {
    rtk_strings picked = {0};
    rtk_framework_pick_words(framework, words, kinds, &picked);
    free(picked.items);
    return picked.count > 0;
}

bool rtk_is_same_test(const rtk_listed_test *a, const rtk_listed_test *b) {
    return a->line == b->line && strcmp(a->name, b->name) == 0 && strcmp(a->group, b->group) == 0 &&
           strcmp(a->file ? a->file : "", b->file ? b->file : "") == 0;
}

void rtk_listing_free(rtk_listing *listing) {
    free(listing->tests.items);
    rtk_arena_free(&listing->arena);
    *listing = (rtk_listing){0};
}
