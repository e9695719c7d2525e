// script.c: how the scenario player gets its scenario and starts it. Its other calls are all made
// under control and need no unpacking, so model/script.c defines them directly.
#include "common/script.h"

#include "subject/run/run.h"
#include "subject/search/strategies/strategies.h"

const char *rtk_script_text(size_t *size) {
    if (!rtk_self || !rtk_run.scripted) return NULL;
    *size = rtk_run.request->scenario.size;
    return (const char *)rtk_run.stream + rtk_run.request->scenario.offset;
}

void rtk_script_begin(rtk_schedule schedule, bool engine_names_its_windows) {
    rtk_pinned_follow(schedule);
    rtk_run.accesses_are_steps = !engine_names_its_windows;
}
