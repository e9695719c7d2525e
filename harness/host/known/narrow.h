// narrow.h: words the narrowest rule for a finding that still holds once the code has moved.
#ifndef RTK_KNOWN_NARROW_H
#define RTK_KNOWN_NARROW_H

#include "host/known/traits.h"

// Appends nothing if the finding has no object and no site to name it by.
void rtk_put_narrow_rule(rtk_text *out, const rtk_traits *traits);

#endif
