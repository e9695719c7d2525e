// bounds_locals.c: finds the frame that an access falls in, and the variable in that frame.
#include "subject/detect/bounds_locals.h"

#include <stdlib.h>
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/marks.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/callers.h"
#include "subject/run/fake_stack.h"
#include "subject/run/process.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"

enum {
    LIVE_FRAME = 0x41b58ab3,
    RETURNED_FRAME = 0x45e0360e,
    ALLOCA = 0x0a110ca0,
    RED_ZONE = 32,
    WIDEST_RED_ZONE = 512,
    LARGEST_FRAME_ON_A_FIBER = 1 << 20,
};

// What lies in the red zone at a frame's start. The compiler writes it, but for an alloca.
typedef struct header {
    uintptr_t magic;
    union {
        // The count of variables, and for each its offset, its size, the length of its name, and
        // the name with its line: "2 32 4 3 i:7 48 10 6 text:8".
        const char *variables;
        size_t alloca_size;
    };
    uintptr_t function;
} header;

void rtk_locals_add_alloca(uintptr_t address, size_t size, uintptr_t pc) {
    uintptr_t end = address + size;
    *(header *)(address - RED_ZONE) = (header){ALLOCA, .alloca_size = size, pc};
    rtk_marks_fill(address - RED_ZONE, RED_ZONE, RTK_MARK_BEFORE_ALLOCA);
    rtk_marks_fill(address, size, 0);
    rtk_marks_add_red_zone(end, ((end + RED_ZONE - 1) & -RED_ZONE) + RED_ZONE,
                           RTK_MARK_AFTER_ALLOCA);
}

// Where the jump will land isn't known. The red zones of the frames above that can stay, since they
// are never taken on trust. But nothing could show a mark inside a variable to be stale, nor an
// alloca of an earlier call to the same function.
void rtk_locals_note_jump(const rtk_thread *thread, uintptr_t stack_pointer) {
    rtk_fake_stack_note_jump(thread);
    if (!rtk_is_on_real_stack(thread, stack_pointer)) return;
    const uint8_t *end = rtk_mark_at(rtk_fake_stack_low(thread));
    for (uint8_t *at = rtk_mark_at(stack_pointer); at < end; at++)
        if (*at == RTK_MARK_OUT_OF_SCOPE || *at == RTK_MARK_BEFORE_ALLOCA) *at = 0;
}

// clang adds such as ".addr" and ".i" to a name. A temporary is "ref.tmp" or "<unknown>".
static void name_local(const char *text, size_t length, rtk_variable *out) {
    char name[RTK_MAX_NAME];
    rtk_format(name, length < sizeof name ? length + 1 : sizeof name, "%s", text);
    const char *line = strrchr(name, ':');
    bool is_temporary = !length || strchr("<.:", name[0]) || strstr(name, ".tmp");
    char where[24] = "";
    if (line) rtk_format(where, sizeof where, " of line %s", line + 1);
    name[strcspn(name, ".:")] = '\0';
    out->name = is_temporary ? 0 : rtk_name_of(name);
    if (is_temporary)
        rtk_format(out->what, sizeof out->what, "a temporary%s", where);
    else
        rtk_format(out->what, sizeof out->what, "the local '%s'%s", name, where);
}

// Fills in the variable that is nearest to the address. False if the address is past the frame.
static bool find_variable(const header *frame, uintptr_t address, rtk_variable *out) {
    uintptr_t base = (uintptr_t)frame;
    if (frame->magic == ALLOCA) {
        out->start = base + RED_ZONE;
        out->size = frame->alloca_size;
        rtk_format(out->what, sizeof out->what, "an alloca or an array of variable length");
        return address < ((out->start + out->size + RED_ZONE - 1) & -RED_ZONE) + RED_ZONE;
    }
    char *at;
    const char *name = NULL;
    size_t least = SIZE_MAX, name_length = 0;
    for (size_t count = strtoul(frame->variables, &at, 10); count; count--) {
        uintptr_t start = base + strtoul(at, &at, 10);
        size_t size = strtoul(at, &at, 10), length = strtoul(at, &at, 10);
        size_t distance = rtk_distance_to(address, start, size);
        if (distance < least) {
            least = distance, name = at + 1, name_length = length;
            out->start = start, out->size = size;
        }
        at += 1 + length;
    }
    if (name) name_local(name, name_length, out);
    return least <= WIDEST_RED_ZONE;
}

static bool is_inside(const rtk_variable *variable, uintptr_t address) {
    return address - variable->start < variable->size;
}

// For an access to a frame whose function is running. False if the access is a good one.
static bool judge_live(const rtk_bad_access *access, const header *frame, rtk_name thread,
                       bool trusts_scopes) {
    rtk_variable variable = {.function = rtk_moment_in_code(thread, frame->function + 1)};
    if (!find_variable(frame, access->address, &variable)) return false;
    if (!is_inside(&variable, access->address)) {
        rtk_tell_outside(access, &variable);
        return true;
    }
    if (!trusts_scopes || *rtk_mark_at(access->address) != RTK_MARK_OUT_OF_SCOPE) return false;
    rtk_tell_dead(access, &variable,
                  variable.name ? "after its block had ended" : "after its lifetime had ended");
    return true;
}

// An overflow by a library, or one that was ignored, may have run over a header.
static bool is_whole(const header *frame) {
    bool is_known = frame->magic == LIVE_FRAME || frame->magic == RETURNED_FRAME;
    return (is_known || frame->magic == ALLOCA) && rtk_callers_is_code(frame->function + 1);
}

// gcc leaves a gap before the header if a variable needs more than 32 bytes of alignment.
static const header *header_of(const rtk_fake_frame *frame) {
    for (uintptr_t at = frame->address; at < frame->address + frame->size; at += RED_ZONE)
        if (is_whole((const header *)at)) return (const header *)at;
    return NULL;
}

bool rtk_locals_find(uintptr_t address, rtk_variable *out) {
    const rtk_fake_frame *place = rtk_fake_frame_at(address);
    const header *frame = place ? header_of(place) : NULL;
    return frame && find_variable(frame, address, out) && is_inside(out, address);
}

// NULL if that thread has ended.
static const rtk_thread *owner_of(uintptr_t address) {
    // A thread's handle lies in its stack's span, so any address in the span finds the thread.
    const rtk_thread *owner = rtk_thread_with_handle((pthread_t)address);
    return owner && owner->state != RTK_THREAD_ENDED ? owner : NULL;
}

static void judge_returned(const rtk_bad_access *access, const rtk_fake_frame *place) {
    const header *frame = place ? header_of(place) : NULL;
    rtk_variable variable = {.start = access->address};
    if (!frame || !find_variable(frame, access->address, &variable))
        rtk_format(variable.what, sizeof variable.what, "a variable on a thread's stack");
    if (frame) variable.function = rtk_moment_in_code(place->thread, frame->function + 1);
    const rtk_thread *owner = owner_of(access->address);
    const char *when = "after its function had returned";
    if (frame && frame->magic == LIVE_FRAME)
        when = owner && owner->name == place->thread ? "after a jump or an exception had left its "
                                                       "function"
                                                     : "after its thread had ended";
    rtk_tell_dead(access, &variable, when);
}

static bool judge_fake(const rtk_bad_access *access) {
    const rtk_fake_frame *place = rtk_fake_frame_at(access->address);
    if (!place || !rtk_fake_frame_is_live(place)) {
        judge_returned(access, place);
        return true;
    }
    const header *frame = header_of(place);
    return frame && judge_live(access, frame, place->thread, true);
}

// The nearest header from the address down to `floor`, by the marks. NULL if there is none.
static const header *header_below(uintptr_t address, uintptr_t floor) {
    uintptr_t at = address & -RTK_MARKED_BYTES;
    for (; at >= floor; at -= RTK_MARKED_BYTES) {
        uint8_t mark = *rtk_mark_at(at);
        bool is_start = mark == RTK_MARK_FRAME_START || mark == RTK_MARK_BEFORE_ALLOCA;
        if (is_start && is_whole((const header *)at)) return (const header *)at;
    }
    return NULL;
}

// For a thread that isn't running: whether the function's open call has this part of the stack.
static bool has_call_around(const rtk_thread *thread, uintptr_t function, uintptr_t low,
                            uintptr_t high) {
    const rtk_call *inner = NULL, *outer = NULL; // On either side of `low`.
    for (uint32_t i = 0; !outer && i < thread->call_depth && i < RTK_CALL_RING; i++) {
        const rtk_call *call = rtk_call_at(thread, thread->call_depth - i);
        *(call->stack_pointer > low ? &outer : &inner) = call;
    }
    if (outer && outer->stack_pointer <= high) return false;
    // What a function takes from the stack after its entry hook lies below its stack pointer there.
    return (inner && rtk_callers_function_of(inner->entry) == function) ||
           (outer && rtk_callers_function_of(outer->entry) == function);
}

// Whether the header, and the address above it, lie in a frame of the header's function.
static bool is_running(const rtk_thread *owner, const header *frame, uintptr_t address) {
    uintptr_t function = rtk_callers_function_of(frame->function + 1);
    if (owner != rtk_self) return has_call_around(owner, function, (uintptr_t)frame, address);
    return rtk_callers_function_holding((uintptr_t)frame) == function &&
           rtk_callers_function_holding(address) == function;
}

static bool judge_real(const rtk_bad_access *access) {
    uintptr_t address = access->address, floor = rtk_stack_in_use();
    const rtk_thread *owner = owner_of(address);
    if (owner && owner != access->thread) {
        floor = owner->stack_pointer;
        if (!rtk_is_on_real_stack(owner, floor)) return false;
    } else if (!owner || !rtk_is_on_real_stack(owner, floor)) {
        // Of the program's own fibers, only the one that is running can be judged.
        owner = access->thread;
        if (address - floor > LARGEST_FRAME_ON_A_FIBER) return false;
    }
    const header *frame = header_below(address, floor);
    return frame && frame->magic != RETURNED_FRAME && is_running(owner, frame, address) &&
           judge_live(access, frame, owner->name, rtk_is_on_real_stack(owner, address));
}

bool rtk_locals_judge(const rtk_bad_access *access) {
    // Many a program leaves a thread running on main's locals as it exits.
    bool is_on_main = access->address - RTK_STACKS < RTK_STACK_SPAN;
    if (is_on_main && access->thread->id && rtk_process.main_has_ended) return true;
    if (!rtk_fake_stack_holds(access->address)) return judge_real(access);
    // A local may be the stack of the fiber that is running.
    return (rtk_fake_stack_holds(rtk_stack_in_use()) && judge_real(access)) || judge_fake(access);
}

void rtk_locals_check_thread(const rtk_bad_access *access) {
    uintptr_t index = (access->address - RTK_STACKS) / RTK_STACK_SPAN;
    if (!index || index >= rtk_thread_table_size() || owner_of(access->address)) return;
    if (rtk_fake_stack_holds(access->address))
        return judge_returned(access, rtk_fake_frame_at(access->address));
    rtk_variable variable = {"a local or a thread-local variable", .start = access->address};
    rtk_tell_dead(access, &variable, "after its thread had ended");
}
