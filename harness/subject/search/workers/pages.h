// pages.h: puts memory back as it was, at a cost that follows the pages that runs write.
//
// All of the tracked memory starts write-protected. The first write to a page faults, and the
// handler copies the page and opens it. To restore is to copy the open pages back, so after the
// first few runs there are no faults. In a large heap each run may write other pages, so a page
// that runs have stopped writing is protected again.
#ifndef RTK_SEARCH_WORKERS_PAGES_H
#define RTK_SEARCH_WORKERS_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RTK_PAGE = 4096 };

// Call it once in a process, before the rest.
void rtk_pages_prepare(void);
// Adds whole pages of private, writable memory. False if there are too many ranges.
bool rtk_pages_track(uintptr_t start, uintptr_t end);
// Protects what is tracked. The pages from `open` up to `shut` stay writable for good.
void rtk_pages_protect(uintptr_t open, uintptr_t shut);
// Makes it all writable again. Nothing can be restored after that.
void rtk_pages_release(void);

typedef enum rtk_opening {
    RTK_NONE_WAS_PROTECTED,
    RTK_OPENED,
    RTK_TOO_MANY_PAGES,
} rtk_opening;

// Lets this memory be written, and restores it from now on.
rtk_opening rtk_pages_open(uintptr_t address, size_t size);
// `visit` may open more.
void rtk_pages_each_open(void (*visit)(uintptr_t page));
// Has the word restored to what it holds now.
void rtk_pages_keep_word(uintptr_t address);
void rtk_pages_restore(void);

#endif
