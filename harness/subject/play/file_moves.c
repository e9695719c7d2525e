// file_moves.c: a play's removals and renames. A replay makes them among its copies in memory.
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "subject/base/format.h"
#include "subject/play/known_files.h"

// Why this removal or rename failed for the player, or 0. Whether a file is there needs no tape.
static int recorded_refusal(rtk_source *source) {
    int error = 0;
    rtk_tape_turn(source);
    rtk_entry_copy(rtk_tape_state(source), &error, sizeof error);
    return error == ENOENT ? 0 : error;
}

bool rtk_files_remove(rtk_file_call *call, int flags, int *error) {
    rtk_file *it = rtk_file_meet(call);
    if (!it) return false;
    call->use = RTK_FILE_EMPTY;
    rtk_file_change(it, call, true);
    rtk_source *source = rtk_file_source("removal", it->name);
    if ((*error = recorded_refusal(source))) return true;
    if (it->copy || (!rtk_run.is_live && it->first.is_kept && it->is_folder)) {
        *error = it->copy == RTK_NO_FILE ? ENOENT : 0;
        // Out of the way of a folder that the game may rename to this.
        if (it->is_folder) RTK_SYSCALL(SYS_unlinkat, call->folder, call->path, AT_REMOVEDIR);
        rtk_copy_replace(&it->copy, RTK_NO_FILE);
    } else {
        *error = (int)-RTK_SYSCALL(SYS_unlinkat, call->folder, call->path, flags);
    }
    rtk_tape_note(source, error, sizeof *error);
    if (*error) return true;
    it->holds = NULL;
    it->is_folder = false;
    return true;
}

// Gives `target` all that `source` has, and leaves nothing at `source`.
static void hand_over(rtk_file *source, rtk_file *target) {
    if (!target->was_met) {
        int unused = rtk_original_restore(&target->first);
        rtk_copy_replace(&unused, 0);
    }
    target->was_met = target->was_changed = source->was_changed = true;
    rtk_copy_replace(&target->copy, source->copy);
    target->writer = source->writer;
    target->holds = source->holds;
    target->is_folder = source->is_folder;
    source->copy = source->copy ? RTK_NO_FILE : 0;
    source->holds = NULL;
    source->is_folder = false;
}

// A file inside that the game hasn't met yet will be met under its new name.
static void move_contents(const rtk_file *source, const rtk_file *target) {
    for (rtk_file *it = rtk_file_newest(); it; it = it->older) {
        size_t length = strlen(source->name);
        if (!it->was_met || strncmp(it->name, source->name, length) != 0 || it->name[length] != '/')
            continue;
        char name[RTK_FILE_NAME_SIZE];
        rtk_format(name, sizeof name, "%s%s", target->name, it->name + length);
        hand_over(it, rtk_file_named(name));
    }
}

static int rename_really(const rtk_file_call *from, const rtk_file_call *to) {
    return (int)-RTK_SYSCALL(SYS_renameat2, from->folder, from->path, to->folder, to->path, 0);
}

// Returns an errno, or 0.
static int move(rtk_file *source, const rtk_file_call *from, const rtk_file *target,
                const rtk_file_call *to) {
    if (source->copy) return source->copy == RTK_NO_FILE ? ENOENT : 0;
    if (rtk_run.is_live || (!source->is_folder && !target->copy)) return rename_really(from, to);
    if (source->is_folder) {
        // This machine may have a folder of its own in the way, which the player didn't.
        if (rename_really(from, to) != 0) rtk_file_make_folders(to);
        return 0;
    }
    int copy = rtk_copy_of_path(from->folder, from->path);
    if (copy == RTK_NO_FILE) return ENOENT;
    source->copy = copy;
    return 0;
}

bool rtk_files_rename(rtk_file_call *from, rtk_file_call *to, int *error) {
    rtk_file *source = rtk_file_meet(from), *target = rtk_file_meet(to);
    if (!source || !target || source == target) return false;
    to->use = RTK_FILE_EMPTY;
    rtk_file_change(source, from, true);
    rtk_file_change(target, to, true);
    rtk_source *renames = rtk_file_source("rename", source->name);
    *error = recorded_refusal(renames);
    if (!*error) *error = move(source, from, target, to);
    rtk_tape_note(renames, error, sizeof *error);
    if (*error) return true;
    if (source->is_folder) move_contents(source, target);
    hand_over(source, target);
    if (!rtk_run.is_live && source->first.is_kept) source->copy = RTK_NO_FILE;
    return true;
}
