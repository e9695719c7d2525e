// rare_causes.c: a ring of causes, each of one or two sites.
#include "subject/run/rare_causes.h"

#include <stdarg.h>
#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/run/run.h"
#include "subject/run/site.h"

typedef struct cause {
    rtk_rare_site sites[2]; // The second may have no role.
} cause;

static struct {
    cause *ring, *reuse;
    uint64_t count;
} causes;

static void describe(rtk_rare_site *site, const char *role, rtk_moment moment, const char *format,
                     va_list arguments) {
    site->role = role;
    site->moment = moment;
    rtk_format_list(site->note, sizeof site->note, format, arguments);
}

void rtk_rare_cause_note(const rtk_thread *self, uintptr_t pc, const char *role, const char *format,
                         ...) {
    if (!rtk_run.detailed) return;
    if (!causes.ring) causes.ring = rtk_take(RTK_MOST_RARE_CAUSES * sizeof *causes.ring);
    cause *fresh = &causes.ring[causes.count++ % RTK_MOST_RARE_CAUSES];
    fresh->sites[1].role = NULL;
    va_list arguments;
    va_start(arguments, format);
    describe(&fresh->sites[0], role, rtk_moment_of(self, pc), format, arguments);
    va_end(arguments);
}

void rtk_rare_cause_drop_latest(const char *role) {
    if (!causes.count) return;
    const cause *latest = &causes.ring[(causes.count - 1) % RTK_MOST_RARE_CAUSES];
    causes.count -= strcmp(latest->sites[0].role, role) == 0;
}

void rtk_rare_cause_add_site(const char *role, const rtk_moment *moment, const char *format, ...) {
    if (!rtk_run.detailed) return;
    RTK_ASSERT(causes.count > 0);
    cause *latest = &causes.ring[(causes.count - 1) % RTK_MOST_RARE_CAUSES];
    va_list arguments;
    va_start(arguments, format);
    describe(&latest->sites[1], role, *moment, format, arguments);
    va_end(arguments);
}

void rtk_rare_cause_set_reuse(const rtk_moment *vacated, const rtk_moment *reused,
                              const char *note) {
    if (!causes.reuse) causes.reuse = rtk_take(sizeof *causes.reuse);
    *causes.reuse = (cause){
        {{RTK_ROLE_REUSED, *reused, ""}, {RTK_ROLE_VACATED, *vacated, "the old block is freed"}}};
    rtk_format(causes.reuse->sites[0].note, sizeof causes.reuse->sites[0].note, "%s", note);
}

uint32_t rtk_rare_causes_list(const rtk_rare_site *out[RTK_MOST_RARE_SITES]) {
    uint32_t count = 0;
    uint64_t first = causes.count > RTK_MOST_RARE_CAUSES ? causes.count - RTK_MOST_RARE_CAUSES : 0;
    for (uint64_t i = first; i < causes.count; i++) {
        const cause *it = &causes.ring[i % RTK_MOST_RARE_CAUSES];
        out[count++] = &it->sites[0];
        if (it->sites[1].role) out[count++] = &it->sites[1];
    }
    for (int i = 0; causes.reuse && i < 2; i++) out[count++] = &causes.reuse->sites[i];
    return count;
}
