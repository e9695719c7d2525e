// files.c: follows a play as it looks for, opens and makes files, and puts on the tape what a
// replay would otherwise find changed.
#include "subject/play/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/random.h"
#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/model/entropy.h"
#include "subject/play/file_status.h"
#include "subject/play/known_files.h"
#include "subject/play/places.h"

enum { MOST_ONLY_READ = 200, RANDOM_BYTES = 1 << 20 };

static rtk_map open_files; // By rtk_file_identity.

void rtk_files_translate(rtk_file_call *call, char *room) {
    call->seen = call->path;
    call->path = rtk_real_path(call->path, room);
}

static void see(rtk_file *it, const rtk_file_call *call) {
    if (it->was_changed || rtk_file_is_the_players(it->name)) rtk_original_keep(&it->first);
    if (!it->was_seen && !it->was_changed && call->use == RTK_FILE_LOOK && *it->name != '/')
        rtk_file_report(RTK_ASSET_PRESENCE, it->name, it->first.form != RTK_FORM_ABSENT);
    it->was_seen = true;
}

// Whether a play has room for a file of the player's that the game only reads. Outside the folder
// for saved games, one that only its owner may read is more likely a key, such as ~/.Xauthority.
static bool has_room_for(const rtk_file *it) {
    static size_t count, size;
    if (it->is_private && !rtk_path_is_inside(it->name, "~/.local/share")) return false;
    if (count == MOST_ONLY_READ || size + it->first.size > RTK_LARGEST_SAVE) return false;
    count++;
    size += it->first.size;
    return true;
}

static void hash(rtk_file *it, const rtk_file_call *call) {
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
static void prepare_read(rtk_file *it, const rtk_file_call *call) {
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

static const char *random_file(char *stand_in) {
    static int latest;
    rtk_random stream = {rtk_entropy_draw(rtk_self, 0)};
    uint64_t *words = rtk_take(RANDOM_BYTES);
    for (size_t i = 0; i < RANDOM_BYTES / sizeof *words; i++) words[i] = rtk_random_next(&stream);
    rtk_copy_replace(&latest, rtk_copy_of((rtk_contents){(const char *)words, RANDOM_BYTES}));
    rtk_give(words, RANDOM_BYTES);
    return rtk_copy_path(latest, stand_in);
}

// The errno that the player's game got for this change, or 0. Negative if it made no such change.
static int recorded_error(const rtk_file *it) {
    rtk_source *source = rtk_file_source("change", it->name);
    rtk_tape_turn(source);
    int error = -1;
    rtk_entry_copy(rtk_tape_state(source), &error, sizeof error);
    // A rebuilt game may have learnt to make the folder first.
    const rtk_file *folder = rtk_file_folder(it);
    return error == ENOENT && folder && folder->was_made ? -1 : error;
}

static void note_error(const rtk_file *it, int error) {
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

static bool prepare_change(rtk_file *it, const rtk_file_call *call) {
    rtk_file_change(it, call, false);
    int error = recorded_error(it);
    if (error > 0) {
        errno = error;
        return false;
    }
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

bool rtk_files_enter(rtk_file_call *call, char *room) {
    rtk_files_translate(call, room);
    if (rtk_files_are_followed() && call->use == RTK_FILE_READ && call->path &&
        (!strcmp(call->path, "/dev/urandom") || !strcmp(call->path, "/dev/random")))
        call->path = random_file(call->stand_in);
    rtk_file *it = call->file = rtk_file_meet(call);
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
    rtk_file *it = call->file;
    if (!it) return;
    rtk_file_names_note_open(call->folder, call->seen, descriptor);
    *rtk_map_at(&open_files, rtk_file_identity(descriptor)) = (uintptr_t)it;
    if (call->use & RTK_FILE_READ && it->holds) rtk_original_watch(it->holds, descriptor);
}

rtk_file *rtk_files_find(int descriptor) {
    uint64_t identity = rtk_files_are_followed() ? rtk_file_identity(descriptor) : 0;
    return identity ? (rtk_file *)rtk_map_get(&open_files, identity) : NULL;
}

void rtk_files_describe(rtk_file *it, bool is_link, struct stat *status) {
    if (!it) return;
    it->was_described = true;
    bool has_own_size = it->copy || it->was_opened || it->was_changed ||
                        rtk_tape_peek(rtk_file_source("opened", it->name));
    rtk_file_status_replay(it->name, is_link, has_own_size, status);
}

void rtk_files_cut(rtk_file *it, size_t size) {
    if (it && it->holds) rtk_original_cut(it->holds, size);
}

// A replay really makes it, since a file that the game only writes may go there.
bool rtk_files_make_folder(rtk_file_call *call, unsigned mode, int *error) {
    rtk_file *it = rtk_file_meet(call);
    if (!it) return false;
    rtk_file_change(it, call, true);
    int recorded = recorded_error(it);
    *error =
        recorded > 0 ? recorded : (int)-RTK_SYSCALL(SYS_mkdirat, call->folder, call->path, mode);
    note_error(it, *error);
    if (recorded == 0) *error = 0;
    it->was_made |= *error == 0 || *error == EEXIST;
    it->is_folder |= *error == 0;
    if (*error == 0) rtk_copy_replace(&it->copy, 0);
    return true;
}

bool rtk_files_folder_is_kept(const char *name) {
    return rtk_file_named(name)->first.is_kept;
}
