// segments.c: System V's shared memory, which is real unless play/x11/segments.h stands in for it.
#include "subject/play/x11/segments.h"

#include <sys/shm.h>

#include "subject/abi/shim.h"

void *shmat(int id, const void *address, int flags) {
    void *memory = rtk_self && !address ? rtk_x_segment_stand_in(id) : NULL;
    return memory ? memory : RTK_REAL(shmat)(id, address, flags);
}

int shmdt(const void *address) {
    return rtk_self && rtk_x_segment_release(address) ? 0 : RTK_REAL(shmdt)(address);
}
