// setup_bytes.h: the unset bytes that a shared set-up (strategies/setups.h) leaves behind.
//
// A rerun must vary those too, and so would have to start from `main`. But the first run's reruns
// go through the set-up with each of the usual fills, and whatever differs between them at its end
// is what it left unset, or copied from such memory. A later rerun can start from the snapshot, and
// write its fill there. That holds only if each difference shows the fill itself. If the set-up has
// computed with garbage, or leaves too much to compare, the bytes aren't known.
#ifndef RTK_SEARCH_UNSET_SETUP_BYTES_H
#define RTK_SEARCH_UNSET_SETUP_BYTES_H

#include <stdbool.h>
#include <stdint.h>

void rtk_setup_bytes_open(void);
// Just before a rerun from `main`: the reference, and then one for each of the two usual fills.
void rtk_setup_bytes_note_reference(void);
void rtk_setup_bytes_note_fill(uint8_t fill);
bool rtk_setup_bytes_are_known(void);
// As the set-up ends, in a rerun that hasn't been watched so far.
void rtk_setup_bytes_write(uint8_t fill);

#endif
