// settings.c: reads the OMP_ variables. A value that makes no sense leaves the default, as it does
// in both libraries.
#include "subject/model/openmp/settings.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "subject/model/processors.h"

static const char *text_of(const char *name) {
    const char *text = getenv(name);
    return text ? text + strspn(text, " \t") : "";
}

static bool is_true(const char *name) {
    return strncasecmp(text_of(name), "true", 4) == 0;
}

// `rest` gets what follows the number, past any spaces.
static int number_in(const char *text, int least, int fallback, const char **rest) {
    char *end;
    long number = strtol(text, &end, 10);
    if (rest) *rest = end + strspn(end, " \t");
    return end != text && number >= least && number <= INT_MAX ? (int)number : fallback;
}

static rtk_omp_schedule read_schedule(const char *text) {
    static const char *const names[] = {"", "static", "dynamic", "guided", "auto"};
    const char *comma = strchr(text, ',');
    for (rtk_omp_schedule_kind kind = RTK_OMP_STATIC; kind <= RTK_OMP_AUTO; kind++)
        if (strcasestr(text, names[kind]))
            return (rtk_omp_schedule){kind, comma ? number_in(comma + 1, 1, 0, NULL) : 0,
                                      strncasecmp(text, "monotonic", 9) == 0};
    return (rtk_omp_schedule){.kind = RTK_OMP_DYNAMIC};
}

static size_t read_size(const char *text) {
    size_t size = (size_t)number_in(text, 1, 0, &text);
    switch (tolower(*text)) {
    case 'b': return size;
    case 'm': return size << 20;
    case 'g': return size << 30;
    default: return size << 10;
    }
}

static void read_environment(rtk_omp_environment *out) {
    const char *list = text_of("OMP_NUM_THREADS");
    for (int level = 0; level < RTK_OMP_LISTED_LEVELS; level++) {
        out->threads_by_level[level] = number_in(list, 1, 0, &list);
        if (*list++ != ',') break;
    }
    bool nests = is_true("OMP_NESTED") || out->threads_by_level[1];
    out->initial = (rtk_omp_settings){
        .threads = out->threads_by_level[0] ? out->threads_by_level[0] : rtk_processors_count(),
        .thread_limit = number_in(text_of("OMP_THREAD_LIMIT"), 1, INT_MAX, NULL),
        .max_active_levels =
            number_in(text_of("OMP_MAX_ACTIVE_LEVELS"), 0, nests ? RTK_OMP_MOST_LEVELS : 1, NULL),
        .is_dynamic = is_true("OMP_DYNAMIC"),
        .schedule = read_schedule(text_of("OMP_SCHEDULE")),
    };
    out->teams = number_in(text_of("OMP_NUM_TEAMS"), 1, 0, NULL);
    out->stack_size = read_size(text_of("OMP_STACKSIZE"));
    out->can_cancel = is_true("OMP_CANCELLATION");
}

rtk_omp_environment *rtk_omp_get_environment(void) {
    static rtk_omp_environment environment;
    if (!environment.initial.threads) read_environment(&environment);
    return &environment;
}
