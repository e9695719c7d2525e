// checkpoints.c: to measure shared pages, the kernel walks each process's page tables. So that is
// done only once a cheap upper bound has passed the budget.
#include "host/reverse/checkpoints.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_LASTING = 200, MOST_PASSING = 24 };

// From a line such as "Pss:  120 kB".
static uint64_t bytes_in(pid_t process, const char *file, const char *label) {
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/%s", process, file);
    FILE *lines = fopen(path, "re");
    uint64_t bytes = 0;
    while (lines && !bytes && fgets(line, sizeof line, lines))
        if (strncmp(line, label, strlen(label)) == 0)
            bytes = strtoull(line + strlen(label), NULL, 10) << 10;
    if (lines) fclose(lines);
    return bytes;
}

static uint64_t faults_of(pid_t process) {
    enum { FIELDS_BEFORE = 8 }; // After the name, which may have spaces in it.
    char path[64], line[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "re");
    const char *at = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    if (file) fclose(file);
    for (int i = 0; at && i < FIELDS_BEFORE; i++) at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

// The most that one more fork of the process adds: its page tables, and the pages that the process
// has copied or gained since it was last forked.
static uint64_t growth_from(rtk_checkpoints *it, pid_t process) {
    rtk_memory_use now = {process, faults_of(process), bytes_in(process, "status", "RssAnon:")};
    rtk_memory_use last = it->last_forked;
    if (last.process != process)
        last = (rtk_memory_use){.resident_bytes = last.process ? now.resident_bytes : 0};
    it->last_forked = now;
    uint64_t gained =
        now.resident_bytes > last.resident_bytes ? now.resident_bytes - last.resident_bytes : 0;
    uint64_t pages = (now.faults - last.faults) * (uint64_t)getpagesize() + gained;
    return (pages < now.resident_bytes ? pages : now.resident_bytes) +
           bytes_in(process, "status", "VmPTE:");
}

static uint64_t measure(const rtk_checkpoints *checkpoints) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < checkpoints->all.count; i++) {
        pid_t process = checkpoints->all.items[i].tracee.process;
        bytes += bytes_in(process, "smaps_rollup", "Pss:") + bytes_in(process, "status", "VmPTE:");
    }
    return bytes;
}

static size_t count_of(const rtk_checkpoints *it, bool are_lasting) {
    size_t count = 0;
    for (size_t i = 0; i < it->all.count; i++) count += it->all.items[i].is_lasting == are_lasting;
    return count;
}

// For a lasting one, the gap that its loss would leave. For a passing one, when it was last used.
static uint64_t worth_of(const rtk_checkpoints *it, size_t index) {
    const rtk_checkpoint *all = it->all.items;
    if (!all[index].is_lasting) return all[index].last_use;
    size_t before = index - 1, after = index + 1;
    while (!all[before].is_lasting) before--;
    while (after < it->all.count && !all[after].is_lasting) after++;
    return after < it->all.count ? all[after].time_ns - all[before].time_ns : UINT64_MAX;
}

// False if there is none of that sort to drop.
static bool drop_one(rtk_checkpoints *it, bool is_lasting) {
    size_t worst = 0;
    for (size_t i = 1; i < it->all.count; i++)
        if (it->all.items[i].is_lasting == is_lasting &&
            (!worst || worth_of(it, i) < worth_of(it, worst)))
            worst = i;
    if (!worst) return false;
    rtk_checkpoint *dropped = &it->all.items[worst];
    rtk_tracee_kill(&dropped->tracee);
    memmove(dropped, dropped + 1, (--it->all.count - worst) * sizeof *dropped);
    return true;
}

// It makes room for more than the next one, or it would have to measure again at once.
static void keep_to_budget(rtk_checkpoints *it) {
    if (it->bytes_at_most <= it->budget) return;
    // The running process has a share in their pages, and will leave that to them.
    uint64_t running_bytes = bytes_in(it->last_forked.process, "smaps_rollup", "Pss:");
    while ((it->bytes_at_most = measure(it) + running_bytes) > it->budget / 4 * 3 &&
           it->all.count > 1)
        for (size_t i = it->all.count / 8 + 1; i > 0; i--)
            if (!drop_one(it, count_of(it, true) > 4 * count_of(it, false))) drop_one(it, false);
}

// With a descriptor it would keep the program's pipes open, and with the original's process group
// it would be killed as that ends.
static void set_apart(rtk_checkpoints *it, rtk_tracee *fork) {
    if (!it->group) it->group = fork->process;
    rtk_tracee_make_call(fork, (rtk_system_call){SYS_close_range, {0, UINT_MAX}});
    rtk_tracee_make_call(fork, (rtk_system_call){SYS_setpgid, {0, (uint64_t)it->group}});
    RTK_SET_IN_TICKER(fork, is_copy, true);
    close(fork->memory);
    fork->memory = 0;
}

bool rtk_checkpoints_add(rtk_checkpoints *it, rtk_tracee *paused, rtk_checkpoint model) {
    assert(model.is_lasting || it->all.count);
    if (!rtk_tracee_fork(paused, &model.tracee)) return false;
    if (model.is_lasting) set_apart(it, &model.tracee);
    model.tick = rtk_tracee_ticker(paused).ticks;
    model.frame = rtk_tracee_frame(paused);
    model.last_use = ++it->uses;
    RTK_PUSH(&it->all, model);
    for (rtk_checkpoint *at = it->all.items + it->all.count - 1;
         at > it->all.items && at[-1].tick > model.tick; at--) {
        *at = at[-1];
        at[-1] = model;
    }
    if (count_of(it, model.is_lasting) > (model.is_lasting ? MOST_LASTING : MOST_PASSING))
        drop_one(it, model.is_lasting);
    it->bytes_at_most += growth_from(it, paused->process);
    keep_to_budget(it);
    return true;
}

rtk_checkpoint *rtk_checkpoint_before(rtk_checkpoints *it, uint64_t tick, bool must_last) {
    rtk_checkpoint *found = it->all.items + it->all.count - 1;
    while (found > it->all.items && (found->tick > tick || (must_last && !found->is_lasting)))
        found--;
    found->last_use = ++it->uses;
    return found;
}

void rtk_checkpoints_free(rtk_checkpoints *it) {
    for (size_t i = 0; i < it->all.count; i++) rtk_tracee_kill(&it->all.items[i].tracee);
    free(it->all.items);
}
