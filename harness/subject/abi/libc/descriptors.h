// descriptors.h: tells channels, whose both ends the run holds, from descriptors that lead outside.
#ifndef RTK_ABI_LIBC_DESCRIPTORS_H
#define RTK_ABI_LIBC_DESCRIPTORS_H

#include "subject/abi/shim.h"

// Whether it is a pipe, an eventfd or a socket pair that this run made.
bool rtk_descriptor_is_channel(int descriptor);
// A child process may now hold any of them.
void rtk_descriptors_share(void);

// The wait for any channel to change. False if the deadline came first.
bool rtk_descriptors_await(rtk_thread *self, uint64_t deadline_ns, uintptr_t pc);
noreturn void rtk_descriptors_refuse(const char *call, int descriptor);

#endif
