// annotations.h: what a program tells ThreadSanitizer about its own synchronisation and memory.
// None of it is a step. `key` is any address that the program chooses.
#ifndef RTK_MODEL_ANNOTATIONS_H
#define RTK_MODEL_ANNOTATIONS_H

#include <stddef.h>

#include "subject/run/thread.h"

// `meets_others`: it also pairs with an atomic or a lock at that address.
void rtk_annotate_acquire(rtk_thread *self, const void *key, bool meets_others);
void rtk_annotate_release(rtk_thread *self, const void *key, bool meets_others);
void rtk_annotate_forget(const void *key);

// `change` is 1 as a stretch begins, and -1 as it ends. They nest.
void rtk_annotate_ignore(rtk_thread *self, rtk_ignored what, int change, uintptr_t pc);
// The thread goes on with another fiber's stretches.
void rtk_annotate_set_ignores(rtk_thread *self, rtk_ignores ignores);
// A finding if the thread, which is ending, is still in a stretch.
void rtk_annotate_end_thread(rtk_thread *self);

void rtk_annotate_benign_race(const void *address, size_t size);
// `kind` may be NULL.
void rtk_annotate_kind(const void *object, const char *kind);
void rtk_annotate_no_locks_held(const rtk_thread *self, uintptr_t pc);

#endif
