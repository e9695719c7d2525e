// working_folder.c: the host can't change another process's working folder. So when a process
// enters a folder that the kernel wouldn't find, the view remembers it, and walks start from there.
// A process that the view doesn't know is wherever its nearest known ancestor is.
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/files/rights.h"
#include "host/files/walk.h"

static rtk_working_folder *entry_of(rtk_view *view, pid_t process) {
    for (size_t i = 0; i < view->working_folders.count; i++)
        if (view->working_folders.items[i].process == process)
            return &view->working_folders.items[i];
    return NULL;
}

rtk_file_node *rtk_private_working_folder(rtk_view *view, pid_t thread) {
    if (!view->working_folders.count) return NULL;
    const rtk_working_folder *entry = entry_of(view, thread);
    if (entry) return entry->folder;
    rtk_process_facts facts = rtk_process_facts_of(thread);
    if (!facts.process || facts.process == getpid()) return NULL;
    if (facts.process != thread) return rtk_private_working_folder(view, facts.process);
    rtk_file_node *folder = rtk_private_working_folder(view, facts.parent);
    // Its parent may end before it does.
    RTK_PUSH(&view->working_folders, (rtk_working_folder){thread, folder});
    return folder;
}

// Children that the view hasn't met stay where their parent was when they began.
static void leave_children(rtk_view *view, pid_t process, rtk_file_node *folder) {
    char pattern[48], word[16];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", process);
    glob_t lists = {0};
    glob(pattern, GLOB_NOSORT, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc; i++) {
        FILE *list = fopen(lists.gl_pathv[i], "re");
        while (list && fscanf(list, "%15s", word) == 1) {
            pid_t child = (pid_t)strtol(word, NULL, 10);
            if (!entry_of(view, child))
                RTK_PUSH(&view->working_folders, (rtk_working_folder){child, folder});
        }
        if (list) fclose(list);
    }
    globfree(&lists);
}

long rtk_serve_chdir(rtk_trapped_call *call) {
    rtk_view *view = call->view;
    rtk_path_end end;
    long error = rtk_walk_to_node(call, 0, &end);
    if (!error) error = S_ISDIR(end.node->status.st_mode) ? rtk_may(end.node, X_OK) : -ENOTDIR;
    if (error) return error;
    // The kernel can enter any descriptor's folder, and the view knows a copy for what it is.
    bool is_private = end.is_private && call->paths[0].is_given;
    if (is_private || view->working_folders.count) {
        pid_t process = rtk_caller_facts(&call->caller)->process;
        leave_children(view, process, rtk_private_working_folder(view, process));
        rtk_working_folder now = {process, is_private ? end.node : NULL};
        rtk_working_folder *entry = entry_of(view, process);
        if (entry)
            *entry = now;
        else
            RTK_PUSH(&view->working_folders, now);
        view->needs_rewind = true;
    }
    return is_private ? 0 : RTK_LEAVE_TO_KERNEL;
}

long rtk_serve_getcwd(rtk_trapped_call *call) {
    call->paths[0].is_given = true;
    rtk_path_end end;
    long error = rtk_walk_to_node(call, AT_EMPTY_PATH, &end);
    if (error) return error;
    char path[PATH_MAX];
    if (!rtk_view_path(call->view, end.node, path)) return -ENOENT;
    size_t size = strlen(path) + 1;
    if (size > call->values[1]) return -ERANGE;
    error = rtk_caller_write(&call->caller, call->values[0], path, size);
    return error ? error : (long)size;
}
