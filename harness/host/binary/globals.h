// globals.h: names the global variables that a subject's finding refers to by address. Any thread.
#ifndef RTK_BINARY_GLOBALS_H
#define RTK_BINARY_GLOBALS_H

#include "common/base/text.h"
#include "host/binary/elf.h"

// Appends the text, with each RTK_GLOBAL_MARK and its address replaced by words.
// The first name also goes to `first_name`, which starts empty.
void rtk_put_naming_globals(rtk_text *out, const char *text, const rtk_elf *executable,
                            rtk_text *first_name);

#endif
