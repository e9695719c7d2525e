// stores.h: finds who stored a pointer. Of a thread's stores to a word in one epoch the shadow
// keeps the first, which is often a constructor's null, so a detailed run notes the later ones
// here.
#ifndef RTK_DETECT_STORES_H
#define RTK_DETECT_STORES_H

#include "subject/base/memory.h"
#include "subject/run/run.h"

void rtk_stores_note(const rtk_thread *thread, uintptr_t address, uintptr_t pc);

// For a plain store of a whole word that the shadow already covers. A pointer takes the place of
// null or of another, which rules out most numbers cheaply.
static inline void rtk_stores_again(const rtk_thread *thread, uintptr_t address, uintptr_t pc) {
    if (rtk_run.detailed && !(*(const uintptr_t *)address >> RTK_POINTER_BITS) && !rtk_run.scripted)
        rtk_stores_note(thread, address, pc);
}

// False if no store to the word was seen, as when a library made it.
bool rtk_stores_saw(uintptr_t address);
// The same, and says whose it was.
bool rtk_stores_find(uintptr_t address, rtk_moment *out);

#endif
