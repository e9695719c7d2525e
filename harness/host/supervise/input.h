// input.h: a program's standard input. Every run must read the same bytes, so the program gets a
// copy in memory, of what a recording holds or of what this command was given.
#ifndef RTK_SUPERVISE_INPUT_H
#define RTK_SUPERVISE_INPUT_H

#include "host/model/run.h"

// The input of one subject.
typedef struct rtk_feed {
    int descriptor; // For the subject, which may only read it. Negative: it gets /dev/null.
    int writer;
    rtk_bytes bytes;      // What it holds. They last as long as this process, or the recording.
    const char *withheld; // Why it lacks this command's input, or NULL.
    bool is_pending; // That is a pipe that hasn't ended yet, and rtk_feed_fill may wait for it.
} rtk_feed;

#define RTK_NO_FEED ((rtk_feed){.descriptor = -1, .writer = -1})

// With `recorded` NULL, it is this command's own input, whose offset stays where it is. Unless
// `can_fill`, nothing will call rtk_feed_fill. False with errno set; close it either way.
bool rtk_feed_open(rtk_feed *feed, const rtk_bytes *recorded, bool can_fill);
// Call this when the subject is about to read the descriptor that `link` leads to. Only then is a
// pipe waited for, and emptied: its bytes may be meant for a shell's loop, and under CI it may
// never end.
void rtk_feed_fill(rtk_feed *feed, const char *link);
bool rtk_feed_was_read(const rtk_feed *feed);
void rtk_feed_close(rtk_feed *feed);

// A descriptor that gives a forked child this command's input, however many are started. Negative
// if there is none; otherwise the caller closes it.
int rtk_input_for_child(void);
// For that child, once the descriptor is its standard input: the next feed reads it afresh.
void rtk_input_forget(void);

#endif
