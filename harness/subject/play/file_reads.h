// file_reads.h: finds out whether the game reads a file that it has opened.
//
// libc has dozens of functions that read, and most call the kernel where no interceptor sees it. So
// the kernel is asked instead, through inotify. Its events wait in a queue until the next call of
// rtk_file_reads_look.
#ifndef RTK_PLAY_FILE_READS_H
#define RTK_PLAY_FILE_READS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rtk_read_watch {
    // Called once, as the watch ends: the file was read, or it was closed unread.
    void (*end)(struct rtk_read_watch *watch, bool was_read);
    int descriptor, number; // The second is inotify's, or 0 while nothing is watched.
    uint64_t file;          // From rtk_file_identity.
    struct rtk_read_watch *next;
} rtk_read_watch;

// False if the system has no watch to spare.
bool rtk_file_reads_watch(rtk_read_watch *watch, int descriptor);
// Ends the watch as unread, if it still goes on.
void rtk_file_reads_cancel(rtk_read_watch *watch);
// Ends each watch whose file has been read or closed by now.
void rtk_file_reads_look(void);

bool rtk_file_reads_is_watched(int descriptor);
// As rtk_file_reads_look, but the reads of this file since the last look don't count.
void rtk_file_reads_excuse(int descriptor);
// The game reads the file in a way that inotify doesn't report, as by mapping it.
void rtk_file_reads_note(int descriptor);

// A hash of the open file's device and inode. 0 if the descriptor isn't open.
uint64_t rtk_file_identity(int descriptor);

#endif
