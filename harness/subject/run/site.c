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
#include "subject/run/thread_table.h"

typedef struct site {
    uint32_t key, line;
    rtk_name callback;
    uint32_t fiber; // Its number, or 0.
    rtk_name fiber_name;
    bool is_bare; // It has left out its callers, and so stands for many places.
    uint32_t caller_count;
    uint64_t callers[RTK_MAX_CALLERS];
} site;

// A site that goes into the shadow must fit in RTK_SITE_BITS, and a large program has more places
// than that. When room runs short, new ones are bare. Accesses before the second thread starts can
// hardly race, so they get only a part of the room. A moment may have any number, and then takes
// one from SITE_LIMIT up.
enum {
    SITE_LIMIT = 1 << RTK_SITE_BITS,
    ROOM_WHILE_ALONE = SITE_LIMIT / 8,
    ROOM_FOR_WHOLE_SITES = SITE_LIMIT / 4 * 3,
    MOST_WIDE_SITES = SITE_LIMIT,
};

typedef enum purpose { FOR_SHADOW, FOR_MOMENT } purpose;

typedef struct table {
    site *items;
    uint32_t count, capacity;
} table;

static struct {
    table narrow, wide; // The first of each is spare, and site 0 stands for an unknown place.
    rtk_map by_place;
    bool has_company;
} sites;

static site *site_at(uint32_t index) {
    return index < SITE_LIMIT ? &sites.narrow.items[index] : &sites.wide.items[index - SITE_LIMIT];
}

static uint32_t add_to(table *to) {
    to->count++;
    RTK_RESERVE(to->items, to->capacity, to->count);
    return to->count + (to == &sites.wide ? SITE_LIMIT : 0);
}

// Where there is room for a site with its callers, or NULL.
static table *table_for(purpose use) {
    if (sites.narrow.count < (sites.has_company ? ROOM_FOR_WHOLE_SITES : ROOM_WHILE_ALONE))
        return &sites.narrow;
    return use == FOR_MOMENT && sites.wide.count < MOST_WIDE_SITES ? &sites.wide : NULL;
}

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

static uint32_t intern(const rtk_thread *thread, uintptr_t pc, uintptr_t library_call,
                       purpose use) {
    uint32_t depth = thread->call_depth - thread->call_floor, key = rtk_site_hash(thread, pc);
    // With no instrumented call open, the script itself is running, and its line says it all.
    if (rtk_run.scripted && depth == 0) pc = 0;
    if (!sites.has_company && rtk_threads_started() > 1) {
        sites.has_company = true;
        memset(rtk_recent_sites, 0, sizeof rtk_recent_sites); // It may hold bare sites.
    }

    rtk_name callback = open_callback(thread)->name;
    uint64_t setting = (uint64_t)thread->line << 32 | callback;
    uint64_t path =
        depth ? rtk_call_at(thread, thread->call_depth)->path + (library_call << 20) : 0;
    uint64_t place = (rtk_hash_pair(path ^ pc, setting) + key * 2) | 1;
    uint32_t index = (uint32_t)rtk_map_get(&sites.by_place, place);
    if (index && (index < SITE_LIMIT || use == FOR_MOMENT)) return index;

    table *room = table_for(use);
    bool is_bare = !room;
    if (is_bare) {
        place = (rtk_hash_pair(pc, setting) + key * 2) | 1;
        index = (uint32_t)rtk_map_get(&sites.by_place, place);
        if ((index && index < SITE_LIMIT) || sites.narrow.count + 1 == SITE_LIMIT)
            return index < SITE_LIMIT ? index : 0;
        room = &sites.narrow;
        depth = 0;
    }
    *rtk_map_at(&sites.by_place, place) = index = add_to(room);
    site *fresh = site_at(index);
    *fresh = (site){.key = key, .line = thread->line, .callback = callback, .is_bare = is_bare};
    if (depth && thread->fiber.current) {
        fresh->fiber = thread->fiber.current->number;
        fresh->fiber_name = thread->fiber.current->name;
    }
    list_callers(fresh, thread, pc, library_call, depth);
    return index;
}

static uint32_t intern_and_cache(const rtk_thread *thread, uintptr_t pc, purpose use) {
    // The player reads an object at each callback, where to unwind would cost more than the call.
    uintptr_t library_call = pc ? rtk_site_library_call(thread, pc) : 0;
    uint32_t index = intern(thread, pc, library_call, use);
    uint64_t place = rtk_full_place(thread, pc);
    if (!library_call && index < SITE_LIMIT)
        *rtk_recent_site_for(place) = (rtk_recent_site){place, index};
    return index;
}

uint32_t rtk_site_intern(const rtk_thread *thread, uintptr_t pc) {
    return intern_and_cache(thread, pc, FOR_SHADOW);
}

uint32_t rtk_site_key(uint32_t index) {
    return rtk_run.detailed ? site_at(index)->key : index;
}

static uint32_t next_cell(void) {
    return (uint32_t)rtk_elapsed.events + rtk_elapsed.turns + 1;
}

rtk_moment rtk_moment_at(const rtk_thread *thread, uintptr_t pc) {
    return (rtk_moment){thread->name, rtk_elapsed.frame,
                        rtk_run.detailed ? intern(thread, pc, 0, FOR_MOMENT)
                                         : rtk_site_hash(thread, pc),
                        open_callback(thread)->object, next_cell()};
}

static uint32_t site_for_moment(const rtk_thread *thread, uintptr_t pc) {
    if (!rtk_run.detailed) return rtk_site_hash(thread, pc);
    if (!pc) return intern(thread, 0, rtk_site_library_call(thread, 0), FOR_MOMENT);
    uint32_t index = rtk_site_if_known(thread, pc);
    return index && !site_at(index)->is_bare ? index : intern_and_cache(thread, pc, FOR_MOMENT);
}

rtk_moment rtk_moment_of(const rtk_thread *thread, uintptr_t pc) {
    rtk_notice_stack(thread);
    return (rtk_moment){
        .thread = thread->name,
        .frame = rtk_elapsed.frame,
        .site = site_for_moment(thread, pc),
        .callee = open_callback(thread)->object,
        .when = next_cell(),
    };
}

rtk_moment rtk_moment_in_code(rtk_name thread, uintptr_t pc) {
    rtk_moment moment = {.thread = thread, .frame = RTK_FRAME_UNKNOWN};
    table *room = rtk_run.detailed ? table_for(FOR_MOMENT) : NULL;
    if (!room) return moment;
    moment.site = add_to(room);
    *site_at(moment.site) = (site){.caller_count = 1, .callers = {pc}};
    return moment;
}

void rtk_moment_describe(const rtk_moment *moment, rtk_site_record *out) {
    const site *place = site_at(moment->site);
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
    out->when = moment->when;
    out->line = place->line;
    out->caller_count = place->caller_count;
    memcpy(out->callers, place->callers, sizeof out->callers);
}
