// story.c: notes each part of a story as its tick comes, and raises the finding at the last.
#include "subject/detect/unset/story.h"

#include "subject/base/format.h"
#include "subject/detect/bounds_locals.h"
#include "subject/detect/unset/trail.h"
#include "subject/run/callers.h"
#include "subject/run/finding.h"
#include "subject/run/heap.h"
#include "subject/run/objects.h"
#include "subject/run/scene.h"
#include "subject/run/site.h"

enum { PART_SHIFT = 56 };

static struct {
    rtk_story story;
    rtk_story_outcome *outcome;
    uint64_t last_tick; // 0: there is no story to follow.
    rtk_moment moments[RTK_STORY_PARTS];
    rtk_fresh memory;
    size_t offset, size; // In the memory, of what was read. The size is 0 if that isn't known.
    rtk_name object;
    bool is_local_named;
    rtk_variable local;
    uint64_t key;
} own;

size_t rtk_story_read(const rtk_choice *choices, size_t count, rtk_story *out) {
    *out = (rtk_story){0};
    for (; count && choices[count - 1].kind == RTK_CHOICE_UNSET; count--) {
        const rtk_choice *choice = &choices[count - 1];
        uint64_t part = choice->value >> PART_SHIFT;
        if (part >= RTK_STORY_PARTS) continue;
        out->ticks[part] = choice->step;
        out->places[part] = choice->value ^ part << PART_SHIFT;
    }
    return count;
}

void rtk_story_follow(const rtk_story *story, rtk_story_outcome *outcome) {
    own.story = *story;
    own.outcome = outcome;
    if (outcome) *outcome = (rtk_story_outcome){0};
    own.last_tick = story->ticks[RTK_STORY_USED] ? story->ticks[RTK_STORY_USED]
                                                 : story->ticks[RTK_STORY_SURVIVED];
}

void rtk_story_note_fresh(const rtk_thread *self, const rtk_fresh *fresh, uintptr_t pc) {
    size_t offset = own.story.places[RTK_STORY_MADE] - fresh->address;
    if (!own.last_tick || rtk_trail_ticks() != own.story.ticks[RTK_STORY_MADE] ||
        offset >= fresh->size)
        return;
    // A function may ask for its fake frame before it is among the thread's calls.
    bool is_open = rtk_heap_owns(fresh->address) ||
                   rtk_callers_function_of(pc) ==
                       rtk_callers_function_of(rtk_call_at(self, self->call_depth)->entry);
    own.moments[RTK_STORY_MADE] =
        is_open ? rtk_moment_of(self, pc) : rtk_moment_in_code(self->name, pc);
    own.memory = *fresh;
    own.offset = offset;
    own.key = fresh->site;
}

static void note_read(const rtk_thread *self, uintptr_t address, size_t size, uintptr_t pc) {
    uintptr_t culprit = own.story.places[RTK_STORY_MADE];
    own.key = rtk_site_hash(self, pc);
    if (own.size || culprit - address >= size) return;
    own.object = rtk_object_get(rtk_object_around(culprit))->name;
    if (size > sizeof(uint64_t) || address < own.memory.address) return;
    own.offset = address - own.memory.address;
    own.size = size;
}

static void say_block(rtk_finding_record *finding) {
    char words[64], named[128];
    rtk_format(words, sizeof words, "a heap block of %lu bytes", own.memory.size);
    // The memory may have passed to another block since, whose fields would mislead.
    const rtk_heap_block *block = rtk_heap_block_before(own.memory.address);
    if (!block || block->address != own.memory.address || block->size != own.memory.size)
        return rtk_finding_say(finding, "%s", words);
    rtk_scene_mention(RTK_MENTION_FIELD, own.memory.address + own.offset, words, named,
                      sizeof named);
    rtk_finding_say(finding, "%s", named);
}

static void say_what(rtk_finding_record *finding) {
    if (!rtk_heap_owns(own.memory.address)) {
        size_t offset = own.memory.address + own.offset - own.local.start;
        if (own.is_local_named && own.local.size > sizeof(uint64_t) && offset < own.local.size)
            rtk_finding_say(finding, "offset %lu of ", offset);
        rtk_finding_say(finding, "%s", own.is_local_named ? own.local.what : "a local variable");
        return;
    }
    if (own.size > 1)
        rtk_finding_say(finding, "the %lu bytes at offset %lu of ", own.size, own.offset);
    else
        rtk_finding_say(finding, "the byte at offset %lu of ", own.offset);
    if (own.object)
        rtk_finding_say(finding, "'%s'", rtk_name_text(own.object));
    else
        say_block(finding);
}

static void log_story(void) {
    for (uint64_t part = 0; part < RTK_STORY_PARTS; part++)
        if (own.moments[part].thread)
            rtk_run_log_whole_choice(
                (rtk_choice){.kind = RTK_CHOICE_UNSET,
                             .step = own.story.ticks[part],
                             .value = part << PART_SHIFT | own.story.places[part]});
}

static void raise_finding(rtk_deed deed, bool has_line) {
    rtk_finding_record *finding = rtk_finding_open(RTK_UNINITIALIZED_READ, 0, own.key);
    if (own.outcome)
        *own.outcome = (rtk_story_outcome){
            .is_told = true,
            .is_muted = !finding,
            .bytes = {own.memory.site, own.offset, own.offset + (own.size ? own.size : 1)},
        };
    if (!finding && own.outcome && !rtk_run.search->is_silent)
        rtk_run_give_up("there are too many suppressed reads of unset memory to look past; "
                        "--ignore uninitialized-read passes over them all");
    if (!finding) return;
    const char *effect = own.story.ticks[RTK_STORY_SURVIVED] ? "whether the program goes on"
                         : deed == RTK_DEED_OUTPUT           ? "what the program prints or saves"
                         : deed == RTK_DEED_EXIT             ? "the program's exit status"
                                                             : "what the program does";
    rtk_finding_say(finding, "%s depends on ", effect);
    say_what(finding);
    rtk_finding_say(finding, ", which nothing has written");
    const rtk_moment *moments = own.moments;
    rtk_finding_add_site(finding, "made", &moments[RTK_STORY_MADE], NULL);
    rtk_finding_add_site(finding, "copied", &moments[RTK_STORY_COPIED], NULL);
    rtk_finding_add_site(finding, "read", &moments[RTK_STORY_READ], NULL);
    if (has_line)
        rtk_finding_add_site(finding, "use", &moments[RTK_STORY_USED],
                             "the first step that depends on it");
    if (!moments[RTK_STORY_READ].thread)
        rtk_finding_add_site(finding, "use", &moments[RTK_STORY_SURVIVED],
                             "the last step that doesn't depend on it");
    log_story();
    rtk_finding_raise(finding);
}

void rtk_story_note_tick(const rtk_thread *self, rtk_deed deed, uintptr_t address, size_t size,
                         uintptr_t pc) {
    uint64_t tick = rtk_trail_ticks();
    if (tick > own.last_tick) return;
    // By the next tick a function has written its frame's header.
    if (tick == own.story.ticks[RTK_STORY_MADE] + 1 && own.moments[RTK_STORY_MADE].thread)
        own.is_local_named = rtk_locals_find(own.story.places[RTK_STORY_MADE], &own.local);
    for (int part = RTK_STORY_COPIED; part < RTK_STORY_PARTS; part++) {
        if (own.story.ticks[part] != tick) continue;
        uint64_t place = (uint64_t)rtk_stable_pc(pc) + 1, *recorded = &own.story.places[part];
        if (!own.moments[RTK_STORY_MADE].thread || (*recorded && *recorded != place)) {
            own.last_tick = 0;
            return;
        }
        *recorded = place;
        own.moments[part] = rtk_moment_of(self, pc);
        if (part <= RTK_STORY_READ) note_read(self, address, size, pc);
    }
    if (tick == own.last_tick) raise_finding(deed, pc || self->call_depth);
}
