// descriptor_races.c: keeps, for each number, its last close and each thread's last use since.
#include "subject/detect/descriptor_races.h"

#include <fcntl.h>

#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/shadow.h"
#include "subject/run/callers.h"
#include "subject/run/finding.h"

typedef struct call {
    uint64_t stamp; // 0: there is no such call.
    rtk_moment moment;
    bool closes;
} call;

typedef struct history {
    call close;
    call *uses;
    uint32_t count, capacity;
} history;

static rtk_map histories; // By number, plus one.

static history *history_of(int number) {
    uint64_t *it = rtk_map_at(&histories, (uint64_t)number + 1);
    if (!*it) *it = (uintptr_t)rtk_take(sizeof(history));
    return (history *)*it;
}

static bool is_concurrent(const rtk_thread *thread, const call *earlier) {
    return earlier->stamp &&
           !rtk_order_knows(thread, rtk_cell_slot(earlier->stamp), rtk_cell_epoch(earlier->stamp));
}

static void report(int number, const call *earlier, const call *now) {
    // Either order of the same two places is the same race.
    uint64_t a = rtk_site_key(earlier->moment.site), b = rtk_site_key(now->moment.site);
    rtk_finding_record *finding =
        rtk_finding_open(RTK_DATA_RACE, 0, a < b ? a << 32 | b : b << 32 | a);
    if (!finding) return;
    rtk_finding_say(finding, "%s %s descriptor %d and %s %s it, with nothing to order the two",
                    rtk_name_text(earlier->moment.thread), earlier->closes ? "closed" : "used",
                    number, rtk_name_text(now->moment.thread), now->closes ? "closed" : "used");
    rtk_finding_add_site(finding, earlier->closes ? "close" : "use", &earlier->moment, NULL);
    rtk_finding_add_site(finding, now->closes ? "close" : "use", &now->moment, NULL);
    rtk_finding_send(finding);
}

// libc opens descriptors unseen, so only the kernel knows whether the number is still closed.
static void judge_against_close(const rtk_thread *thread, int number, history *it,
                                const call *now) {
    if (!is_concurrent(thread, &it->close)) return;
    if (RTK_SYSCALL(SYS_fcntl, number, F_GETFD) < 0)
        report(number, &it->close, now);
    else
        it->close.stamp = 0;
}

static bool is_judged(const rtk_thread *thread, int number, uintptr_t pc) {
    return number >= 0 && !thread->ignores_accesses && rtk_is_instrumented(thread, pc);
}

void rtk_descriptor_races_use(rtk_thread *thread, int number, uintptr_t pc) {
    if (!is_judged(thread, number, pc)) return;
    history *it = history_of(number);
    call now = {thread->stamp, rtk_moment_of(thread, pc), false};
    judge_against_close(thread, number, it, &now);
    // A use that happens before this one races with no close that this one doesn't.
    uint32_t kept = 0;
    for (uint32_t i = 0; i < it->count; i++)
        if (is_concurrent(thread, &it->uses[i])) it->uses[kept++] = it->uses[i];
    RTK_RESERVE(it->uses, it->capacity, kept);
    it->uses[kept] = now;
    it->count = kept + 1;
}

void rtk_descriptor_races_close(rtk_thread *thread, int number, uintptr_t pc) {
    if (is_judged(thread, number, pc)) {
        history *it = history_of(number);
        call now = {thread->stamp, rtk_moment_of(thread, pc), true};
        judge_against_close(thread, number, it, &now);
        for (uint32_t i = 0; i < it->count; i++)
            if (is_concurrent(thread, &it->uses[i])) report(number, &it->uses[i], &now);
        it->close = now;
    }
    rtk_descriptor_races_forget(number);
}

void rtk_descriptor_races_forget(int number) {
    history *it = number < 0 ? NULL : (history *)rtk_map_get(&histories, (uint64_t)number + 1);
    if (it) it->count = 0;
}
