// turn_rows.h: the tables of a run's schedule. Only for the store's own files.
#ifndef RTK_STORE_TURN_ROWS_H
#define RTK_STORE_TURN_ROWS_H

#include "host/model/turns.h"
#include "host/store/database.h"

// The run's stops, and the cells of its findings' sites.
void rtk_stops_write(rtk_database *db, const rtk_run_result *run);
// The run has its findings' sites already. This adds their cells, and its stops.
void rtk_turns_read(rtk_database *db, rtk_run_result *run, rtk_turns *out);

#endif
