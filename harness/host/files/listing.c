// listing.c: a descriptor's offset is the position of the last entry that it gave. A real entry has
// the kernel's own position, and keeps it when it is removed; added ones follow, and keep theirs
// too. So a listing that the kernel began goes on rightly, whatever the program deletes meanwhile.
#include "host/files/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "host/files/walk.h"

// Every file system lets a folder seek this far, and none is likely to use the numbers itself.
enum { FIRST_ADDED_POSITION = 0x52544b00, LARGEST_ANSWER = 1 << 16 };

typedef struct item {
    const char *name;
    ino_t inode; // 0: it was removed.
    off_t position;
    unsigned char type;
} item;

typedef struct listing {
    RTK_ARRAY(item) items;
    size_t real_count;
    rtk_arena arena;
} listing;

static item item_for(const char *name, const rtk_file_node *node, off_t position) {
    if (!node) return (item){name, 0, position, DT_UNKNOWN};
    return (item){name, node->status.st_ino, position, IFTODT(node->status.st_mode)};
}

// Sets a flag in `is_listed` for each of the folder's changed entries that has a real one's place.
static bool add_real(const rtk_file_node *folder, listing *out, bool *is_listed) {
    DIR *real = opendir(folder->real);
    if (!real) return false;
    for (const struct dirent *entry; (entry = readdir(real)) != NULL;) {
        const char *name = rtk_arena_copy(&out->arena, entry->d_name, strlen(entry->d_name));
        const rtk_folder_entry *changed = rtk_file_node_entry(folder, name);
        if (changed) is_listed[changed - folder->entries.items] = true;
        RTK_PUSH(&out->items, changed ? item_for(name, changed->node, entry->d_off)
                                      : (item){name, entry->d_ino, entry->d_off, entry->d_type});
    }
    closedir(real);
    return true;
}

// Whatever this returns, the caller frees `out`.
static long list(rtk_trapped_call *call, const rtk_file_node *folder, listing *out) {
    *out = (listing){0};
    bool *is_listed = rtk_alloc(folder->entries.count + 1);
    bool ok = !folder->real || add_real(folder, out, is_listed);
    if (!folder->real) {
        RTK_PUSH(&out->items, item_for(".", folder, 1));
        RTK_PUSH(&out->items, item_for("..", folder->parent, 2));
    }
    out->real_count = out->items.count;
    for (size_t i = 0; i < folder->entries.count; i++) {
        const rtk_folder_entry *entry = &folder->entries.items[i];
        if (!is_listed[i])
            RTK_PUSH(&out->items,
                     item_for(entry->name, entry->node, FIRST_ADDED_POSITION + (off_t)i));
    }
    free(is_listed);
    return ok ? 0 : rtk_refuse_change(call, "retake can't list the real folder");
}

static void free_listing(listing *it) {
    free(it->items.items);
    rtk_arena_free(&it->arena);
}

long rtk_check_empty(rtk_trapped_call *call, rtk_file_node *folder) {
    listing it;
    long error = list(call, folder, &it);
    for (size_t i = 0; i < it.items.count && !error; i++) {
        const item *at = &it.items.items[i];
        if (at->inode && strcmp(at->name, ".") != 0 && strcmp(at->name, "..") != 0)
            error = -ENOTEMPTY;
    }
    free_listing(&it);
    return error;
}

static size_t first_after(const listing *it, off_t position) {
    if (position == 0) return 0;
    for (size_t i = it->items.count; i-- > 0;)
        if (it->items.items[i].position == position) return i + 1;
    return it->real_count; // Some file systems have a position of their own for the end.
}

// Returns the size of what fits, and moves the position past it.
static long pack(const listing *it, off_t *position, char *out, size_t room) {
    size_t size = 0;
    for (size_t i = first_after(it, *position); i < it->items.count; i++) {
        const item *at = &it->items.items[i];
        if (!at->inode) continue;
        size_t name_size = strlen(at->name) + 1, head_size = offsetof(struct dirent64, d_name);
        size_t length = (head_size + name_size + 7) / 8 * 8;
        if (size + length > room) return size ? (long)size : -EINVAL;
        struct dirent64 head = {at->inode, at->position, (unsigned short)length, at->type, ""};
        memcpy(out + size, &head, head_size);
        memcpy(out + size + head_size, at->name, name_size);
        size += length;
        *position = at->position;
    }
    return (long)size;
}

long rtk_serve_getdents(rtk_trapped_call *call) {
    rtk_path_end end;
    long error = rtk_walk_to_change(call, 0, &end);
    if (error) return error;
    rtk_file_node *folder = end.node;
    if (!S_ISDIR(folder->status.st_mode)) return -ENOTDIR;
    if (folder->status.st_nlink == 0) return -ENOENT;
    if (!folder->entries.count && !folder->copy) return RTK_LEAVE_TO_KERNEL;
    int descriptor = call->paths[0].folder;
    rtk_descriptor_state state = rtk_descriptor_state_of(call->caller.thread, descriptor);
    if (state.flags < 0 || state.flags & O_PATH) return -EBADF;

    size_t room = (unsigned)call->values[1];
    if (room > LARGEST_ANSWER) room = LARGEST_ANSWER;
    char *bytes = rtk_alloc(room + 1);
    listing it;
    long size = list(call, folder, &it);
    if (size == 0) size = pack(&it, &state.offset, bytes, room);
    if (size > 0) error = rtk_caller_write(&call->caller, call->values[0], bytes, (size_t)size);
    free(bytes);
    free_listing(&it);
    if (size <= 0 || error) return error ? error : size;

    // Containers often forbid borrowing a descriptor. A new one at the right offset does as well,
    // except that it shares neither its offset nor its lock with the old one.
    long own = rtk_caller_borrow(&call->caller, descriptor);
    if (own >= 0) {
        error = lseek((int)own, state.offset, SEEK_SET) < 0 ? -errno : 0;
        close((int)own);
    } else {
        error = rtk_caller_reopen(&call->caller, descriptor, rtk_file_node_backing(folder), state);
    }
    return error < 0 && error != -ENOENT
               ? rtk_refuse_change(call, "retake can't seek in the folder")
               : size;
}
