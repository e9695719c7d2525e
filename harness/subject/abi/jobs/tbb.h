// tbb.h: what the shims of oneTBB's library share.
#ifndef RTK_ABI_JOBS_TBB_H
#define RTK_ABI_JOBS_TBB_H

#include "subject/abi/jobs/shim.h"
#include "subject/model/tbb/objects.h"

#define RTK_TBB_SYMBOL(rest) "_ZN3tbb6detail2r1" rest

// A function of tbb::detail::r1. `rest` is the end of its mangled name.
#define RTK_TBB(rest, type, name, ...) \
    RTK_SHIM_NAMED(RTK_TBB_SYMBOL(rest), type, tbb_##name, __VA_ARGS__)

typedef enum rtk_tbb_error { RTK_TBB_BAD_ALLOC = 1, RTK_TBB_UNSAFE_WAIT = 11 } rtk_tbb_error;

// The real library throws it.
static inline void rtk_tbb_throw(rtk_tbb_error error) {
    RTK_REAL_NAMED(rtk_tbb_throw, RTK_TBB_SYMBOL("15throw_exceptionENS0_2d012exception_idE"))
    (error);
}

#endif
