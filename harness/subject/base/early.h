// early.h: for code that runs before any shared library's constructor, when libc isn't ready.
#ifndef RTK_BASE_EARLY_H
#define RTK_BASE_EARLY_H

// The function gets main's three arguments.
#define RTK_RUN_EARLY(function)               \
    __attribute__((section(".preinit_array"), \
                   used)) static __typeof__(function) *const rtk_early = function

// Of the host's stream. Negative if no host started this process.
long rtk_early_stream_descriptor(char **environment);

#endif
