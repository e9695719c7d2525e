// events.c: keeps the open callbacks, and feeds the lifetime detector and `retake why`.
#include "subject/model/events.h"

#include <string.h>

#include "subject/base/memory.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/ownership/why.h"
#include "subject/model/local_lives.h"
#include "subject/model/output.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/threads.h"

static void step_after(rtk_thread *self, rtk_name event, rtk_name object, uintptr_t pc) {
    rtk_step(self, (rtk_point){RTK_POINT_EVENT, event, object, RTK_EFFECT_NONE, .pc = pc});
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

static void show_text(const char *text, uintptr_t pc) {
    if (rtk_run.is_watched && text) rtk_output_text(text, strlen(text), pc);
}

// Returns the object's index. Memory with no name gets one, so that its events can be told apart.
static uint32_t log_event(rtk_thread *self, rtk_name event, const void *address, const char *detail,
                          uintptr_t pc) {
    uint32_t index = address ? rtk_object_owning((uintptr_t)address) : 0;
    if (address && !index)
        index = rtk_object_add_anonymous(address, rtk_name_next(RTK_SERIES_OBJECTS, NULL));
    // The lifetime detector sees the order of an object's events, so any two of them conflict.
    if (index) rtk_depend((uintptr_t)address, RTK_EFFECT_WRITE);
    note_for_why(self, index, event, pc);
    show_text(rtk_name_text(event), pc);
    show_text(detail, pc);
    rtk_lifetimes_event(self, index, event, pc);
    // A program may tell of a free just after it, and must not get two.
    const rtk_object *object = rtk_object_get(index);
    if (!object->has_implied_free || event != rtk_name_of("free"))
        rtk_run_log_event(self, event, object->name, rtk_name_of(detail));
    return index;
}

void rtk_event_open_callback(rtk_thread *self, rtk_callback callback) {
    self->callback_name = callback.name;
    RTK_RESERVE(self->callbacks, self->callback_capacity, self->callback_depth);
    self->callbacks[self->callback_depth++] = callback;
}

void rtk_event_close_callbacks(rtk_thread *self, uint32_t count) {
    if (count >= self->callback_depth) return;
    self->callback_depth = count;
    self->callback_name = count ? self->callbacks[count - 1].name : 0;
}

static void open_callback(rtk_thread *self, rtk_name name, uint32_t index) {
    rtk_event_open_callback(self, (rtk_callback){name, rtk_object_get(index)->name, index});
}

void rtk_event_new_object(rtk_thread *self, const void *object, const char *kind, const char *name,
                          uintptr_t pc) {
    if (!kind || !*kind) kind = "object";
    rtk_object_record record = {rtk_name_next(RTK_SERIES_OBJECTS, name ? name : kind),
                                rtk_name_of(kind)};
    rtk_name event = rtk_name_of("new");
    rtk_moment now = rtk_moment_of(self, pc);
    uint32_t index = rtk_object_add(object, record.name, record.kind);
    rtk_object_get(index)->made_at = now;
    rtk_why_adopt(index, object);
    rtk_why_note(self, index, "made", NULL, pc);
    // A pool that tells of no free has used the memory again.
    rtk_life *old = rtk_life_at((uintptr_t)object);
    if (old && old->kind == record.kind) rtk_life_forget(old);
    rtk_life *life = rtk_life_begin(
        self, (rtk_life){(uintptr_t)object, record.name, record.kind, .announced = index});
    if (life) rtk_local_lives_note(life);
    step_after(self, event, record.name, pc);
}

void rtk_event_on_object(rtk_thread *self, const char *event, const void *object,
                         const char *detail, uintptr_t pc) {
    rtk_name word = word_of(event);
    uint32_t index = log_event(self, word, object, detail, pc);
    step_after(self, word, rtk_object_get(index)->name, pc);
}

void rtk_event_on_word(rtk_thread *self, const char *event, const char *word, uintptr_t pc) {
    rtk_name name = word_of(event), about = rtk_name_of(word);
    show_text(event, pc);
    show_text(word, pc);
    rtk_run_log_event(self, name, about, 0);
    step_after(self, name, about, pc);
}

void rtk_event_enter_callback(rtk_thread *self, const char *callback, const void *object,
                              uintptr_t pc) {
    rtk_name word = word_of(callback);
    uint32_t index = log_event(self, word, object, NULL, pc);
    open_callback(self, word, index);
    step_after(self, word, rtk_object_get(index)->name, pc);
}

void rtk_event_nest_callback(rtk_thread *self, const char *callback, const void *object) {
    open_callback(self, word_of(callback), rtk_object_at(object));
}

void rtk_event_leave_callback(rtk_thread *self, uintptr_t pc) {
    if (!self->callback_depth) return;
    rtk_event_close_callbacks(self, self->callback_depth - 1);
    rtk_lifetimes_callback_ended(self, &self->callbacks[self->callback_depth], pc);
}

void rtk_event_point(rtk_thread *self, const char *name, uintptr_t pc) {
    rtk_step(self,
             (rtk_point){RTK_POINT_NAMED, word_of(name), .effect = RTK_EFFECT_NONE, .pc = pc});
}

void rtk_event_next_frame(void) {
    rtk_elapsed.frame++;
    if (rtk_run.scripted) rtk_depend((uintptr_t)&rtk_elapsed.frame, RTK_EFFECT_WRITE);
    rtk_effects.changes++;
}

void rtk_event_frame_ended(rtk_thread *self, uintptr_t pc) {
    rtk_step(self, (rtk_point){.kind = RTK_POINT_TURN_END, .effect = RTK_EFFECT_NONE, .pc = pc});
}
