// watch.h: a watched run, in which fresh memory gets a chosen fill, and each access, call and
// output is a tick. search/unset/examine.h says what that is for. Only reruns and the replays of
// their findings are watched, so call the functions that note something only if
// `rtk_run.is_watched`.
#ifndef RTK_DETECT_UNSET_WATCH_H
#define RTK_DETECT_UNSET_WATCH_H

#include "subject/detect/unset/reads.h"
#include "subject/detect/unset/story.h"
#include "subject/detect/unset/trail.h"

// It lies in shared memory.
typedef struct rtk_rerun {
    // For the run at hand.
    rtk_fill fill;
    uint64_t culprit; // The number of the byte that is known to matter, plus one; or 0.

    // What that run did.
    uint64_t filled; // How many bytes.
    uint64_t culprit_tick;
    uintptr_t culprit_address;

    rtk_unset_reads reads;
    rtk_trail trail;
} rtk_rerun;

// One of these three, before the run's first step.
void rtk_watch_rerun(rtk_rerun *rerun);
void rtk_watch_story(const rtk_story *story, rtk_story_outcome *outcome);
// For a search for a desync, with the fill that the run's variation asks for.
void rtk_watch_variation(void);

void rtk_watch_note_block(const rtk_thread *self, uintptr_t address, size_t size, uintptr_t pc);
// A fake frame (run/fake_stack.h), or an alloca. gcc asks for the first before the entry hook.
void rtk_watch_note_locals(const rtk_thread *self, uintptr_t address, size_t size, uintptr_t pc);
// The thread's innermost call has just begun.
void rtk_watch_note_call(const rtk_thread *self);
// Just before the access.
void rtk_watch_note_access(const rtk_thread *self, uintptr_t address, size_t size, bool writes,
                           uintptr_t pc);
// A library with no hooks is about to copy these bytes, as it does for `ostream::write`.
void rtk_watch_note_library_copy(const rtk_thread *self, uintptr_t address, size_t size,
                                 uintptr_t pc);
// Output that is known to be text, by its hash.
void rtk_watch_note_text(const rtk_thread *self, uint64_t hash, uintptr_t pc);
void rtk_watch_note_output(const rtk_thread *self, const void *bytes, size_t size, uintptr_t pc);
void rtk_watch_note_exit(const rtk_thread *self, int status);

#endif
