// loader.c: calls that run the program's code under the dynamic loader's own lock. Another thread
// that got the turn in there could hang on that lock, and the lock orders what they do.
#include <dlfcn.h>
#include <link.h>

#include "subject/abi/shim.h"
#include "subject/play/file_names.h"

static const char loader_lock;

static void enter(uintptr_t pc) {
    if (!rtk_self) return;
    rtk_step_sync(rtk_self, pc);
    rtk_order_acquire(rtk_self, &loader_lock);
    rtk_self->keeps_turn++;
}

static void leave(void) {
    if (!rtk_self) return;
    rtk_self->keeps_turn--;
    rtk_order_release(rtk_self, &loader_lock);
}

void *__wrap_dlopen(const char *path, int flags) {
#ifndef RTK_IDLE_HOOKS
    path = RTK_REAL_PATH(path);
#endif
    enter(RTK_CALLER);
    void *library = dlopen(path, flags);
    leave();
    return library;
}

int __wrap_dlclose(void *library) {
    enter(RTK_CALLER);
    int result = dlclose(library);
    leave();
    return result;
}

int __wrap_dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument) {
    enter(RTK_CALLER);
    int result = dl_iterate_phdr(visit, argument);
    leave();
    return result;
}
