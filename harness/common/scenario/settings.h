// settings.h: the settings as the file or one variant gives them, before they are merged.
#ifndef RTK_SCENARIO_SETTINGS_H
#define RTK_SCENARIO_SETTINGS_H

#include "common/scenario/scenario.h"

#define RTK_DEFAULT_ENGINE \
    ((rtk_engine_setting){.name = "retake", .lock = "lists", .nulling = true})

typedef struct rtk_constant_setting {
    uint32_t index; // Into the scenario's constants.
    int64_t value;
    rtk_position at;
} rtk_constant_setting;

// A setting was given if its position has a line other than 0.
typedef struct rtk_settings {
    rtk_position at; // Of the variant, or of `main`.
    rtk_position engine_at, expect_at, schedule_at, runs_at, faults_at;
    rtk_engine_setting engine;
    struct {
        rtk_constant_setting *items;
        size_t count;
    } constants;
    struct {
        rtk_expectation *items;
        size_t count;
    } expected;
    rtk_schedule schedule;
    uint64_t runs;
    bool spawn_may_fail;
} rtk_settings;

#endif
