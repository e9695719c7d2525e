// batch.h: appends numbered rows of integers to one run's part of a table, many to a statement.
#ifndef RTK_STORE_BATCH_H
#define RTK_STORE_BATCH_H

#include "host/store/database.h"

enum { RTK_BATCH_ROWS = 64, RTK_BATCH_MAX_COLUMNS = 9 };

// Set the first four fields and zero the rest. The table's columns are run, seq, and then these.
typedef struct rtk_batch {
    rtk_database *db;
    const char *table;
    int64_t run;
    size_t columns;
    sqlite3_stmt *full; // Inserts RTK_BATCH_ROWS rows.
    uint64_t written;
    size_t waiting;
    uint64_t values[RTK_BATCH_ROWS * RTK_BATCH_MAX_COLUMNS];
    uint64_t bound[RTK_BATCH_ROWS * RTK_BATCH_MAX_COLUMNS]; // To `full`.
} rtk_batch;

void rtk_batch_add(rtk_batch *batch, const uint64_t *row);
// Writes the rows that are left, and releases the batch.
void rtk_batch_finish(rtk_batch *batch);

#endif
