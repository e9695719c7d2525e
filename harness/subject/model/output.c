// output.c: shows output to the watch, and to the list of states.
#include "subject/model/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "subject/base/digest.h"
#include "subject/base/system.h"
#include "subject/detect/desync/states.h"
#include "subject/detect/unset/watch.h"
#include "subject/model/frameworks.h"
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

// The text is valid until the next call. `size` may be less than the whole `length`.
typedef struct formatted {
    const char *text;
    size_t size;
    int length;
} formatted;

static formatted format_aside(const char *format, va_list arguments) {
    enum { MOST_COMPARED = 1 << 16 };
    static char *text;
    if (!text) text = rtk_take(MOST_COMPARED);
    int error = errno;
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(text, MOST_COMPARED, format, copy);
    va_end(copy);
    errno = error;
    size_t size = length < 0 ? 0 : length < MOST_COMPARED ? (size_t)length : MOST_COMPARED - 1;
    return (formatted){text, size, length};
}

void rtk_output_format(const char *format, va_list arguments, uintptr_t pc) {
    if (!rtk_output_is_watched()) return;
    formatted it = format_aside(format, arguments);
    rtk_watch_note_text(rtk_self, rtk_digest((uint64_t)it.length, it.text, it.size), pc);
}

static bool is_shown(int descriptor) {
    return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
}

void rtk_output_compare(int descriptor, const void *bytes, size_t size, uintptr_t pc) {
    if (is_shown(descriptor) && bytes) rtk_states_print(rtk_self, bytes, size, pc);
}

void rtk_output_compare_format(int descriptor, const char *format, va_list arguments,
                               uintptr_t pc) {
    if (!is_shown(descriptor)) return;
    // GoogleTest prints how long each test took. To look the caller up is slow, so that comes last.
    if (strstr(format, " ms") && rtk_framework_made_call(pc)) return;
    formatted it = format_aside(format, arguments);
    rtk_states_print(rtk_self, it.text, it.size, pc);
}

void rtk_output_compare_state(const void *bytes, size_t size, uintptr_t pc) {
    rtk_states_add(rtk_self, RTK_CHANNEL_PROBES, rtk_digest(0, bytes, size), pc);
}

void rtk_output_compare_picture(uint64_t hash) {
    rtk_states_add(rtk_self, RTK_CHANNEL_PICTURES, hash, 0);
}

void rtk_output_note_input(void) {
    rtk_states_note_input();
}
