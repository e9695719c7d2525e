// cancellation.c: pthread_cancel and the calls that go with it.
#include "subject/model/cancellation.h"
#include "subject/abi/shim.h"

int pthread_cancel(pthread_t handle) {
    RTK_CONTROLLED(pthread_cancel, handle);
    return rtk_cancel(self, handle, pc);
}

int pthread_setcancelstate(int state, int *old) {
    RTK_CONTROLLED(pthread_setcancelstate, state, old);
    return rtk_cancel_set_state(self, state, old, pc);
}

int pthread_setcanceltype(int type, int *old) {
    RTK_CONTROLLED(pthread_setcanceltype, type, old);
    return rtk_cancel_set_type(self, type, old, pc);
}

void pthread_testcancel(void) {
    if (rtk_self)
        rtk_cancel_test(rtk_self, RTK_CALLER);
    else
        RTK_REAL(pthread_testcancel)();
}
