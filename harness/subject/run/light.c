// light.c: keeps where a light build's code lies, and finds its callers with no hooks.
#include "subject/run/light.h"

#include <unwind.h>

#include "subject/base/system.h"
#include "subject/run/callers.h"

enum { MOST_MODULES = 64 };

rtk_light_state rtk_light;

static struct {
    struct {
        uintptr_t start, end;
    } modules[MOST_MODULES];
    uint32_t count;
} code RTK_APART;

// harness/light_mark/mark.c defines it.
extern const char retake_light_build __attribute__((weak, visibility("hidden")));

void rtk_light_add_code(uintptr_t start, uintptr_t end) {
    // A module that finds no room can't be interrupted, and otherwise runs as usual.
    if (code.count == MOST_MODULES || rtk_light_has_code(start)) return;
    code.modules[code.count].start = start;
    code.modules[code.count++].end = end;
}

bool rtk_light_has_code(uintptr_t pc) {
    for (uint32_t i = 0; i < code.count; i++)
        if (pc >= code.modules[i].start && pc < code.modules[i].end) return !rtk_is_own_code(pc);
    return false;
}

void rtk_light_look(void) {
    // The program's own constructors have yet to run.
    rtk_light.is_light = code.count || &retake_light_build;
}

typedef struct walk {
    uintptr_t from; // The frames before this one are retake's own. 0 once it has been passed.
    uintptr_t places[RTK_MAX_CALLERS];
    uint32_t count;
} walk;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *argument) {
    walk *it = argument;
    int is_interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(frame, &is_interrupted);
    pc += is_interrupted != 0;
    if (pc == it->from) it->from = 0;
    if (!it->from && rtk_light_has_code(pc)) it->places[it->count++] = pc;
    return it->count == RTK_MAX_CALLERS ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void walk_stack(void *it) {
    _Unwind_Backtrace(note_frame, it);
}

void rtk_light_recall_calls(rtk_thread *self, uintptr_t pc) {
    if (!rtk_light.is_light || self != rtk_self || self->call_depth) return;
    walk it = {.from = pc};
    rtk_callers_try(walk_stack, &it);
    for (uint32_t i = it.count; i-- > 0;)
        rtk_calls_enter(self, i + 1 < it.count ? it.places[i + 1] : 0, it.places[i], 0);
}
