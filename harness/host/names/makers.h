// makers.h: what the calls that made a heap block say of its type.
#ifndef RTK_NAMES_MAKERS_H
#define RTK_NAMES_MAKERS_H

#include "host/names/types.h"

typedef enum rtk_belief {
    RTK_BELIEF_HINTED,  // It is on the line that made the block, as in a cast.
    RTK_BELIEF_STATED,  // On that line it follows `new` or `sizeof`.
    RTK_BELIEF_CERTAIN, // The standard library's allocator was instantiated for it.
} rtk_belief;

typedef struct rtk_guess {
    rtk_type type;
    rtk_belief belief;
} rtk_guess;

enum { RTK_MOST_GUESSES = 8 };

typedef struct rtk_making {
    rtk_guess guesses[RTK_MOST_GUESSES];
    size_t count;
    // Its size was a multiple of a type's, and not that of a header with something after it.
    bool may_be_array;
} rtk_making;

// No guess has been checked against the block's size.
rtk_making rtk_making_of(rtk_program *program, const rtk_scene *scene,
                         const rtk_block_record *block);

#endif
