// loader.c: the calls that run the program's code under the dynamic loader's own lock.
#include <dlfcn.h>
#include <link.h>

#include "subject/abi/shim.h"
#include "subject/model/loader.h"
#include "subject/play/device/library.h"
#include "subject/play/file_names.h"

void *__wrap_dlopen(const char *path, int flags) {
#ifndef RTK_IDLE_HOOKS
    path = RTK_REAL_PATH(path);
#endif
    if (rtk_self) rtk_loader_enter(rtk_self, RTK_CALLER);
    void *library = dlopen(path, flags);
    if (rtk_self) rtk_loader_leave(rtk_self);
#ifndef RTK_IDLE_HOOKS
    if (rtk_self && library) rtk_imports_look(false);
#endif
    return library;
}

int __wrap_dlclose(void *library) {
    if (rtk_self) rtk_loader_enter(rtk_self, RTK_CALLER);
    int result = dlclose(library);
    if (rtk_self) rtk_loader_leave(rtk_self);
    return result;
}

int __wrap_dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument) {
    if (rtk_self) rtk_loader_enter(rtk_self, RTK_CALLER);
    int result = dl_iterate_phdr(visit, argument);
    if (rtk_self) rtk_loader_leave(rtk_self);
    return result;
}
