// reading.c: the frameworks write so regular an XML that a search for text is enough to read it.
#include "host/frameworks/reading.h"

#include <string.h>

#include "common/base/alloc.h"

const char *rtk_after(const char *text, const char *prefix) {
    size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

bool rtk_is_among(const char *text, size_t size, const char *const *words) {
    for (; *words; words++)
        if (strlen(*words) == size && memcmp(text, *words, size) == 0) return true;
    return false;
}

const char *rtk_next_line(const char *text) {
    const char *end = strchrnul(text, '\n');
    return end + (*end != '\0');
}

// Appends one character, and returns what follows it.
static const char *put_character(const char *at, rtk_text *out) {
    static const char *const references[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"&quot;", "\""}, {"&apos;", "'"}};
    for (size_t i = 0; *at == '&' && i < RTK_COUNT(references); i++) {
        const char *rest = rtk_after(at, references[i][0]);
        if (!rest) continue;
        rtk_text_puts(out, references[i][1]);
        return rest;
    }
    rtk_text_add(out, at, 1);
    return at + 1;
}

const char *rtk_xml_between(const char *text, const char *end, const char *open, const char *close,
                            rtk_arena *arena) {
    const char *at = memmem(text, (size_t)(end - text), open, strlen(open));
    if (!at) return "";
    at += strlen(open);
    const char *stop = memmem(at, (size_t)(end - at), close, strlen(close));
    rtk_text plain = {0};
    while (stop && at < stop) at = put_character(at, &plain);
    return rtk_keep_text(&plain, arena);
}

const char *rtk_keep_text(rtk_text *text, rtk_arena *arena) {
    const char *kept = rtk_arena_copy(arena, rtk_text_string(text), text->size);
    rtk_text_free(text);
    return kept;
}
