// standard.c: the functions of C and C++ that an allocator may replace.
#include "subject/abi/allocators/functions.h"

enum { NEW = RTK_ASKS_HANDLER | RTK_THROWS };
#define ONE RTK_FAMILY_NEW
#define ARRAY RTK_FAMILY_NEW_ARRAY

const rtk_allocator_row rtk_standard_rows[] = {
    {"malloc", .parameters = "s"},
    {"calloc", .parameters = "ns", RTK_ZEROES},
    {"realloc", .parameters = "ps"},
    {"reallocarray", .parameters = "pns"},
    {"memalign", .parameters = "as"},
    {"aligned_alloc", .parameters = "as"},
    {"posix_memalign", .parameters = "ras"},
    {"valloc", .parameters = "s", RTK_ALIGNS_TO_PAGE},
    {"pvalloc", .parameters = "s", RTK_ALIGNS_TO_PAGE},
    {"free", "p", .action = RTK_FREES},
    {"cfree", "p", .action = RTK_FREES},
    {"free_sized", "pz", .action = RTK_FREES},
    {"free_aligned_sized", "p_z", .action = RTK_FREES},
    {"malloc_usable_size", "p", .action = RTK_MEASURES},
    {"malloc_size", "p", .action = RTK_MEASURES},

    {"_Znwm", .parameters = "s", NEW, .family = ONE},
    {"_Znam", .parameters = "s", NEW, .family = ARRAY},
    {"_ZnwmSt11align_val_t", .parameters = "sa", NEW, .family = ONE},
    {"_ZnamSt11align_val_t", .parameters = "sa", NEW, .family = ARRAY},
    {"_ZnwmRKSt9nothrow_t", .parameters = "s", .family = ONE},
    {"_ZnamRKSt9nothrow_t", .parameters = "s", .family = ARRAY},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", .parameters = "sa", .family = ONE},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", .parameters = "sa", .family = ARRAY},
    {"_ZdlPv", "p", .action = RTK_FREES, .family = ONE},
    {"_ZdaPv", "p", .action = RTK_FREES, .family = ARRAY},
    {"_ZdlPvm", "pz", .action = RTK_FREES, .family = ONE},
    {"_ZdaPvm", "pz", .action = RTK_FREES, .family = ARRAY},
    {"_ZdlPvSt11align_val_t", "pa", .action = RTK_FREES, .family = ONE},
    {"_ZdaPvSt11align_val_t", "pa", .action = RTK_FREES, .family = ARRAY},
    {"_ZdlPvmSt11align_val_t", "pza", .action = RTK_FREES, .family = ONE},
    {"_ZdaPvmSt11align_val_t", "pza", .action = RTK_FREES, .family = ARRAY},
    {"_ZdlPvRKSt9nothrow_t", "p", .action = RTK_FREES, .family = ONE},
    {"_ZdaPvRKSt9nothrow_t", "p", .action = RTK_FREES, .family = ARRAY},
    {"_ZdlPvSt11align_val_tRKSt9nothrow_t", "pa", .action = RTK_FREES, .family = ONE},
    {"_ZdaPvSt11align_val_tRKSt9nothrow_t", "pa", .action = RTK_FREES, .family = ARRAY},
    {0},
};
