// Memory that a library with no hooks uses through libc.
#include "codec.h"
#include "side_by_side.h"

enum { SIZE = 24 };

static char *shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static char *freed(void) {
    char *volatile bytes = calloc(1, SIZE);
    free(bytes); // here
    return bytes;
}

#define USES_FREED(name, verdict, function)  \
    CASE(name, verdict) {                    \
        codec_call(function, freed(), SIZE); \
    }

USES_FREED(copied, "use-after-free: read", "memcpy")
USES_FREED(cleared, "use-after-free: written", "memset")
USES_FREED(searched, "use-after-free: read", "memchr")
USES_FREED(measured, "use-after-free: read", "strlen")
USES_FREED(compared, "use-after-free: read", "strncasecmp")
USES_FREED(printed, "use-after-free: read", "snprintf")
USES_FREED(sent, "use-after-free: read", "write")
USES_FREED(filled, "use-after-free: written", "fread")

CASE(no_byte_of_a_freed_block_is_used, "ok") {
    const char *names[] = {"memcpy", "memset", "strncasecmp", "snprintf", "write", "fread"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) codec_call(names[i], freed(), 0);
}

CASE(a_library_reads_past_a_block, "ok") {
    char *bytes = calloc(1, SIZE);
    freed();
    codec_call("memcpy", bytes, 64);
    free(bytes);
}

static void clear(void) {
    codec_call("memset", shared, SIZE);
}

CASE(a_library_never_races, "ok") {
    shared = malloc(SIZE);
    side_by_side(clear, clear);
}

static void unload(void) {
    pthread_mutex_lock(&lock);
    free(shared); // here
    shared = NULL;
    pthread_mutex_unlock(&lock);
}

static void decode_after_the_lock(void) {
    pthread_mutex_lock(&lock);
    char *bytes = shared;
    pthread_mutex_unlock(&lock);
    if (bytes) codec_call("memcpy", bytes, SIZE);
}

CASE(freed_between_an_unlock_and_the_librarys_read, "use-after-free: read") {
    shared = malloc(SIZE);
    side_by_side(unload, decode_after_the_lock);
}

static void decode_under_the_lock(void) {
    pthread_mutex_lock(&lock);
    if (shared) codec_call("memcpy", shared, SIZE);
    pthread_mutex_unlock(&lock);
}

CASE(freed_under_the_lock_of_the_librarys_read, "ok") {
    shared = malloc(SIZE);
    side_by_side(unload, decode_under_the_lock);
}
