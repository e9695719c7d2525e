// annotations.h: what a program tells ThreadSanitizer about synchronisation of its own. None of it
// is a step. `key` and `lock` are any addresses that the program chooses.
#ifndef RTK_MODEL_ANNOTATIONS_H
#define RTK_MODEL_ANNOTATIONS_H

#include "subject/run/thread.h"

void rtk_annotate_acquire(rtk_thread *self, const void *key);
void rtk_annotate_release(rtk_thread *self, const void *key);
void rtk_annotate_locked(rtk_thread *self, const void *lock, bool is_reader);
void rtk_annotate_unlocking(rtk_thread *self, const void *lock, bool is_reader);
// `change` is 1 as the thread begins to have its accesses ignored, and -1 as that ends. They nest.
void rtk_annotate_ignore(rtk_thread *self, int change);

#endif
