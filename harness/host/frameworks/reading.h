// reading.h: picks a listing out of a program's output, which may have other text around it.
#ifndef RTK_FRAMEWORKS_READING_H
#define RTK_FRAMEWORKS_READING_H

#include <stdbool.h>

#include "common/base/arena.h"
#include "common/base/text.h"

// What follows the prefix, or NULL if the text doesn't start with it.
const char *rtk_after(const char *text, const char *prefix);
// Whether the first `size` bytes of the text are one of the words, which end with NULL.
bool rtk_is_among(const char *text, size_t size, const char *const *words);
// The start of the next line, or the end of the text.
const char *rtk_next_line(const char *text);
// The text between `open` and the next `close`, with XML's references replaced. "" unless both
// come before `end`.
const char *rtk_xml_between(const char *text, const char *end, const char *open, const char *close,
                            rtk_arena *arena);
// Moves the text into the arena.
const char *rtk_keep_text(rtk_text *text, rtk_arena *arena);

#endif
