// engine.h: what a profile implements: the collection, its two passes and a component's state.
#ifndef RTK_ENGINE_H
#define RTK_ENGINE_H

#include "retake/game.h"
#include "retake/probe.h"

typedef enum rtk_pass { RTK_UPDATE, RTK_DRAW, RTK_PASSES } rtk_pass;
typedef void (*rtk_pass_hook)(void *user, const rtk_time *time);

typedef struct rtk_engine_ops rtk_engine_ops;

// The first member of each engine. Nothing here changes after creation.
typedef struct rtk_engine {
    const rtk_engine_ops *ops;
    const rtk_game *game; // Only an address for the probes.
    rtk_game_hooks hooks;
    void *user;
} rtk_engine;

// The first member of each engine's component. Nothing here changes after creation.
struct rtk_component {
    const rtk_engine_ops *ops; // Kept apart from `engine`, which the component may outlive.
    rtk_engine *engine;
    const rtk_component_hooks *hooks; // Never NULL.
    void *user;
};

struct rtk_engine_ops {
    size_t component_size;
    void (*construct)(rtk_component *component, const rtk_component_desc *desc);
    void (*dispose)(rtk_component *component);
    int32_t (*order)(const rtk_component *component, rtk_pass pass);
    bool (*active)(const rtk_component *component, rtk_pass pass);
    void (*set_order)(rtk_component *component, rtk_pass pass, int32_t order);
    void (*set_active)(rtk_component *component, rtk_pass pass, bool active);

    bool (*insert)(rtk_engine *engine, size_t index, rtk_component *component, rtk_strong *owner);
    bool (*remove)(rtk_engine *engine, rtk_component *component);
    void (*clear)(rtk_engine *engine);
    bool (*contains)(rtk_engine *engine, const rtk_component *component);
    size_t (*components)(rtk_engine *engine, rtk_component **out, size_t capacity);

    // Between the game's initialize and load hooks.
    void (*initialize_all)(rtk_engine *engine);
    // After the game's load hook: fills the lists, and starts to react to changes.
    void (*list_all)(rtk_engine *engine);
    // Finishes the adds that other threads have made. NULL if an add finishes by itself.
    void (*admit)(rtk_engine *engine);
    void (*run_pass)(rtk_engine *engine, rtk_pass pass, const rtk_time *time);
    // An update pass that calls the `input` hooks in place of the updates.
    void (*deliver)(rtk_engine *engine, const rtk_input *input);
    // Before the game's dispose hook.
    void (*dispose_all)(rtk_engine *engine);
    // After the game's dispose hook: rejects later adds, empties the collection and releases its
    // references.
    void (*close)(rtk_engine *engine);
    void (*destroy)(rtk_engine *engine);
};

typedef struct rtk_profile_def {
    // Fills in `ops`; the caller fills in the rest of rtk_engine. NULL when out of memory.
    rtk_engine *(*create)(const rtk_game_desc *desc);
    bool exit_stops_catch_up;
} rtk_profile_def;

extern const rtk_profile_def rtk_profile_retake, rtk_profile_cna, rtk_profile_cna_racy,
    rtk_profile_fna, rtk_profile_monogame;

// The caller owns the result. NULL when out of memory.
rtk_component *rtk_component_new(rtk_engine *engine, const rtk_component_desc *desc);

static inline const char *rtk_pass_name(rtk_pass pass) {
    return pass == RTK_UPDATE ? "update" : "draw";
}

static inline const char *rtk_list_name(rtk_pass pass) {
    return pass == RTK_UPDATE ? "update list" : "draw list";
}

static inline const char *rtk_snapshot_name(rtk_pass pass) {
    return pass == RTK_UPDATE ? "update snapshot" : "draw snapshot";
}

static inline rtk_pass_hook rtk_hook_for(const rtk_component *component, rtk_pass pass) {
    return pass == RTK_UPDATE ? component->hooks->update : component->hooks->draw;
}

#endif
