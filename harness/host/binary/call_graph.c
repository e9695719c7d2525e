// call_graph.c: decodes no instruction but calls and jumps. On x86-64 it tries every byte as the
// start of one, and believes it only if it leads exactly to a function or to an import's slot.
#include "host/binary/call_graph.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_FUNCTION = 1 << 20, STUB_SIZE = 16 };

static bool add_definition(const GElf_Sym *symbol, const char *name, const void *context) {
    rtk_call_graph *graph = (rtk_call_graph *)context;
    if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
        symbol->st_size)
        RTK_PUSH(&graph->functions,
                 (rtk_function){symbol->st_value, symbol->st_size, name,
                                .is_global = GELF_ST_BIND(symbol->st_info) == STB_GLOBAL});
    return false;
}

static void add_imports(rtk_call_graph *graph, Elf_Scn *relocations) {
    Elf *elf = graph->file->elf;
    GElf_Shdr header, table;
    if (!gelf_getshdr(relocations, &header) || header.sh_type != SHT_RELA) return;
    Elf_Scn *symbols = elf_getscn(elf, header.sh_link);
    if (!gelf_getshdr(symbols, &table) || table.sh_type != SHT_DYNSYM) return;
    GElf_Rela slot;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(elf_getdata(relocations, NULL), i, &slot); i++) {
        if (!gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(slot.r_info), &symbol))
            continue;
        const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
        if (name && name[0])
            RTK_PUSH(&graph->functions, (rtk_function){slot.r_offset, .symbol = name});
    }
}

static int compare_addresses(const void *a, const void *b) {
    const rtk_function *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

rtk_call_graph rtk_call_graph_open(const rtk_elf *file) {
    rtk_call_graph graph = {.file = file};
    rtk_elf_find_symbol(file, add_definition, &graph);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;)
        add_imports(&graph, section);
    if (graph.functions.count)
        qsort(graph.functions.items, graph.functions.count, sizeof(rtk_function),
              compare_addresses);
    return graph;
}

void rtk_call_graph_close(rtk_call_graph *graph) {
    for (size_t i = 0; i < graph->functions.count; i++)
        free(graph->functions.items[i].callees.items);
    free(graph->functions.items);
    *graph = (rtk_call_graph){0};
}

static rtk_function *last_up_to(const rtk_call_graph *graph, GElf_Addr address) {
    size_t low = 0, high = graph->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (graph->functions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &graph->functions.items[low - 1] : NULL;
}

rtk_function *rtk_call_graph_at(const rtk_call_graph *graph, GElf_Addr address) {
    rtk_function *it = last_up_to(graph, address);
    return it && address - it->address < it->size ? it : NULL;
}

static rtk_function *import_at(const rtk_call_graph *graph, GElf_Addr slot) {
    rtk_function *it = last_up_to(graph, slot);
    return it && it->address == slot && !it->size ? it : NULL;
}

static bool read_code(const rtk_elf *file, GElf_Addr address, void *out, size_t size) {
    GElf_Phdr part;
    for (int i = 0; gelf_getphdr(file->elf, i, &part); i++)
        if (part.p_type == PT_LOAD && (part.p_flags & PF_X) &&
            address - part.p_vaddr < part.p_filesz)
            return pread(file->fd, out, size, (off_t)(part.p_offset + address - part.p_vaddr)) ==
                   (ssize_t)size;
    return false;
}

// The code from one place to the end of its function or stub.
typedef struct code {
    const uint8_t *bytes;
    size_t size;
    GElf_Addr address;
} code;

// Where an instruction goes: to an address, or to what a slot holds. Zero: it is no call or jump.
typedef struct branch {
    GElf_Addr target, slot;
} branch;

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint64_t sign_extend(uint32_t value, int bits) {
    return (uint64_t)((int64_t)((uint64_t)value << (64 - bits)) >> (64 - bits));
}

static branch decode_x86(code at) {
    enum { CALL = 0xe8, JUMP = 0xe9, INDIRECT = 0xff, CALL_SLOT = 0x15, JUMP_SLOT = 0x25 };
    const uint8_t *bytes = at.bytes;
    if (at.size >= 5 && (bytes[0] == CALL || bytes[0] == JUMP))
        return (branch){.target = at.address + 5 + sign_extend(word_at(bytes + 1), 32)};
    if (at.size >= 6 && bytes[0] == INDIRECT && (bytes[1] == CALL_SLOT || bytes[1] == JUMP_SLOT))
        return (branch){.slot = at.address + 6 + sign_extend(word_at(bytes + 2), 32)};
    return (branch){0};
}

static branch decode_aarch64(code at) {
    if (at.address % 4 || at.size < 4) return (branch){0};
    uint32_t first = word_at(at.bytes), second = at.size < 8 ? 0 : word_at(at.bytes + 4);
    if ((first & 0x7c000000) == 0x14000000) // B or BL
        return (branch){.target = at.address + sign_extend(first, 26) * 4};
    if ((first & 0x9f000000) != 0x90000000 || (second & 0xffc00000) != 0xf9400000) // ADRP, LDR
        return (branch){0};
    uint64_t pages = sign_extend(first >> 5, 19) * 4 + (first >> 29 & 3);
    return (branch){.slot = ((at.address >> 12) + pages) * 4096 + (second >> 10 & 0xfff) * 8ul};
}

static branch decode(const rtk_elf *file, code all, size_t offset) {
    const Elf64_Ehdr *header = elf64_getehdr(file->elf);
    code at = {all.bytes + offset, all.size - offset, all.address + offset};
    return header && header->e_machine == EM_AARCH64 ? decode_aarch64(at) : decode_x86(at);
}

// A call of an import mostly goes by way of a stub in the PLT, which has no symbol.
static rtk_function *callee_of(const rtk_call_graph *graph, branch it) {
    if (!it.target) return it.slot ? import_at(graph, it.slot) : NULL;
    rtk_function *callee = rtk_call_graph_at(graph, it.target);
    if (callee) return callee->address == it.target ? callee : NULL;
    uint8_t stub[STUB_SIZE];
    if (!read_code(graph->file, it.target, stub, sizeof stub)) return NULL;
    for (size_t i = 0; !it.slot && i < sizeof stub; i++)
        it.slot = decode(graph->file, (code){stub, sizeof stub, it.target}, i).slot;
    return import_at(graph, it.slot);
}

const rtk_function *rtk_call_graph_read(const rtk_call_graph *graph, rtk_function *function) {
    if (function->is_read || !function->size) return function;
    function->is_read = true;
    size_t size = function->size < LARGEST_FUNCTION ? function->size : LARGEST_FUNCTION;
    uint8_t *bytes = rtk_alloc(size);
    if (!read_code(graph->file, function->address, bytes, size)) size = 0;
    for (size_t i = 0; i < size; i++) {
        rtk_function *callee =
            callee_of(graph, decode(graph->file, (code){bytes, size, function->address}, i));
        if (callee) RTK_PUSH(&function->callees, callee);
    }
    free(bytes);
    return function;
}
