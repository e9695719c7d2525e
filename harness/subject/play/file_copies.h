// file_copies.h: copies in memory of a play's files, which libc opens as it would the real ones.
#ifndef RTK_PLAY_FILE_COPIES_H
#define RTK_PLAY_FILE_COPIES_H

#include <stddef.h>

// A copy is a descriptor, or this for a file that isn't there.
enum { RTK_NO_FILE = -1, RTK_STAND_IN_SIZE = 32 };

// `bytes` is NULL if there is no regular file.
typedef struct rtk_contents {
    const char *bytes;
    size_t size;
} rtk_contents;

rtk_contents rtk_contents_map(int folder, const char *path);
void rtk_contents_unmap(rtk_contents it);

// Moves a descriptor of retake's own to a high number, and returns that. A play may have thousands
// of copies, and the game must still get the numbers that it would get without them.
int rtk_descriptor_move_aside(int descriptor);

int rtk_copy_of(rtk_contents it);
int rtk_copy_of_path(int folder, const char *path);
// Closes the copy that `*place` holds, if any.
void rtk_copy_replace(int *place, int copy);
// Returns `out`. Nothing is at the path of RTK_NO_FILE.
const char *rtk_copy_path(int copy, char out[RTK_STAND_IN_SIZE]);

#endif
