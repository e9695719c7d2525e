// target.h: what the parts of the server share. Only for this folder.
#ifndef RTK_GDB_TARGET_H
#define RTK_GDB_TARGET_H

#include "host/gdb/packets.h"
#include "host/reverse/moves.h"

// A thread's registers, as gdb has them. gdb changes them to call a function, and then puts them
// back. They reach the process only if it is resumed meanwhile.
typedef struct rtk_gdb_registers {
    rtk_cpu cpu;
    rtk_floats floats;
    uint64_t true_pc, true_sp;
} rtk_gdb_registers;

typedef struct rtk_gdb_target {
    rtk_gdb_link link;
    rtk_text reply;
    rtk_text output; // For gdb to show.
    rtk_cursor cursor;
    rtk_traps traps;
    rtk_known_threads threads;
    RTK_ARRAY(rtk_gdb_registers) registers; // In the same order.
    // gdb's numbers for the thread that it looks at, and for the only one that it lets run, or 0.
    uint64_t seen_thread, locked_thread;
    uint32_t next_frame; // The next move goes there, unless it is 0.
    bool has_skipped;    // The last move was a step back from `skipped_from` that ignored threads.
    rtk_instant skipped_from;
    bool was_written;  // The user has changed the copy's memory.
    bool has_diverted; // The copy has run a call of gdb's.
} rtk_gdb_target;

// gdb's number for a thread is its id plus one. For an unknown number this is the running thread.
size_t rtk_gdb_thread_index(const rtk_gdb_target *target, uint64_t number);

// motion.c. Each of these replies with the stop.
void rtk_gdb_stop(rtk_gdb_target *target, rtk_arrival arrival);
void rtk_gdb_move(rtk_gdb_target *target, bool is_backwards, bool is_step, uint64_t thread,
                  bool is_locked);
void rtk_gdb_restart(rtk_gdb_target *target);
// Drops whatever gdb has changed.
void rtk_gdb_undo_changes(rtk_gdb_target *target);

// diversion.c: runs the copy from these registers, outside the history, and replies with the stop.
void rtk_gdb_divert(rtk_gdb_target *target, size_t thread_index, bool is_step);

#endif
