// code.h: the modules of a traced run, and which of their functions are the program's own.
#ifndef RTK_REVERSE_CODE_H
#define RTK_REVERSE_CODE_H

#include "host/binary/symbols.h"
#include "host/reverse/tracee.h"

typedef struct rtk_code_map rtk_code_map;

// Lists what the process has mapped now. It reads no file yet, so libdw may be in use elsewhere.
rtk_code_map *rtk_code_map_create(const rtk_tracee *tracee);
void rtk_code_map_free(rtk_code_map *map);

// Those that `retake cc` built, with the program first.
const rtk_module *rtk_code_map_modules(rtk_code_map *map, size_t *count);
rtk_debug_files *rtk_code_map_files(rtk_code_map *map);

typedef struct rtk_function {
    uint64_t start, size;
    // Its first instruction, and the first of each row of its line table. Between two of these the
    // code runs straight on.
    RTK_ARRAY(uint64_t) rows;
} rtk_function;

// NULL for retake's own code, and for that of a library which `retake cc` didn't build.
const rtk_function *rtk_function_at(rtk_code_map *map, uint64_t address);
// The user's innermost line on the running thread's stack, just after an instruction. Its strings
// last as long as the map. If that line has called a library, `*back` is where the call returns to.
// Otherwise it is 0.
rtk_code_place rtk_place_of_last_instruction(rtk_code_map *map, rtk_tracee *tracee,
                                             const rtk_cpu *cpu, uint64_t *back);

#endif
