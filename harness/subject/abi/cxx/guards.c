// guards.c: the calls that the compiler puts round the initialization of a static local.
#include "subject/abi/shim.h"
#include "subject/model/once.h"

int __cxa_guard_acquire(rtk_guard *guard);
void __cxa_guard_release(rtk_guard *guard);
void __cxa_guard_abort(rtk_guard *guard);

int __cxa_guard_acquire(rtk_guard *guard) {
    return rtk_guard_enter(rtk_self, guard, RTK_CALLER);
}

void __cxa_guard_release(rtk_guard *guard) {
    rtk_guard_leave(rtk_self, guard, true);
}

void __cxa_guard_abort(rtk_guard *guard) {
    rtk_guard_leave(rtk_self, guard, false);
}
