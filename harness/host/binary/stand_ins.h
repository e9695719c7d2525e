// stand_ins.h: libraries that exist only among a run's private files. A game that reloads its code
// copies a library and loads the copy, and a finding in it must still get its source lines. Any
// thread.
#ifndef RTK_BINARY_STAND_INS_H
#define RTK_BINARY_STAND_INS_H

#include <stdbool.h>

bool rtk_is_elf(int descriptor);
// From now on the open file stands for the one at `path`, which has no links or dots. The caller
// keeps its descriptor.
void rtk_stand_in_add(const char *path, int descriptor);
// A new descriptor for the file that stands for this one. Negative if none does.
int rtk_stand_in_open(const char *path);

#endif
