// light.c: a light build is checked for almost nothing, so no search or golden may pass on one.
#include "subject/model/light.h"

#include "subject/run/process.h"
#include "subject/run/run.h"
#include "subject/sched/portable.h"

void rtk_light_module_loaded(uintptr_t start, uintptr_t end) {
    rtk_light_add_code(start, end);
    if (rtk_self && !rtk_light.is_light)
        rtk_run_give_up("the program loaded a library that was built with --retake-light; build "
                        "the two alike");
}

void rtk_light_require_allowed(void) {
    if (!rtk_light.is_light) return;
    if (!rtk_run.request->may_be_light || !rtk_run.is_play ||
        rtk_run.request->mode != RTK_MODE_ONCE)
        rtk_run_give_up("this is a light build, which can only record a play and replay it; to "
                        "check the program, build it without --retake-light");
    rtk_process.has_hooks = true;
    rtk_run.stream->progress.is_light = true;
}

bool rtk_byte_load_is_free(const volatile void *at, uintptr_t pc) {
    if (rtk_is_guard(at)) return rtk_light.is_light;
    if (!rtk_portable_first_look(rtk_self, at, pc)) return rtk_atomic_is_free();
    rtk_light.is_first_look = true;
    return false;
}
