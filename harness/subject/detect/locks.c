// locks.c: a table of holds by the lock's address.
#include "subject/detect/locks.h"

#include "subject/base/map.h"
#include "subject/run/finding.h"
#include "subject/run/objects.h"

static rtk_map holds_by_lock;

// A finding's key leaves out where the lock was taken, which only a detailed run knows.
static rtk_finding_record *open_on(const char *noun, const void *lock, const rtk_moment *now) {
    rtk_name object = rtk_object_get(rtk_object_around((uintptr_t)lock))->name;
    rtk_finding_record *finding =
        rtk_finding_open(RTK_LOCK_MISUSE, object, rtk_site_key(now->site));
    if (!finding) return NULL;
    char where[RTK_MAX_NAME + 32];
    rtk_object_describe_part((uintptr_t)lock, (uintptr_t)lock, where, sizeof where);
    rtk_finding_say(finding, "the %s in %s", noun, where);
    return finding;
}

static void raise_at(rtk_finding_record *finding, const rtk_hold *hold, const rtk_moment *now) {
    if (hold) rtk_finding_add_site(finding, "locked", &hold->at, NULL);
    rtk_finding_add_site(finding, "fault", now, NULL);
    rtk_finding_raise_unless_known(finding);
}

void rtk_locks_report(const rtk_thread *thread, const void *lock, const char *deed,
                      const rtk_hold *other, uintptr_t pc) {
    rtk_moment now = rtk_moment_of(thread, pc);
    rtk_finding_record *finding = open_on("lock", lock, &now);
    if (!finding) return;
    if (other && !other->thread) other = NULL;
    rtk_finding_say(finding, " was %s by %s while %s held it", deed, rtk_name_text(thread->name),
                    other ? rtk_name_text(other->at.thread) : "no thread");
    raise_at(finding, other, &now);
}

void rtk_locks_report_held(const rtk_thread *thread, const void *lock, const rtk_hold *hold,
                           uintptr_t pc) {
    rtk_moment now = rtk_moment_of(thread, pc);
    rtk_finding_record *finding = open_on("lock", lock, &now);
    if (!finding) return;
    rtk_finding_say(finding, " was held by %s where an annotation allows no lock",
                    rtk_name_text(thread->name));
    raise_at(finding, hold, &now);
}

void rtk_locks_report_awaited(const rtk_thread *thread, const void *barrier, const rtk_hold *waiter,
                              uintptr_t pc) {
    rtk_moment now = rtk_moment_of(thread, pc);
    rtk_finding_record *finding = open_on("barrier", barrier, &now);
    if (!finding) return;
    rtk_finding_say(finding, " was destroyed by %s while %s waited at it",
                    rtk_name_text(thread->name), rtk_name_text(waiter->at.thread));
    rtk_finding_add_site(finding, "waits", &waiter->at, NULL);
    raise_at(finding, NULL, &now);
}

void rtk_locks_report_unmade(const rtk_thread *thread, const void *barrier, uintptr_t pc) {
    rtk_moment now = rtk_moment_of(thread, pc);
    rtk_finding_record *finding = open_on("barrier", barrier, &now);
    if (!finding) return;
    rtk_finding_say(finding, " was waited at by %s, and was never initialized",
                    rtk_name_text(thread->name));
    raise_at(finding, NULL, &now);
}

void rtk_locks_report_unended(const rtk_thread *thread, const rtk_moment *begun_at) {
    rtk_finding_record *finding =
        rtk_finding_open(RTK_LOCK_MISUSE, 0, rtk_site_key(begun_at->site));
    if (!finding) return;
    rtk_finding_say(finding,
                    "%s ended inside an annotation that was begun and never ended, so its races "
                    "couldn't be judged",
                    rtk_name_text(thread->name));
    raise_at(finding, NULL, begun_at);
}

rtk_holds *rtk_holds_of(const void *lock) {
    uint64_t *holds = rtk_map_at(&holds_by_lock, (uintptr_t)lock);
    if (!*holds) *holds = (uintptr_t)rtk_take(sizeof(rtk_holds));
    return (rtk_holds *)*holds;
}

void rtk_holds_add(const rtk_thread *thread, const void *lock, bool is_exclusive, uintptr_t pc) {
    rtk_holds *holds = rtk_holds_of(lock);
    if (is_exclusive || holds->is_exclusive) holds->count = 0;
    holds->is_exclusive = is_exclusive;
    RTK_RESERVE(holds->items, holds->capacity, holds->count);
    rtk_hold_begin(&holds->items[holds->count++], thread, pc);
}

static rtk_hold *own_hold(const rtk_holds *holds, const rtk_thread *thread) {
    rtk_hold *found = NULL;
    // Several fibers of one thread may be readers, and each must keep its own hold.
    for (uint32_t i = holds->count; i-- > 0;) {
        rtk_hold *hold = &holds->items[i];
        if (!rtk_hold_is_own(hold, thread)) continue;
        if (hold->fiber == thread->fiber.current) return hold;
        found = hold;
    }
    return found;
}

void rtk_holds_end(const rtk_thread *thread, const void *lock, bool is_free, uintptr_t pc) {
    rtk_holds *holds = rtk_holds_of(lock);
    if (is_free) holds->count = 0;
    rtk_hold *hold = own_hold(holds, thread);
    if (!hold && holds->count) {
        hold = holds->items;
        rtk_locks_report(thread, lock, "unlocked", hold, pc);
    }
    if (hold) *hold = holds->items[--holds->count];
    if (is_free) rtk_locks_report(thread, lock, "unlocked", NULL, pc);
}

void rtk_holds_destroy(const rtk_thread *thread, const void *lock, bool is_free, uintptr_t pc) {
    rtk_holds *holds = rtk_holds_of(lock);
    if (holds->count && !is_free) rtk_locks_report(thread, lock, "destroyed", holds->items, pc);
    holds->count = 0;
}

void rtk_holds_require_none(const rtk_thread *thread, uintptr_t pc) {
    uint64_t lock, holds;
    for (uint32_t at = 0; rtk_map_next(&holds_by_lock, &at, &lock, &holds);) {
        const rtk_hold *hold = own_hold((const rtk_holds *)holds, thread);
        if (hold) rtk_locks_report_held(thread, (const void *)lock, hold, pc);
    }
}
