// pure_virtual.c: the function that fills a pure virtual function's slot in a vtable.
#include <stdlib.h>
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/model/pure_virtual.h"

// It gets the arguments of the call that went wrong, so `this` comes first.
void __cxa_pure_virtual(const void *object) {
    static const char message[] = "pure virtual method called\n";
    if (rtk_self) rtk_pure_virtual_called(rtk_self, object, RTK_CALLER);
    RTK_SYSCALL(SYS_write, 2, message, strlen(message));
    abort();
}
