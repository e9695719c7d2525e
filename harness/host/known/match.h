// match.h: whether a rule names a finding. Any thread.
#ifndef RTK_KNOWN_MATCH_H
#define RTK_KNOWN_MATCH_H

#include "host/known/rule.h"
#include "host/known/traits.h"

// If it does, adds to `used` the frames on which that rests.
bool rtk_rule_matches(const rtk_rule *rule, const rtk_traits *traits, rtk_traits_frames *used);

#endif
