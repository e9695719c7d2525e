// descriptors.h: what the shims of the calls on descriptors share.
#ifndef RTK_ABI_LIBC_DESCRIPTORS_H
#define RTK_ABI_LIBC_DESCRIPTORS_H

#include "subject/abi/shim.h"
#include "subject/model/descriptors.h"

// Declares `call`, or returns what the real function does with the arguments after `descriptor`.
#define RTK_CONTROLLED_IO(name, descriptor, ...) \
    RTK_CONTROLLED(name, __VA_ARGS__);           \
    const rtk_io *call = &(rtk_io) {             \
        self, #name, descriptor, pc              \
    }

// From a system call's result to a libc function's.
static inline long rtk_returned(long result) {
    return result < 0 ? rtk_fail_with((int)-result) : result;
}

// What a fortified call does when its buffer is too small.
noreturn void __chk_fail(void);

// For syscall() under control. False if the call isn't about descriptors.
bool rtk_descriptor_syscall(long number, const long *argument, long *result);

#endif
