// stubs.c: hands out stubs from a pool. The libraries have thousands of functions, so each gets one
// only once something leads to it. All of this is in globals, since it starts before the run does.
#include <string.h>

#include "subject/base/digest.h"
#include "subject/play/device/library.h"

#define STUBS 8192
#define FUNCTION_SIZE 72
#define TEXT_OF(x) #x
#define TEXT(x) TEXT_OF(x)

enum { BUCKETS = 2 * STUBS, ROOM_FOR_NAMES = 1 << 17 };

_Static_assert(sizeof(rtk_device_function) == FUNCTION_SIZE, "the stubs count on it");

RTK_APART __attribute__((used)) static rtk_device_function rtk_pooled_functions[STUBS];
extern const char rtk_pooled_stubs[];

// clang-format off
__asm__(".pushsection .text\n.balign 8\n"
        ".globl rtk_pooled_stubs\n" // A local label has no entry of its own in the GOT.
        "rtk_pooled_stubs:\n"
        ".set .Lfunction, 0\n"
        ".rept " TEXT(STUBS) "\n"
        RTK_DEVICE_STUB("rtk_pooled_functions + .Lfunction")
        ".balign 8\n"
        ".set .Lfunction, .Lfunction + " TEXT(FUNCTION_SIZE) "\n"
        ".endr\n"
        ".popsection");
// clang-format on

// Stubs with names are taken from the pool's start. Plain ones are taken from its end, since only a
// live game has a driver, and the game's stubs must have the same addresses in a replay.
static uint32_t named_count, plain_count;

static long stub_of(const rtk_device_function *function) {
    return (long)rtk_pooled_stubs + (function - rtk_pooled_functions) * RTK_DEVICE_STUB_SIZE;
}

static void require_room(const char *name) {
    if (named_count + plain_count == STUBS)
        rtk_die("the program uses more than " TEXT(STUBS) " functions of devices", name);
}

static const char *keep_name(const char *name) {
    RTK_APART static char room[ROOM_FOR_NAMES];
    static size_t used;
    size_t size = strlen(name) + 1;
    if (size > sizeof room - used) rtk_die("the program looks up too many unknown functions", name);
    used += size;
    return memcpy(room + used - size, name, size);
}

RTK_APART static uint16_t buckets[BUCKETS]; // A function's place in the pool, counted from 1.

static size_t bucket_of(const char *name) {
    size_t at = rtk_digest(0, name, strlen(name)) % BUCKETS;
    while (buckets[at] && strcmp(rtk_pooled_functions[buckets[at] - 1].name, name) != 0)
        at = (at + 1) % BUCKETS;
    return at;
}

bool rtk_library_has_stub(const char *name) {
    return buckets[bucket_of(name)];
}

long rtk_library_stub(const rtk_device_library *library, const char *name, void *real) {
    size_t at = bucket_of(name);
    if (!buckets[at]) {
        require_room(name);
        rtk_device_function *fresh = &rtk_pooled_functions[named_count];
        if (!rtk_library_describe(library, name, fresh)) fresh->name = keep_name(name);
        buckets[at] = (uint16_t)++named_count;
    }
    rtk_device_function *function = &rtk_pooled_functions[buckets[at] - 1];
    if (!function->real) function->real = real;
    return stub_of(function);
}

long rtk_library_plain_stub(const char *name, void *real) {
    require_room(name);
    rtk_device_function *function = &rtk_pooled_functions[STUBS - ++plain_count];
    *function = (rtk_device_function){
        .enter = rtk_device_enter, .name = name, .serve = rtk_device_invoke, .real = real};
    return stub_of(function);
}
