// known_files.h: the table of the files that a play has touched, by their names.
#ifndef RTK_PLAY_KNOWN_FILES_H
#define RTK_PLAY_KNOWN_FILES_H

#include "subject/play/files.h"
#include "subject/play/originals.h"

typedef struct rtk_file {
    char name[RTK_FILE_NAME_SIZE];
    rtk_original first;  // What had this name when the play began.
    rtk_original *holds; // Whose bytes have it now, since a rename moves them. May be NULL.
    bool was_met, was_seen, was_described, was_opened, was_hashed, was_changed, was_made;
    bool is_folder;  // Now.
    bool is_private; // Only its owner may read it.
    int copy;        // 0: the real file serves.
    long writer;     // The process that last changed the copy.
    struct rtk_file *older;
} rtk_file;

// Adds it if it is new.
rtk_file *rtk_file_named(const char *name);
// The first in the list of all known files. May be NULL.
rtk_file *rtk_file_newest(void);
// NULL at the top.
rtk_file *rtk_file_folder(const rtk_file *it);

// The file that a call is about. The first time, this finds out what it was as the play began. NULL
// outside a play, and for what is no ordinary file.
rtk_file *rtk_file_meet(const rtk_file_call *call);
// The call is about to change the file, and so the folders round it too.
void rtk_file_change(rtk_file *it, const rtk_file_call *call, bool must_keep);
// Makes the call's path a real folder, with all above it.
void rtk_file_make_folders(const rtk_file_call *call);

#endif
