// tape.h: a play's inputs, sent to the host while it is live and read back in every later run.
//
// An *input* is anything that the outside tells the game: an event, the keyboard's state, a skip of
// the clock, a file's bytes. Each comes from a named *source*, such as "event" or "keyboard". Each
// time that the game asks a source is a *call* of it, and calls are counted from 1 in each frame.
// So an *entry* is the input's bytes, with the frame and the call at which it came:
//
//     source       frame  call  bytes
//     "event"      12     1     key down
//     "event"      30     2     key up
//     "keyboard"   12     1     the keys that are held
//
// No step count or address is part of that, so a rebuilt game or another schedule finds its inputs
// too. An entry is *due* once its source has reached that frame and call, or passed them: a game
// that polls less often than the player's did gets an input late, and doesn't lose it.
//
// A live run sends each entry to the host at once, so a crash loses none. For a later run the host
// groups the entries by source (common/stream/stream.h has the layout), and each source keeps a
// cursor in its own. Code that serves a source calls rtk_tape_turn, and then uses one of two pairs:
//
// - For things that happen, such as events: rtk_tape_add when live, and rtk_tape_take afterwards.
//   Each entry is delivered once.
// - For a state, such as the mouse's position: rtk_tape_note when live, which records only changes,
//   and rtk_tape_state afterwards. rtk_tape_value and rtk_tape_text do the turn and both of these.
#ifndef RTK_PLAY_TAPE_H
#define RTK_PLAY_TAPE_H

#include "subject/run/run.h"

typedef struct rtk_source rtk_source;

// Whether inputs come from the tape, and not from real devices.
static inline bool rtk_tape_plays(void) {
    return rtk_run.is_play && !rtk_run.is_live;
}

// The source lasts for the run. A name that is too long for a record is cut.
rtk_source *rtk_source_named(const char *name) __attribute__((returns_nonnull));
// The same, for a name that never changes.
#define RTK_SOURCE(name)                                              \
    ({                                                                \
        static rtk_source *rtk_known;                                 \
        rtk_known ? rtk_known : (rtk_known = rtk_source_named(name)); \
    })

// Counts one more call of the source.
void rtk_tape_turn(rtk_source *source);

// These two do nothing unless the run is live. The second leaves out a repeat of the last entry.
void rtk_tape_add(rtk_source *source, const void *bytes, size_t size);
void rtk_tape_note(rtk_source *source, const void *bytes, size_t size);

// Takes the next entry, if it is due by now. Each of these is NULL if there is none.
const rtk_tape_entry *rtk_tape_take(rtk_source *source);
// The entry that would be taken next, due or not.
const rtk_tape_entry *rtk_tape_peek(const rtk_source *source);
// The entry that follows this one of the source's, taken or not.
const rtk_tape_entry *rtk_tape_after(const rtk_source *source, const rtk_tape_entry *entry);
// Takes the next entry, due or not.
void rtk_tape_skip(rtk_source *source);
// The last entry that is due, or else the source's first.
const rtk_tape_entry *rtk_tape_state(rtk_source *source);

static inline const void *rtk_entry_bytes(const rtk_tape_entry *entry) {
    return entry + 1;
}

// Copies the entry's bytes, up to `size` of them. False for a NULL entry.
bool rtk_entry_copy(const rtk_tape_entry *entry, void *out, size_t size);
// One turn for a value of fixed size: notes it, or replaces it with the one that was noted.
void rtk_tape_value(rtk_source *source, void *value, size_t size);
// The same for a text, which may be NULL. Returns it, or the one that was noted.
const char *rtk_tape_text(rtk_source *source, const char *text);
// A copy that lasts for the run, at an address that is the same in a replay. NULL for NULL.
char *rtk_text_for_game(const char *text);

#endif
