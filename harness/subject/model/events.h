// events.h: the events that a program's probes report. The lifetime detector judges each one, then
// it goes into the trace, and then it is a step. retake/probe.h describes the arguments.
#ifndef RTK_MODEL_EVENTS_H
#define RTK_MODEL_EVENTS_H

#include "subject/run/thread.h"

void rtk_event_new_object(rtk_thread *self, const void *object, const char *kind, const char *name,
                          uintptr_t pc);
void rtk_event_on_object(rtk_thread *self, const char *event, const void *object,
                         const char *detail, uintptr_t pc);
// For an event about something that is no object, and has only a name.
void rtk_event_on_word(rtk_thread *self, const char *event, const char *word, uintptr_t pc);

// An event that also opens a callback. Findings name the innermost callback that is open.
void rtk_event_enter_callback(rtk_thread *self, const char *callback, const void *object,
                              uintptr_t pc);
// Opens a callback with no event and no step.
void rtk_event_nest_callback(rtk_thread *self, const char *callback, const void *object);
// Closes the innermost callback, if there is one.
void rtk_event_leave_callback(rtk_thread *self, uintptr_t pc);

// These two tell no detector. The second leaves `count` callbacks open, or as few as there are.
void rtk_event_open_callback(rtk_thread *self, rtk_callback callback);
void rtk_event_close_callbacks(rtk_thread *self, uint32_t count);

// A step that a schedule can name. It isn't in the trace.
void rtk_event_point(rtk_thread *self, const char *name, uintptr_t pc);

// Counts a new frame. That is a change which other threads can see, and no step.
void rtk_event_next_frame(void);
// The step after a frame, at which the canonical schedule ends the thread's turn.
void rtk_event_frame_ended(rtk_thread *self, uintptr_t pc);

#endif
