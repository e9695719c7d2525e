// tbbmalloc.c: stands in for oneTBB's scalable allocator. Its memory pools are left to the library.
#include "subject/abi/allocators/functions.h"

const rtk_allocator_row rtk_tbbmalloc_rows[] = {
    {"aligned_malloc", .parameters = "sa"},
    {"aligned_realloc", .parameters = "psa"},
    {"aligned_free", "p", .action = RTK_FREES},
    {"msize", "p", .action = RTK_MEASURES},
    {"allocation_command", "", .stand_in = rtk_stand_in_idly},
    {"allocation_mode", "", .stand_in = rtk_stand_in_idly},
    {0},
};
