// site.h: places in the program, kept so that a finding can say where something happened earlier.
#ifndef RTK_RUN_SITE_H
#define RTK_RUN_SITE_H

#include "subject/run/run.h"

// A site is a number of this many bits. In a search it is only a hash of the place, which is all
// that is needed to tell findings apart. In a detailed run it is an index of the place's
// description.
enum { RTK_SITE_BITS = 18 };

// Libraries move with ASLR, and only an address's place in its page stays the same.
static inline uint32_t rtk_stable_pc(uintptr_t pc) {
    return (uint32_t)(pc >> 32 ? pc & 0xfff : pc);
}

// A hash of `pc` and its nearest callers. The address alone would be the same for every std::mutex
// in a program.
static inline uint64_t rtk_place_in_code(const rtk_thread *thread, uintptr_t pc) {
    return rtk_call_at(thread, thread->call_depth)->near * 0x9e3779b97f4a7c15u + rtk_stable_pc(pc);
}

static inline uint32_t rtk_site_hash(const rtk_thread *thread, uintptr_t pc) {
    uint64_t place = thread->line;
    if (rtk_run.accesses_are_steps) place += rtk_place_in_code(thread, pc) * 31;
    return (uint32_t)(place * 0xbf58476d1ce4e5b9u >> (64 - RTK_SITE_BITS));
}

// If `pc` lies in a library: where instrumented code called that. Otherwise 0.
uintptr_t rtk_site_library_call(const rtk_thread *thread, uintptr_t pc);
uint32_t rtk_site_intern(const rtk_thread *thread, uintptr_t pc);

enum { RTK_RECENT_SITES = 1 << 14 };

typedef struct rtk_recent_site {
    uint64_t place;
    uint32_t site;
} rtk_recent_site;

// A cache of rtk_site_intern. It serves only instrumented code, whose site follows from `pc` and
// the thread's calls.
extern rtk_recent_site rtk_recent_sites[RTK_RECENT_SITES];

// A hash of all that the site of instrumented code follows from.
static inline uint64_t rtk_full_place(const rtk_thread *thread, uintptr_t pc) {
    uint64_t in_script = thread->line | (uint64_t)thread->callback_name << 32;
    return rtk_call_at(thread, thread->call_depth)->path + pc + in_script * 0xbf58476d1ce4e5b9u;
}

// The sites of one call lie in the order of their code, so that the processor can fetch them ahead.
static inline rtk_recent_site *rtk_recent_site_for(uint64_t place) {
    return &rtk_recent_sites[place / 8 % RTK_RECENT_SITES];
}

// The same as rtk_site_of, or 0 if the cache doesn't have the site.
static inline uint32_t rtk_site_if_known(const rtk_thread *thread, uintptr_t pc) {
    if (!rtk_run.detailed) return rtk_site_hash(thread, pc);
    uint64_t place = rtk_full_place(thread, pc);
    const rtk_recent_site *recent = rtk_recent_site_for(place);
    return recent->place == place ? recent->site : 0;
}

// `pc` is a return address in the thread's innermost call, or 0.
static inline uint32_t rtk_site_of(const rtk_thread *thread, uintptr_t pc) {
    uint32_t site = rtk_site_if_known(thread, pc);
    return site || !rtk_run.detailed ? site : rtk_site_intern(thread, pc);
}

// The site's hash, which is the same in a search and in a detailed run.
uint32_t rtk_site_key(uint32_t site);

rtk_moment rtk_moment_of(const rtk_thread *thread, uintptr_t pc);
// The same, by the thread's calls alone, for one that isn't on their stack now.
rtk_moment rtk_moment_at(const rtk_thread *thread, uintptr_t pc);
// For a place that the thread has been at, when its frame and its callers are no longer known.
rtk_moment rtk_moment_in_code(rtk_name thread, uintptr_t pc);
// Detailed runs only. Fills in all but the role.
void rtk_moment_describe(const rtk_moment *moment, rtk_site_record *out);

#endif
