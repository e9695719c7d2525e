// thread_table.h: finds a thread by its id or its handle, and lists them all.
//
// The table has a row for each stack. A thread has its row from its start until it has ended and
// been joined or detached. The row, with its `rtk_thread`, may then serve a later thread.
#ifndef RTK_RUN_THREAD_TABLE_H
#define RTK_RUN_THREAD_TABLE_H

#include "subject/run/thread.h"

// Each is NULL for a thread that has ended and been joined or detached.
rtk_thread *rtk_thread_with_id(uint64_t id);
rtk_thread *rtk_thread_with_handle(pthread_t handle);

// The threads that are running or have yet to be joined, in the order of their stacks, then NULL.
const rtk_thread *const *rtk_threads_list(void);
// Those that have started and not yet ended.
extern uint32_t rtk_live_threads;
// Also the id of the next thread to start.
uint32_t rtk_threads_started(void);

uint32_t rtk_thread_table_size(void);
// NULL if the row is vacant.
rtk_thread *rtk_thread_in_row(uint64_t index);

// The rest is for sched/threads.c, which starts and ends threads.

// A thread's slot in the vector clocks, and its epoch there as it ended.
typedef struct rtk_last_epoch {
    uint32_t slot, epoch;
} rtk_last_epoch;

// Takes the row that was vacated last, and says how its last thread ended. False if none is vacant.
bool rtk_thread_table_reuse(uint32_t *index, rtk_last_epoch *last);
// Has the next thread take one of several vacant rows by chance, and so get another handle.
void rtk_thread_table_shuffle(uint64_t random);
// Adds a row, and returns its index.
uint32_t rtk_thread_table_extend(void);
// Gives a row from either of those to the next id. The caller fills in the thread.
rtk_thread *rtk_thread_table_occupy(uint32_t index);
// Call it while the ending thread still has its vector clock.
void rtk_thread_table_note_end(const rtk_thread *thread);
void rtk_thread_table_vacate(const rtk_thread *thread);

#endif
