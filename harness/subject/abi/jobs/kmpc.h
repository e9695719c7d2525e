// kmpc.h: what the shims of libomp, clang's OpenMP library, share.
#ifndef RTK_ABI_JOBS_KMPC_H
#define RTK_ABI_JOBS_KMPC_H

#include "subject/abi/jobs/shim.h"
#include "subject/model/openmp/tasks.h"
#include "subject/model/openmp/teams.h"

// Most functions start with a place in the source and the thread's id, neither of which the model
// needs. `parameters` and `arguments` are the rest.
#define RTK_KMPC(type, name, parameters, arguments, ...)                          \
    RTK_SHIM(type, __kmpc_##name, (void *place, int id RTK_UNWRAPPED parameters), \
             (place, id RTK_UNWRAPPED arguments), __VA_ARGS__)
#define RTK_UNWRAPPED(...) __VA_OPT__(, ) __VA_ARGS__

#endif
