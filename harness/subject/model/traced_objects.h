// traced_objects.h: names the objects that traced functions are called on.
//
// An object is known by its address and its type, and gets its `new` just before its first call.
// That is the same moment in every build, which its construction is not: an optimiser inlines
// constructors, and drops their stores.
#ifndef RTK_MODEL_TRACED_OBJECTS_H
#define RTK_MODEL_TRACED_OBJECTS_H

#include "subject/run/thread.h"

// Before any run: the virtual table of `type` lies at these addresses. `most` is how many tables
// will be added in all.
void rtk_traced_add_table(uintptr_t address, size_t size, const char *type, size_t most);

// The name of the object that the pointer leads to, or 0 for NULL. `type` is as declared.
rtk_name rtk_traced_object(rtk_thread *self, uintptr_t pointer, const char *type,
                           bool is_polymorphic);

#endif
