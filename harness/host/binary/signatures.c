// signatures.c: on x86-64 a result that is returned in memory takes the first register, and moves
// the object to the second. DWARF doesn't say so, and it is worked out by the ABI's rules.
#include "host/binary/signatures.h"

#include <dwarf.h>
#include <string.h>

enum { MOST_NESTING = 64 };

#define EACH_CHILD(child, parent)                                      \
    for (bool has_next = dwarf_child(parent, &(child)) == 0; has_next; \
         has_next = dwarf_siblingof(&(child), &(child)) == 0)

// False for `void`.
static bool type_of(Dwarf_Die *die, Dwarf_Die *out) {
    Dwarf_Attribute link;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &link), out) != NULL;
}

static bool peeled_type_of(Dwarf_Die *die, Dwarf_Die *out) {
    return type_of(die, out) && dwarf_peel_type(out, out) == 0;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static bool is_class(Dwarf_Die *type) {
    int tag = dwarf_tag(type);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static bool is_reference(Dwarf_Die *type) {
    int tag = dwarf_tag(type);
    return tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

static bool parameter_at(Dwarf_Die *function, int *skipped, Dwarf_Die *out) {
    Dwarf_Die child;
    EACH_CHILD(child, function) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_formal_parameter_pack && parameter_at(&child, skipped, out))
            return true;
        if (tag != DW_TAG_formal_parameter || (*skipped)-- > 0) continue;
        *out = child;
        return true;
    }
    return false;
}

static bool has_same_name(Dwarf_Die *a, Dwarf_Die *b) {
    const char *first = dwarf_diename(a), *second = dwarf_diename(b);
    return first && second && strcmp(first, second) == 0;
}

static bool find_definition(Dwarf_Die *type, const rtk_dies *classes) {
    if (!dwarf_hasattr(type, DW_AT_declaration)) return true;
    for (size_t i = 0; i < classes->count; i++) {
        if (!has_same_name(type, &classes->items[i])) continue;
        *type = classes->items[i];
        return true;
    }
    return false;
}

// Whether the member is a destructor, or a constructor that copies or moves, of the user's own.
static bool makes_nontrivial(Dwarf_Die *member, Dwarf_Die *owner) {
    const char *name = dwarf_diename(member), *class_name = dwarf_diename(owner);
    if (!name || !class_name || dwarf_hasattr(member, DW_AT_artificial) ||
        dwarf_hasattr(member, DW_AT_deleted) ||
        number_of(member, DW_AT_defaulted) == DW_DEFAULTED_in_class)
        return false;
    if (name[0] == '~') return true;
    size_t size = strcspn(class_name, "<");
    Dwarf_Die parameter, type;
    return strlen(name) == size && strncmp(name, class_name, size) == 0 &&
           !parameter_at(member, &(int){2}, &parameter) &&
           parameter_at(member, &(int){1}, &parameter) && peeled_type_of(&parameter, &type) &&
           is_reference(&type) && peeled_type_of(&type, &type) && has_same_name(&type, owner);
}

typedef enum passing { IN_REGISTERS, UNKNOWN, IN_MEMORY } passing;

static passing passing_of(Dwarf_Die type, const rtk_dies *classes, int nesting) {
    enum { LARGEST_IN_REGISTERS = 16 };
    while (dwarf_tag(&type) == DW_TAG_array_type)
        if (nesting++ == MOST_NESTING || !peeled_type_of(&type, &type)) return UNKNOWN;
    if (!is_class(&type)) return IN_REGISTERS;
    // Compilers leave out a class that has a virtual table, or is compiled into the C++ library.
    if (!find_definition(&type, classes))
        return dwarf_diename(&type) && strstr(dwarf_diename(&type), "basic_") ? IN_MEMORY : UNKNOWN;
    if (nesting >= MOST_NESTING) return UNKNOWN;
    Dwarf_Word convention = number_of(&type, DW_AT_calling_convention);
    if (dwarf_bytesize(&type) > LARGEST_IN_REGISTERS || convention == DW_CC_pass_by_reference ||
        dwarf_hasattr(&type, DW_AT_containing_type))
        return IN_MEMORY;
    passing worst = IN_REGISTERS;
    Dwarf_Die child, part;
    EACH_CHILD(child, &type) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && !convention && makes_nontrivial(&child, &type))
            return IN_MEMORY;
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&child, DW_AT_declaration) || !peeled_type_of(&child, &part))
            continue;
        bool is_number = dwarf_tag(&part) == DW_TAG_base_type &&
                         !dwarf_hasattr(&child, DW_AT_bit_size) &&
                         number_of(&part, DW_AT_encoding) != DW_ATE_complex_float;
        int size = is_number ? dwarf_bytesize(&part) : 0;
        if (size > 0 && number_of(&child, DW_AT_data_member_location) % (unsigned)size)
            return IN_MEMORY; // It is packed.
        passing own = convention ? IN_REGISTERS : passing_of(part, classes, nesting + 1);
        if (own > worst) worst = own;
    }
    return worst;
}

static int argument_of(Dwarf_Die *function, const rtk_dies *classes) {
#if defined(__x86_64__)
    Dwarf_Die result;
    passing how = peeled_type_of(function, &result) ? passing_of(result, classes, 0) : IN_REGISTERS;
    return how == UNKNOWN ? -1 : how == IN_MEMORY;
#else
    (void)function, (void)classes, (void)passing_of;
    return 0;
#endif
}

// A struct with no tag goes by its typedef. Text and functions are no objects.
static const char *name_of_target(Dwarf_Die pointer, bool *is_dynamic) {
    const char *alias = "object";
    Dwarf_Die type = pointer;
    for (int i = 0; i < MOST_NESTING && type_of(&type, &type); i++) {
        int tag = dwarf_tag(&type);
        const char *name = dwarf_diename(&type);
        if (tag == DW_TAG_typedef && name) alias = name;
        if (tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
            tag == DW_TAG_atomic_type)
            continue;
        if (tag == DW_TAG_subroutine_type ||
            (tag == DW_TAG_base_type && name && strstr(name, "char")))
            return NULL;
        *is_dynamic = dwarf_hasattr(&type, DW_AT_containing_type);
        return is_class(&type) && name ? name : alias;
    }
    return alias;
}

rtk_signature rtk_signature_of(Dwarf_Die *function, Dwarf_Die *declaration,
                               const rtk_dies *classes) {
    rtk_signature it = {.is_virtual = number_of(declaration, DW_AT_virtuality)};
    Dwarf_Die parameter, type, target;
    if (!parameter_at(declaration, &(int){0}, &parameter) || !peeled_type_of(&parameter, &type))
        return it;
    // A reference to a number is as likely to lead to a temporary as to an object.
    if (dwarf_tag(&type) == DW_TAG_pointer_type ||
        (is_reference(&type) && peeled_type_of(&type, &target) && is_class(&target) &&
         type_of(&type, &target) && dwarf_tag(&target) != DW_TAG_const_type))
        it.type = name_of_target(type, &it.is_dynamic);
    if (it.type) it.argument = argument_of(function, classes);
    return it;
}

bool rtk_signature_keeps_object(Dwarf_Die *function, Dwarf_Addr entry) {
    Dwarf_Die parameter;
    Dwarf_Attribute location;
    if (!parameter_at(function, &(int){0}, &parameter) ||
        !dwarf_attr(&parameter, DW_AT_location, &location))
        return false;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    Dwarf_Addr base = 0, start = 0, end = 0;
    if (dwarf_getlocation_addr(&location, entry, &steps, &count, 1) != 1 &&
        dwarf_getlocations(&location, 0, &base, &start, &end, &steps, &count) <= 0)
        return false;
    // A value that is computed, and not held anywhere, is no longer passed.
    return count && steps[count - 1].atom != DW_OP_stack_value;
}
