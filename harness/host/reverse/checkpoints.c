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

uint64_t rtk_checkpoints_measure(const rtk_checkpoints *checkpoints) {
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

// `growth` is how much more they may come to hold, as the running process leaves pages to them.
static void keep_to_budget(rtk_checkpoints *it, uint64_t growth) {
    it->bytes_at_most += growth;
    while (it->bytes_at_most > it->budget) {
        it->bytes_at_most = rtk_checkpoints_measure(it) + growth;
        if (it->bytes_at_most <= it->budget || it->all.count == 1) return;
        for (size_t i = it->all.count / 8 + 1; i > 0; i--)
            if (!drop_one(it, count_of(it, true) > 4 * count_of(it, false))) drop_one(it, false);
    }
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
    keep_to_budget(it, bytes_in(paused->process, "status", "RssAnon:") +
                           bytes_in(paused->process, "status", "VmPTE:"));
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
