// originals.h: a file as it was before the game changed it, and how much of that the play holds.
//
// People send plays to each other, so a play holds no byte of a file that the game never read. A
// kept file goes on the tape in up to two entries: its kind and size as soon as it is kept, and its
// bytes once the game has read from it. Till then the bytes wait in memory, since the game may
// change the file first. A replay makes a file of zeros where it has only a size.
#ifndef RTK_PLAY_ORIGINALS_H
#define RTK_PLAY_ORIGINALS_H

#include <stddef.h>

#include "subject/play/file_reads.h"

enum { RTK_LARGEST_SAVE = 16 << 20 };

// The first byte of each entry. Recordings store these numbers.
typedef enum rtk_file_form {
    RTK_FORM_ABSENT,
    RTK_FORM_BYTES, // They follow.
    RTK_FORM_FOLDER,
    RTK_FORM_LEFT_OUT, // The game read it, and a replay must find it on its own machine.
    RTK_FORM_SIZE,     // 8 bytes follow.
} rtk_file_form;

typedef struct rtk_original {
    rtk_read_watch watch; // First, so that its callback can find the rest.
    const char *name;
    rtk_file_form form; // A regular file starts as RTK_FORM_SIZE.
    size_t size;        // How many of its bytes the game hasn't yet cut off.
    bool is_kept, was_read;
    char *waiting; // An entry of RTK_FORM_BYTES, or NULL.
    size_t waiting_size;
} rtk_original;

// In a replay: sets `form` and `is_kept` as the tape has them. Returns a copy in memory if the tape
// has the makings of one, and else 0.
int rtk_original_restore(rtk_original *it);

// Each of these two does nothing unless the play is live. The path is a real one, where the file's
// bytes are now.
void rtk_original_keep(rtk_original *it);
void rtk_original_save_bytes(rtk_original *it, int folder, const char *path);

// The game has opened the file in a way that lets it read.
void rtk_original_watch(rtk_original *it, int descriptor);
// The game has cut the file down to this size.
void rtk_original_cut(rtk_original *it, size_t size);

#endif
