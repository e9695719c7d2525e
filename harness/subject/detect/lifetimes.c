// lifetimes.c: judges heap blocks by their state, and named objects by their events.
#include "subject/detect/lifetimes.h"

#include <string.h>

#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/detect/labels.h"
#include "subject/detect/releases.h"
#include "subject/run/finding.h"
#include "subject/run/lives.h"
#include "subject/run/objects.h"
#include "subject/run/scene.h"
#include "subject/run/site.h"
#include "subject/run/user_fibers.h"

static void describe(const rtk_lifetime_report *report, char *out, size_t size) {
    // Another function's variables may lie where a dead local was.
    bool is_dead_local =
        report->kind == RTK_USE_AFTER_FREE && !report->touched &&
        (report->address - RTK_STACKS < RTK_STACKS_SIZE || rtk_user_fiber_at(report->address));
    if (report->address && report->touched)
        rtk_object_describe_part(report->address, report->touched, out, size);
    else if (is_dead_local)
        rtk_object_describe_plainly(report->address, out, size);
    else if (report->address)
        rtk_object_describe(report->address, out, size);
    else if (report->object)
        rtk_format(out, size, "'%s'", rtk_name_text(report->object));
    else if (report->touched)
        rtk_scene_mention(RTK_MENTION_PART, report->touched, report->unnamed, out, size);
    else
        rtk_format(out, size, "%s", report->unnamed);
}

void rtk_lifetimes_tell(const rtk_thread *thread, uintptr_t pc, rtk_lifetime_report report) {
    if (report.address) report.object = rtk_object_get(rtk_object_around(report.address))->name;
    rtk_moment now = report.at ? *report.at : rtk_moment_of(thread, pc);
    uint64_t key = rtk_site_key(now.site);
    if (report.ended_at) key |= (uint64_t)rtk_site_key(report.ended_at->site) << 32;
    rtk_finding_record *finding = rtk_finding_open(report.kind, report.object, key);
    if (!finding) return;

    describe(&report, finding->message, sizeof finding->message);
    rtk_finding_say(finding, " was %s", report.happened);
    if (report.made_at) rtk_finding_add_site(finding, "made", report.made_at, NULL);
    if (report.ended_at) rtk_finding_add_site(finding, report.ended_role, report.ended_at, NULL);
    rtk_finding_add_site(finding, report.role, &now, NULL);
    rtk_finding_raise_unless_known(finding);
}

// A named object may span several blocks, and its own `new` and `free` say more than any of theirs.
static rtk_lifetime_report report_on_block(const rtk_heap_block *block, uintptr_t address) {
    const rtk_object *object = rtk_object_get(rtk_object_around(address));
    rtk_lifetime_report report = {.address = address, .ended_role = "freed"};
    if (block) report.made_at = object->kind ? &object->made_at : &block->made_at;
    if (block && block->freed)
        report.ended_at = object->freed_at.thread ? &object->freed_at : &block->freed_at;
    return report;
}

// For an address between two blocks: the one that it is closer to.
static const rtk_heap_block *nearest_block(uintptr_t address) {
    enum { FURTHEST = 4096 };
    const rtk_heap_block *before = rtk_heap_own_block_before(address);
    size_t past = before ? address - (before->address + before->size) : FURTHEST;
    for (size_t ahead = 1; ahead <= past && ahead <= FURTHEST; ahead++) {
        if ((address + ahead) % RTK_HEAP_UNIT) continue;
        const rtk_heap_block *after = rtk_heap_own_block_before(address + ahead);
        if (after != before) return after;
    }
    return before;
}

void rtk_lifetimes_bad_access(rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc) {
    bool is_freed = *rtk_unit_state_of(address) == RTK_UNIT_FREED;
    const rtk_heap_block *block =
        is_freed ? rtk_heap_block_before(address) : nearest_block(address);
    rtk_lifetime_report report =
        report_on_block(block, is_freed || !block ? address : block->address);
    report.role = "use";
    char outside[64];
    if (is_freed) {
        report.kind = RTK_USE_AFTER_FREE;
        report.touched = address;
        report.happened = write ? "written after it was freed" : "read after it was freed";
    } else {
        rtk_format(outside, sizeof outside,
                   block ? "%s out of bounds, at offset %ld" : "%s out of bounds",
                   write ? "written" : "read", block ? (long)(address - block->address) : 0);
        report.kind = RTK_OUT_OF_BOUNDS;
        report.happened = outside;
    }
    rtk_lifetimes_tell(thread, pc, report);
    block = rtk_heap_own_block_before(address);
    if (block && block->freed) rtk_heap_unpoison(block);
}

void rtk_lifetimes_poison_used(rtk_thread *thread, const rtk_heap_block *block, uintptr_t pc) {
    rtk_lifetime_report report =
        report_on_block(rtk_heap_block_before(block->address), block->address);
    report.kind = RTK_USE_AFTER_FREE;
    report.happened = "read after it was freed";
    report.role = "use";
    rtk_lifetimes_tell(thread, pc, report);
    rtk_heap_unpoison(block);
}

rtk_heap_block *rtk_lifetimes_block_to_free(rtk_thread *thread, uintptr_t address,
                                            const rtk_heap_form *form, uintptr_t pc) {
    rtk_heap_block *block = rtk_heap_own_block_before(address);
    if (!block || block->address != address) {
        rtk_releases_tell_of_stray(thread, rtk_heap_block_before(address), address, form, pc);
        return NULL;
    }
    if (!block->freed) return block;
    rtk_lifetime_report report = report_on_block(block, address);
    report.kind = RTK_DOUBLE_FREE;
    report.happened = "freed twice";
    report.role = "free";
    rtk_lifetimes_tell(thread, pc, report);
    return NULL;
}

static rtk_map destroyed_locks; // The moment of each, by its address.

void rtk_lifetimes_lock_destroyed(rtk_thread *thread, uintptr_t address, uintptr_t pc) {
    rtk_moment now = rtk_moment_of(thread, pc);
    uint64_t *moment = rtk_map_at(&destroyed_locks, address);
    if (!*moment) *moment = (uintptr_t)rtk_take(sizeof now);
    *(rtk_moment *)*moment = now;
}

void rtk_lifetimes_destroyed_lock_used(rtk_thread *thread, uintptr_t address, const char *sort,
                                       uintptr_t pc) {
    char happened[RTK_MAX_NAME];
    rtk_format(happened, sizeof happened, "used as a %s after that was destroyed", sort);
    rtk_lifetime_report report = report_on_block(rtk_heap_block_before(address), address);
    report.kind = RTK_USE_AFTER_DISPOSE;
    report.touched = address;
    report.happened = happened;
    report.ended_at = (const rtk_moment *)rtk_map_get(&destroyed_locks, address);
    report.ended_role = "disposed";
    report.role = "use";
    rtk_lifetimes_tell(thread, pc, report);
}

// The events that need an object that is neither disposed nor freed, and what a finding says of
// each.
static const struct {
    const char *event, *after_dispose, *after_free;
} uses[] = {
    {"update", "updated after it was disposed", "updated after it was freed"},
    {"draw", "drawn after it was disposed", "drawn after it was freed"},
    {"input", "given input after it was disposed", "given input after it was freed"},
    {"use", "used after it was disposed", "used after it was freed"},
};

// Most events differ within two letters, and that spares them a call.
static bool is_called(rtk_name name, const char *word) {
    const char *text = rtk_name_text(name);
    return text[0] == word[0] && text[1] == word[1] && strcmp(text, word) == 0;
}

static void judge_use(rtk_thread *thread, const rtk_object *object, size_t use, uintptr_t pc) {
    rtk_lifetime_report report = {
        .object = object->name, .made_at = &object->made_at, .role = "use"};
    report.kind = object->gone ? RTK_USE_AFTER_FREE : RTK_USE_AFTER_DISPOSE;
    report.happened = object->gone ? uses[use].after_free : uses[use].after_dispose;
    report.ended_at = object->gone ? &object->freed_at : &object->disposed_at;
    report.ended_role = object->gone ? "freed" : "disposed";
    rtk_lifetimes_tell(thread, pc, report);
}

void rtk_lifetimes_event(rtk_thread *thread, uint32_t index, rtk_name event, uintptr_t pc) {
    rtk_object *object = rtk_object_get(index);
    if (!object->kind) return;
    if (is_called(event, "free")) {
        if (object->freed_at.thread)
            rtk_lifetimes_tell(thread, pc,
                               (rtk_lifetime_report){RTK_DOUBLE_FREE, 0, object->name, NULL,
                                                     "freed twice", &object->made_at,
                                                     &object->freed_at, "freed", .role = "free"});
        else
            object->freed_at = rtk_moment_of(thread, pc);
    } else if (object->gone || object->disposed) {
        if (is_called(event, "initialize")) object->disposed = false;
        for (size_t use = 0; use < sizeof uses / sizeof *uses; use++)
            if (is_called(event, uses[use].event)) judge_use(thread, object, use, pc);
    }
}

// An object counts as disposed only once its `dispose` callback has returned.
void rtk_lifetimes_callback_ended(rtk_thread *thread, const rtk_callback *callback, uintptr_t pc) {
    if (!is_called(callback->name, "dispose")) return;
    rtk_object *object = rtk_object_get(callback->object_index);
    object->disposed = true;
    object->disposed_at = rtk_moment_of(thread, pc);
}

void rtk_lifetimes_block_freed(rtk_thread *thread, rtk_heap_block *block, uintptr_t pc) {
    block->freed_at = rtk_moment_of(thread, pc);
    if (rtk_has_labels) rtk_labels_forget(block->address, block->size);
    rtk_lives_end_in(thread, block->address, block->size);
    rtk_object *object = rtk_object_get(rtk_object_at((const void *)block->address));
    if (object->freed_at.thread) object->gone = true;
}
