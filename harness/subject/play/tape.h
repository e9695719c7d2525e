// tape.h: a play's inputs, sent to the host while it is live and read back in every later run.
//
// An input is placed by its source, its frame, and how often that source was asked in the frame. No
// step or address comes into that, so a rebuilt game or another schedule finds it too.
#ifndef RTK_PLAY_TAPE_H
#define RTK_PLAY_TAPE_H

#include "subject/run/run.h"

typedef struct rtk_source rtk_source;

static inline bool rtk_tape_plays(void) {
    return rtk_run.is_play && !rtk_run.is_live;
}

// It lasts for the run. A name that is too long for a record is cut.
rtk_source *rtk_source_named(const char *name) __attribute__((returns_nonnull));
// The same, for a name that never changes.
#define RTK_SOURCE(name)                                              \
    ({                                                                \
        static rtk_source *rtk_known;                                 \
        rtk_known ? rtk_known : (rtk_known = rtk_source_named(name)); \
    })

// The game asks the source once more.
void rtk_tape_turn(rtk_source *source);

// These two do nothing unless the run is live. The second leaves out a repeat of the last entry.
void rtk_tape_add(rtk_source *source, const void *bytes, size_t size);
void rtk_tape_note(rtk_source *source, const void *bytes, size_t size);

// Takes the next entry, if it is due by now. Each of these is NULL if there is none.
const rtk_tape_entry *rtk_tape_take(rtk_source *source);
// The entry that would be taken next, due or not.
const rtk_tape_entry *rtk_tape_peek(const rtk_source *source);
// Takes that.
void rtk_tape_skip(rtk_source *source);
// The last entry that is due, or else the source's first.
const rtk_tape_entry *rtk_tape_state(rtk_source *source);

static inline const void *rtk_entry_bytes(const rtk_tape_entry *entry) {
    return entry + 1;
}

// Copies as much as both have room for. False for NULL.
bool rtk_entry_copy(const rtk_tape_entry *entry, void *out, size_t size);
// One turn for a value of fixed size: notes it, or replaces it with the one that was noted.
void rtk_tape_value(rtk_source *source, void *value, size_t size);
// The same for a text, which may be NULL. Returns it, or the one that was noted.
const char *rtk_tape_text(rtk_source *source, const char *text);
// A copy that lasts for the run, at an address that is the same in a replay. NULL for NULL.
char *rtk_text_for_game(const char *text);

#endif
