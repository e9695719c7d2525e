// libcxx_once.c: libc++'s std::call_once. The program's own code reads the flag with an acquire,
// but the store that pairs with that read would be hidden inside libc++.so.
#include "subject/abi/shim.h"
#include "subject/model/once.h"

void libcxx_call_once(unsigned long *flag, void *argument,
                      void (*routine)(void *)) __asm__("_ZNSt3__111__call_onceERVmPvPFvS2_E");

void libcxx_call_once(unsigned long *flag, void *argument, void (*routine)(void *)) {
    rtk_once_libcxx(rtk_self, flag, routine, argument, RTK_CALLER);
}
