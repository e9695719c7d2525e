// forest.h: spares the leak check the part of the heap that a run hasn't changed.
//
// Runs that start from a snapshot share the set-up's blocks, and may leave millions of them live.
// One full check (reach.c) notes the pointer by which it first came to each, and those pointers
// make a forest. In a later run a pointer in a page that no run writes is still there. So whoever
// reaches a tree's root reaches the whole tree, and only the written pages need reading. A pointer
// that has changed, or whose block was freed, cuts its tree in two. Each *piece* must then be
// reached anew.
//
// This can only show that nothing has leaked. If it doesn't, the full check decides.
#ifndef RTK_DETECT_OWNERSHIP_FOREST_H
#define RTK_DETECT_OWNERSHIP_FOREST_H

#include "subject/run/heap.h"

// Calls `visit` for each page that may differ from the snapshot's. False if that isn't known.
typedef bool rtk_written_pages(void (*visit)(uintptr_t page));

// At the snapshot, in a process that will be reset to it.
void rtk_forest_open(rtk_written_pages *each_written);

// Starts a short check, and says how many pieces and other blocks it must reach. False if there can
// be none.
bool rtk_forest_begin_check(uint32_t *missing);
// The check has come upon this block. It is told what to read next, and whether one more of the
// missing is reached.
bool rtk_forest_reach(uint32_t index, void (*read)(uintptr_t start, uintptr_t end));

// Before a full check. False if no new forest is wanted.
bool rtk_forest_begin_growing(void);
// That check has first come to a block by the word at `slot`, which may be 0.
void rtk_forest_add(uint32_t index, uintptr_t slot);
// It has reached every block of the program's.
void rtk_forest_finish_growing(void);

#endif
