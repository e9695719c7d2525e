// known.c: reads the request's list of keys and marks.
#include "subject/run/known.h"

#include "common/base/hash.h"
#include "subject/base/system.h"
#include "subject/run/run.h"

enum { PAGE = 4096, WORD_BITS = 64 };

bool rtk_has_marks;

static struct {
    const uint64_t *items;
    size_t count;
    uint64_t marked_in_page[PAGE / WORD_BITS]; // A bit for each offset at which there is a mark.
    uint32_t questions;
} known;

bool rtk_known_lists(uint64_t item) {
    for (size_t i = 0; i < known.count; i++)
        if (known.items[i] == item) return true;
    return false;
}

void rtk_known_prepare(void) {
    rtk_span span = rtk_run.request->muted;
    known.items = (const uint64_t *)((const char *)rtk_run.stream + span.offset);
    known.count = span.size / sizeof *known.items;
    for (size_t i = 0; i < known.count; i++) {
        if (!rtk_is_mark(known.items[i])) continue;
        uint64_t offset = known.items[i] / rtk_mark_of(1) % PAGE;
        known.marked_in_page[offset / WORD_BITS] |= UINT64_C(1) << offset % WORD_BITS;
        rtk_has_marks = true;
    }
}

// A library moves with ASLR, so there an address's place in its page must do.
static uint64_t bits_for(uintptr_t caller) {
    uint64_t offset = caller % PAGE;
    if (!(known.marked_in_page[offset / WORD_BITS] >> offset % WORD_BITS & 1)) return 0;
    bool is_in_library = caller >> 32;
    if (!is_in_library && !rtk_known_lists(rtk_mark_of(caller))) return 0;
    // Bits are joined with an or, so a recursion through a mark makes no new keys.
    uint64_t hash = rtk_hash_mix(is_in_library ? offset : caller);
    return UINT64_C(1) << hash % WORD_BITS | UINT64_C(1) << (hash >> 32) % WORD_BITS;
}

void rtk_known_mark_call(const rtk_thread *self) {
    const rtk_call *below = rtk_call_at(self, self->call_depth - 1);
    rtk_call *call = rtk_call_at(self, self->call_depth);
    call->marks = below->marks | bits_for(call->caller);
    call->near = rtk_near_after(below->near ^ below->marks, call->caller) ^ call->marks;
}

bool rtk_known_ask(void) {
    const rtk_progress *progress = &rtk_run.stream->progress;
    known.questions++;
    while (progress->answers != known.questions)
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000});
    return progress->is_known;
}
