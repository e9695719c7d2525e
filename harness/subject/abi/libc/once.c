// once.c: pthread_once.
#include "subject/model/once.h"
#include "subject/abi/shim.h"

int pthread_once(pthread_once_t *once, void (*routine)(void)) {
    RTK_CONTROLLED(pthread_once, once, routine);
    return rtk_once(self, once, routine, pc);
}
