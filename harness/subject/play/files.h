// files.h: the files of a play. One that the game only reads is an asset, and is hashed. One that
// it both sees and changes, or that lies among the player's own, is kept: the tape says how it was
// (play/originals.h), and a replay uses a copy in memory.
#ifndef RTK_PLAY_FILES_H
#define RTK_PLAY_FILES_H

#include <sys/stat.h>

#include "subject/base/system.h"
#include "subject/play/file_copies.h"
#include "subject/play/file_names.h"
#include "subject/run/run.h"

typedef enum rtk_file_use {
    RTK_FILE_LOOK = 0, // Only to see whether it is there.
    RTK_FILE_READ = 1,
    RTK_FILE_CHANGE = 2,
    RTK_FILE_CREATE = 4,
    RTK_FILE_EMPTY = 8,
} rtk_file_use;

// A path as openat takes it, and a set of the above.
typedef struct rtk_file_call {
    int folder;
    const char *path;
    unsigned use;
    struct rtk_file *file;
    const char *seen; // What `path` was, before it was translated.
    char stand_in[RTK_STAND_IN_SIZE];
} rtk_file_call;

static inline bool rtk_files_are_followed(void) {
    return rtk_self && rtk_run.is_play;
}

// Before the real call, in any program. It points `path` at what the kernel is to get, which may be
// in `room` or `stand_in`. False, with errno set, if the call is to fail as it did for the player.
bool rtk_files_enter(rtk_file_call *call, char *room);
// After the real call, with its errno.
void rtk_files_leave(const rtk_file_call *call, bool has_failed);
// After that, if the call has opened the file.
void rtk_files_opened(const rtk_file_call *call, int descriptor);

// Declares `call` and `result`, which is what `real` does with `call.path`, or else `failure`.
#define RTK_FOLLOW(in, at, how, failure, real)                         \
    rtk_file_call call = {.folder = (in), .path = (at), .use = (how)}; \
    if (!rtk_files_enter(&call, RTK_PATH_ROOM)) return failure;        \
    __typeof__(real) result = real;                                    \
    rtk_files_leave(&call, result == (failure))

#define RTK_FOLLOWED(...)    \
    RTK_FOLLOW(__VA_ARGS__); \
    return result

#define RTK_ALIAS(name) __attribute__((alias(#name)))

// Drops the `unwanted` flags if the call goes to a copy in memory. The path of a copy is a link
// that exists already, so flags such as O_NOFOLLOW and O_EXCL would make the call fail.
static inline int rtk_files_without(const rtk_file_call *call, int flags, int unwanted) {
    return call->path == call->stand_in ? flags & ~unwanted : flags;
}

// The file that the game has open on this descriptor, or NULL if the play doesn't follow that file.
// The next two functions do nothing for NULL.
struct rtk_file *rtk_files_find(int descriptor);
// Puts in what the player's `stat` said. `is_link`: the call follows no last link.
void rtk_files_describe(struct rtk_file *it, bool is_link, struct stat *status);
// The game has cut the file down to this size.
void rtk_files_cut(struct rtk_file *it, size_t size);

// Each is false if the real call is still to be made. Otherwise it sets `error`, to 0 or an errno.
// Their paths have been through rtk_files_translate.
void rtk_files_translate(rtk_file_call *call, char *room);
bool rtk_files_remove(rtk_file_call *call, int flags, int *error);
bool rtk_files_rename(rtk_file_call *from, rtk_file_call *to, int *error);
bool rtk_files_make_folder(rtk_file_call *call, unsigned mode, int *error);

// Whether the tape says what the folder of this name holds, since the game changes that.
bool rtk_files_folder_is_kept(const char *name);

#endif
