// value.h: a scenario's values, and the objects, lists and threads that they refer to.
//
// Whoever is handed a value owns it, and passes it on or releases it. Only a strong reference and a
// list have anything to release.
#ifndef RTK_PLAYER_VALUE_H
#define RTK_PLAYER_VALUE_H

#include <pthread.h>
#include <retake/adapter.h>

#include "common/scenario/ast.h"

typedef enum rtk_value_type {
    RTK_VALUE_NONE,
    RTK_VALUE_INTEGER,
    RTK_VALUE_RAW,
    RTK_VALUE_STRONG,
    RTK_VALUE_WEAK,
    RTK_VALUE_THREAD,
    RTK_VALUE_LIST, // Only ever in a place.
} rtk_value_type;

typedef struct rtk_value {
    union {
        int64_t number; // 0 for none.
        rtk_actor *actor;
        struct rtk_strand *strand;
        struct rtk_value_list *list;
    };
    rtk_value_type type : 8;
    uint32_t line : 24;  // That stored it; for a list, that of the latest `append`.
    uint32_t place : 31; // Where it was stored, as in rtk_expr. 0 for a temporary.
    uint32_t bound : 1;  // In a slot: its local has come into scope.
} rtk_value;

enum { RTK_PLACE_COMPONENTS = INT32_MAX };

// A link in one of the census's rings.
typedef struct rtk_link {
    struct rtk_link *older, *newer;
} rtk_link;

enum { RTK_TRAITS = RTK_TRAIT_VISIBLE + 1 };

struct rtk_actor {
    const rtk_kind *kind;
    void *component;
    rtk_link link;                  // Among the live objects.
    uint64_t holders;               // Strong references.
    uint32_t owned;                 // Those of them that are the collection's.
    uint32_t added_line, added_era; // The census's record of its latest `add`.
    uint64_t updates, draws;
    int32_t traits[RTK_TRAITS];          // As the scenario last set them.
    uint32_t listings, joining, leaving; // Its entries in the roster; adds and removals under way.
    bool dying; // Its free has begun. A weak reference may read this for ever.
    rtk_value fields[];
};

typedef struct rtk_value_list {
    rtk_value *items; // `count` of them, from `first`.
    size_t first, count, capacity;
} rtk_value_list;

#define RTK_NONE ((rtk_value){.type = RTK_VALUE_NONE})

static inline rtk_value rtk_integer(int64_t number) {
    return (rtk_value){.number = number, .type = RTK_VALUE_INTEGER};
}

static inline rtk_value rtk_raw(rtk_actor *actor) {
    return actor ? (rtk_value){.actor = actor, .type = RTK_VALUE_RAW} : RTK_NONE;
}

static inline bool rtk_is_number(rtk_value value) {
    return value.type <= RTK_VALUE_INTEGER;
}

// What a place that holds this value reads as. Nothing in the result is owned.
static inline rtk_value rtk_borrow(rtk_value value) {
    if (value.type == RTK_VALUE_WEAK && value.actor->dying) return RTK_NONE;
    if (value.type == RTK_VALUE_STRONG || value.type == RTK_VALUE_WEAK) value.type = RTK_VALUE_RAW;
    return value;
}

// Identity for references. Strength makes no difference, and none equals 0.
bool rtk_same(rtk_value a, rtk_value b);
// A temporary of the same strength.
rtk_value rtk_copy(rtk_value value);
void rtk_release(rtk_value value);

// Each of these ends the run with a `crash` if the value is of another sort. `use` names the
// operation. The value stays the caller's.
int64_t rtk_as_number(rtk_value value, const char *use);
rtk_actor *rtk_as_actor(rtk_value value, const char *use) __attribute__((returns_nonnull));
rtk_actor *rtk_as_actor_or_none(rtk_value value, const char *use);
struct rtk_strand *rtk_as_strand(rtk_value value, const char *use) __attribute__((returns_nonnull));

void rtk_list_append(rtk_value_list *list, rtk_value value);
// The caller owns the result.
rtk_value rtk_list_take(rtk_value_list *list, size_t index);

rtk_actor *rtk_actor_new(const rtk_kind *kind, const char *name);
// A raw pointer if the object is an arena's, which no reference keeps alive.
rtk_value rtk_actor_retain(rtk_actor *actor);
// As the statement `free`.
void rtk_actor_free(rtk_actor *actor);
// Frees the memory of an object that is dying, and whose fields are dealt with.
void rtk_actor_finish(rtk_actor *actor);

#endif
