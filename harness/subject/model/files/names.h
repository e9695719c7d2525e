// names.h: follows a path as the kernel does, and touches each name on the way. A name is a folder
// and a word, so two spellings of a path, or a symbolic link, come to the same names.
#ifndef RTK_MODEL_FILES_NAMES_H
#define RTK_MODEL_FILES_NAMES_H

#include "subject/model/files/nodes.h"

// Where a path ends. The name itself is not yet touched.
typedef struct rtk_path_end {
    rtk_file_node *folder; // NULL if a folder on the way is missing.
    struct rtk_file_name *name;
    rtk_file_node *file; // NULL if there is none, or as for rtk_node_of.
    bool exists;
} rtk_path_end;

// `folder` is as for openat. `follows`: a symbolic link at the end is followed too.
rtk_path_end rtk_names_follow(rtk_thread *self, int folder, const char *path, bool follows);
// `how` is as for rtk_shared_touch.
void rtk_names_touch(rtk_thread *self, const rtk_path_end *end, unsigned how);
// The working folder is about to change.
void rtk_names_move(rtk_thread *self);

#endif
