// files.c: keeps what a play has done with each file, and puts on the tape what a replay would
// otherwise find changed.
#include "subject/intercept/files.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject/core/digest.h"
#include "subject/core/format.h"
#include "subject/core/map.h"
#include "subject/core/memory.h"
#include "subject/play/file_status.h"
#include "subject/play/originals.h"
#include "subject/play/places.h"

enum { MOST_ONLY_READ = 200, RANDOM_BYTES = 1 << 20 };

typedef struct rtk_file {
    char name[RTK_FILE_NAME_SIZE];
    rtk_original first;  // What had this name when the play began.
    rtk_original *holds; // Whose bytes have it now, since a rename moves them. May be NULL.
    bool was_met, was_seen, was_described, was_opened, was_hashed, was_changed, was_made;
    bool is_private; // Only its owner may read it.
    int copy;        // 0: the real file serves.
    long writer;     // The process that last changed the copy.
} file;

static rtk_map open_files; // By rtk_file_identity.

static file *file_named(const char *name) {
    static rtk_map files;
    uint64_t *known = rtk_map_at(&files, rtk_digest(0, name, strlen(name)));
    if (*known) return (file *)*known;
    file *it = rtk_take(sizeof *it);
    *known = (uintptr_t)it;
    rtk_format(it->name, sizeof it->name, "%s", name);
    it->first.name = it->name;
    return it;
}

// NULL at the top.
static file *folder_of(const file *it) {
    char name[sizeof it->name];
    memcpy(name, it->name, sizeof name);
    return rtk_file_name_go_up(name) ? file_named(name) : NULL;
}

static void make_folders(const rtk_file_call *call) {
    char path[PATH_MAX];
    rtk_format(path, sizeof path, "%s/", call->path);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        RTK_SYSCALL(SYS_mkdirat, call->folder, path, 0777);
    }
}

static void restore(file *it, const rtk_file_call *call) {
    it->copy = rtk_original_restore(&it->first);
    it->writer = RTK_SYSCALL(SYS_getpid);
    if (!it->first.is_kept) return;
    if (it->first.form == RTK_FORM_FOLDER) make_folders(call);
    if (it->first.form == RTK_FORM_LEFT_OUT) it->copy = rtk_copy_of_path(call->folder, call->path);
}

void rtk_files_translate(rtk_file_call *call, char room[PATH_MAX]) {
    call->seen = call->path;
    call->path = rtk_real_path(call->path, room);
}

// NULL for what is no ordinary file.
static file *meet(rtk_file_call *call) {
    char name[RTK_FILE_NAME_SIZE];
    if (!rtk_files_are_followed() || !rtk_file_name(call->folder, call->seen, name)) return NULL;
    rtk_file_reads_look();
    file *it = file_named(name);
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
    return it;
}

static void see(file *it, const rtk_file_call *call) {
    if (it->was_changed || rtk_file_is_the_players(it->name)) rtk_original_keep(&it->first);
    if (!it->was_seen && !it->was_changed && call->use == RTK_FILE_LOOK && *it->name != '/')
        rtk_file_report(RTK_ASSET_PRESENCE, it->name, it->first.form != RTK_FORM_ABSENT);
    it->was_seen = true;
}

// Whether a play has room for a file of the player's that the game only reads. Outside the folder
// for saved games, one that only its owner may read is more likely a key, such as ~/.Xauthority.
static bool has_room_for(const file *it) {
    static size_t count, size;
    if (it->is_private && !rtk_path_is_inside(it->name, "~/.local/share")) return false;
    if (count == MOST_ONLY_READ || size + it->first.size > RTK_LARGEST_SAVE) return false;
    count++;
    size += it->first.size;
    return true;
}

static void hash(file *it, const rtk_file_call *call) {
    if (it->was_hashed || it->was_changed || rtk_run.request->mode != RTK_MODE_ONCE) return;
    it->was_hashed = true;
    char stand_in[RTK_STAND_IN_SIZE];
    rtk_contents now =
        rtk_contents_map(call->folder, it->copy ? rtk_copy_path(it->copy, stand_in) : call->path);
    rtk_file_report(RTK_ASSET_CONTENTS, it->name,
                    now.bytes ? rtk_digest(0, now.bytes, now.size) : 0);
    rtk_contents_unmap(now);
}

// The game is about to open the file in a way that lets it read. What the play can't hold is
// hashed.
static void prepare_read(file *it, const rtk_file_call *call) {
    rtk_original *original = it->holds;
    if (!it->was_opened && it->was_described)
        rtk_tape_add(rtk_file_source("opened", it->name), NULL, 0);
    it->was_opened = true;
    if (!original) return;
    bool lacks_bytes = original->form == RTK_FORM_SIZE && original->size && !original->waiting;
    if (rtk_run.is_live && original->is_kept && lacks_bytes && !it->was_hashed &&
        (it->was_changed || has_room_for(it)))
        rtk_original_save_bytes(original, call->folder, call->path);
    bool is_left_out = original->form == RTK_FORM_LEFT_OUT ||
                       (rtk_run.is_live && lacks_bytes && !original->waiting);
    if (!original->is_kept || is_left_out) hash(it, call);
}

// It must come before the file's first bytes are lost. The folders round a file change with it.
static void change(file *it, const rtk_file_call *call, bool must_keep) {
    // One that is only added to or written anew, such as a log, is kept only once the game sees it.
    bool overwrites = !(call->use & (RTK_FILE_EMPTY | RTK_FILE_CREATE));
    if (must_keep || overwrites || it->was_seen || rtk_file_is_the_players(it->name))
        rtk_original_keep(&it->first);
    rtk_original *original = it->holds;
    if (original && (original->was_read || original->watch.number || call->use & RTK_FILE_READ))
        rtk_original_save_bytes(original, call->folder, call->path);
    if (it->was_changed) return;
    it->was_changed = true;
    while ((it = folder_of(it))) {
        if (it->was_seen) rtk_original_keep(&it->first);
        it->was_changed = true;
    }
}

static const char *random_file(char *stand_in) {
    static int latest;
    rtk_random stream = {rtk_draw(rtk_self, 0)};
    uint64_t *words = rtk_take(RANDOM_BYTES);
    for (size_t i = 0; i < RANDOM_BYTES / sizeof *words; i++) words[i] = rtk_random_next(&stream);
    rtk_copy_replace(&latest, rtk_copy_of((rtk_contents){(const char *)words, RANDOM_BYTES}));
    rtk_give(words, RANDOM_BYTES);
    return rtk_copy_path(latest, stand_in);
}

// The errno that the player's game got for this change, or 0. Negative if it made no such change.
static int recorded_error(const file *it) {
    rtk_source *source = rtk_file_source("change", it->name);
    rtk_tape_turn(source);
    int error = -1;
    rtk_entry_copy(rtk_tape_state(source), &error, sizeof error);
    // A rebuilt game may have learnt to make the folder first.
    const file *folder = folder_of(it);
    return error == ENOENT && folder && folder->was_made ? -1 : error;
}

static void note_error(const file *it, int error) {
    rtk_tape_note(rtk_file_source("change", it->name), &error, sizeof error);
}

static bool can_be_written(const rtk_file_call *call) {
    long status = RTK_SYSCALL(SYS_faccessat, call->folder, call->path, W_OK);
    if (status != -ENOENT) return status == 0;
    char path[PATH_MAX];
    rtk_format(path, sizeof path, "%s%s", *call->path == '/' ? "" : "./", call->path);
    strrchr(path, '/')[1] = '\0';
    return RTK_SYSCALL(SYS_faccessat, call->folder, path, W_OK) == 0;
}

static bool prepare_change(file *it, const rtk_file_call *call) {
    change(it, call, false);
    int error = recorded_error(it);
    if (error > 0) return !rtk_fail_with(error);
    if (error == 0 && !it->copy && !can_be_written(call)) it->copy = RTK_NO_FILE;
    char stand_in[RTK_STAND_IN_SIZE];
    long process = RTK_SYSCALL(SYS_getpid);
    // Forks of a run share a copy, so each makes its own to change.
    if (it->copy > 0 && it->writer != process)
        rtk_copy_replace(&it->copy, rtk_copy_of_path(AT_FDCWD, rtk_copy_path(it->copy, stand_in)));
    else if (it->copy == RTK_NO_FILE && (call->use & RTK_FILE_CREATE))
        it->copy = rtk_copy_of((rtk_contents){"", 0});
    it->writer = process;
    return true;
}

bool rtk_files_enter(rtk_file_call *call, char room[PATH_MAX]) {
    rtk_files_translate(call, room);
    if (rtk_files_are_followed() && call->use == RTK_FILE_READ && call->path &&
        (!strcmp(call->path, "/dev/urandom") || !strcmp(call->path, "/dev/random")))
        call->path = random_file(call->stand_in);
    file *it = call->file = meet(call);
    if (!it) return true;
    if (call->use & RTK_FILE_EMPTY) call->use &= ~(unsigned)RTK_FILE_READ;
    if (call->use & RTK_FILE_READ || call->use == RTK_FILE_LOOK) see(it, call);
    if (call->use & RTK_FILE_READ) prepare_read(it, call);
    if ((call->use & RTK_FILE_CHANGE) && !prepare_change(it, call)) return false;
    if (it->copy) call->path = rtk_copy_path(it->copy, call->stand_in);
    return true;
}

void rtk_files_leave(const rtk_file_call *call, bool has_failed) {
    if (!call->file || !(call->use & RTK_FILE_CHANGE)) return;
    note_error(call->file, has_failed ? errno : 0);
    if (!has_failed && call->use & RTK_FILE_EMPTY) rtk_files_cut(call->file, 0);
}

void rtk_files_opened(const rtk_file_call *call, int descriptor) {
    file *it = call->file;
    if (!it) return;
    rtk_file_names_note_open(call->folder, call->seen, descriptor);
    *rtk_map_at(&open_files, rtk_file_identity(descriptor)) = (uintptr_t)it;
    if (call->use & RTK_FILE_READ && it->holds) rtk_original_watch(it->holds, descriptor);
}

file *rtk_files_find(int descriptor) {
    uint64_t identity = rtk_files_are_followed() ? rtk_file_identity(descriptor) : 0;
    return identity ? (file *)rtk_map_get(&open_files, identity) : NULL;
}

void rtk_files_describe(file *it, bool is_link, struct stat *status) {
    if (!it) return;
    it->was_described = true;
    bool has_own_size = it->copy || it->was_opened || it->was_changed ||
                        rtk_tape_peek(rtk_file_source("opened", it->name));
    rtk_file_status_replay(it->name, is_link, has_own_size, status);
}

void rtk_files_cut(file *it, size_t size) {
    if (it && it->holds) rtk_original_cut(it->holds, size);
}

bool rtk_files_remove(rtk_file_call *call, int *error) {
    file *it = meet(call);
    if (!it) return false;
    call->use = RTK_FILE_EMPTY;
    change(it, call, true);
    it->holds = NULL;
    bool is_kept_folder = !rtk_run.is_live && it->first.is_kept && !it->copy;
    if (!it->copy && !is_kept_folder) return false;
    *error = it->copy == RTK_NO_FILE ? ENOENT : 0;
    rtk_copy_replace(&it->copy, RTK_NO_FILE);
    return true;
}

bool rtk_files_rename(rtk_file_call *from, rtk_file_call *to, int *error) {
    file *source = meet(from), *target = meet(to);
    if (!source || !target || source == target) return false;
    if (source->first.form == RTK_FORM_FOLDER || source->was_made) return false;
    to->use = RTK_FILE_EMPTY;
    change(source, from, true);
    change(target, to, true);
    bool is_there = source->copy ? source->copy != RTK_NO_FILE
                                 : RTK_SYSCALL(SYS_faccessat, from->folder, from->path, F_OK) == 0;
    if (is_there) {
        target->holds = source->holds;
        source->holds = NULL;
    }
    if (!source->copy && !target->copy) return false;
    int copy = source->copy ? source->copy : rtk_copy_of_path(from->folder, from->path);
    *error = copy == RTK_NO_FILE ? ENOENT : 0;
    if (*error) return true;
    rtk_copy_replace(&target->copy, copy);
    target->writer = source->writer;
    if (source->copy)
        source->copy = RTK_NO_FILE;
    else
        RTK_SYSCALL(SYS_unlinkat, from->folder, from->path);
    return true;
}

// A replay really makes it, since a file that the game only writes may go there.
bool rtk_files_make_folder(rtk_file_call *call, unsigned mode, int *error) {
    file *it = meet(call);
    if (!it) return false;
    change(it, call, true);
    int recorded = recorded_error(it);
    *error =
        recorded > 0 ? recorded : (int)-RTK_SYSCALL(SYS_mkdirat, call->folder, call->path, mode);
    note_error(it, *error);
    if (recorded == 0) *error = 0;
    it->was_made |= *error == 0 || *error == EEXIST;
    if (*error == 0) rtk_copy_replace(&it->copy, 0);
    return true;
}

bool rtk_files_folder_is_kept(const char *name) {
    return file_named(name)->first.is_kept;
}
