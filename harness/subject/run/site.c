// site.c: interns the places of a detailed run: a scenario line, a callback and the native callers.
#include "subject/run/site.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/callers.h"
#include "subject/run/elapsed.h"

typedef struct site {
    uint32_t key, line;
    rtk_name callback;
    uint32_t fiber; // Its number, or 0.
    rtk_name fiber_name;
    uint32_t caller_count;
    uint64_t callers[RTK_MAX_CALLERS];
} site;

enum { SITE_LIMIT = 1 << RTK_SITE_BITS, ROOM_FOR_BARE_SITES = SITE_LIMIT / 4 };

static struct {
    site *items; // The first stands for an unknown place.
    uint32_t count, capacity;
    rtk_map by_place;
} sites;

RTK_APART rtk_recent_site rtk_recent_sites[RTK_RECENT_SITES];

static const rtk_callback *open_callback(const rtk_thread *thread) {
    static const rtk_callback none;
    return thread->callback_depth ? &thread->callbacks[thread->callback_depth - 1] : &none;
}

static void list_callers(site *out, const rtk_thread *thread, uintptr_t pc, uintptr_t library_call,
                         uint32_t depth) {
    if (pc) out->callers[out->caller_count++] = pc;
    if (library_call) out->callers[out->caller_count++] = library_call;
    for (uint32_t i = 0; i < depth && out->caller_count < RTK_MAX_CALLERS; i++)
        if (rtk_call_at(thread, thread->call_depth - i)->caller)
            out->callers[out->caller_count++] = rtk_call_at(thread, thread->call_depth - i)->caller;
}

uintptr_t rtk_site_library_call(const rtk_thread *thread, uintptr_t pc) {
    if (thread->call_depth == thread->call_floor || (pc && rtk_is_instrumented(thread, pc)))
        return 0;
    return thread == rtk_self ? rtk_callers_library_call(thread) : thread->library_call;
}

static uint32_t intern(const rtk_thread *thread, uintptr_t pc, uintptr_t library_call) {
    uint32_t depth = thread->call_depth - thread->call_floor, key = rtk_site_hash(thread, pc);
    // With no instrumented call open, the script itself is running, and its line says it all.
    if (rtk_run.scripted && depth == 0) pc = 0;
    // When the table is nearly full, new sites leave out their callers, so that each can still have
    // its own line.
    if (sites.count >= SITE_LIMIT - ROOM_FOR_BARE_SITES) depth = 0;

    rtk_name callback = open_callback(thread)->name;
    uint64_t path =
        depth ? rtk_call_at(thread, thread->call_depth)->path + (library_call << 20) : 0;
    uint64_t place = rtk_hash_pair(path ^ pc, (uint64_t)thread->line << 32 | callback) + key * 2;
    uint64_t *index = rtk_map_at(&sites.by_place, place | 1);
    if (*index || sites.count + 1 == SITE_LIMIT) return (uint32_t)*index;

    *index = ++sites.count;
    RTK_RESERVE(sites.items, sites.capacity, sites.count);
    site *fresh = &sites.items[sites.count];
    *fresh = (site){.key = key, .line = thread->line, .callback = callback};
    if (depth && thread->fiber.current) {
        fresh->fiber = thread->fiber.current->number;
        fresh->fiber_name = thread->fiber.current->name;
    }
    list_callers(fresh, thread, pc, library_call, depth);
    return sites.count;
}

uint32_t rtk_site_intern(const rtk_thread *thread, uintptr_t pc) {
    // The player reads an object at each callback, where to unwind would cost more than the call.
    uintptr_t library_call = pc ? rtk_site_library_call(thread, pc) : 0;
    uint32_t index = intern(thread, pc, library_call);
    uint64_t place = rtk_recent_place(thread, pc);
    if (!library_call)
        rtk_recent_sites[(place >> 54) % RTK_RECENT_SITES] = (rtk_recent_site){place, index};
    return index;
}

uint32_t rtk_site_key(uint32_t index) {
    return rtk_run.detailed ? sites.items[index].key : index;
}

rtk_moment rtk_moment_at(const rtk_thread *thread, uintptr_t pc) {
    return (rtk_moment){thread->name, rtk_elapsed.frame,
                        rtk_run.detailed ? intern(thread, pc, 0) : rtk_site_hash(thread, pc),
                        open_callback(thread)->object};
}

rtk_moment rtk_moment_of(const rtk_thread *thread, uintptr_t pc) {
    rtk_notice_stack(thread);
    return (rtk_moment){
        .thread = thread->name,
        .frame = rtk_elapsed.frame,
        .site = pc || !rtk_run.detailed ? rtk_site_of(thread, pc)
                                        : intern(thread, 0, rtk_site_library_call(thread, 0)),
        .callee = open_callback(thread)->object,
    };
}

rtk_moment rtk_moment_in_code(rtk_name thread, uintptr_t pc) {
    rtk_moment moment = {.thread = thread, .frame = RTK_FRAME_UNKNOWN};
    if (!rtk_run.detailed || sites.count + 1 == SITE_LIMIT) return moment;
    moment.site = ++sites.count;
    RTK_RESERVE(sites.items, sites.capacity, sites.count);
    sites.items[sites.count] = (site){.caller_count = 1, .callers = {pc}};
    return moment;
}

void rtk_moment_describe(const rtk_moment *moment, rtk_site_record *out) {
    const site *place = &sites.items[moment->site];
    rtk_format(out->thread, sizeof out->thread, "%s", rtk_name_text(moment->thread));
    const char *callback = rtk_name_text(place->callback);
    if (place->callback)
        rtk_format(out->note, sizeof out->note, moment->callee ? "in %s of '%s'" : "in %s",
                   callback, rtk_name_text(moment->callee));
    if (place->fiber) {
        char fiber[RTK_MAX_NAME];
        rtk_user_fiber_describe(
            &(rtk_user_fiber){.number = place->fiber, .name = place->fiber_name}, fiber,
            sizeof fiber);
        size_t used = strlen(out->note);
        rtk_format(out->note + used, sizeof out->note - used, "%son %s", used ? ", " : "", fiber);
    }
    out->frame = moment->frame;
    out->line = place->line;
    out->caller_count = place->caller_count;
    memcpy(out->callers, place->callers, sizeof out->callers);
}
