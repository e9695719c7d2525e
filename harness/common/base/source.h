// source.h: reads a text file as people save it, and gives clean UTF-8.
#ifndef RTK_BASE_SOURCE_H
#define RTK_BASE_SOURCE_H

#include "common/base/error.h"
#include "common/base/text.h"

// Appends the file to `out` with no byte-order mark and with LF line ends. The file is UTF-8, or
// UTF-16 with a mark. Refuses, with the place, any other, and one that is over `max_size` bytes.
bool rtk_source_read(const char *path, size_t max_size, rtk_text *out, rtk_error *error);

#endif
