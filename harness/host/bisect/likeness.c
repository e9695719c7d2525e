// likeness.c: a finding is its kind, its object and the code at the sites of its fault. Threads
// and the order of the sites don't count, since they vary with the schedule.
#include "host/bisect/likeness.h"

#include <ctype.h>
#include <string.h>

#include "host/base/lines.h"
#include "host/bisect/child.h"
#include "host/report/finding.h"

static const char *without(int (*is_dropped)(int), const char *text, rtk_arena *arena) {
    if (!text) return "";
    char *copy = rtk_arena_alloc(arena, strlen(text) + 1), *end = copy;
    for (; *text; text++)
        if (!is_dropped((unsigned char)*text)) *end++ = *text;
    return copy;
}

static int is_numbering(int c) {
    return isdigit(c) || c == '#';
}

static const char *code_at(const rtk_code_place *place, const char *folder, rtk_arena *arena) {
    if (!place->file || !place->line) return "";
    const char *path =
        place->file[0] == '/' ? place->file : rtk_format_in(arena, "%s/%s", folder, place->file);
    return without(isspace, rtk_line_of_file(path, place->line, arena), arena);
}

static rtk_landmark landmark_of(const rtk_site *site, const char *folder, rtk_arena *arena) {
    rtk_landmark it = {.scenario_line = site->line,
                       .function = without(isspace, site->native.function, arena),
                       .code = code_at(&site->native, folder, arena)};
    size_t seen = 0;
    for (size_t i = 0; i < site->caller_count && it.caller_count < RTK_LANDMARK_CALLERS; i++)
        if (site->callers[i].owner == RTK_OWNER_USER && seen++)
            it.callers[it.caller_count++] =
                without(isspace, site->callers[i].place.function, arena);
    return it;
}

rtk_sighting rtk_sighting_of(const char *recording, const rtk_run_result *run,
                             const rtk_finding *finding, const char *folder, rtk_arena *arena) {
    const char *object = finding->object ? finding->object : "";
    rtk_text report = {0};
    rtk_finding_format(run, finding, false, &report);
    rtk_sighting it = {
        .kind = finding->kind,
        .key = finding->key,
        .object = rtk_arena_copy(arena, object, strcspn(object, "#")),
        .message = without(is_numbering, finding->message, arena),
        .sites = rtk_arena_alloc(arena, (finding->site_count + 1) * sizeof *it.sites),
        .report = rtk_format_in(arena, "%s", rtk_text_string(&report)),
        .recording = recording,
        .run = run->id,
        .schedule = run->schedule,
    };
    rtk_text_free(&report);
    for (size_t i = 0; i < finding->site_count; i++) {
        const rtk_site *site = &finding->sites[i];
        if (rtk_site_is_at_fault(finding, site))
            it.sites[it.site_count++] = landmark_of(site, folder, arena);
    }
    return it;
}

static bool is_known_and_equal(const char *a, const char *b) {
    return a[0] && strcmp(a, b) == 0;
}

static bool is_same_site(const rtk_landmark *a, const rtk_landmark *b) {
    return a->scenario_line == b->scenario_line && strcmp(a->function, b->function) == 0 &&
           strcmp(a->code, b->code) == 0;
}

static bool is_called_by(const rtk_landmark *site, const char *function) {
    for (size_t i = 0; i < site->caller_count; i++)
        if (is_known_and_equal(site->callers[i], function)) return true;
    return false;
}

// The line may have been reworded, or its function renamed, or it may have moved into a helper or
// out of one.
static bool is_akin_site(const rtk_landmark *a, const rtk_landmark *b) {
    if (a->scenario_line || b->scenario_line) return a->scenario_line == b->scenario_line;
    return is_same_site(a, b) || is_known_and_equal(a->function, b->function) ||
           is_known_and_equal(a->code, b->code) || is_called_by(a, b->function) ||
           is_called_by(b, a->function);
}

typedef bool site_test(const rtk_landmark *a, const rtk_landmark *b);

static bool covers(const rtk_sighting *a, const rtk_sighting *b, site_test *matches) {
    for (size_t i = 0; i < b->site_count; i++) {
        size_t j = 0;
        while (j < a->site_count && !matches(&a->sites[j], &b->sites[i])) j++;
        if (j == a->site_count) return false;
    }
    return true;
}

static bool has_code(const rtk_sighting *it) {
    return it->site_count && (it->sites[0].code[0] || it->sites[0].scenario_line);
}

static bool match(const rtk_sighting *a, const rtk_sighting *b, site_test *matches) {
    return a->kind == b->kind && covers(a, b, matches) && covers(b, a, matches);
}

bool rtk_sighting_same(const rtk_sighting *a, const rtk_sighting *b) {
    if (!match(a, b, is_same_site) || strcmp(a->object, b->object) != 0) return false;
    // A race's message names the threads in the order in which they came.
    return has_code(a) || a->kind == RTK_DATA_RACE || strcmp(a->message, b->message) == 0;
}

static bool share_a_site(const rtk_sighting *a, const rtk_sighting *b) {
    for (size_t i = 0; i < a->site_count; i++)
        for (size_t j = 0; j < b->site_count; j++)
            if (is_same_site(&a->sites[i], &b->sites[j])) return true;
    return false;
}

bool rtk_sighting_reworked(const rtk_sighting *a, const rtk_sighting *b) {
    if (!has_code(a) || !has_code(b) || a->site_count < 2 || b->site_count < 2) return false;
    // One early free spoils every field, but each variable has races of its own.
    if (a->kind == RTK_DATA_RACE && strcmp(a->object, b->object) != 0) return false;
    return share_a_site(a, b) && match(a, b, is_akin_site);
}

bool rtk_sighting_akin(const rtk_sighting *a, const rtk_sighting *b) {
    if (a->kind != b->kind) return false;
    // One function may hold many assertions.
    if (a->kind == RTK_ASSERTION)
        return a->site_count && b->site_count &&
               is_known_and_equal(a->sites[0].code, b->sites[0].code);
    return (a->site_count && match(a, b, is_akin_site)) || (has_code(a) && share_a_site(a, b)) ||
           is_known_and_equal(a->object, b->object);
}

const rtk_sighting *rtk_sightings_find(const rtk_sightings *all, const rtk_sighting *wanted) {
    for (size_t i = 0; i < all->count; i++)
        if (rtk_sighting_same(&all->items[i], wanted)) return &all->items[i];
    return NULL;
}
