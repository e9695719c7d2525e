// likeness.c: a finding is its kind, its object and the code at the sites of its fault. Threads
// and the order of the sites don't count, since they vary with the schedule.
#include "host/bisect/likeness.h"

#include <ctype.h>
#include <string.h>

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
    bool is_whole = place->file[0] == '/';
    FILE *file =
        fopen(is_whole ? place->file : rtk_format_in(arena, "%s/%s", folder, place->file), "re");
    if (!file) return "";
    char *line = NULL;
    size_t capacity = 0;
    uint32_t number = 0;
    while (number < place->line && getline(&line, &capacity, file) >= 0) number++;
    const char *code = without(isspace, number == place->line ? line : NULL, arena);
    free(line);
    fclose(file);
    return code;
}

// Where the memory was allocated or the thread was started is no part of a fault, unless the fault
// is that the object was kept too long.
static bool is_at_fault(const rtk_finding *finding, const rtk_site *site) {
    if (rtk_site_is_of_schedule(site)) return false;
    return rtk_kind_is_retention(finding->kind) ||
           (strcmp(site->role, "made") != 0 && strcmp(site->role, "started") != 0);
}

rtk_sighting rtk_sighting_of(const char *recording, const rtk_run_result *run,
                             const rtk_finding *finding, const char *folder, rtk_arena *arena) {
    const char *object = finding->object ? finding->object : "";
    rtk_text report = {0};
    rtk_finding_format(run, finding, false, &report);
    rtk_sighting it = {
        .kind = finding->kind,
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
        if (rtk_site_is_hint(site) || !is_at_fault(finding, site)) continue;
        it.sites[it.site_count++] =
            (rtk_landmark){site->line, without(isspace, site->native.function, arena),
                           code_at(&site->native, folder, arena)};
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

static bool is_akin_site(const rtk_landmark *a, const rtk_landmark *b) {
    if (a->scenario_line || b->scenario_line) return a->scenario_line == b->scenario_line;
    return is_same_site(a, b) || is_known_and_equal(a->function, b->function) ||
           is_known_and_equal(a->code, b->code);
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

bool rtk_sighting_akin(const rtk_sighting *a, const rtk_sighting *b) {
    if (a->kind != b->kind) return false;
    // One function may hold many assertions.
    if (a->kind == RTK_ASSERTION)
        return a->site_count && b->site_count &&
               is_known_and_equal(a->sites[0].code, b->sites[0].code);
    return (a->site_count && match(a, b, is_akin_site)) || is_known_and_equal(a->object, b->object);
}

const rtk_sighting *rtk_sightings_find(const rtk_sightings *all, const rtk_sighting *wanted) {
    for (size_t i = 0; i < all->count; i++)
        if (rtk_sighting_same(&all->items[i], wanted)) return &all->items[i];
    return NULL;
}
