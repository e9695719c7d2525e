// frames.h: the variables of the user's functions, on all the stacks of a scene.
#ifndef RTK_NAMES_FRAMES_H
#define RTK_NAMES_FRAMES_H

#include "host/names/location.h"

// An optimiser may say that a variable is in memory that merely holds the same value, such as the
// field that it was read from.
typedef enum rtk_tenure {
    RTK_TENURE_NONE,   // It is in a register, or in memory outside its frame.
    RTK_TENURE_LIKELY, // It is in its frame for now.
    RTK_TENURE_SURE,   // It has the one place for all its life.
} rtk_tenure;

typedef struct rtk_local {
    Dwarf_Die variable;
    const rtk_scope *scope;
    rtk_piece piece;
    rtk_tenure tenure;
} rtk_local;

typedef RTK_ARRAY(rtk_local) rtk_locals;

// Adds each piece that can be found: the running thread's first, and the innermost first.
void rtk_find_locals(rtk_program *program, const rtk_scene *scene, rtk_locals *out);

#endif
