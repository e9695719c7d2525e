// listings.c: the calls that list a folder. A play gives the names in order, since a file system's
// own order differs between machines. It hashes the listing, or tapes it if the game changes it.
#undef _FILE_OFFSET_BITS // Both forms of readdir are defined here.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "subject/abi/libc/paths.h"
#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/play/files.h"
#include "subject/play/pads/pads.h"

_Static_assert(sizeof(struct dirent) == sizeof(struct dirent64), "one function serves both");

// Each entry is a type, a name and a zero byte.
typedef struct listing {
    char *bytes;
    uint32_t size, capacity, at;
    struct dirent entry;
} listing;

static rtk_map listings; // By DIR.

static void append(listing *it, const void *bytes, size_t size) {
    RTK_RESERVE(it->bytes, it->capacity, it->size + size);
    memcpy(it->bytes + it->size, bytes, size);
    it->size += (uint32_t)size;
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void read_all(listing *it, int folder, const char *path) {
    int error = errno;
    rtk_thread *self = rtk_leave_control();
    struct dirent **entries = NULL;
    int count = scandirat(folder, path, &entries, NULL, by_name);
    for (int i = 0; i < count; i++) {
        append(it, &entries[i]->d_type, 1);
        append(it, entries[i]->d_name, strlen(entries[i]->d_name) + 1);
        free(entries[i]);
    }
    free(entries);
    rtk_self = self;
    errno = error;
}

// Hashes only the names, since not every file system gives types.
static uint64_t hash_of(const listing *it) {
    uint64_t hash = 1;
    for (const char *at = it->bytes; at < it->bytes + it->size; at += strlen(at + 1) + 2)
        hash = rtk_digest(hash, at + 1, strlen(at + 1));
    return hash;
}

static void fill(listing *it, int folder, const char *name) {
    read_all(it, folder, ".");
    rtk_source *source = rtk_file_source("listing", name);
    rtk_tape_turn(source);
    rtk_tape_note(source, it->bytes, it->size);
    const rtk_tape_entry *taped = rtk_tape_state(source);
    if (taped && rtk_files_folder_is_kept(name)) {
        it->size = 0;
        append(it, rtk_entry_bytes(taped), taped->size);
    } else if (!rtk_map_get(&listings, (uintptr_t)source)) {
        *rtk_map_at(&listings, (uintptr_t)source) = true;
        rtk_file_report(RTK_ASSET_LISTING, name, hash_of(it));
    }
}

// The machine that replays may have no such folder, so the game holds another.
DIR *rtk_open_folder_of_pads(const char *path) {
    long error = rtk_pads_status(path, &(struct stat){0});
    DIR *folder = error ? NULL : RTK_REAL(opendir)("/");
    if (error) errno = (int)-error;
    if (!folder) return NULL;
    listing *it = rtk_take(sizeof *it);
    *rtk_map_at(&listings, (uintptr_t)folder) = (uintptr_t)it;
    if (rtk_run.is_live) read_all(it, AT_FDCWD, path);
    rtk_source *source = rtk_file_source("pad listing", path);
    rtk_tape_turn(source);
    rtk_tape_note(source, it->bytes, it->size);
    const rtk_tape_entry *taped = rtk_tape_state(source);
    if (taped && taped->size) append(it, rtk_entry_bytes(taped), taped->size);
    return folder;
}

// NULL unless the folder is followed.
static listing *listing_of(DIR *folder) {
    if (!rtk_files_are_followed()) return NULL;
    listing *it = (listing *)rtk_map_get(&listings, (uintptr_t)folder);
    char name[RTK_FILE_NAME_SIZE];
    if (it || !rtk_file_name(dirfd(folder), ".", name)) return it;
    it = rtk_take(sizeof *it);
    *rtk_map_at(&listings, (uintptr_t)folder) = (uintptr_t)it;
    fill(it, dirfd(folder), name);
    return it;
}

static void forget(DIR *folder) {
    listing *it = rtk_self ? (listing *)rtk_map_get(&listings, (uintptr_t)folder) : NULL;
    if (!it) return;
    if (it->bytes) rtk_give(it->bytes, it->capacity);
    rtk_give(it, sizeof *it);
    *rtk_map_at(&listings, (uintptr_t)folder) = 0;
}

// The folder may have been closed before the step, or during it.
static void use_folder(DIR *folder, unsigned use, uintptr_t pc) {
    if (!rtk_self) return;
    rtk_touch(rtk_self, folder, RTK_ATOMIC_READ, pc);
    rtk_shared_files_use(rtk_self, dirfd(folder), use, pc);
    rtk_touch(rtk_self, folder, RTK_ATOMIC_READ, pc);
}

struct dirent *readdir(DIR *folder) {
    use_folder(folder, RTK_USE_LIST, RTK_CALLER);
    listing *it = listing_of(folder);
    if (!it) return RTK_REAL(readdir)(folder);
    if (it->at + 1 >= it->size) return NULL;
    const char *at = it->bytes + it->at;
    it->at += (uint32_t)strnlen(at + 1, it->size - it->at - 1) + 2;
    it->entry = (struct dirent){it->at, it->at, sizeof it->entry, (unsigned char)*at, ""};
    rtk_format(it->entry.d_name, sizeof it->entry.d_name, "%s", at + 1);
    return &it->entry;
}

struct dirent64 *readdir64(DIR *folder) RTK_ALIAS(readdir);

void rewinddir(DIR *folder) {
    use_folder(folder, RTK_WRITES_OFFSET, RTK_CALLER);
    forget(folder);
    RTK_REAL(rewinddir)(folder);
}

void seekdir(DIR *folder, long place) {
    use_folder(folder, RTK_WRITES_OFFSET, RTK_CALLER);
    RTK_REAL(seekdir)(folder, place);
}

int closedir(DIR *folder) {
    DIR *volatile given = folder; // glibc allows NULL, though its header says otherwise.
    if (rtk_self && given) {
        use_folder(folder, 0, RTK_CALLER);
        rtk_shared_files_forget(rtk_self, dirfd(folder));
    }
    forget(folder);
    return RTK_REAL(closedir)(folder);
}

typedef int entry_filter(const struct dirent *entry);
typedef int entry_order(const struct dirent **a, const struct dirent **b);

static int compare_entries(const void *a, const void *b, void *order) {
    return (*(entry_order **)order)((const struct dirent **)a, (const struct dirent **)b);
}

// libc's version would list the folder without the functions above. Under control, no allocation
// fails.
int scandir(const char *path, struct dirent ***out, entry_filter *wants, entry_order *order) {
    if (!rtk_self) return RTK_REAL(scandir)(RTK_REAL_PATH(path), out, wants, order);
    DIR *folder = opendir(path);
    if (!folder) return -1;
    struct dirent **list = NULL;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (wants && !wants(entry)) continue;
        bool is_full = (count & (count - 1)) == 0; // Its room doubles.
        if (is_full) list = reallocarray(list, count ? 2 * count : 1, sizeof *list);
        size_t size = offsetof(struct dirent, d_name) + strlen(entry->d_name) + 1;
        list[count++] = memcpy(malloc(size), entry, size);
    }
    closedir(folder);
    if (order && count) qsort_r(list, count, sizeof *list, compare_entries, &order);
    *out = list;
    return (int)count;
}

int scandir64(const char *path, struct dirent64 ***out, int (*wants)(const struct dirent64 *),
              int (*order)(const struct dirent64 **, const struct dirent64 **)) RTK_ALIAS(scandir);

static void *open_folder(const char *path) {
    return opendir(path);
}

static struct dirent *read_folder(void *folder) {
    return readdir(folder);
}

static void close_folder(void *folder) {
    closedir(folder);
}

// libc's version can be told to list folders with the functions above.
int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *out) {
    if (rtk_self && !(flags & GLOB_ALTDIRFUNC)) {
        out->gl_opendir = open_folder;
        out->gl_readdir = read_folder;
        out->gl_closedir = close_folder;
        out->gl_stat = stat;
        out->gl_lstat = lstat;
        flags |= GLOB_ALTDIRFUNC;
    }
    return RTK_REAL(glob)(pattern, flags, on_error, out);
}

int glob64(const char *pattern, int flags, int (*on_error)(const char *, int), glob64_t *out) {
    return glob(pattern, flags, on_error, (glob_t *)out);
}
