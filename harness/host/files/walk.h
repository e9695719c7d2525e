// walk.h: follows a path through a view, one name at a time, as the kernel would for the caller.
#ifndef RTK_FILES_WALK_H
#define RTK_FILES_WALK_H

#include "host/files/call.h"

typedef struct rtk_path_end {
    rtk_file_node *node;   // NULL: the folder has no such name.
    rtk_file_node *folder; // NULL if the path ends in no name, as "/", "." and a descriptor do.
    char name[NAME_MAX + 1];
    bool has_slash;  // After the last name.
    bool is_private; // The way led through a change, so the kernel would go another way.
} rtk_path_end;

// Flags for the two functions below, beside AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH.
enum {
    RTK_WALK_TO_NAME = 1, // The call is about the last name: even a slash doesn't follow a link.
    RTK_WALK_TO_FILE = 2, // Only a last name with no slash after it is followed, as for O_CREAT.
};

// Both return 0, or what the call should. `is_private` is set either way.
long rtk_walk(rtk_trapped_call *call, const rtk_path_argument *path, int flags, rtk_path_end *out);
// The call's first path, which must lead to a node.
long rtk_walk_to_node(rtk_trapped_call *call, int flags, rtk_path_end *out);
// The same for a call that only reads: RTK_LEAVE_TO_KERNEL if no change bears on its answer.
long rtk_walk_to_change(rtk_trapped_call *call, int flags, rtk_path_end *out);

// The text of a symbolic link, as the caller would read it. 0, or a negative errno.
long rtk_read_link(rtk_trapped_call *call, const rtk_file_node *link, char out[PATH_MAX]);
// Whether it is one of the links in /proc that lead straight to an open file.
bool rtk_is_magic_link(const rtk_file_node *link);
// What such a link leads to, or NULL with errno set.
rtk_file_node *rtk_follow_magic_link(rtk_trapped_call *call, const rtk_file_node *link,
                                     bool *is_private);

// working_folder.c. The folder that the process is in, if the kernel doesn't know it; or NULL.
rtk_file_node *rtk_private_working_folder(rtk_view *view, pid_t thread);

#endif
