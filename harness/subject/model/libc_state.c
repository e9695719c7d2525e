// libc_state.c: the bytes that stand for libc's state exist only for their shadow.
#include "subject/model/libc_state.h"

#include <locale.h>
#include <string.h>

#include "subject/run/captions.h"

enum { CATEGORIES = LC_IDENTIFICATION + 1 };

static const char *const captions[RTK_STATE_COUNT] = {
    [RTK_STATE_ENVIRONMENT] = "the environment",
    [RTK_STATE_STRTOK] = "strtok's saved position",
    [RTK_STATE_DRAND48] = "drand48's generator",
    [RTK_STATE_HSEARCH] = "hsearch's table",
};

RTK_APART static uint64_t states[RTK_STATE_COUNT];
RTK_APART static _Alignas(RTK_GRANULE) char categories[2 * RTK_GRANULE];
_Static_assert(CATEGORIES <= sizeof categories, "each category of the locale needs a byte");

static void use(const void *state, size_t size, rtk_access access, const char *caption,
                uintptr_t pc) {
    if (!state || !rtk_self || !rtk_is_instrumented(rtk_self, pc)) return;
    // Every race has a write, and reads are far more common.
    if (access & RTK_WRITE) rtk_caption_set(state, size, caption);
    rtk_on_range(state, size, access, pc);
}

void rtk_libc_state_use(rtk_libc_state state, rtk_access access, uintptr_t pc) {
    use(&states[state], 1, access, captions[state], pc);
}

void rtk_libc_state_use_locale(int category, rtk_access access, uintptr_t pc) {
    if (category < 0 || category >= CATEGORIES) return;
    use(categories + (category == LC_ALL ? 0 : category), category == LC_ALL ? CATEGORIES : 1,
        access, "the global locale", pc);
}

void rtk_libc_state_obey_locale(int category, uintptr_t pc) {
    if (rtk_self && uselocale(NULL) == LC_GLOBAL_LOCALE)
        rtk_libc_state_use_locale(category, RTK_READ, pc);
}

void rtk_libc_state_fill(const void *result, size_t size, rtk_access access, const char *caption,
                         uintptr_t pc) {
    use(result, size, access, caption, pc);
}

void rtk_libc_state_fill_text(const char *text, rtk_access access, const char *caption,
                              uintptr_t pc) {
    if (text && rtk_self) use(text, strlen(text) + 1, access, caption, pc);
}
