// bounds.c: hands the compiler's checks to detect/bounds.h, and its frames to the fake stack.
#include "subject/model/bounds.h"

#include "subject/detect/bounds.h"
#include "subject/detect/bounds_globals.h"
#include "subject/detect/bounds_locals.h"
#include "subject/detect/unset/watch.h"
#include "subject/run/fake_stack.h"

void rtk_on_checked_access(const void *address, size_t size, bool write, uintptr_t pc) {
    if (rtk_self) rtk_bounds_check(rtk_self, (uintptr_t)address, size, write, pc);
}

void rtk_on_bad_index(const char *type, int64_t index, uintptr_t pc) {
    if (rtk_self) rtk_bounds_bad_index(rtk_self, type, index, pc);
}

void rtk_on_no_return(uintptr_t stack_pointer) {
    if (rtk_self) rtk_locals_note_jump(rtk_self, stack_pointer);
}

uintptr_t rtk_on_frame_wanted(size_t size, uintptr_t stack_pointer, uintptr_t pc) {
    uintptr_t frame = rtk_self ? rtk_fake_stack_take(rtk_self, size, stack_pointer, pc) : 0;
    if (frame && rtk_run.is_watched)
        rtk_watch_note_locals(rtk_self, frame + RTK_FAKE_FRAME_HEAD,
                              size - RTK_FAKE_FRAME_HEAD - RTK_FAKE_FRAME_TAIL, pc);
    return frame;
}

void rtk_on_frame_returned(uintptr_t frame, size_t size) {
    rtk_fake_stack_give(frame, size);
}

void rtk_on_alloca(uintptr_t address, size_t size, uintptr_t pc) {
    rtk_locals_add_alloca(address, size, pc);
    if (rtk_self && rtk_run.is_watched) rtk_watch_note_locals(rtk_self, address, size, pc);
}

void rtk_on_globals_loaded(const void *table, size_t count) {
    rtk_globals_add(table, count);
}

void rtk_on_globals_unloaded(const void *table, size_t count) {
    rtk_globals_remove(table, count);
}
