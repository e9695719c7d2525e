// play_rows.h: a play's tables. Only for the store's own files.
#ifndef RTK_STORE_PLAY_ROWS_H
#define RTK_STORE_PLAY_ROWS_H

#include "host/model/run.h"
#include "host/store/database.h"

// How many of each a run has in the file so far.
typedef struct rtk_play_written {
    size_t inputs, frames, assets, pictures;
    uint64_t sum; // Of those rows.
} rtk_play_written;

// Adds what the run has gained since the last call.
void rtk_play_write(rtk_database *db, const rtk_run_result *run, rtk_play_written *written);
// Leaves the play empty, if the run is none.
void rtk_play_read(rtk_database *db, rtk_run_result *run);

#endif
