// sharing.h: what is common to each thing that threads can share through files, such as a name, a
// file's contents or an offset: the step before a call, its dependences, and what it orders.
#ifndef RTK_MODEL_FILES_SHARING_H
#define RTK_MODEL_FILES_SHARING_H

#include "common/base/hash.h"
#include "subject/run/thread.h"

typedef struct rtk_shared {
    // Names it to the exhaustive search and to happens-before. That search compares keys between
    // runs, so a key must not depend on which thread came first, nor on a new file's inode.
    uintptr_t key;
    uint32_t user;      // The id, plus one, of the thread that touched it last.
    bool was_exclusive; // That touch was.
    // Only in an exhaustive search:
    uint64_t noted_at; // When `user` last told the search of it.
    // For each thread, its stamps at its last quiet calls (sharing.c).
    struct rtk_quiet_stamps *quiet;
} rtk_shared;

// How a call touches such a thing, as a set of these. The empty set is a read that orders nothing.
enum {
    RTK_EXCLUSIVE = 1, // It commutes with no other thread's touch.
    RTK_TELLS = 2,     // It happens before each later touch that learns.
    RTK_LEARNS = 4,
    RTK_CHANGES = RTK_EXCLUSIVE | RTK_TELLS,
};

// No address has the top bit set.
static inline uintptr_t rtk_shared_key(uint64_t whole, uint64_t part) {
    return rtk_hash_pair(whole, part) | (uintptr_t)1 << 63;
}

// A key for something that the thread has just made.
uintptr_t rtk_shared_new_key(const rtk_thread *self);

// Whether a touch of a file or a name could matter. To find out which it is takes calls to the
// host, which a run that only reads can do without. `changes`: this call does.
bool rtk_shared_contents_matter(bool changes);
// The step before a call. `subject` only tells the strategies which calls have to do with each
// other. `may_be_quiet`: it is one of the reads or writes that a thread may make by the million.
void rtk_shared_step(rtk_thread *self, uintptr_t subject, bool changes, bool may_be_quiet,
                     uintptr_t pc);
// After the step, for each thing that the call touches.
void rtk_shared_touch(rtk_thread *self, rtk_shared *it, unsigned how);
// The call only looks at `subject`, or has found nothing there. A thread that keeps doing that is
// waiting for another.
void rtk_shared_note_look(rtk_thread *self, uintptr_t subject);

// The keys for the two functions below.
enum { RTK_CONTEST_QUIET_CALLS = 1, RTK_CONTEST_NUMBERS, RTK_CONTEST_LIBRARY_ACCESSES };

// An exhaustive search at first takes some orders to be alike. This starts it again if it hasn't
// yet been told of the key, and from then on rtk_shared_is_contested is true of that.
void rtk_shared_contest(uintptr_t key);
bool rtk_shared_is_contested(uintptr_t key);

#endif
