// baseline.c: a copy's bytes are put back in place, so descriptors and mappings that the subject
// had at the baseline stay valid. The subject restores their offsets itself.
#include "host/files/baseline.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Gives `to` entries of its own.
static void assign(rtk_file_node *to, const rtk_file_node *from) {
    *to = *from;
    memset(&to->entries, 0, sizeof to->entries);
    for (size_t i = 0; i < from->entries.count; i++) RTK_PUSH(&to->entries, from->entries.items[i]);
}

// The snapshot goes, but the view stays as it is.
static void drop_latest(rtk_view *view) {
    rtk_snapshot *it = &view->baselines[--view->depth];
    for (size_t i = 0; i < it->nodes.count; i++) {
        if (it->nodes.items[i].bytes) remove(it->nodes.items[i].bytes);
        free(it->nodes.items[i].node.entries.items);
    }
    free(it->nodes.items);
    free(it->working_folders.items);
    *it = (rtk_snapshot){0};
    // The flag was relative to the baseline that has just been dropped.
    for (size_t i = 0; i < view->nodes.count; i++) view->nodes.items[i]->may_be_written = true;
}

// The kernel grants a read lease only if no descriptor or mapping can write to the file.
static bool may_be_open_for_writing(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return true;
    bool leased = fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
    if (leased) fcntl(descriptor, F_SETLEASE, F_UNLCK);
    close(descriptor);
    return !leased;
}

static bool keep_bytes(rtk_view *view, rtk_file_node *node, rtk_kept_node *kept) {
    node->may_be_written = false;
    bool is_regular = S_ISREG(node->status.st_mode);
    if (!node->copy || node->lost_copy || (!is_regular && !S_ISDIR(node->status.st_mode)))
        return true;
    node->may_be_written = is_regular && may_be_open_for_writing(node->copy);
    kept->bytes = rtk_scratch_name(&view->scratch, &view->arenas[view->depth]);
    if (!kept->bytes || stat(node->copy, &kept->copy_status) != 0 ||
        !(is_regular ? rtk_copy_bytes(node->copy, kept->bytes) : mkdir(kept->bytes, S_IRWXU) == 0))
        return false;
    rtk_copy_attributes(node->copy, kept->bytes);
    return true;
}

bool rtk_baseline_keep(rtk_view *view, rtk_baseline which) {
    assert(which <= view->depth && which < RTK_BASELINES);
    while (view->depth > which) drop_latest(view);
    rtk_snapshot *it = &view->baselines[which];
    *it = (rtk_snapshot){.key_count = view->keys.count, .made = view->made};
    it->differs = view->differs;
    bool ok = true;
    for (size_t i = 0; i < view->nodes.count; i++) {
        rtk_file_node *node = view->nodes.items[i];
        rtk_kept_node kept = {0};
        ok = ok && keep_bytes(view, node, &kept);
        it->has_open_copies |= node->may_be_written;
        assign(&kept.node, node);
        RTK_PUSH(&it->nodes, kept);
    }
    for (size_t i = 0; i < view->working_folders.count; i++)
        RTK_PUSH(&it->working_folders, view->working_folders.items[i]);
    view->depth++;
    view->needs_rewind = it->has_open_copies;
    return ok;
}

static bool restore(rtk_file_node *node, const rtk_kept_node *kept) {
    bool must_copy = kept->bytes && node->may_be_written;
    if (node->copy && !kept->node.copy) remove(node->copy);
    free(node->entries.items);
    assign(node, &kept->node);
    if (!must_copy) return true;
    assert(node->copy);
    rtk_copy_attributes(kept->bytes, node->copy);
    if (S_ISDIR(node->status.st_mode)) return true;
    const struct timespec times[] = {kept->copy_status.st_atim, kept->copy_status.st_mtim};
    return rtk_copy_bytes(kept->bytes, node->copy) &&
           chmod(node->copy, kept->copy_status.st_mode) == 0 &&
           utimensat(AT_FDCWD, node->copy, times, 0) == 0;
}

bool rtk_baseline_rewind(rtk_view *view, rtk_baseline which) {
    assert(which < view->depth);
    while (view->depth > which + 1) drop_latest(view);
    const rtk_snapshot *it = &view->baselines[which];
    rtk_view_truncate(view, it->nodes.count, it->key_count);
    bool ok = true;
    for (size_t i = 0; i < it->nodes.count; i++)
        ok = restore(view->nodes.items[i], &it->nodes.items[i]) && ok;
    for (size_t depth = view->depth; depth <= RTK_BASELINES; depth++) {
        rtk_arena_free(&view->arenas[depth]);
        view->arenas[depth] = (rtk_arena){0};
    }
    view->working_folders.count = 0;
    for (size_t i = 0; i < it->working_folders.count; i++)
        RTK_PUSH(&view->working_folders, it->working_folders.items[i]);
    view->made = it->made;
    view->differs = it->differs;
    view->needs_rewind = it->has_open_copies;
    return ok;
}

void rtk_view_clear(rtk_view *view) {
    while (view->depth) drop_latest(view);
    rtk_view_truncate(view, 0, 0);
    rtk_scratch_remove(&view->scratch);
    for (size_t depth = 0; depth <= RTK_BASELINES; depth++) rtk_arena_free(&view->arenas[depth]);
    free(view->nodes.items);
    free(view->keys.items);
    rtk_index_free(&view->key_index);
    free(view->working_folders.items);
    memset(view, 0, sizeof *view);
}
