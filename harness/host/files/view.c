// view.c: finds the node for a name or an inode, and keeps the graph's counts.
#include "host/files/view.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/base/hash.h"

// What a subject makes is numbered from here: the same in every run, and no real file's number.
#define FIRST_MADE_INODE (UINT64_C(0x5254) << 32)

enum { WORTH_FREEING = 1 << 20 };

const char *rtk_view_keep_text(rtk_view *view, const char *text) {
    return rtk_arena_copy(&view->arenas[view->depth], text, strlen(text));
}

static void set_text(rtk_view *view, const char **field, const char *text) {
    if (!*field || strcmp(*field, text) != 0) *field = rtk_view_keep_text(view, text);
}

// The newest key wins, since the kernel reuses the numbers of inodes.
static void add_key(rtk_view *view, const struct stat *status, rtk_file_node *node) {
    RTK_PUSH(&view->keys, (rtk_file_node_key){status->st_dev, status->st_ino, node});
    rtk_index_add(&view->key_index, rtk_hash_pair(status->st_dev, status->st_ino));
}

rtk_file_node *rtk_view_find(const rtk_view *view, const struct stat *status) {
    const rtk_index *index = &view->key_index;
    uint64_t hash = rtk_hash_pair(status->st_dev, status->st_ino);
    for (uint32_t i = rtk_index_first(index, hash); i != RTK_NO_ITEM;
         i = rtk_index_next(index, i)) {
        const rtk_file_node_key *key = &view->keys.items[i];
        if (key->device == status->st_dev && key->inode == status->st_ino) return key->node;
    }
    return NULL;
}

static rtk_file_node *add_node(rtk_view *view) {
    rtk_file_node *node = rtk_arena_alloc(&view->arenas[view->depth], sizeof *node);
    *node = (rtk_file_node){.index = view->nodes.count};
    RTK_PUSH(&view->nodes, node);
    return node;
}

static rtk_file_node *node_for(rtk_view *view, const char *path, const struct stat *status) {
    rtk_file_node *node = rtk_view_find(view, status);
    if (!node || node->lost_copy) {
        node = add_node(view);
        add_key(view, status, node);
    }
    // Another process may have changed it, and a bind mount gives it a second path.
    if (!node->is_changed) {
        if (node->real && strcmp(node->real, path) != 0) node->parent = NULL;
        node->status = *status;
        node->is_nameless = false;
        set_text(view, &node->real, path);
    }
    return node;
}

rtk_file_node *rtk_view_real(rtk_view *view, const char *real_path) {
    struct stat status;
    return lstat(real_path, &status) == 0 ? node_for(view, real_path, &status) : NULL;
}

rtk_folder_entry *rtk_file_node_entry(const rtk_file_node *folder, const char *name) {
    for (size_t i = folder->entries.count; i-- > 0;)
        if (strcmp(folder->entries.items[i].name, name) == 0) return &folder->entries.items[i];
    return NULL;
}

static rtk_file_node *fail(int error) {
    errno = error;
    return NULL;
}

rtk_file_node *rtk_view_child(rtk_view *view, rtk_file_node *folder, const char *name) {
    if (strlen(name) > NAME_MAX) return fail(ENAMETOOLONG);
    const rtk_folder_entry *entry = rtk_file_node_entry(folder, name);
    if (entry ? !entry->node : !folder->real) return fail(ENOENT);
    rtk_file_node *node = entry ? entry->node : NULL;
    if (!node) {
        char path[PATH_MAX];
        const char *start = folder->real[1] ? folder->real : "";
        if (snprintf(path, sizeof path, "%s/%s", start, name) >= PATH_MAX)
            return fail(ENAMETOOLONG);
        node = rtk_view_real(view, path);
    }
    if (!node) return NULL;
    // A bind mount may show a folder inside itself, and that must not make a cycle.
    if (!S_ISDIR(node->status.st_mode) || (!node->is_changed && node != folder)) {
        node->parent = folder;
        set_text(view, &node->name, name);
    }
    return node;
}

rtk_file_node *rtk_view_parent(rtk_view *view, rtk_file_node *node) {
    if (node->parent) return node->parent;
    if (!node->real || node->is_nameless) return fail(ENOENT);
    if (!node->real[1]) return node;
    const char *name = strrchr(node->real, '/') + 1;
    char path[PATH_MAX];
    int size = (int)(name - node->real);
    snprintf(path, sizeof path, "%.*s", size > 1 ? size - 1 : size, node->real);
    node->name = name;
    return node->parent = rtk_view_real(view, path);
}

static bool is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

rtk_file_node *rtk_view_behind(rtk_view *view, const char *link, bool *is_copy) {
    struct stat status, named;
    if (stat(link, &status) != 0) return NULL;
    rtk_file_node *node = rtk_view_find(view, &status);
    if (node && node->is_changed) {
        *is_copy |= !is_same_inode(&node->status, &status);
        if (node->lost_copy) set_text(view, &node->copy, link);
        return node;
    }
    char path[PATH_MAX] = {0};
    if (readlink(link, path, sizeof path - 1) < 0) return NULL;
    if (path[0] == '/' && lstat(path, &named) == 0 && is_same_inode(&named, &status))
        return node_for(view, path, &status);
    // The link won't last, and the paths of all that lies in a folder would start with it.
    if (S_ISDIR(status.st_mode) && status.st_nlink) return fail(EACCES);
    node = node_for(view, link, &status);
    node->is_nameless = path[0] != '/' || status.st_nlink == 0;
    return node;
}

const char *rtk_file_node_backing(const rtk_file_node *node) {
    return node->copy ? node->copy : node->real;
}

struct stat rtk_file_node_status(const rtk_file_node *node) {
    struct stat status = node->status, copy;
    if (!S_ISREG(status.st_mode) || !node->copy || stat(node->copy, &copy) != 0) return status;
    status.st_size = copy.st_size;
    status.st_blocks = copy.st_blocks;
    status.st_atim = copy.st_atim;
    status.st_mtim = copy.st_mtim;
    status.st_ctim = copy.st_ctim;
    return status;
}

bool rtk_view_path(rtk_view *view, rtk_file_node *node, char out[PATH_MAX]) {
    if (node->status.st_nlink == 0) return false;
    char *start = out + PATH_MAX - 1;
    *start = '\0';
    for (rtk_file_node *parent; (parent = rtk_view_parent(view, node)) != node; node = parent) {
        if (!parent || strlen(node->name) >= (size_t)(start - out)) return false;
        size_t size = strlen(node->name);
        start -= size + 1;
        *start = '/';
        memcpy(start + 1, node->name, size);
    }
    if (!*start) *--start = '/';
    memmove(out, start, strlen(start) + 1);
    return true;
}

void rtk_view_touch(rtk_view *view, rtk_file_node *node) {
    node->is_changed = view->differs = view->needs_rewind = true;
    clock_gettime(CLOCK_REALTIME, &node->status.st_ctim);
}

rtk_file_node *rtk_view_make(rtk_view *view, const rtk_file_node *folder, mode_t mode) {
    rtk_file_node *node = add_node(view);
    bool inherits_group = folder->status.st_mode & S_ISGID;
    node->status = (struct stat){
        .st_dev = folder->status.st_dev,
        .st_ino = FIRST_MADE_INODE + view->made++,
        .st_mode = mode | (inherits_group && S_ISDIR(mode) ? S_ISGID : 0),
        .st_uid = geteuid(),
        .st_gid = inherits_group ? folder->status.st_gid : getegid(),
        .st_blksize = folder->status.st_blksize,
        .st_size = S_ISDIR(mode) ? folder->status.st_blksize : 0,
    };
    node->has_own_access = true;
    rtk_view_touch(view, node);
    node->status.st_atim = node->status.st_mtim = node->status.st_ctim;
    return node;
}

bool rtk_view_adopt(rtk_view *view, rtk_file_node *node, const char *path) {
    assert(!node->copy);
    struct stat status;
    if (lstat(path, &status) != 0) return false;
    rtk_view_touch(view, node);
    node->copy = path;
    add_key(view, &status, node);
    return true;
}

static void set_entry(rtk_view *view, rtk_file_node *folder, const char *name,
                      rtk_file_node *node) {
    assert(S_ISDIR(folder->status.st_mode));
    rtk_view_touch(view, folder);
    folder->status.st_mtim = folder->status.st_ctim;
    rtk_folder_entry *entry = rtk_file_node_entry(folder, name);
    if (entry)
        entry->node = node;
    else
        RTK_PUSH(&folder->entries, (rtk_folder_entry){rtk_view_keep_text(view, name), node});
}

// A folder's links are its name, its "." and each subfolder's "..". Some file systems always say 1.
static void count_subfolder(rtk_file_node *folder, int change) {
    if (folder->status.st_nlink > 1) folder->status.st_nlink += change;
}

void rtk_view_link(rtk_view *view, rtk_file_node *folder, const char *name, rtk_file_node *node) {
    rtk_view_touch(view, node);
    set_entry(view, folder, name, node);
    node->parent = folder;
    set_text(view, &node->name, name);
    node->is_linkable = false;
    if (!S_ISDIR(node->status.st_mode)) {
        node->status.st_nlink++;
        return;
    }
    count_subfolder(folder, 1);
    if (node->status.st_nlink == 0) node->status.st_nlink = 2;
}

void rtk_view_unlink(rtk_view *view, rtk_file_node *folder, const char *name, rtk_file_node *node) {
    rtk_view_touch(view, node);
    set_entry(view, folder, name, NULL);
    if (S_ISDIR(node->status.st_mode))
        count_subfolder(folder, -1);
    else if (node->status.st_nlink)
        node->status.st_nlink--;
}

void rtk_view_release(rtk_view *view, rtk_file_node *node) {
    if (S_ISDIR(node->status.st_mode)) node->status.st_nlink = 0;
    if (node->status.st_nlink || node->real || !S_ISREG(node->status.st_mode)) return;
    // A baseline, past or to come, must be able to reach the copy. So a small one stays.
    bool is_in_baseline = view->depth && node->index < view->baselines[view->depth - 1].nodes.count;
    if (is_in_baseline || rtk_file_node_status(node).st_size < WORTH_FREEING) return;
    node->lost_copy = unlink(node->copy) == 0;
}

void rtk_view_truncate(rtk_view *view, size_t node_count, size_t key_count) {
    if (view->keys.count > key_count) view->keys.count = key_count;
    rtk_index_truncate(&view->key_index, key_count);
    while (view->nodes.count > node_count) {
        rtk_file_node *node = view->nodes.items[--view->nodes.count];
        if (node->copy && !node->lost_copy) remove(node->copy);
        free(node->entries.items);
    }
}
