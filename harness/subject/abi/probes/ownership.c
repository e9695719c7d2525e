// ownership.c: the probes that say who holds what, and which loops should keep the heap steady.
#define RETAKE 1
#include <retake/probe.h>

#include "subject/abi/shim.h"
#include "subject/model/ownership.h"

void rtk_probe_steady_begin(void) {
    if (rtk_self) rtk_ownership_steady_begin(rtk_self);
}

void rtk_probe_steady_round(void) {
    if (rtk_self) rtk_ownership_steady_round(rtk_self);
}

void rtk_probe_steady_end(void) {
    if (rtk_self) rtk_ownership_steady_end(rtk_self, RTK_CALLER);
}

void rtk_probe_hold(const void *holder, const void *object) {
    if (rtk_self && holder && object) rtk_ownership_hold(rtk_self, holder, object, RTK_CALLER);
}

void rtk_probe_drop(const void *holder) {
    if (rtk_self && holder) rtk_ownership_drop(rtk_self, holder, RTK_CALLER);
}
