// tracing.c: reads the host's table, makes the detours, and passes calls and returns on.
#include "subject/abi/tracing/tracing.h"

#include <link.h>
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/abi/tracing/entry.h"
#include "subject/base/detour.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/model/calls.h"
#include "subject/model/traced_objects.h"
#include "subject/play/frames.h"

void __tsan_func_exit(void);

// Why the functions can't be followed, or "".
RTK_APART static char obstacle[RTK_MAX_MESSAGE];

static void close_returned(rtk_thread *self, uintptr_t pc) {
    if (rtk_traced_close_returned(self)) rtk_frames_end(self, pc);
}

uintptr_t rtk_tracing_on_entry(const rtk_followed *function, const uintptr_t *arguments,
                               uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return function->original;
    close_returned(self, pc); // A longjmp may have left some.
    if (rtk_traced_starts_frame(self, function)) rtk_frames_begin(self);
    rtk_traced_enter(self, function, arguments[function->traits.argument]);
    if (!function->traits.has_hooks) close_returned(self, pc);
    return function->original;
}

// Stands in for __tsan_func_exit.
static void on_exit_hook(void) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_calls_leave(self, (uintptr_t)__builtin_dwarf_cfa(), RTK_CALLER);
    close_returned(self, RTK_CALLER);
}

// What to add to the module's own addresses. `name` is "" for the program.
static uintptr_t bias_of(const char *name) {
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        const char *slash = strrchr(module->l_name, '/');
        if (strcmp(slash ? slash + 1 : module->l_name, name) == 0) return module->l_addr;
    }
    rtk_format(obstacle, sizeof obstacle, "retake can't follow functions in %s, which isn't loaded",
               name);
    return 0;
}

static void follow(rtk_followed *it, const rtk_traced_function *traits, const char *strings,
                   uintptr_t handler) {
    *it = (rtk_followed){*traits, strings + traits->name,
                         .type = traits->type ? strings + traits->type : NULL};
    uintptr_t address = traits->address + bias_of(strings + traits->module);
    if (!obstacle[0] && !rtk_detour_keeping_arguments(address, traits->size, traits->has_hooks,
                                                      handler, it, &it->original))
        rtk_format(obstacle, sizeof obstacle,
                   "retake can't follow %s, since its first instructions can't be moved; compile "
                   "its file with -O0, or leave it out with --trace '!NAME'",
                   it->name);
}

void rtk_tracing_attach(void) {
    rtk_span span = rtk_run.request->tracing;
    if (!span.size) return;
    // A copy, since the program may scribble on the stream.
    const rtk_tracing *head =
        memcpy(rtk_memory_shared(span.size), (const char *)rtk_run.stream + span.offset, span.size);
    const rtk_traced_function *functions = (const rtk_traced_function *)(head + 1);
    const rtk_traced_table *tables = (const rtk_traced_table *)(functions + head->function_count);
    const char *strings = (const char *)(tables + head->table_count);
    if (head->obstacle) rtk_format(obstacle, sizeof obstacle, "%s", strings + head->obstacle);
    if (head->marks_frames) rtk_frames_leave_to_function();

    for (const rtk_traced_table *it = tables; it < tables + head->table_count; it++)
        rtk_traced_add_table(it->address + bias_of(strings + it->module), it->size,
                             strings + it->type, head->table_count);
    rtk_followed *followed = rtk_memory_shared((head->function_count + 1) * sizeof *followed);
    uintptr_t handler = rtk_tracing_entry_prepare();
    for (uint32_t i = 0; i < head->function_count; i++)
        follow(&followed[i], &functions[i], strings, handler);
    if (!rtk_detour((uintptr_t)__tsan_func_exit, 0, (uintptr_t)on_exit_hook, NULL, NULL))
        rtk_format(obstacle, sizeof obstacle,
                   "retake can't follow functions here: the system forbids a change to code");
}

void rtk_tracing_require_followed(void) {
    if (obstacle[0]) rtk_run_give_up("%s", obstacle);
}
