// trail.h: what a run does, in a form that a second run can be compared with as it goes.
//
// A tick is an access, a call or an output. The trail is a running hash of the ticks. It has the
// addresses that are accessed but not the values, so to copy garbage changes nothing. Nor does it
// have the addresses of the accessing code, which a compiler may duplicate.
//
// A reference run keeps the hash at evenly spaced ticks. A later run ends at the first of those at
// which its own hash differs. It has then parted from the reference.
#ifndef RTK_DETECT_UNSET_TRAIL_H
#define RTK_DETECT_UNSET_TRAIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RTK_TRAIL_HASHES = 1 << 16, RTK_TRAIL_OUTPUT = 64 << 20 };

typedef struct rtk_trail_end {
    uint64_t ticks, hash;
    bool was_cut; // It parted or came to `last`, so it had no ending of its own.
} rtk_trail_end;

// It lies in shared memory. Ticks count from 1.
typedef struct rtk_trail {
    // For the run at hand.
    bool is_reference;
    bool skips_binary; // Of output that isn't text, only the size counts.
    uint64_t last;     // The run ends at this tick. 0: no limit.

    // What that run did.
    rtk_trail_end end;
    uint64_t agreed_at, parted_at; // The second is 0 if it didn't part.

    // The reference. It has a hash for every `stride`th tick after `first`.
    uint64_t first, stride;
    rtk_trail_end reference;
    uint32_t hashes[RTK_TRAIL_HASHES];
    size_t output_size;
    uint8_t output[RTK_TRAIL_OUTPUT];
} rtk_trail;

// With NULL, ticks are only counted.
void rtk_trail_begin(rtk_trail *trail);
uint64_t rtk_trail_ticks(void);
// Adds to the next tick.
void rtk_trail_mix(uint64_t value);
// It may end the run.
void rtk_trail_tick(uint64_t value);
// Adds output that may be binary to the next tick. If it is, bits that only show the fill don't
// count: they may be padding. `fill` is this run's.
void rtk_trail_mix_output(const uint8_t *bytes, size_t size, uint8_t fill);

#endif
