// reads.h: which reads of a rerun see unset memory.
//
// A read can't tell that by itself, since a library or the kernel may have written the pattern's
// very bytes. So the reference lists the reads that might, with a hash of what each saw. If a run
// with another fill sees something else at the same tick, the read did see unset memory, or a copy.
#ifndef RTK_DETECT_UNSET_READS_H
#define RTK_DETECT_UNSET_READS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RTK_LISTED_READS = 1 << 20 };

typedef struct rtk_listed_read {
    uint64_t tick;
    uint32_t hash;
    // It read a value that was all pattern. So it is unlike a copy of padding, which comes along
    // with a field that is set.
    bool is_of_field;
    // But a compiler may copy a struct piece by piece, and its padding as one of the pieces.
    bool may_be_padding;
    bool is_of_culprit;
} rtk_listed_read;

// What a field that was seen unset is changed to. The first stain keeps it from passing for padding
// in a file. The second is for a field that the program compares with a constant.
typedef enum rtk_stain { RTK_STAIN_NONE, RTK_STAIN_BY_ADDRESS, RTK_STAIN_WITH_VALUE } rtk_stain;

// The fill that goes with a stain. It shares one bit with the pattern, and a stain has the other
// value there.
enum { RTK_STAINED_FILL = 0x43 };

// It lies in shared memory.
typedef struct rtk_unset_reads {
    // For the run at hand.
    rtk_stain stain;
    int64_t stain_value;
    bool lists_all; // The reference also lists the reads that are of no field.

    // The last tick at which that run saw something else than the reference: in any read, in a
    // read of a field, and in a read of the culprit. 0: none.
    uint64_t last_any, last_of_field, last_of_culprit;

    uint64_t count; // The list is a ring, which has the latest.
    rtk_listed_read list[RTK_LISTED_READS];
} rtk_unset_reads;

void rtk_unset_reads_begin(rtk_unset_reads *reads, bool is_reference);
// The byte that is known to matter has come to be at this address.
void rtk_unset_reads_note_culprit(uintptr_t address);
// Each comes before the access, and after its tick. `reader` stands for the place in the code.
void rtk_unset_reads_note_read(uint64_t tick, uintptr_t address, size_t size, uint64_t reader);
void rtk_unset_reads_note_write(uint64_t tick, uintptr_t address);

#endif
