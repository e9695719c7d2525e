// random.c: sources of entropy give the run's own random numbers. rand() and its kin are repeatable
// as they are, but threads share their state, so each call is a step.
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/base/random.h"
#include "subject/abi/shim.h"

#if !__GLIBC_PREREQ(2, 36) // Then only libbsd has these.
uint32_t arc4random(void);
uint32_t arc4random_uniform(uint32_t bound);
void arc4random_buf(void *out, size_t size);
#endif
unsigned _ZNSt13random_device9_M_getvalEv(void *device);
unsigned _ZNSt3__113random_deviceclEv(void *device);

static void fill(void *out, size_t size, uintptr_t pc) {
    rtk_on_call_range(out, size, RTK_WRITE, pc);
    // One choice in the recording, however much is asked for.
    rtk_random stream = {rtk_draw(rtk_self, 0)};
    for (size_t i = 0; i < size; i++) ((uint8_t *)out)[i] = (uint8_t)rtk_random_next(&stream);
}

ssize_t getrandom(void *out, size_t size, unsigned flags) {
    if (!rtk_self) return RTK_REAL(getrandom)(out, size, flags);
    fill(out, size, RTK_CALLER);
    return (ssize_t)size;
}

int getentropy(void *out, size_t size) {
    enum { MOST = 256 };
    if (!rtk_self || size > MOST) return RTK_REAL(getentropy)(out, size);
    fill(out, size, RTK_CALLER);
    return 0;
}

uint32_t arc4random(void) {
    return rtk_self ? (uint32_t)rtk_draw(rtk_self, 0) : RTK_REAL(arc4random)();
}

uint32_t arc4random_uniform(uint32_t bound) {
    if (!rtk_self) return RTK_REAL(arc4random_uniform)(bound);
    return bound ? (uint32_t)rtk_draw(rtk_self, bound) : 0;
}

void arc4random_buf(void *out, size_t size) {
    if (rtk_self)
        fill(out, size, RTK_CALLER);
    else
        RTK_REAL(arc4random_buf)(out, size);
}

// std::random_device, which uses the processor's own instruction where it can.
unsigned _ZNSt13random_device9_M_getvalEv(void *device) {
    if (!rtk_self) return RTK_REAL(_ZNSt13random_device9_M_getvalEv)(device);
    return (unsigned)rtk_draw(rtk_self, 0);
}

// libc++'s, which reads /dev/urandom.
unsigned _ZNSt3__113random_deviceclEv(void *device) {
    if (!rtk_self) return RTK_REAL(_ZNSt3__113random_deviceclEv)(device);
    return (unsigned)rtk_draw(rtk_self, 0);
}

#define SHARED_GENERATOR(type, name) \
    type name(void) {                \
        RTK_CONTROLLED(name);        \
        rtk_step_sync(self, pc);     \
        rtk_run.changes++;           \
        return RTK_REAL(name)();     \
    }

SHARED_GENERATOR(int, rand)
SHARED_GENERATOR(long, random)
SHARED_GENERATOR(long, lrand48)
SHARED_GENERATOR(double, drand48)
