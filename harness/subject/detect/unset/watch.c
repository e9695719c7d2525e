// watch.c: fills fresh memory, and passes what the program does to the trail, the reads and the
// story.
#include "subject/detect/unset/watch.h"

#include "subject/detect/desync/flow.h"
#include "subject/detect/unset/frames.h"
#include "subject/run/site.h"

static rtk_rerun *rerun; // NULL in a run that follows a story.
static rtk_fill fill;

static void note_end(void) {
    rerun->filled = rtk_fill_count();
}

void rtk_watch_rerun(rtk_rerun *shared) {
    rtk_run.is_watched = true;
    rerun = shared;
    fill = rerun->fill;
    rerun->culprit_address = 0;
    rtk_trail_begin(&rerun->trail);
    rtk_unset_reads_begin(&rerun->reads, rerun->trail.is_reference);
    rtk_run_on_end(note_end);
}

void rtk_watch_story(const rtk_story *story, rtk_story_outcome *outcome) {
    rtk_run.is_watched = true;
    rtk_story_follow(story, outcome);
}

void rtk_watch_variation(void) {
    // Zero, then large, positive and odd, then true, then -1; and after those any byte.
    static const uint8_t usual[] = {0, RTK_STAINED_FILL, 1, 0xff};
    rtk_run.is_watched = true;
    if (rtk_varied.cause != RTK_CAUSE_UNINITIALIZED) return;
    uint8_t byte = rtk_varied.way < sizeof usual ? usual[rtk_varied.way] : (uint8_t)rtk_varied.seed;
    fill = (rtk_fill){.from = rtk_varied.from, .to = rtk_varied.to, .byte = byte};
}

static void number(const rtk_thread *self, rtk_fresh *fresh, uintptr_t pc) {
    size_t whole = fresh->size;
    rtk_fill_number(fresh);
    if (rtk_varied.cause == RTK_CAUSE_UNINITIALIZED) rtk_variation_covers(self, fresh->size, pc);
    if (!rerun) {
        rtk_story_note_fresh(self, &(rtk_fresh){fresh->address, whole, fresh->site, 0}, pc);
    } else if (rerun->culprit - 1 - fresh->number < fresh->size) {
        rerun->culprit_tick = rtk_trail_ticks();
        rerun->culprit_address = fresh->address + (rerun->culprit - 1 - fresh->number);
        rtk_unset_reads_note_culprit(rerun->culprit_address);
    }
}

void rtk_watch_note_block(const rtk_thread *self, uintptr_t address, size_t size, uintptr_t pc) {
    rtk_fresh block = {.address = address, .size = size, .site = rtk_site_hash(self, pc)};
    rtk_trail_mix(size);
    number(self, &block, pc);
    rtk_fill_write(&fill, &block, 0, size);
}

void rtk_watch_note_locals(const rtk_thread *self, uintptr_t address, size_t size, uintptr_t pc) {
    rtk_fresh locals = {.address = address, .size = size, .site = rtk_stable_pc(pc)};
    number(self, &locals, pc);
    rtk_fill_write(&fill, &locals, 0, size);
}

static void tick(const rtk_thread *self, rtk_deed deed, uint64_t value, uintptr_t pc) {
    rtk_trail_tick(value + (self->steps << 40));
    if (!rerun) rtk_story_note_tick(self, deed, 0, 0, pc);
}

void rtk_watch_note_call(const rtk_thread *self) {
    const rtk_call *call = rtk_call_at(self, self->call_depth);
    tick(self, RTK_DEED_CALL, call->entry, call->entry);
    const rtk_frame_layout *layout = rtk_frame_layout_of(call->entry);
    if (!layout->part_count) return;
    rtk_fresh frame = {
        .address = call->stack_pointer, .size = layout->size, .site = rtk_stable_pc(call->entry)};
    number(self, &frame, call->entry);
    for (uint32_t i = 0; i < layout->part_count; i++)
        rtk_fill_write(&fill, &frame, layout->parts[i].from, layout->parts[i].to);
}

static void note_access(const rtk_thread *self, uintptr_t address, size_t size, bool writes,
                        uintptr_t pc, uint64_t reader) {
    rtk_trail_tick(address + ((size * 2 + writes) << 48));
    if (!rerun)
        rtk_story_note_tick(self, RTK_DEED_ACCESS, address, size, pc);
    else if (writes)
        rtk_unset_reads_note_write(rtk_trail_ticks(), address);
    else
        rtk_unset_reads_note_read(rtk_trail_ticks(), address, size, reader);
}

void rtk_watch_note_access(const rtk_thread *self, uintptr_t address, size_t size, bool writes,
                           uintptr_t pc) {
    if (rtk_flow_is_on) rtk_flow_note_access(self, address, size, writes, pc);
    note_access(self, address, size, writes, pc, rtk_place_in_code(self, pc));
}

// Only what may be a single field counts. When its buffer is full a stream takes one byte by other
// means, and may copy its buffer. What it copies next is the rest of something, and may be padding.
void rtk_watch_note_library_copy(const rtk_thread *self, uintptr_t address, size_t size,
                                 uintptr_t pc) {
    static uintptr_t ends[2];
    bool is_rest = address == ends[0] + 1 || address == ends[1] + 1;
    ends[1] = ends[0];
    ends[0] = address + size;
    if (is_rest || !size || size > sizeof(uint64_t) || address >= RTK_SHADOW) return;
    // One place in the library serves all its callers, so each copy counts as a reader of its own.
    note_access(self, address, size, false, pc, rtk_trail_ticks());
    tick(self, RTK_DEED_ACCESS, 0, pc);
}

void rtk_watch_note_text(const rtk_thread *self, uint64_t hash, uintptr_t pc) {
    tick(self, RTK_DEED_OUTPUT, hash, pc);
}

void rtk_watch_note_output(const rtk_thread *self, const void *bytes, size_t size, uintptr_t pc) {
    rtk_trail_mix_output(bytes, size, fill.byte);
    tick(self, RTK_DEED_OUTPUT, 0, pc);
}

void rtk_watch_note_exit(const rtk_thread *self, int status) {
    tick(self, RTK_DEED_EXIT, (uint64_t)status, 0);
}
