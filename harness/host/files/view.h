// view.h: the file system as one subject sees it: the real one, with the subject's changes on top.
//
// The changes are held in memory, as a graph of nodes. A node stands for an inode, so hard links
// alias and a rename copies nothing. A folder's node lists only the names that were added or
// removed; any other name is looked up in the real folder. Bytes are the one thing that the kernel
// must serve itself, so a file that is written gets a copy in the scratch folder:
//
//     rename("slot", "old"); write "old/world"
//
//     game/  real: /game     "slot" -> removed
//                            "old"  -> folder, real: /game/slot
//                                          world, real: /game/slot/world, copy: SCRATCH/1
//
// Nothing here changes a real file, so a node's real path stays true.
#ifndef RTK_FILES_VIEW_H
#define RTK_FILES_VIEW_H

#include <limits.h>
#include <sys/stat.h>

#include "common/base/alloc.h"
#include "common/base/index.h"
#include "common/stream/files.h"
#include "host/files/scratch.h"

typedef struct rtk_file_node rtk_file_node;

typedef struct rtk_folder_entry {
    const char *name;
    rtk_file_node *node; // NULL: the name was removed.
} rtk_folder_entry;

struct rtk_file_node {
    struct stat status;    // But a regular file's copy has its size and times.
    const char *real;      // NULL if the subject made it.
    const char *copy;      // NULL if it has none. That of a symbolic link is an empty file.
    const char *target;    // Of a symbolic link that the subject made.
    rtk_file_node *parent; // With `name`, where it was last seen. NULL: ask rtk_view_parent.
    const char *name;
    RTK_ARRAY(rtk_folder_entry) entries; // In the order of their first change.
    bool is_changed;
    bool has_own_access; // Its mode and owner decide who may use it, and not the real file's.
    bool is_nameless;    // A pipe, a memfd or the like, which is none of the user's files.
    bool is_watched;     // By inotify.
    bool is_linkable;    // O_TMPFILE made it, and it has had no name yet.
    bool lost_copy;      // The copy went with the last name, and only descriptors lead to it.
    bool may_be_written; // Its copy may differ from the latest baseline's.
    size_t index;
};

// A process whose working folder is one that the kernel can't be told to enter.
typedef struct rtk_working_folder {
    pid_t process;
    rtk_file_node *folder; // NULL: the kernel's is right.
} rtk_working_folder;

typedef struct rtk_file_node_key {
    dev_t device;
    ino_t inode;
    rtk_file_node *node;
} rtk_file_node_key;

typedef struct rtk_kept_node {
    rtk_file_node node;
    const char *bytes; // A copy of its copy, or NULL.
    struct stat copy_status;
} rtk_kept_node;

typedef struct rtk_snapshot {
    RTK_ARRAY(rtk_kept_node) nodes;
    RTK_ARRAY(rtk_working_folder) working_folders;
    size_t key_count;
    uint64_t made;
    bool differs, has_open_copies;
} rtk_snapshot;

// Zero is the real file system.
typedef struct rtk_view {
    RTK_ARRAY(rtk_file_node *) nodes;
    RTK_ARRAY(rtk_file_node_key) keys; // Both a real file's inode and its copy's lead to the node.
    rtk_index key_index;
    RTK_ARRAY(rtk_working_folder) working_folders;
    uint64_t made; // How many nodes the subject has made.
    bool differs;  // From the real file system.
    bool needs_rewind;
    rtk_scratch scratch;
    size_t depth; // How many baselines are kept.
    rtk_snapshot baselines[RTK_BASELINES];
    rtk_arena arenas[RTK_BASELINES + 1]; // For what came about at each depth.
} rtk_view;

const char *rtk_view_keep_text(rtk_view *view, const char *text);
// The node of the file with this status, or NULL if it has none yet.
rtk_file_node *rtk_view_find(const rtk_view *view, const struct stat *status);

// Each of these four is NULL, with errno set, if there is no such node.
rtk_file_node *rtk_view_real(rtk_view *view, const char *real_path);
rtk_file_node *rtk_view_child(rtk_view *view, rtk_file_node *folder, const char *name);
rtk_file_node *rtk_view_parent(rtk_view *view, rtk_file_node *node);
// What a link such as /proc/PID/fd/3 leads to. `is_copy` is set if that is the node's copy.
rtk_file_node *rtk_view_behind(rtk_view *view, const char *link, bool *is_copy);

// NULL if the subject has left that name alone.
rtk_folder_entry *rtk_file_node_entry(const rtk_file_node *folder, const char *name);
// Where the kernel finds its bytes.
const char *rtk_file_node_backing(const rtk_file_node *node);
struct stat rtk_file_node_status(const rtk_file_node *node);
// False if it has no name any more, or too long a one.
bool rtk_view_path(rtk_view *view, rtk_file_node *node, char out[PATH_MAX]);

// Call this before any change to a node.
void rtk_view_touch(rtk_view *view, rtk_file_node *node);
// A node with no name and no copy yet, on the folder's device.
rtk_file_node *rtk_view_make(rtk_view *view, const rtk_file_node *folder, mode_t mode);
// Notes that `path`, which is in the scratch folder, is now the node's copy. False with errno set.
bool rtk_view_adopt(rtk_view *view, rtk_file_node *node, const char *path);
// These two keep the counts of links, and the folder's times.
void rtk_view_link(rtk_view *view, rtk_file_node *folder, const char *name, rtk_file_node *node);
void rtk_view_unlink(rtk_view *view, rtk_file_node *folder, const char *name, rtk_file_node *node);
// Frees the copy's space, if the node has no name left.
void rtk_view_release(rtk_view *view, rtk_file_node *node);

// Drops the nodes and keys past these counts, and their copies.
void rtk_view_truncate(rtk_view *view, size_t node_count, size_t key_count);

#endif
