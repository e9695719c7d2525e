// shared_paths.c: a call changes a name only if it will succeed in that. So threads that each make
// sure of a folder, or open a log that is there, don't depend on each other.
#include "subject/model/shared_paths.h"

#include <string.h>

#include "subject/base/digest.h"
#include "subject/model/access.h"
#include "subject/model/files/names.h"
#include "subject/model/shared_files.h"

enum { MAY_CHANGE = RTK_PATH_CREATES | RTK_PATH_REMOVES | RTK_PATH_WRITES | RTK_PATH_PERMITS };

static bool is_descriptor(rtk_path_use use) {
    return !use.path || !*use.path;
}

// Before the step the path can't be followed yet, but its last word is a good guess at the file.
static uintptr_t subject_of(rtk_path_use use) {
    if (is_descriptor(use)) return 0;
    const char *slash = strrchr(use.path, '/'), *word = slash ? slash + 1 : use.path;
    return rtk_shared_key(0, rtk_digest(0, word, strlen(word)));
}

static void touch_file(rtk_thread *self, rtk_file_node *file, unsigned how) {
    bool writes = how & (RTK_PATH_WRITES | RTK_PATH_REMOVES | RTK_PATH_PERMITS);
    if (writes || how & RTK_PATH_READS)
        rtk_shared_touch(self, &file->contents, writes ? RTK_CHANGES : RTK_LEARNS);
    // Only an empty folder can be removed.
    if (how & (RTK_PATH_REMOVES | RTK_PATH_DESCENDS))
        rtk_shared_touch(self, &file->listing, RTK_EXCLUSIVE | RTK_LEARNS);
}

static bool touch(rtk_thread *self, rtk_path_use use) {
    unsigned how = use.how;
    if (is_descriptor(use)) {
        rtk_shared_files_touch(self, use.folder,
                               how & MAY_CHANGE ? RTK_WRITES_CONTENTS
                                                : RTK_READS_CONTENTS | RTK_ONLY_LOOKS);
        return false;
    }
    if (!(how & MAY_CHANGE))
        rtk_shared_note_look(self, rtk_shared_key(0, rtk_digest(0, use.path, strlen(use.path))));
    if (!rtk_shared_contents_matter(how & MAY_CHANGE)) return false;

    rtk_path_end end = rtk_names_follow(self, use.folder, use.path, !(how & RTK_PATH_KEEPS_LINK));
    bool changes_name = how & (end.exists ? RTK_PATH_REMOVES | RTK_PATH_PERMITS : RTK_PATH_CREATES);
    rtk_names_touch(self, &end,
                    (changes_name ? RTK_CHANGES : 0) | (how & RTK_PATH_IS_BLIND ? 0 : RTK_LEARNS));
    if (end.file) touch_file(self, end.file, how);
    if (how & RTK_PATH_DESCENDS) rtk_depend(0, RTK_EFFECT_UNKNOWN);
    bool changes = changes_name || (end.exists && how & RTK_PATH_WRITES);
    rtk_effects.changes += changes;
    // Such as an attempt to make a lock file that is there already.
    if (how & MAY_CHANGE && !changes && !(how & RTK_PATH_IS_BLIND))
        rtk_shared_note_look(self, subject_of(use));
    return changes_name && !end.exists;
}

static void read_path(rtk_path_use use, uintptr_t pc) {
    if (use.path) rtk_on_call_range(use.path, strlen(use.path) + 1, RTK_READ, pc);
}

bool rtk_shared_paths_use(rtk_path_use use, uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return false;
    read_path(use, pc);
    rtk_shared_step(self, subject_of(use), use.how & MAY_CHANGE, false, pc);
    bool creates = touch(self, use);
    if (use.how & RTK_PATH_ENTERS) rtk_names_move(self);
    return creates;
}

static void use_both(rtk_path_use from, rtk_path_use to, uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    read_path(from, pc);
    read_path(to, pc);
    rtk_shared_step(self, subject_of(to), true, false, pc);
    touch(self, from);
    touch(self, to);
}

void rtk_shared_paths_rename(int from_folder, const char *from, int to_folder, const char *to,
                             uintptr_t pc) {
    use_both((rtk_path_use){from_folder, from, RTK_PATH_UNLINK},
             (rtk_path_use){to_folder, to, RTK_PATH_UNLINK | RTK_PATH_MAKE}, pc);
}

void rtk_shared_paths_link(int from_folder, const char *from, int to_folder, const char *to,
                           uintptr_t pc) {
    use_both((rtk_path_use){from_folder, from, RTK_PATH_WRITES},
             (rtk_path_use){to_folder, to, RTK_PATH_MAKE}, pc);
}

unsigned rtk_shared_paths_how_to_open(int flags) {
    unsigned how =
        (flags & O_NOFOLLOW ? RTK_PATH_KEEPS_LINK : 0) | (flags & O_TRUNC ? RTK_PATH_WRITES : 0);
    if (!(flags & O_CREAT)) return how;
    return flags & O_EXCL ? RTK_PATH_MAKE : how | RTK_PATH_CREATES | RTK_PATH_IS_BLIND;
}

void rtk_shared_paths_made_folder(int folder, const char *path) {
    if (rtk_self && rtk_shared_contents_matter(false)) rtk_node_renew(rtk_self, folder, path);
}

uint64_t rtk_shared_paths_fresh_number(rtk_thread *self) {
    return rtk_shared_new_key(self);
}
