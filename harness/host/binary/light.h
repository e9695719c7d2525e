// light.h: tells what `retake cc --retake-light` has built. Any thread.
#ifndef RTK_BINARY_LIGHT_H
#define RTK_BINARY_LIGHT_H

#include "host/binary/elf.h"

// A light object keeps its compiler's options, and so one of these.
#define RTK_LIGHT_OPTION_OF_GCC "-fno-inline-atomics"
#define RTK_LIGHT_OPTION_OF_CLANG "-fno-sanitize-thread-memory-access"

#define RTK_NOTE_ON_LIGHT                                                                      \
    "a light build sees only crashes and failed assertions; for the other faults, replay its " \
    "play "                                                                                    \
    "with `-- PROGRAM`, in a build without --retake-light"

// Whether some of its code was compiled as light.
bool rtk_has_light_code(const rtk_elf *file);
// The same for an object or an archive.
bool rtk_input_has_light_code(const char *path);
// Whether it is a program that was linked as light.
bool rtk_is_linked_light(const rtk_elf *file);

#endif
