// handoff.c: a send is a release, and a receive is an acquire.
#include "subject/model/handoff.h"

#include "subject/model/sync.h"

void rtk_handoff_send(rtk_thread *self, const void *key) {
    rtk_order_release(self, key);
}

void rtk_handoff_receive(rtk_thread *self, const void *key) {
    rtk_order_acquire(self, key);
}

void rtk_handoff_approach(rtk_thread *self, const void *handle, uintptr_t pc) {
    rtk_step_call(self, pc);
    rtk_lifetimes_check_alive(self, (uintptr_t)handle, pc);
}

void rtk_handoff_outwait(rtk_thread *self, const volatile int *word, int locked, uintptr_t pc) {
    while (*word == locked) rtk_yield(self, pc);
}

void rtk_handoff_signal(rtk_thread *self, const void *handle, uintptr_t pc) {
    rtk_handoff_approach(self, handle, pc);
    rtk_handoff_send(self, handle);
}
