// places.h: names for addresses that hold in two runs, even where the addresses differ.
#ifndef RTK_DETECT_DESYNC_PLACES_H
#define RTK_DETECT_DESYNC_PLACES_H

#include <stdbool.h>
#include <stdint.h>

// A word that points neither into the heap nor into a stack is its own name. With
// `in_any_schedule`, the name holds whichever thread did the work, and so stands for more places.
uint64_t rtk_place_name(uint64_t word, bool in_any_schedule);

#endif
