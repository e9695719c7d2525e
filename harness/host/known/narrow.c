// narrow.c: a rule names the object, and for each site what a report shows: the line, by its text
// rather than its number, its function, and that one's nearest callers. What compilers spell in
// different ways becomes a wildcard.
#include "host/known/narrow.h"

#include <inttypes.h>
#include <string.h>

#include "host/known/rule.h"

enum { FRAMES_IN_A_RULE = 4 };

// A blank could start a comment or part a rule, and a file of rules must be UTF-8.
static void put_character(rtk_text *out, char character) {
    bool is_plain = character > ' ' && character <= '~' && character != '`';
    rtk_text_add(out, is_plain ? &character : "?", 1);
}

static void put_name(rtk_text *out, const char *name) {
    for (const char *at = name; *at; at++) {
        put_character(out, *at);
        if (*at == '#' && at > name && at[1] >= '0' && at[1] <= '9') { // As in Sprite#3.
            rtk_text_puts(out, "*");
            at += strspn(at + 1, "0123456789");
        } else if (*at == '<' &&
                   !memmem(name, (size_t)(at - name), "operator", strlen("operator"))) {
            const char *end = at + 1;
            for (int depth = 1; *end && depth; end++) depth += (*end == '<') - (*end == '>');
            rtk_text_puts(out, end[-1] == '>' ? "*>" : "*");
            at = end - 1;
        }
    }
}

static void put_frame(rtk_text *out, const rtk_caller *caller) {
    const rtk_code_place *place = &caller->place;
    if (place->function && strstr(place->function, "operator()"))
        rtk_text_puts(out, "*operator()*"); // Each compiler has its own names for lambdas.
    else if (place->function)
        put_name(out, place->function);
    else
        put_name(out, basename(place->file ? place->file : caller->module));
}

static void put_site(rtk_text *out, const rtk_traits_site *site) {
    const rtk_caller *own = site->shown.items[0].caller;
    if (!site->quote && own->place.file && own->place.line) {
        put_name(out, basename(own->place.file));
        rtk_text_printf(out, ":%" PRIu32, own->place.line);
    } else {
        put_frame(out, own);
    }
    if (site->quote) rtk_text_printf(out, " `%s`", site->quote);
    for (size_t i = 1; i < site->shown.count && i < FRAMES_IN_A_RULE; i++) {
        rtk_text_puts(out, " < ");
        put_frame(out, site->shown.items[i].caller);
    }
}

static int by_bytes(const void *a, const void *b) {
    return strcmp(((const rtk_text *)a)->bytes, ((const rtk_text *)b)->bytes);
}

void rtk_put_narrow_rule(rtk_text *out, const rtk_traits *traits) {
    const char *kind = traits->kind == RTK_OK ? RTK_WAKE_KIND : rtk_verdict_name(traits->kind);
    rtk_text parts[RTK_MOST_PARTS] = {0};
    size_t first_site = traits->object && *traits->object, count = first_site;
    if (first_site) put_name(&parts[0], traits->object);
    for (size_t i = 0; i < traits->sites.count && count < RTK_MOST_PARTS; i++)
        put_site(&parts[count++], &traits->sites.items[i]);
    // Either order of a race's two sites gives the same rule.
    qsort(parts + first_site, count - first_site, sizeof *parts, by_bytes);
    for (size_t i = 0; i < count; i++) {
        if (i == 0) rtk_text_printf(out, "%s:", kind);
        rtk_text_printf(out, "%s %s", i ? " &" : "", parts[i].bytes);
        rtk_text_free(&parts[i]);
    }
}
