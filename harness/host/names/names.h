// names.h: tells a finding's memory and threads by the names that the source has for them.
//
// Memory has no type of its own, so it takes evidence, from the finding's scene (stream/scene.h):
//
//   program.c    indexes the debug information: globals, types, and the variables in scope
//   frames.c     unwinds the threads' stacks, and location.c finds the frames' variables
//   makers.c     finds the type that a block was made as, from the calls that made it
//   evidence.c   weighs those, virtual tables and typed pointers against each other
//   path.c       goes from a type down to the field at an offset
//
// A wrong name is worse than none, so where the evidence is weak or disagrees, the subject's own
// words stay. A name is for people: it depends on what the optimiser left, so it is no part of a
// finding's object or key.
#ifndef RTK_NAMES_NAMES_H
#define RTK_NAMES_NAMES_H

#include "host/model/run.h"

// As rtk_resolve_sites, and then puts names in the messages and notes, and completes the origins.
void rtk_resolve_and_name(rtk_run_result *run);

#endif
