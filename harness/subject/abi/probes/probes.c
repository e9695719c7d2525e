// probes.c: the functions of retake/probe.h. Outside control they do nothing.
#define RETAKE 1
#include <retake/probe.h>

#include "common/script.h"
#include "subject/abi/shim.h"
#include "subject/model/access.h"
#include "subject/model/events.h"
#include "subject/model/heap.h"
#include "subject/model/output.h"
#include "subject/play/frames.h"
#include "subject/run/objects.h"

void rtk_probe_frame_begin(void) {
    if (rtk_self && !rtk_frames_are_by_function()) rtk_frames_begin(rtk_self);
}

void rtk_probe_frame_end(void) {
    if (rtk_self && !rtk_frames_are_by_function()) rtk_frames_end(rtk_self, RTK_CALLER);
}

void rtk_probe_state(const void *memory, size_t size) {
    if (!rtk_self) return;
    rtk_on_range(memory, size, RTK_READ, RTK_CALLER);
    rtk_output_bytes(memory, size, RTK_CALLER);
    rtk_frames_add_state(memory, size);
    if (rtk_output_is_compared()) rtk_output_compare_state(memory, size, RTK_CALLER);
}

void rtk_probe_new(const void *object, const char *kind, const char *name) {
    if (rtk_self) rtk_event_new_object(rtk_self, object, kind, name, RTK_CALLER);
}

void rtk_probe_part(const void *part, const void *object) {
    if (rtk_self) rtk_object_alias(part, rtk_object_at(object));
}

void rtk_probe_label(const void *memory, const char *name) {
    if (rtk_self) rtk_object_add(memory, rtk_name_of(name), 0);
}

void rtk_probe_event(const char *event, const void *object, const char *detail) {
    if (rtk_self) rtk_event_on_object(rtk_self, event, object, detail, RTK_CALLER);
}

void rtk_probe_note(const char *event, const char *word) {
    if (rtk_self) rtk_event_on_word(rtk_self, event, word, RTK_CALLER);
}

void rtk_probe_enter(const char *callback, const void *object) {
    if (rtk_self) rtk_event_enter_callback(rtk_self, callback, object, RTK_CALLER);
}

void rtk_script_nest(const char *callback, const void *object) {
    if (rtk_self) rtk_event_nest_callback(rtk_self, callback, object);
}

void rtk_probe_leave(void) {
    if (rtk_self) rtk_event_leave_callback(rtk_self, RTK_CALLER);
}

void rtk_probe_alloc(const void *memory, size_t size) {
    if (rtk_self) rtk_heap_pool_alloc(rtk_self, memory, size, RTK_CALLER);
}

void rtk_probe_free(const void *memory, size_t size) {
    if (rtk_self) rtk_heap_pool_free(rtk_self, memory, size, RTK_CALLER);
}

void rtk_probe_forget(const void *memory, size_t size) {
    if (rtk_self) rtk_heap_pool_forget(memory, size);
}

void rtk_probe_point(const char *name) {
    if (rtk_self) rtk_event_point(rtk_self, name, RTK_CALLER);
}

void rtk_probe_name_threads(const char *name) {
    if (rtk_self) rtk_self->name_for_children = name ? rtk_name_text(rtk_name_of(name)) : NULL;
}
