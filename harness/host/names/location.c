// location.c: a stack machine with the operations that compilers use for pointers and for locals.
// Any other makes the answer unknown.
#include "host/names/location.h"

#include "host/names/entries.h"

enum { DEEPEST_STACK = 16, DEEPEST_NESTING = 8 };

typedef struct machine {
    const rtk_call_frame *frame;
    Dwarf_Attribute *attribute; // That has the expression, or NULL.
    int nesting;
    uint64_t stack[DEEPEST_STACK];
    size_t depth;
    bool is_value, has_global;
} machine;

static bool run(machine it, const Dwarf_Op *ops, size_t count, rtk_piece *out);

static bool push(machine *it, uint64_t value) {
    if (it->depth == DEEPEST_STACK) return false;
    it->stack[it->depth++] = value;
    return true;
}

static bool push_register(machine *it, uint64_t number, uint64_t addend) {
    return number < RTK_REGISTER_COUNT && (it->frame->known >> number & 1) &&
           push(it, it->frame->registers.values[number] + addend);
}

static uint64_t pc_of(const rtk_call_frame *frame) {
    return frame->code->address - frame->code->bias - 1;
}

static bool find_expression(const rtk_call_frame *frame, Dwarf_Attribute *attribute, Dwarf_Op **ops,
                            size_t *count) {
    return attribute && dwarf_getlocation_addr(attribute, pc_of(frame), ops, count, 1) == 1;
}

static bool push_attribute(machine *it, const rtk_call_frame *frame, Dwarf_Die *entry,
                           unsigned name, uint64_t addend) {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    rtk_piece result;
    return it->nesting < DEEPEST_NESTING &&
           find_expression(frame, dwarf_attr(entry, name, &attribute), &ops, &count) &&
           run((machine){frame, &attribute, .nesting = it->nesting + 1}, ops, count, &result) &&
           push(it, result.value + addend);
}

static bool push_frame_base(machine *it, uint64_t addend) {
    const rtk_code *code = it->frame->code;
    return code && code->scopes.count &&
           push_attribute(it, it->frame, &code->scopes.items[code->scopes.count - 1].function,
                          DW_AT_frame_base, addend);
}

static bool find_call(Dwarf_Die *scope, uint64_t return_address, int depth, Dwarf_Die *out) {
    RTK_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        Dwarf_Attribute attribute;
        Dwarf_Addr address = 0;
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) {
            unsigned name = tag == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc;
            *out = child;
            if (dwarf_formaddr(dwarf_attr(&child, name, &attribute), &address) == 0 &&
                address == return_address)
                return true;
        } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                   depth < RTK_DEEPEST_ENTRY && find_call(&child, return_address, depth + 1, out)) {
            return true;
        }
    }
    return false;
}

// 0 unless the expression is just a register.
static unsigned register_in(Dwarf_Attribute *attribute) {
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    return attribute && dwarf_getlocation(attribute, &ops, &count) == 0 && count == 1 ? ops->atom
                                                                                      : 0;
}

// A register as it was when the function began. The caller's entry may say what it passed there.
static bool push_entry_value(machine *it, const Dwarf_Op *op) {
    const rtk_call_frame *caller = it->frame->caller;
    Dwarf_Attribute wanted, passed;
    Dwarf_Die call;
    if (!it->attribute || !caller || !caller->code->scopes.count ||
        dwarf_getlocation_attr(it->attribute, op, &wanted) != 0 || !register_in(&wanted) ||
        !find_call(&caller->code->scopes.items[caller->code->scopes.count - 1].function,
                   pc_of(caller) + 1, 0, &call))
        return false;
    RTK_EACH_CHILD (argument, &call)
        if (register_in(dwarf_attr(&argument, DW_AT_location, &passed)) == register_in(&wanted))
            return push_attribute(it, caller, &argument, DW_AT_call_value, 0) ||
                   push_attribute(it, caller, &argument, DW_AT_GNU_call_site_value, 0);
    return false;
}

static bool push_global(machine *it, const Dwarf_Op *op) {
    Dwarf_Addr address = 0;
    it->has_global = true;
    return it->attribute && rtk_op_address(it->attribute, op, &address) &&
           push(it, address + it->frame->code->bias);
}

static bool combine(machine *it, unsigned atom) {
    if (it->depth < 2) return false;
    uint64_t right = it->stack[--it->depth], *left = &it->stack[it->depth - 1];
    *left = atom == DW_OP_plus    ? *left + right
            : atom == DW_OP_minus ? *left - right
                                  : *left & right;
    return true;
}

static bool step(machine *it, const Dwarf_Op *op) {
    unsigned atom = op->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) return push(it, atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts) return push(it, op->number);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return push_register(it, atom - DW_OP_breg0, op->number);
    it->is_value |= (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) || atom == DW_OP_regx ||
                    atom == DW_OP_stack_value;
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) return push_register(it, atom - DW_OP_reg0, 0);
    uint64_t *top = it->depth ? &it->stack[it->depth - 1] : NULL;
    switch (atom) {
    case DW_OP_stack_value: return true;
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index: return push_global(it, op);
    case DW_OP_regx: return push_register(it, op->number, 0);
    case DW_OP_bregx: return push_register(it, op->number, op->number2);
    case DW_OP_fbreg: return push_frame_base(it, op->number);
    case DW_OP_call_frame_cfa: return it->frame->cfa && push(it, it->frame->cfa);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value: return push_entry_value(it, op);
    case DW_OP_deref: return top && rtk_scene_read(it->frame->scene, *top, top);
    case DW_OP_plus_uconst: return push(it, op->number) && combine(it, DW_OP_plus);
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_and: return combine(it, atom);
    default: return false;
    }
}

static bool run(machine it, const Dwarf_Op *ops, size_t count, rtk_piece *out) {
    for (size_t i = 0; i < count; i++)
        if (!step(&it, &ops[i])) return false;
    if (it.has_global && !it.is_value) return false; // A static local, which is no part of a frame.
    if (it.depth) *out = (rtk_piece){.is_in_memory = !it.is_value, .value = it.stack[it.depth - 1]};
    return it.depth > 0;
}

bool rtk_evaluate(const rtk_call_frame *frame, const Dwarf_Op *ops, size_t count, rtk_piece *out) {
    return run((machine){.frame = frame}, ops, count, out);
}

size_t rtk_locate(const rtk_call_frame *frame, Dwarf_Die *variable,
                  rtk_piece out[RTK_MOST_PIECES]) {
    Dwarf_Attribute location;
    Dwarf_Op *ops = NULL;
    size_t count = 0, found = 0;
    if (!find_expression(frame, dwarf_attr(variable, DW_AT_location, &location), &ops, &count))
        return 0;
    for (uint64_t first = 0, end = 0, offset = 0; first < count && found < RTK_MOST_PIECES;
         first = ++end) {
        for (; end < count && ops[end].atom != DW_OP_piece; end++)
            if (ops[end].atom == DW_OP_bit_piece) return found;
        uint64_t size = end < count ? ops[end].number : 0;
        if (run((machine){frame, .attribute = &location}, ops + first, end - first, &out[found])) {
            out[found].offset = offset;
            out[found++].size = size;
        }
        offset += size;
    }
    return found;
}
