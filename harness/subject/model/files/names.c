// names.c: each question to the kernel is a round trip to the host's file server, so a name
// remembers the folder that it leads to until the program changes the name.
#include "subject/model/files/names.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/model/files/open_files.h"

enum { MOST_LINKS = 40 }; // As in Linux.

typedef struct rtk_file_name {
    rtk_shared shared;
    rtk_file_node *folder; // That it leads to, if known.
} name;

static rtk_map names; // By key.
static name root = {.shared.key = (uintptr_t)-8}, working = {.shared.key = (uintptr_t)-16};

// A path that is being followed. `text` up to `at` leads to the folder whose key is `key`.
typedef struct walk {
    int from; // As for openat.
    char *text;
    size_t at;
    rtk_file_node *folder; // NULL once one is missing. Names then go by their spelling.
    uintptr_t key;
} walk;

static name *name_in(uintptr_t folder_key, const char *word, size_t length) {
    uintptr_t key = rtk_shared_key(folder_key, rtk_digest(0, word, length));
    uint64_t *known = rtk_map_at(&names, key);
    if (!*known) {
        name *fresh = rtk_take(sizeof *fresh);
        fresh->shared.key = key;
        *known = (uintptr_t)fresh;
    }
    return (name *)*known;
}

static void enter(walk *it, rtk_file_node *folder, uintptr_t key_if_missing) {
    it->folder = folder;
    it->key = folder ? folder->contents.key : key_if_missing;
}

static void start_at(rtk_thread *self, walk *it, name *start, const char *path) {
    struct stat status = {0};
    if (!start->folder && rtk_node_status(AT_FDCWD, path, &status))
        start->folder = rtk_node_of(&status);
    if (start == &working) rtk_shared_touch(self, &start->shared, 0);
    enter(it, start->folder, start->shared.key);
}

static void start(rtk_thread *self, walk *it) {
    if (*it->text == '/') return start_at(self, it, &root, "/");
    if (it->from == AT_FDCWD) return start_at(self, it, &working, ".");
    rtk_open_file *file = rtk_open_file_used(self, it->from);
    if (file) rtk_shared_touch(self, &file->offset, 0);
    enter(it, file ? rtk_open_file_node(file, it->from) : NULL, 0);
}

// Puts the link's target in the place of its name, which ends at `end`. False if it doesn't fit.
static bool splice_link(rtk_thread *self, walk *it, size_t end) {
    char *target = it->text + PATH_MAX, after = it->text[end];
    it->text[end] = '\0';
    long length = RTK_SYSCALL(SYS_readlinkat, it->from, it->text, target, PATH_MAX);
    it->text[end] = after;
    size_t at = *target == '/' ? 0 : it->at, rest = strlen(it->text + end) + 1;
    if (length <= 0 || at + (size_t)length + rest > PATH_MAX) return false;
    memmove(it->text + at + length, it->text + end, rest);
    memcpy(it->text + at, target, (size_t)length);
    it->at = at;
    if (*target == '/') start(self, it);
    return true;
}

static bool status_up_to(const walk *it, size_t end, struct stat *out) {
    char after = it->text[end];
    it->text[end] = '\0';
    bool exists = it->folder && rtk_node_status(it->from, it->text, out);
    it->text[end] = after;
    return exists;
}

rtk_path_end rtk_names_follow(rtk_thread *self, int folder, const char *path, bool follows) {
    // Only one thread runs at a time, and it may have little stack. The second half is for a link.
    RTK_APART static char text[2 * PATH_MAX];
    size_t size = strlen(path) + 1;
    if (size > PATH_MAX) return (rtk_path_end){0};
    walk it = {folder, .text = memcpy(text, path, size)};
    start(self, &it);
    for (int links = 0;;) {
        it.at += strspn(text + it.at, "/");
        size_t length = strcspn(text + it.at, "/"), end = it.at + length;
        if (!length) return (rtk_path_end){.file = it.folder, .exists = it.folder != NULL};
        bool is_last = !text[end + strspn(text + end, "/")];
        name *next = name_in(it.key, text + it.at, length);
        struct stat status = {.st_mode = S_IFDIR};
        bool exists = next->folder || status_up_to(&it, end, &status);
        rtk_file_node *file = next->folder ? next->folder : exists ? rtk_node_of(&status) : NULL;
        bool is_link = exists && S_ISLNK(status.st_mode) && (follows || text[end]);
        if (is_last && !is_link) return (rtk_path_end){it.folder, next, file, exists};

        rtk_shared_touch(self, &next->shared, RTK_LEARNS);
        if (is_link && links++ < MOST_LINKS && splice_link(self, &it, end)) continue;
        enter(&it, S_ISDIR(status.st_mode) ? file : NULL, next->shared.key);
        // Where `..` leads changes when its folder is moved, which is a change to another name.
        if (strncmp(text + it.at, "../", 3) != 0) next->folder = it.folder;
        it.at = end;
    }
}

void rtk_names_touch(rtk_thread *self, const rtk_path_end *end, unsigned how) {
    if (!end->name) return;
    rtk_shared_touch(self, &end->name->shared, how);
    if (!(how & RTK_EXCLUSIVE)) return;
    end->name->folder = NULL;
    if (end->folder) rtk_shared_touch(self, &end->folder->listing, RTK_TELLS);
}

void rtk_names_move(rtk_thread *self) {
    rtk_shared_touch(self, &working.shared, RTK_EXCLUSIVE);
    working.folder = NULL;
}
