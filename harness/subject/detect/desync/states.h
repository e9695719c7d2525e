// states.h: the states that a compared run passes through, each as a hash.
//
// They come on three channels: what rtk_probe_state is given, the frames' pictures, and the lines
// that the program prints. The last state on each channel stands for the run's end, so a run that
// has fewer states differs there.
#ifndef RTK_DETECT_DESYNC_STATES_H
#define RTK_DETECT_DESYNC_STATES_H

#include "subject/run/variation.h"

// Recordings store these numbers.
typedef enum rtk_channel {
    RTK_CHANNEL_PROBES,
    RTK_CHANNEL_PICTURES,
    RTK_CHANNEL_OUTPUT,
    RTK_CHANNELS
} rtk_channel;

typedef struct rtk_state {
    uint64_t hash;        // 0 for the end.
    uint64_t fingerprint; // By which a replay knows that it has come to the same state.
    uint64_t time_ns;
    uint32_t frame;
    uint32_t beat;   // How many frames have begun, and times the clock has been read.
    uint32_t inputs; // How many of a play's inputs the run has had.
} rtk_state;

// Further states are all hashed into the last one before the end.
enum { RTK_MOST_STATES = 1 << 22 };

// It lies in shared memory.
typedef struct rtk_states {
    bool is_whole;       // The run came to its end, or to where it was to be cut.
    bool is_out_of_time; // --frames, or the end of a play, ended it.
    bool read_clock;
    bool has_no_order;          // Several threads gave probes.
    char line[RTK_QUOTED_LINE]; // The latest that it printed.
    uint32_t counts[RTK_CHANNELS];
    rtk_state items[RTK_CHANNELS][RTK_MOST_STATES + 1];
} rtk_states;

typedef struct rtk_state_place {
    rtk_channel channel;
    uint32_t number; // From 1. 0: none.
} rtk_state_place;

// After rtk_variation_begin. The run lists its states in `out`, and ends once it has had `last`.
void rtk_states_keep(rtk_states *out, rtk_state_place last);

// Call the rest only in a run that is compared. Those that add a state may end the run.
void rtk_states_add(const rtk_thread *self, rtk_channel channel, uint64_t hash, uintptr_t pc);
void rtk_states_print(const rtk_thread *self, const char *text, size_t size, uintptr_t pc);
void rtk_states_end(void);
void rtk_states_note_clock(void);
void rtk_states_note_input(void);

#endif
