// known_files.c: decides which files are kept, before their first bytes can be lost.
#include "subject/play/known_files.h"

#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"

static rtk_file *newest;

rtk_file *rtk_file_named(const char *name) {
    static rtk_map files;
    uint64_t *known = rtk_map_at(&files, rtk_digest(0, name, strlen(name)));
    if (*known) return (rtk_file *)*known;
    rtk_file *it = rtk_take(sizeof *it);
    *known = (uintptr_t)it;
    rtk_format(it->name, sizeof it->name, "%s", name);
    it->first.name = it->name;
    it->older = newest;
    return newest = it;
}

rtk_file *rtk_file_newest(void) {
    return newest;
}

rtk_file *rtk_file_folder(const rtk_file *it) {
    char name[sizeof it->name];
    memcpy(name, it->name, sizeof name);
    return rtk_file_name_go_up(name) ? rtk_file_named(name) : NULL;
}

void rtk_file_make_folders(const rtk_file_call *call) {
    char path[PATH_MAX];
    rtk_format(path, sizeof path, "%s/", call->path);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        RTK_SYSCALL(SYS_mkdirat, call->folder, path, 0777);
    }
}

static void restore(rtk_file *it, const rtk_file_call *call) {
    it->copy = rtk_original_restore(&it->first);
    it->writer = RTK_SYSCALL(SYS_getpid);
    if (!it->first.is_kept) return;
    if (it->first.form == RTK_FORM_FOLDER) rtk_file_make_folders(call);
    if (it->first.form == RTK_FORM_LEFT_OUT) it->copy = rtk_copy_of_path(call->folder, call->path);
}

rtk_file *rtk_file_meet(const rtk_file_call *call) {
    char name[RTK_FILE_NAME_SIZE];
    if (!rtk_files_are_followed() || !rtk_file_name(call->folder, call->seen, name)) return NULL;
    rtk_file_reads_look();
    rtk_file *it = rtk_file_named(name);
    if (it->was_met) return it;
    struct stat status = {0};
    RTK_SYSCALL(SYS_newfstatat, call->folder, call->path, &status);
    if (status.st_mode && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return NULL;
    it->was_met = true;
    it->is_private = !(status.st_mode & (S_IRGRP | S_IROTH));
    it->first.form = !status.st_mode           ? RTK_FORM_ABSENT
                     : S_ISDIR(status.st_mode) ? RTK_FORM_FOLDER
                                               : RTK_FORM_SIZE;
    it->first.size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    it->holds = &it->first;
    restore(it, call);
    it->is_folder = it->first.form == RTK_FORM_FOLDER;
    return it;
}

void rtk_file_change(rtk_file *it, const rtk_file_call *call, bool must_keep) {
    // One that is only added to or written anew, such as a log, is kept only once the game sees it.
    bool overwrites = !(call->use & (RTK_FILE_EMPTY | RTK_FILE_CREATE));
    if (must_keep || overwrites || it->was_seen || rtk_file_is_the_players(it->name))
        rtk_original_keep(&it->first);
    rtk_original *original = it->holds;
    if (original && (original->was_read || original->watch.number || call->use & RTK_FILE_READ))
        rtk_original_save_bytes(original, call->folder, call->path);
    if (it->was_changed) return;
    it->was_changed = true;
    while ((it = rtk_file_folder(it))) {
        if (it->was_seen) rtk_original_keep(&it->first);
        it->was_changed = true;
    }
}
