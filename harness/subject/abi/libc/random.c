// random.c: the calls that give random numbers.
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/model/entropy.h"
#include "subject/model/libc_state.h"

#if !__GLIBC_PREREQ(2, 36) // Then only libbsd has these.
uint32_t arc4random(void);
uint32_t arc4random_uniform(uint32_t bound);
void arc4random_buf(void *out, size_t size);
#endif
unsigned _ZNSt13random_device9_M_getvalEv(void *device);
unsigned _ZNSt3__113random_deviceclEv(void *device);

ssize_t getrandom(void *out, size_t size, unsigned flags) {
    if (!rtk_self) return RTK_REAL(getrandom)(out, size, flags);
    rtk_entropy_fill(rtk_self, out, size, RTK_CALLER);
    return (ssize_t)size;
}

int getentropy(void *out, size_t size) {
    enum { MOST = 256 };
    if (!rtk_self || size > MOST) return RTK_REAL(getentropy)(out, size);
    rtk_entropy_fill(rtk_self, out, size, RTK_CALLER);
    return 0;
}

uint32_t arc4random(void) {
    return rtk_self ? (uint32_t)rtk_entropy_draw(rtk_self, 0) : RTK_REAL(arc4random)();
}

uint32_t arc4random_uniform(uint32_t bound) {
    if (!rtk_self) return RTK_REAL(arc4random_uniform)(bound);
    return bound ? (uint32_t)rtk_entropy_draw(rtk_self, bound) : 0;
}

void arc4random_buf(void *out, size_t size) {
    if (rtk_self)
        rtk_entropy_fill(rtk_self, out, size, RTK_CALLER);
    else
        RTK_REAL(arc4random_buf)(out, size);
}

// std::random_device, which uses the processor's own instruction where it can.
unsigned _ZNSt13random_device9_M_getvalEv(void *device) {
    if (!rtk_self) return RTK_REAL(_ZNSt13random_device9_M_getvalEv)(device);
    return (unsigned)rtk_entropy_draw_seed(rtk_self, RTK_CALLER);
}

// libc++'s, which reads /dev/urandom.
unsigned _ZNSt3__113random_deviceclEv(void *device) {
    if (!rtk_self) return RTK_REAL(_ZNSt3__113random_deviceclEv)(device);
    return (unsigned)rtk_entropy_draw_seed(rtk_self, RTK_CALLER);
}

#define SHARED_GENERATOR(type, name)                \
    type name(void) {                               \
        RTK_CONTROLLED(name);                       \
        rtk_entropy_use_shared_generator(self, pc); \
        return RTK_REAL(name)();                    \
    }

SHARED_GENERATOR(int, rand)
SHARED_GENERATOR(long, random)

// glibc locks the generator of rand and random, but not this one.
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` brings its own.
#define UNLOCKED_GENERATOR(type, name, parameters, ...)                       \
    type name parameters {                                                    \
        if (rtk_self) rtk_entropy_use_shared_generator(rtk_self, RTK_CALLER); \
        rtk_libc_state_use(RTK_STATE_DRAND48, RTK_WRITE, RTK_CALLER);         \
        return RTK_REAL(name)(__VA_ARGS__);                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

UNLOCKED_GENERATOR(long, lrand48, (void))
UNLOCKED_GENERATOR(long, mrand48, (void))
UNLOCKED_GENERATOR(double, drand48, (void))
UNLOCKED_GENERATOR(void, srand48, (long seed), seed)
UNLOCKED_GENERATOR(unsigned short *, seed48, (unsigned short seed[3]), seed)
UNLOCKED_GENERATOR(void, lcong48, (unsigned short values[7]), values)
