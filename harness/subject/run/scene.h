// scene.h: sends what the host needs to name a finding's memory and threads (stream/scene.h).
#ifndef RTK_RUN_SCENE_H
#define RTK_RUN_SCENE_H

#include "subject/run/run.h"

// Writes `words`, in a detailed run of a program as a mention of the address.
void rtk_scene_mention(rtk_mention kind, uintptr_t address, const char *words, char *out,
                       size_t size);
// For a thread that has just been started, or has a new name.
void rtk_scene_note_thread(const rtk_thread *thread);
// Calls `pass`, which gives the turn away. Meanwhile the thread's frames can be unwound.
void rtk_scene_park(rtk_thread *self, rtk_thread *next,
                    void (*pass)(rtk_thread *self, rtk_thread *next));
// The registers of a thread that has given its turn away. NULL if it has yet to run, or has ended.
const rtk_registers *rtk_scene_parked(const rtk_thread *thread);
// Just before the finding is sent.
void rtk_scene_send(const rtk_finding_record *finding);

#endif
