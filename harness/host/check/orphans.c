// orphans.c: --update deletes what this finds, so a golden that may have an owner is never listed.
#include "host/check/orphans.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "common/base/text.h"
#include "host/base/paths.h"
#include "host/check/folder.h"
#include "host/golden/golden_kind.h"
#include "host/store/folders.h"

static bool is_in(const rtk_intern *paths, const char *path) {
    return rtk_intern_find(paths, path, strlen(path)) != RTK_NOT_INTERNED;
}

static bool is_known(const rtk_known_goldens *goldens, const char *path) {
    return is_in(&goldens->known, path);
}

bool rtk_known_goldens_add(rtk_known_goldens *goldens, const char *path) {
    if (is_known(goldens, path)) return false;
    rtk_intern_add(&goldens->known, &goldens->arena, path, strlen(path));
    return true;
}

void rtk_known_goldens_add_linked(rtk_known_goldens *goldens, const char *golden) {
    char *real = realpath(golden, NULL);
    if (real && !is_in(&goldens->linked, real))
        rtk_intern_add(&goldens->linked, &goldens->arena, real, strlen(real));
    free(real);
}

// A link that is an orphan leads to a file that is not.
static bool is_linked_to(const rtk_known_goldens *goldens, const char *path) {
    char *real = realpath(path, NULL), first;
    bool found = real && is_in(&goldens->linked, real) && readlink(path, &first, 1) < 0;
    free(real);
    return found;
}

static const char *keep(rtk_known_goldens *goldens, const char *text) {
    return text ? rtk_arena_copy(&goldens->arena, text, strlen(text)) : NULL;
}

void rtk_known_goldens_watch(rtk_known_goldens *goldens, const rtk_area *area) {
    RTK_PUSH(&goldens->areas,
             (rtk_area){keep(goldens, area->scenarios), keep(goldens, area->goldens),
                        keep(goldens, area->stem), area->deep});
}

// `a.b.golden` may belong to `a.scn` or to `a.b.scn`, and the operands may have named only one.
static bool has_unread_owner(const rtk_known_goldens *goldens, const rtk_area *area,
                             const char *name) {
    bool found = false;
    for (const char *dot = name; !found && (dot = strchr(dot + 1, '.')) != NULL;) {
        rtk_text owner = {0};
        rtk_text_printf(&owner, "%.*s" RTK_SCENARIO_SUFFIX, (int)(dot - name), name);
        char *path = rtk_path_join(area->scenarios, owner.bytes);
        found = !is_known(goldens, path) && access(path, F_OK) == 0;
        free(path);
        rtk_text_free(&owner);
    }
    return found;
}

static bool is_watched(const rtk_area *area, const char *name) {
    if (!rtk_has_suffix(name, RTK_GOLDEN_SUFFIX)) return false;
    if (!area->stem) return true;
    size_t size = strlen(area->stem);
    return strncmp(name, area->stem, size) == 0 && name[size] == '.';
}

static bool search(rtk_known_goldens *goldens, const rtk_area *area, rtk_paths *out,
                   rtk_error *error) {
    if (!rtk_is_folder(area->goldens)) return true;
    rtk_entries entries;
    bool ok = rtk_folder_read(area->goldens, &entries, error);
    for (size_t i = 0; i < entries.count && ok; i++) {
        const rtk_listed_entry *entry = &entries.items[i];
        if (entry->is_folder) {
            char *scenarios = rtk_path_join(area->scenarios, entry->name);
            rtk_area below = {scenarios, entry->path, NULL, true};
            ok = !area->deep || search(goldens, &below, out, error);
            free(scenarios);
        } else if (is_watched(area, entry->name) && !has_unread_owner(goldens, area, entry->name) &&
                   rtk_known_goldens_add(goldens, entry->path) &&
                   !is_linked_to(goldens, entry->path) &&
                   rtk_golden_kind_of(entry->path) == RTK_KIND_UNMARKED) {
            RTK_PUSH(out, rtk_path_shorten(entry->path));
        }
    }
    rtk_entries_free(&entries);
    return ok;
}

bool rtk_known_goldens_find_orphans(rtk_known_goldens *goldens, rtk_paths *out, rtk_error *error) {
    for (size_t i = 0; i < goldens->areas.count; i++)
        if (!search(goldens, &goldens->areas.items[i], out, error)) return false;
    return true;
}

// An earlier copy of the same name is never replaced. Returns 0 or an errno.
static int keep_copy(const char *path) {
    rtk_error unused;
    if (!rtk_make_folders_for(RTK_ORPHANS_FOLDER "/", &unused)) return errno;
    int status = UV_EEXIST;
    for (unsigned number = 1; status == UV_EEXIST; number++) {
        rtk_text copy = {0};
        rtk_text_printf(&copy, RTK_ORPHANS_FOLDER "/%s.%u", basename(path), number);
        uv_fs_t request;
        status = uv_fs_copyfile(NULL, &request, path, copy.bytes, UV_FS_COPYFILE_EXCL, NULL);
        uv_fs_req_cleanup(&request);
        rtk_text_free(&copy);
    }
    return -status;
}

// A program's golden that has no mark looks just like a scenario's, and may be the only copy.
bool rtk_orphan_remove(const char *path) {
    char first;
    bool is_link = readlink(path, &first, 1) >= 0;
    errno = is_link ? 0 : keep_copy(path);
    return errno == 0 && unlink(path) == 0;
}

void rtk_known_goldens_free(rtk_known_goldens *goldens) {
    rtk_intern_free(&goldens->known);
    rtk_intern_free(&goldens->linked);
    free(goldens->areas.items);
    rtk_arena_free(&goldens->arena);
}
