// frames.c: unwinds each stack by the modules' tables, from the registers and words that were sent.
#include "host/names/frames.h"

#include <stdlib.h>

#include "host/names/entries.h"

enum { MOST_FRAMES = 256 };

// AddressSanitizer's passes gather the locals whose addresses are taken in one area, which may lie
// off the real stack, and then DWARF often loses them. The area starts with this number, the
// address of a text that lists them, and the address of their function.
enum { AREA_MAGIC = 0x41b58ab3, LONGEST_LIST = 1 << 16 };

static bool restore(const rtk_call_frame *frame, Dwarf_Frame *rules, int number, uint64_t *out) {
    Dwarf_Op room[3], *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(rules, number, room, &ops, &count) != 0) return false;
    // With no rule the function hasn't touched it. libdw calls some of those undefined.
    if (!count) {
        *out = frame->registers.values[number];
        return frame->known >> number & 1;
    }
    rtk_piece place;
    if (!rtk_evaluate(frame, ops, count, &place)) return false;
    *out = place.value;
    return !place.is_in_memory || rtk_scene_read(frame->scene, place.value, out);
}

// Sets the frame's `cfa`. False if its caller can't be found.
static bool unwind(rtk_program *program, rtk_call_frame *frame, rtk_call_frame *caller) {
    const rtk_module *module = rtk_scene_module_at(frame->scene, frame->registers.pc);
    frame->code = rtk_program_code(program, module, frame->registers.pc);
    Dwarf_CFI *tables = module ? rtk_program_cfi(program, module) : NULL;
    Dwarf_Frame *rules = NULL;
    if (!tables || dwarf_cfi_addrframe(tables, frame->registers.pc - module->bias - 1, &rules) != 0)
        return false;
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    rtk_piece cfa;
    if (dwarf_frame_cfa(rules, &ops, &count) == 0 && rtk_evaluate(frame, ops, count, &cfa))
        frame->cfa = cfa.value;

    *caller = (rtk_call_frame){frame->scene, .known = (uint64_t)1 << RTK_STACK_REGISTER};
    caller->registers.values[RTK_STACK_REGISTER] = frame->cfa;
    for (int i = 0; i < RTK_REGISTER_COUNT; i++)
        if ((RTK_KNOWN_REGISTERS >> i & 1) && i != RTK_STACK_REGISTER &&
            restore(frame, rules, i, &caller->registers.values[i]))
            caller->known |= (uint64_t)1 << i;
    // What a signal has interrupted is at no return address, and has other registers in use.
    bool is_signal = false;
    int link = dwarf_frame_info(rules, NULL, NULL, &is_signal);
    bool has_caller = frame->cfa && link >= 0 && link < RTK_REGISTER_COUNT &&
                      restore(frame, rules, link, &caller->registers.pc);
    caller->registers.pc += is_signal;
    free(rules);
    return has_caller;
}

// The list is a count, and for each local its offset, its size, the length of its name, and the
// name with its line: "2 32 4 3 i:7 48 10 6 text:8". clang may add a suffix to a name.
static bool find_in_list(const char *list, Dwarf_Die *variable, uint64_t *offset) {
    const char *name = rtk_entry_name(variable);
    uint64_t line = rtk_entry_number(variable, DW_AT_decl_line, 0);
    size_t matches = 0;
    char *at;
    for (size_t count = strtoul(list, &at, 10); count && *at && *name; count--) {
        uint64_t start = strtoull(at, &at, 10);
        strtoull(at, &at, 10);
        size_t length = strtoul(at, &at, 10);
        if (strnlen(at, length + 1) <= length) return false;
        const char *entry = at + 1, *colon = memrchr(entry, ':', length);
        at += 1 + length;
        if (!colon || strtoull(colon + 1, NULL, 10) != line ||
            strcspn(entry, ".:") != strlen(name) || !rtk_starts_with(entry, name))
            continue;
        *offset = start;
        matches++;
    }
    return matches == 1;
}

static const char *read_list(rtk_program *program, const rtk_scene *scene, uint64_t address) {
    const rtk_module *module = rtk_scene_module_at(scene, address);
    if (!module) return "";
    rtk_debug_file file = rtk_program_file(program, module);
    rtk_text list = {0};
    for (char c; list.size < LONGEST_LIST &&
                 rtk_elf_read(&file.file, address - module->bias + list.size, &c, 1) && c;)
        rtk_text_add(&list, &c, 1);
    const char *kept =
        rtk_arena_copy(rtk_program_arena(program), rtk_text_string(&list), list.size);
    rtk_text_free(&list);
    return kept;
}

static bool is_area_of(const rtk_call_frame *frame, uint64_t address) {
    const rtk_code *code = frame->code;
    uint64_t magic = 0, function = 0;
    return rtk_scene_read(frame->scene, address, &magic) && magic == AREA_MAGIC &&
           rtk_scene_read(frame->scene, address + 2 * sizeof magic, &function) &&
           dwarf_haspc(&code->scopes.items[code->scopes.count - 1].function,
                       function - code->bias) == 1;
}

// The frame's own area, or 0. A function that is open several times has as many, so those that
// inner calls have taken are passed over. Areas off the real stack lie above it, from `floor`, in
// the same order as the calls.
static uint64_t find_area(const rtk_call_frame *frame, uint64_t *floor) {
    enum { STACK_SPAN = 16 << 20 };
    const rtk_scene *scene = frame->scene;
    uint64_t low = frame->registers.values[RTK_STACK_REGISTER];
    for (size_t i = 0; i < scene->word_count; i++) {
        uint64_t address = scene->words[i].address;
        if (scene->words[i].value != AREA_MAGIC || address / STACK_SPAN != low / STACK_SPAN ||
            address < low || !is_area_of(frame, address))
            continue;
        if (address < frame->cfa) return address;
        if (address > *floor) return *floor = address;
    }
    return 0;
}

static rtk_tenure tenure_of(const rtk_call_frame *frame, Dwarf_Die *variable,
                            const rtk_piece *piece) {
    // An artificial one is a lambda's view of what it has captured.
    if (!piece->is_in_memory || rtk_entry_number(variable, DW_AT_artificial, 0))
        return RTK_TENURE_NONE;
    Dwarf_Attribute location;
    if (dwarf_whatform(dwarf_attr(variable, DW_AT_location, &location)) == DW_FORM_exprloc)
        return RTK_TENURE_SURE;
    bool is_in_frame =
        piece->value >= frame->registers.values[RTK_STACK_REGISTER] && piece->value < frame->cfa;
    return is_in_frame ? RTK_TENURE_LIKELY : RTK_TENURE_NONE;
}

static void add_locals(rtk_program *program, const rtk_call_frame *frame, uint64_t *floor,
                       rtk_locals *out) {
    if (!frame->code->scopes.count) return;
    uint64_t area = find_area(frame, floor), text = 0;
    const char *list = area && rtk_scene_read(frame->scene, area + sizeof area, &text)
                           ? read_list(program, frame->scene, text)
                           : "";
    for (size_t s = 0; s < frame->code->scopes.count; s++) {
        const rtk_scope *scope = &frame->code->scopes.items[s];
        for (size_t v = 0; scope->is_users && v < scope->variables.count; v++) {
            Dwarf_Die *variable = &scope->variables.items[v];
            uint64_t offset = 0;
            if (find_in_list(list, variable, &offset)) {
                rtk_piece whole = {.is_in_memory = true, .value = area + offset};
                RTK_PUSH(out, (rtk_local){*variable, scope, whole, RTK_TENURE_SURE});
                continue;
            }
            rtk_piece pieces[RTK_MOST_PIECES];
            size_t count = rtk_locate(frame, variable, pieces);
            for (size_t i = 0; i < count; i++)
                RTK_PUSH(out, (rtk_local){*variable, scope, pieces[i],
                                          tenure_of(frame, variable, &pieces[i])});
        }
    }
}

void rtk_find_locals(rtk_program *program, const rtk_scene *scene, rtk_locals *out) {
    rtk_call_frame *frames = rtk_alloc((MOST_FRAMES + 1) * sizeof *frames);
    for (size_t thread = 0; thread < scene->thread_count; thread++) {
        frames[0] = (rtk_call_frame){scene, scene->threads[thread], .known = RTK_KNOWN_REGISTERS};
        size_t last = 0;
        for (; unwind(program, &frames[last], &frames[last + 1]) && last + 1 < MOST_FRAMES; last++)
            frames[last].caller = &frames[last + 1];
        uint64_t floor = 0;
        for (size_t i = 0; i <= last; i++)
            if (frames[i].code->scopes.count) floor = frames[i].cfa;
        for (size_t i = 0; i <= last; i++) add_locals(program, &frames[i], &floor, out);
    }
    free(frames);
}
