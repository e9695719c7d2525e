// standard.c: the functions of C and C++ that an allocator may replace.
#include "subject/abi/allocators/functions.h"

enum { NEW = RTK_ASKS_HANDLER | RTK_THROWS };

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
    {"free_sized", "p", .action = RTK_FREES},
    {"free_aligned_sized", "p", .action = RTK_FREES},
    {"malloc_usable_size", "p", .action = RTK_MEASURES},
    {"malloc_size", "p", .action = RTK_MEASURES},

    {"_Znwm", .parameters = "s", NEW},
    {"_Znam", .parameters = "s", NEW},
    {"_ZnwmSt11align_val_t", .parameters = "sa", NEW},
    {"_ZnamSt11align_val_t", .parameters = "sa", NEW},
    {"_ZnwmRKSt9nothrow_t", .parameters = "s"},
    {"_ZnamRKSt9nothrow_t", .parameters = "s"},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", .parameters = "sa"},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", .parameters = "sa"},
    {"_ZdlPv", "p", .action = RTK_FREES},
    {"_ZdaPv", "p", .action = RTK_FREES},
    {"_ZdlPvm", "p", .action = RTK_FREES},
    {"_ZdaPvm", "p", .action = RTK_FREES},
    {"_ZdlPvSt11align_val_t", "p", .action = RTK_FREES},
    {"_ZdaPvSt11align_val_t", "p", .action = RTK_FREES},
    {"_ZdlPvmSt11align_val_t", "p", .action = RTK_FREES},
    {"_ZdaPvmSt11align_val_t", "p", .action = RTK_FREES},
    {"_ZdlPvRKSt9nothrow_t", "p", .action = RTK_FREES},
    {"_ZdaPvRKSt9nothrow_t", "p", .action = RTK_FREES},
    {"_ZdlPvSt11align_val_tRKSt9nothrow_t", "p", .action = RTK_FREES},
    {"_ZdaPvSt11align_val_tRKSt9nothrow_t", "p", .action = RTK_FREES},
    {0},
};
