// branch.c: notes each open file's offset, and restores it before each run.
#include "subject/search/workers/branch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject/base/system.h"
#include "subject/model/private_files.h"

enum { MOST_DESCRIPTORS = 1024 };

typedef struct open_files {
    int count;
    bool has_reader;
    struct {
        int descriptor;
        long offset;
    } items[MOST_DESCRIPTORS];
} open_files;

RTK_APART static open_files baselines[RTK_BASELINES];
// The inode of each pipe or socket that retake itself was given, as by make. Runs always share
// those.
RTK_APART static ino_t inherited[MOST_DESCRIPTORS];
static int depth; // How many baselines are noted.

bool rtk_branch_prepare(rtk_baseline which) {
    open_files *noted = &baselines[which];
    bool is_whole = true;
    noted->count = 0;
    noted->has_reader = false;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        struct stat status = {0};
        if (RTK_SYSCALL(SYS_fstat, descriptor, &status) < 0) continue;
        if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
            if (which == RTK_BASELINE_START) inherited[descriptor] = status.st_ino;
            is_whole &= S_ISCHR(status.st_mode) || inherited[descriptor] == status.st_ino;
            continue;
        }
        long offset = RTK_SYSCALL(SYS_lseek, descriptor, 0, SEEK_CUR);
        if (offset < 0) continue;
        // The standard input is a copy that has no name.
        noted->has_reader |= S_ISREG(status.st_mode) && status.st_nlink &&
                             !(RTK_SYSCALL(SYS_fcntl, descriptor, F_GETFL) & O_ACCMODE);
        noted->items[noted->count].descriptor = descriptor;
        noted->items[noted->count++].offset = offset;
    }
    if (!is_whole) return false;
    rtk_private_files_keep(which);
    depth = (int)which + 1;
    return true;
}

void rtk_branch_rewind(void) {
    if (!depth) return;
    rtk_private_files_rewind((rtk_baseline)(depth - 1));
    const open_files *noted = &baselines[depth - 1];
    for (int i = 0; i < noted->count; i++)
        RTK_SYSCALL(SYS_lseek, noted->items[i].descriptor, noted->items[i].offset, SEEK_SET);
}

bool rtk_branch_has_reader(void) {
    return depth && baselines[depth - 1].has_reader;
}

bool rtk_branch_rewinds(int descriptor) {
    for (int i = 0; depth && i < baselines[depth - 1].count; i++)
        if (baselines[depth - 1].items[i].descriptor == descriptor) return true;
    return false;
}
