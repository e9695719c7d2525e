// probes.c: the functions of retake/probe.h. An event is judged, then logged, and is then a step.
#define RETAKE 1
#include <retake/probe.h>
#include <string.h>

#include "common/script.h"
#include "subject/abi/shim.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/ownership/why.h"
#include "subject/detect/pools.h"
#include "subject/play/frames.h"
#include "subject/run/objects.h"
#include "subject/sched/threads.h"

static void step_after(rtk_thread *self, rtk_name event, rtk_name object, uintptr_t pc) {
    rtk_step(self, (rtk_point){RTK_POINT_EVENT, event, object, RTK_EFFECT_NONE, .pc = pc});
}

static void answer_why(void) {
    rtk_why_answer(rtk_threads_list());
}

static void note_for_why(const rtk_thread *self, uint32_t index, rtk_name event, uintptr_t pc) {
    static const char *const roles[][2] = {
        {"add", "added"}, {"remove", "removed"}, {"dispose", "disposed"}, {"free", "freed"}};
    for (size_t i = 0; rtk_run.request->why[0] && i < sizeof roles / sizeof *roles; i++)
        if (strcmp(rtk_name_text(event), roles[i][0]) == 0)
            rtk_why_note(self, index, roles[i][1], NULL, pc);
}

static rtk_name word_of(const char *text) {
    return rtk_name_of(text && *text ? text : "event");
}

// Returns the object's index. Memory with no name gets one, so that its events can be told apart.
static uint32_t log_event(rtk_thread *self, rtk_name event, const void *address, const char *detail,
                          uintptr_t pc) {
    uint32_t index = address ? rtk_object_owning((uintptr_t)address) : 0;
    if (address && !index)
        index = rtk_object_add_anonymous(address, rtk_name_next(RTK_SERIES_OBJECTS, NULL));
    // Its events have an order that the detector of lifetimes sees.
    if (index) rtk_depend((uintptr_t)address, RTK_EFFECT_WRITE);
    note_for_why(self, index, event, pc);
    rtk_lifetimes_event(self, index, event, pc);
    rtk_run_log_event(self, event, rtk_object_get(index)->name, rtk_name_of(detail));
    return index;
}

static void open_callback(rtk_thread *self, rtk_name name, uint32_t index) {
    self->callback_name = name;
    RTK_RESERVE(self->callbacks, self->callback_capacity, self->callback_depth);
    self->callbacks[self->callback_depth++] =
        (rtk_callback){name, rtk_object_get(index)->name, index};
}

void rtk_probe_frame_begin(void) {
    if (rtk_self) rtk_frames_begin(rtk_self);
}

void rtk_probe_frame_end(void) {
    if (rtk_self) rtk_frames_end(rtk_self, RTK_CALLER);
}

void rtk_probe_state(const void *memory, size_t size) {
    if (!rtk_self) return;
    rtk_on_range(memory, size, RTK_READ, RTK_CALLER);
    rtk_frames_add_state(memory, size);
}

void rtk_probe_new(const void *object, const char *kind, const char *name) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (!kind || !*kind) kind = "object";
    rtk_object_record record = {rtk_name_next(RTK_SERIES_OBJECTS, name ? name : kind),
                                rtk_name_of(kind)};
    rtk_name event = rtk_name_of("new");
    rtk_moment now = rtk_moment_of(self, RTK_CALLER);
    uint32_t index = rtk_object_add(object, record.name, record.kind);
    rtk_object_get(index)->made_at = now;
    if (rtk_why_adopt(index, object)) rtk_run.finish = answer_why;
    rtk_why_note(self, index, "made", NULL, RTK_CALLER);
    if (rtk_run.request->events) rtk_run_send(RTK_RECORD_OBJECT, &record, sizeof record);
    rtk_run_log_event(self, event, record.name, 0);
    step_after(self, event, record.name, RTK_CALLER);
}

void rtk_probe_part(const void *part, const void *object) {
    if (rtk_self) rtk_object_alias(part, rtk_object_at(object));
}

void rtk_probe_label(const void *memory, const char *name) {
    if (rtk_self) rtk_object_add(memory, rtk_name_of(name), 0);
}

void rtk_probe_event(const char *event, const void *object, const char *detail) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_name word = word_of(event);
    uint32_t index = log_event(self, word, object, detail, RTK_CALLER);
    step_after(self, word, rtk_object_get(index)->name, RTK_CALLER);
}

void rtk_probe_note(const char *event, const char *word) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_name name = word_of(event), about = rtk_name_of(word);
    rtk_run_log_event(self, name, about, 0);
    step_after(self, name, about, RTK_CALLER);
}

void rtk_probe_enter(const char *callback, const void *object) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_name word = word_of(callback);
    uint32_t index = log_event(self, word, object, NULL, RTK_CALLER);
    open_callback(self, word, index);
    step_after(self, word, rtk_object_get(index)->name, RTK_CALLER);
}

void rtk_script_nest(const char *callback, const void *object) {
    if (rtk_self) open_callback(rtk_self, word_of(callback), rtk_object_at(object));
}

void rtk_probe_leave(void) {
    rtk_thread *self = rtk_self;
    if (!self || !self->callback_depth) return;
    self->callback_depth--;
    self->callback_name = self->callback_depth ? self->callbacks[self->callback_depth - 1].name : 0;
    rtk_lifetimes_callback_ended(self, &self->callbacks[self->callback_depth], RTK_CALLER);
}

void rtk_probe_alloc(const void *memory, size_t size) {
    if (rtk_self) rtk_pools_alloc(rtk_self, (uintptr_t)memory, size, RTK_CALLER);
}

void rtk_probe_free(const void *memory, size_t size) {
    if (!rtk_self) return;
    rtk_step_access(rtk_self, (uintptr_t)memory, RTK_CALLER);
    rtk_pools_free(rtk_self, (uintptr_t)memory, size, RTK_CALLER);
}

void rtk_probe_forget(const void *memory, size_t size) {
    if (rtk_self) rtk_pools_forget((uintptr_t)memory, size);
}

void rtk_probe_point(const char *name) {
    if (rtk_self)
        rtk_step(rtk_self, (rtk_point){RTK_POINT_NAMED, word_of(name), .effect = RTK_EFFECT_NONE,
                                       .pc = RTK_CALLER});
}

void rtk_probe_name_threads(const char *name) {
    if (rtk_self) rtk_self->name_for_children = name ? rtk_name_text(rtk_name_of(name)) : NULL;
}
