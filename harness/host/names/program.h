// program.h: looks things up in a run's debug information, and keeps the answers.
#ifndef RTK_NAMES_PROGRAM_H
#define RTK_NAMES_PROGRAM_H

#include "host/binary/dwarf.h"
#include "host/binary/symbols.h"

// A function whose code is at some address, perhaps inlined.
typedef struct rtk_scope {
    Dwarf_Die function;
    rtk_code_place place;
    bool is_users;
    rtk_dwarf_entries variables; // Its parameters, and its locals that are in scope.
} rtk_scope;

// What is known of the instruction before a return address.
typedef struct rtk_code {
    uint64_t address, bias;
    bool is_retakes;
    RTK_ARRAY(rtk_scope) scopes; // Innermost first. None without debug information.
} rtk_code;

// A global, or one of the pieces that an optimiser has cut it into.
typedef struct rtk_global {
    Dwarf_Die variable;
    uint64_t address;      // Of the piece, in its file.
    uint64_t offset, size; // Of the piece, in the variable. A size of 0 is all of it.
} rtk_global;

typedef struct rtk_program rtk_program;

rtk_program *rtk_program_open(rtk_run_result *run, rtk_debug_files *files);
void rtk_program_close(rtk_program *program);
// For what must last until then.
rtk_arena *rtk_program_arena(rtk_program *program);

rtk_debug_file rtk_program_file(rtk_program *program, const rtk_module *module);
// NULL if the module has no unwind tables.
Dwarf_CFI *rtk_program_cfi(rtk_program *program, const rtk_module *module);
// `module` holds the address, and may be NULL. From now on its unit's static locals are known too.
const rtk_code *rtk_program_code(rtk_program *program, const rtk_module *module, uint64_t address);
// The last that starts at or before the address. False if there is none.
bool rtk_program_global_before(rtk_program *program, const rtk_module *module, uint64_t address,
                               rtk_global *out);
// The class with this name and scopes. False if there is none, or several that differ.
bool rtk_program_class(rtk_program *program, const rtk_module *module, const char *name,
                       Dwarf_Die *out);
// The same for a class that its unit only declares.
bool rtk_program_definition(rtk_program *program, Dwarf_Die *declaration, Dwarf_Die *out);
// The entry's name with its scopes, but for anonymous namespaces and functions. NULL for no name.
const char *rtk_program_full_name(rtk_program *program, Dwarf_Die *entry);
// The text of a line of source, or "".
const char *rtk_program_line(rtk_program *program, const rtk_code_place *place);

#endif
