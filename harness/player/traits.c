// traits.c: an object's orders and flags, which the engine keeps.
#include <stdio.h>

#include "player/player.h"

_Static_assert((int)RTK_PROPERTY_VISIBLE == (int)RTK_TRAIT_VISIBLE, "a property is its trait");

static const struct {
    const char *name, *constant;
    int32_t usual;
} rows[RTK_TRAITS] = {
    [RTK_TRAIT_ORDER] = {"order", "RTK_TRAIT_ORDER", 0},
    [RTK_TRAIT_DRAW_ORDER] = {"draw_order", "RTK_TRAIT_DRAW_ORDER", 0},
    [RTK_TRAIT_ENABLED] = {"enabled", "RTK_TRAIT_ENABLED", 1},
    [RTK_TRAIT_VISIBLE] = {"visible", "RTK_TRAIT_VISIBLE", 1},
};

static int32_t narrow(int64_t order) {
    if (order != (int32_t)order)
        rtk_crash("the order %lld needs more than 32 bits", (long long)order);
    return (int32_t)order;
}

static int32_t order_of(const rtk_expr *expr) {
    return expr ? narrow(rtk_eval_number(expr, NULL, "an order")) : 0;
}

static void tell_engine(const rtk_actor *actor, rtk_trait trait, int32_t value) {
    if (rtk_player_engine.set && rtk_player_engine.set(actor->component, trait, value)) return;
    char what[32];
    snprintf(what, sizeof what, "a change of `%s`", rows[trait].name);
    rtk_unsupported(what, "a `set` that takes %s", rows[trait].constant);
}

void rtk_traits_begin(rtk_actor *actor) {
    actor->traits[RTK_TRAIT_ORDER] = order_of(actor->kind->order);
    actor->traits[RTK_TRAIT_DRAW_ORDER] = order_of(actor->kind->draw_order);
    actor->traits[RTK_TRAIT_ENABLED] = !actor->kind->disabled;
    actor->traits[RTK_TRAIT_VISIBLE] = !actor->kind->hidden;
}

void rtk_traits_apply(const rtk_actor *actor) {
    for (rtk_trait trait = 0; trait <= RTK_TRAIT_VISIBLE; trait++) {
        int32_t value = actor->traits[trait];
        if (value == rows[trait].usual) continue;
        if (!rtk_player_engine.get || rtk_player_engine.get(actor->component, trait) != value)
            tell_engine(actor, trait, value);
    }
}

int32_t rtk_actor_trait(const rtk_actor *actor, rtk_trait trait) {
    return trait <= RTK_TRAIT_VISIBLE ? actor->traits[trait] : 0;
}

int32_t rtk_trait_get(const rtk_actor *actor, rtk_trait trait) {
    return rtk_player_engine.get ? rtk_player_engine.get(actor->component, trait)
                                 : actor->traits[trait];
}

void rtk_trait_set(rtk_actor *actor, rtk_trait trait, int64_t number) {
    int32_t value = narrow(number);
    bool is_news = trait <= RTK_TRAIT_DRAW_ORDER && value != actor->traits[trait];
    if (value != actor->traits[trait]) rtk_script_changed();
    actor->traits[trait] = value;
    if (is_news && !rtk_player_engine.has_probes) {
        char digits[sizeof "-2147483648"];
        snprintf(digits, sizeof digits, "%d", value);
        rtk_probe_event(rows[trait].name, actor, digits);
    }
    tell_engine(actor, trait, value);
}
