// captions.h: what a finding calls memory that has no symbol, such as libc's static results.
#ifndef RTK_RUN_CAPTIONS_H
#define RTK_RUN_CAPTIONS_H

#include <stddef.h>
#include <stdint.h>

// `text` is borrowed for the rest of the run.
void rtk_caption_set(const void *memory, size_t size, const char *text);
// NULL if it has been given none.
const char *rtk_caption_at(uintptr_t address);

#endif
