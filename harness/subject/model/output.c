// output.c: shows output to the watch.
#include "subject/model/output.h"

#include <errno.h>
#include <stdio.h>

#include "subject/base/digest.h"
#include "subject/base/system.h"
#include "subject/detect/unset/watch.h"
#include "subject/run/callers.h"

void rtk_output_bytes(const void *bytes, size_t size, uintptr_t pc) {
    if (rtk_output_is_watched() && bytes) rtk_watch_note_output(rtk_self, bytes, size, pc);
}

void rtk_output_text(const void *text, size_t size, uintptr_t pc) {
    if (rtk_output_is_watched()) rtk_watch_note_text(rtk_self, rtk_digest(0, text, size), pc);
}

void rtk_output_copy(const void *bytes, size_t size, uintptr_t pc) {
    if (!rtk_output_is_watched() || rtk_self->call_depth == rtk_self->call_floor) return;
    if (!rtk_is_own_code(pc) && !rtk_is_instrumented(rtk_self, pc))
        rtk_watch_note_library_copy(rtk_self, (uintptr_t)bytes, size, pc);
}

void rtk_output_format(const char *format, va_list arguments, uintptr_t pc) {
    enum { MOST_COMPARED = 1 << 16 };
    if (!rtk_output_is_watched()) return;
    static char *text;
    if (!text) text = rtk_take(MOST_COMPARED);
    int error = errno;
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(text, MOST_COMPARED, format, copy);
    va_end(copy);
    errno = error;
    size_t size = length < 0 ? 0 : length < MOST_COMPARED ? (size_t)length : MOST_COMPARED - 1;
    rtk_watch_note_text(rtk_self, rtk_digest((uint64_t)length, text, size), pc);
}
