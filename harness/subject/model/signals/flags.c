// flags.c: learns which variables are flags, from the accesses that handlers make.
#include "subject/model/signal_flags.h"

#include "subject/detect/exempt.h"

bool rtk_signal_flags_are_watched;

void rtk_signal_flags_access(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                             uintptr_t pc) {
    if (self->model.signals.handler) rtk_race_exempt_flag(address);
    rtk_on_access(self, address, size, access, pc);
    // No race will tell the exhaustive search that the order of these accesses matters, and the
    // earlier reads came before the variable was known for a flag.
    if (access & RTK_WRITE && rtk_effects.depend && rtk_race_is_flag(address))
        rtk_depend(0, RTK_EFFECT_UNKNOWN);
}
