// open_files.h: the open file description that each descriptor leads to.
//
// Two threads that open files get their numbers in the order of their calls. Most programs can't
// tell, and to try every such order would swamp an exhaustive search. So opens and closes commute,
// until some run shows that numbers matter: a thread uses one that isn't open, or one that it knew
// as another file's. Then the search starts again, and each open and close depends on every other.
#ifndef RTK_MODEL_FILES_OPEN_FILES_H
#define RTK_MODEL_FILES_OPEN_FILES_H

#include "subject/model/files/nodes.h"

typedef struct rtk_open_file {
    rtk_shared offset;   // With its flags, and the buffer of a stream on it.
    rtk_file_node *node; // Valid once `is_identified`.
    uint32_t descriptors, opener;
    bool is_identified, holds_lock;
    bool is_at_end; // Its last call was a read that found nothing.
    // The standard output or error that the program was given. It can't read what it writes there,
    // so the order of those writes makes no difference to it.
    bool is_output;
} rtk_open_file;

// NULL if the descriptor isn't open. Valid until the next step.
rtk_open_file *rtk_open_file_at(int descriptor);
// The same, for a thread that is about to use the descriptor by its number.
rtk_open_file *rtk_open_file_used(rtk_thread *self, int descriptor);
// NULL as for rtk_node_of.
rtk_file_node *rtk_open_file_node(rtk_open_file *file, int descriptor);

// The descriptor now leads to `file`, or if that is NULL to a new description.
void rtk_open_files_add(rtk_thread *self, int descriptor, rtk_open_file *file);
void rtk_open_files_remove(int descriptor);

#endif
