// labels.h: what annotations have said of the program's memory: that a race on it is benign, or
// what kind of object it is. A label ends when its block is freed.
#ifndef RTK_DETECT_LABELS_H
#define RTK_DETECT_LABELS_H

#include <stddef.h>

#include "subject/run/thread.h"

extern bool rtk_has_labels;

void rtk_labels_add_benign(uintptr_t address, size_t size);
bool rtk_labels_is_benign(uintptr_t address);
void rtk_labels_set_kind(uintptr_t object, rtk_name kind);
// Of the object that starts there, or 0.
rtk_name rtk_labels_kind(uintptr_t object);
// Call it only if rtk_has_labels.
void rtk_labels_forget(uintptr_t address, size_t size);

#endif
