// A library with no hooks uses a block of the program's own allocator, which reuses it at once.
#include "../programs/cases.h"

extern "C" {
#include "codec.h"
}

struct sound {
    char bytes[32];
    static void *operator new(size_t size);
    static void operator delete(void *memory);
};

static sound slot;

void *sound::operator new(size_t) {
    return &slot;
}

void sound::operator delete(void *) {}

CASE(a_pooled_sound_is_decoded_late, "use-after-free: read") {
    sound *it = new sound();
    char *bytes = it->bytes;
    delete it; // here
    codec_call("memcpy", bytes, sizeof(sound));
}

CASE(a_pooled_sound_is_made_again, "ok") {
    delete new sound();
    sound *it = new sound();
    codec_call("memcpy", it->bytes, sizeof(sound));
    delete it;
}
