// lines.h: reads one line of the user's source, as debug information numbers it. Any thread.
#ifndef RTK_BASE_LINES_H
#define RTK_BASE_LINES_H

#include <stdint.h>

#include "common/base/arena.h"

// Lines count from 1. The result lives in the arena, and has no line end. It is "" if there is no
// such line, or the path is NULL or no regular file.
const char *rtk_line_of_file(const char *path, uint32_t number, rtk_arena *arena);
const char *rtk_line_of_text(const char *text, uint32_t number, rtk_arena *arena);

#endif
