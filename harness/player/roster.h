// roster.h: the player's record of what the engine's collection holds.
//
// It gives the events of an engine with no probes, the defaults of `contains`, `list` and `clear`,
// and a home for the references that an engine with no `adopt` can't hold. An entry is made before
// an add and taken after a removal, so no reference goes while the engine may have its component.
#ifndef RTK_PLAYER_ROSTER_H
#define RTK_PLAYER_ROSTER_H

#include "player/value.h"

// It reads only the actor's counts, which a freed actor keeps.
static inline bool rtk_roster_holds(const rtk_actor *actor) {
    return actor->listings > actor->leaving;
}

// Takes over `entry`. An index past the end stands for the end.
void rtk_roster_put(size_t index, rtk_value entry);
// The actor's first entry, or none. The caller owns the result.
rtk_value rtk_roster_take(rtk_actor *actor);
size_t rtk_roster_count(void);
// Raw pointers, without those that are being removed. The caller owns the result.
rtk_value_list *rtk_roster_list(void);

#endif
