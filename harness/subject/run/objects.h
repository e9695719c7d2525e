// objects.h: the things that a program has named, found by their address.
#ifndef RTK_RUN_OBJECTS_H
#define RTK_RUN_OBJECTS_H

#include "common/stream/scene.h"
#include "subject/run/thread.h"

// In each rtk_moment, a `thread` of 0 means that the event hasn't happened.
typedef struct rtk_object {
    rtk_name name, kind;   // Memory that is only labelled has no kind, and no life to follow.
    bool is_anonymous;     // An event was logged for memory that the program had not named.
    bool disposed;         // Its `dispose` has returned.
    bool gone;             // After its `free` event, its memory was freed too.
    bool has_implied_free; // retake has logged its `free`, as its memory went.
    rtk_moment made_at, disposed_at, freed_at;
    rtk_moment held_at; // Its latest strong reference, unless that was dropped.
    const char *held_in;
} rtk_object;

// Objects count from 1; 0 is none. Pointers to them are valid until the next one is added.
uint32_t rtk_object_add(const void *address, rtk_name name, rtk_name kind);
uint32_t rtk_object_add_anonymous(const void *address, rtk_name name);
void rtk_object_alias(const void *address, uint32_t index);
uint32_t rtk_object_count(void);
// For 0, an object with no name.
rtk_object *rtk_object_get(uint32_t index) __attribute__((returns_nonnull));

// The object at exactly this address. A freed one stays until its memory is used again.
uint32_t rtk_object_at(const void *address);
// As rtk_object_at, or else the nearest named object before the address, in the same heap block or
// array.
uint32_t rtk_object_owning(uintptr_t address);
// As rtk_object_owning, or else the anonymous object at the start of the heap block. For the text
// of a finding.
uint32_t rtk_object_around(uintptr_t address);
void rtk_object_forget(uintptr_t address);
// Forgets every object in a heap block that is used again.
void rtk_object_forget_block(uintptr_t address, size_t size);

// Writes "'name'", or else says what sort of memory the address is in.
void rtk_object_describe_plainly(uintptr_t address, char *out, size_t size);
// The same for a finding's text, where the host adds the name of the variable or the block's type.
// On a stack, the address must be in a frame that is still there.
void rtk_object_describe(uintptr_t address, char *out, size_t size);
// As that, and the host also names the field that holds the byte at `touched`.
void rtk_object_describe_part(uintptr_t address, uintptr_t touched, char *out, size_t size);

#endif
