// folder.c: reads a folder whole. One that can't be read is an error, never an empty list.
#include "host/check/folder.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "host/base/paths.h"

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool rtk_folder_read(const char *folder, rtk_entries *out, rtk_error *error) {
    *out = (rtk_entries){0};
    struct dirent **found = NULL;
    int count = scandir(folder, &found, is_visible, by_bytes);
    if (count < 0) {
        rtk_fail(error, folder, RTK_NOWHERE, "can't read the folder: %s", strerror(errno));
        return rtk_hint(error, "check the path and its permissions");
    }
    for (int i = 0; i < count; i++) {
        char *path = rtk_path_join(folder, found[i]->d_name);
        struct stat status;
        bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
        RTK_PUSH(out, (rtk_listed_entry){rtk_strdup(found[i]->d_name), path, is_folder});
        free(found[i]);
    }
    free(found);
    return true;
}

void rtk_entries_free(rtk_entries *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i].name);
        free(entries->items[i].path);
    }
    free(entries->items);
}
