// functions.h: the allocators' functions that retake knows by name, and the two ways to take their
// calls.
//
// The program's own functions are observed: they run, and the model sees what they give and take.
// For mimalloc, jemalloc, tbbmalloc and tcmalloc, retake's heap stands in. Their choice of
// addresses depends on time, random numbers and thread ids, and their locks have no hooks.
//
// Either way the function gets a detour (base/detour.h), whose context is an rtk_allocator_entry.
#ifndef RTK_ABI_ALLOCATORS_FUNCTIONS_H
#define RTK_ABI_ALLOCATORS_FUNCTIONS_H

#include "subject/model/allocators/observed.h"

// A call's arguments by their meaning.
typedef struct rtk_unpacked {
    rtk_allocator_call call;
    size_t offset;
    uintptr_t heap;
    unsigned traits;
} rtk_unpacked;

enum {
    RTK_ZEROES = 1 << 0,
    RTK_ALIGNS_TO_PAGE = 1 << 1,
    RTK_ASKS_HANDLER = 1 << 2, // It calls the new_handler until it succeeds.
    RTK_THROWS = 1 << 3,
    RTK_KEEPS_EMPTY = 1 << 4, // To reallocate to no bytes gives a block.
    RTK_FREES_ON_FAILURE = 1 << 5,
    RTK_HAS_DEFAULT_HEAP = 1 << 6, // mimalloc's, for the thread.
};

typedef struct rtk_allocator_row {
    const char *name;
    // A letter for each parameter: p the block, s a size, n a count, a an alignment, o an offset,
    // z the size that a release states, r where the result goes, h a mimalloc heap, f jemalloc's
    // flags, _ anything else.
    const char *parameters;
    unsigned traits;
    rtk_allocator_action action;
    uintptr_t (*stand_in)(const rtk_unpacked *it); // NULL: what `action` says.
    rtk_heap_family family;
} rtk_allocator_row;

typedef struct rtk_allocator_entry {
    const rtk_allocator_row *row;
    rtk_allocator_function function; // If it is observed.
} rtk_allocator_entry;

// Each ends with a row that has no name. The first has C's and C++'s functions.
extern const rtk_allocator_row rtk_standard_rows[], rtk_mimalloc_rows[], rtk_jemalloc_rows[],
    rtk_tbbmalloc_rows[];

// The handlers of the detours.
extern const uintptr_t rtk_observing_handler, rtk_standing_in_handler;

// What a row with no `stand_in` does.
uintptr_t rtk_stand_in(const rtk_unpacked *it);
uintptr_t rtk_stand_in_idly(const rtk_unpacked *it);
uintptr_t rtk_stand_in_for_good_size(const rtk_unpacked *it);
// mimalloc's heaps: the block that the call has just made is in the heap that it names.
void rtk_mimalloc_note_block(const rtk_unpacked *it, const void *block);

// Ends a run whose allocator can't be followed.
void rtk_allocators_require_followed(void);

#endif
