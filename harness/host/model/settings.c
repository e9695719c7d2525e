// settings.c: the table of settings as data, and each setting's value in a plan.
#include "host/model/settings.h"

#include <string.h>

#include "host/model/run.h"

const char *const rtk_memory_model_names[] = {
    [RTK_MEMORY_C11] = "c11", [RTK_MEMORY_SC] = "sc", NULL};
const char *const rtk_on_or_off[] = {"on", "off", NULL};

#define DESCRIBE(NAME, field, ...) {#field, offsetof(rtk_plan, field), __VA_ARGS__},
const rtk_setting rtk_run_settings[RTK_SETTING_COUNT] = {RTK_SETTINGS(DESCRIBE)};

uint64_t rtk_setting_get(const rtk_setting *setting, const rtk_plan *plan) {
    uint64_t value;
    memcpy(&value, (const char *)plan + setting->offset, sizeof value);
    return value;
}

void rtk_setting_set(const rtk_setting *setting, rtk_plan *plan, uint64_t value) {
    memcpy((char *)plan + setting->offset, &value, sizeof value);
}

void rtk_settings_set_defaults(rtk_plan *plan) {
    for (const rtk_setting *it = rtk_run_settings; it < rtk_run_settings + RTK_SETTING_COUNT; it++)
        rtk_setting_set(it, plan, it->fallback);
}

void rtk_settings_to_request(const rtk_plan *plan, rtk_request *request) {
#define COPY(NAME, field, ...) request->field = (__typeof__(request->field))plan->field;
    RTK_SETTINGS(COPY)
}
