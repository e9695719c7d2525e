// traced_calls.c: a call is open while the thread's stack of calls is as deep as it made it. So an
// exception or a longjmp closes it just as a return does.
#include "subject/model/traced_calls.h"

#include "subject/base/memory.h"
#include "subject/model/events.h"
#include "subject/model/local_lives.h"
#include "subject/model/traced_objects.h"
#include "subject/run/run.h"

typedef struct call {
    const rtk_followed *function;
    uint32_t depth;          // Among the thread's calls.
    uint32_t callbacks_open; // Before it.
    rtk_name object;
    bool is_frame;
} call;

typedef struct rtk_traced_calls {
    call *items;
    uint32_t count, capacity;
} calls;

bool rtk_traced_starts_frame(const rtk_thread *self, const rtk_followed *function) {
    const calls *open = self->model.traced_calls;
    for (uint32_t i = open && function->traits.is_frame ? open->count : 0; i > 0; i--)
        if (open->items[i - 1].is_frame) return open->items[i - 1].function == function;
    return function->traits.is_frame;
}

// An override's call of an empty function of its base. An optimiser drops that without a trace.
static bool is_idle_base_call(const calls *open, const call *it) {
    const call *outer = open->count ? &open->items[open->count - 1] : NULL;
    return it->function->traits.does_nothing && outer && outer->depth + 1 == it->depth &&
           it->object && outer->object == it->object &&
           rtk_name_of(outer->function->name) == rtk_name_of(it->function->name);
}

void rtk_traced_enter(rtk_thread *self, const rtk_followed *function, uintptr_t object) {
    if (!self->model.traced_calls) self->model.traced_calls = rtk_take(sizeof(calls));
    calls *open = self->model.traced_calls;
    call it = {function, self->call_depth + 1, self->callback_depth,
               .is_frame = rtk_traced_starts_frame(self, function)};
    if (function->type)
        it.object =
            rtk_traced_object(self, object, function->type, function->traits.is_polymorphic);
    if (function->traits.is_callback && !is_idle_base_call(open, &it)) {
        rtk_name name = rtk_name_of(function->name);
        rtk_run_log_event(self, name, it.object, 0);
        rtk_event_open_callback(self, (rtk_callback){.name = name, .object = it.object});
    }
    RTK_RESERVE(open->items, open->capacity, open->count);
    open->items[open->count++] = it;
}

bool rtk_traced_close_returned(rtk_thread *self) {
    rtk_local_lives_end_returned(self);
    calls *open = self->model.traced_calls;
    bool was_frame = false;
    while (open && open->count && open->items[open->count - 1].depth > self->call_depth) {
        const call *it = &open->items[--open->count];
        was_frame |= it->is_frame;
        if (it->function->traits.is_callback) rtk_event_close_callbacks(self, it->callbacks_open);
    }
    return was_frame;
}
