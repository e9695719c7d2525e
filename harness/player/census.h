// census.h: who holds what, for the harness's findings about ownership.
//
// Nothing here is a step or calls the engine, so a census changes no schedule.
#ifndef RTK_PLAYER_CENSUS_H
#define RTK_PLAYER_CENSUS_H

#include "player/value.h"

// Tells the harness of every reference and list, in one pass.
void rtk_census_take(void);

// Call the first when an object has been made, and the second just before it is freed.
void rtk_census_enter(rtk_actor *actor);
void rtk_census_leave(rtk_actor *actor);

// The locals of a block that is running or queued. They are roots from rtk_census_open to
// rtk_census_close.
typedef struct rtk_locals {
    rtk_link link;
    const rtk_value *slots;
    size_t count;
} rtk_locals;

void rtk_census_open(rtk_locals *locals, const rtk_value *slots, size_t count);
void rtk_census_close(rtk_locals *locals);

// Returns the value, tagged with the place and the line that store it.
rtk_value rtk_census_keep(rtk_value value, uint32_t place, uint32_t line);
// A strong reference is being released.
void rtk_census_drop(rtk_value value);
// The name of the place that stored the value, or NULL for a temporary.
const char *rtk_census_place_of(rtk_value value);

// The collection gets a member (false if it was one already), loses one, or loses them all.
bool rtk_census_add(rtk_actor *actor, uint32_t line);
void rtk_census_remove(rtk_actor *actor);
void rtk_census_clear(void);

#endif
