// trace.c: keeps each string once, so that an event takes 24 bytes.
#include "host/golden/trace.h"

#include <assert.h>
#include <string.h>

#include "common/base/intern.h"

struct rtk_trace {
    RTK_ARRAY(rtk_trace_row) rows;
    rtk_intern words;
    RTK_ARRAY(uint32_t) kinds; // By an object's word: its kind's word plus one, or 0.
    rtk_arena arena;
    rtk_verdict verdict;
};

rtk_trace *rtk_trace_create(void) {
    return rtk_alloc(sizeof(rtk_trace));
}

void rtk_trace_free(rtk_trace *trace) {
    if (!trace) return;
    free(trace->rows.items);
    free(trace->kinds.items);
    rtk_intern_free(&trace->words);
    rtk_arena_free(&trace->arena);
    free(trace);
}

void rtk_trace_add(rtk_trace *trace, const rtk_trace_event *event) {
    const char *words[RTK_WORD_COUNT] = {event->thread, event->event, event->object, event->detail};
    rtk_trace_row row = {.frame = event->frame, .depth = event->depth};
    for (size_t i = 0; i < RTK_WORD_COUNT; i++) {
        const char *word = words[i] ? words[i] : "";
        row.words[i] = rtk_trace_intern(trace, word, strlen(word));
    }
    rtk_trace_add_row(trace, &row);
}

size_t rtk_trace_count(const rtk_trace *trace) {
    return trace->rows.count;
}

rtk_trace_event rtk_trace_at(const rtk_trace *trace, size_t index) {
    assert(index < trace->rows.count);
    const rtk_trace_row *row = &trace->rows.items[index];
    return (rtk_trace_event){
        .frame = row->frame,
        .depth = row->depth,
        .thread = rtk_trace_word(trace, row->words[RTK_WORD_THREAD]),
        .event = rtk_trace_word(trace, row->words[RTK_WORD_EVENT]),
        .object = rtk_trace_word(trace, row->words[RTK_WORD_OBJECT]),
        .detail = rtk_trace_word(trace, row->words[RTK_WORD_DETAIL]),
    };
}

void rtk_trace_set_verdict(rtk_trace *trace, rtk_verdict verdict) {
    trace->verdict = verdict;
}

rtk_verdict rtk_trace_verdict(const rtk_trace *trace) {
    return trace->verdict;
}

const rtk_trace_row *rtk_trace_rows(const rtk_trace *trace) {
    return trace->rows.items;
}

void rtk_trace_add_row(rtk_trace *trace, const rtk_trace_row *row) {
    assert(!trace->rows.count || trace->rows.items[trace->rows.count - 1].frame <= row->frame);
    RTK_PUSH(&trace->rows, *row);
}

uint32_t rtk_trace_intern(rtk_trace *trace, const char *bytes, size_t size) {
    return rtk_intern_add(&trace->words, &trace->arena, bytes, size);
}

size_t rtk_trace_word_count(const rtk_trace *trace) {
    return trace->words.strings.count;
}

const char *rtk_trace_word(const rtk_trace *trace, uint32_t number) {
    assert(number < trace->words.strings.count);
    return trace->words.strings.items[number];
}

size_t rtk_name_stem_size(const char *name) {
    const char *mark = strrchr(name, '#');
    bool is_numbered = mark && mark[1] > '0' && !mark[1 + strspn(mark + 1, "0123456789")];
    return is_numbered ? (size_t)(mark - name) : strlen(name);
}

void rtk_trace_note_kind(rtk_trace *trace, const char *object, const char *kind) {
    size_t size = strlen(kind);
    if (rtk_name_stem_size(object) == size && strncmp(object, kind, size) == 0) return;
    uint32_t number = rtk_trace_intern(trace, object, strlen(object));
    while (trace->kinds.count <= number) RTK_PUSH(&trace->kinds, 0);
    trace->kinds.items[number] = rtk_trace_intern(trace, kind, size) + 1;
}

const char *rtk_trace_kind_of(const rtk_trace *trace, uint32_t number) {
    uint32_t kind = number < trace->kinds.count ? trace->kinds.items[number] : 0;
    return rtk_trace_word(trace, kind ? kind - 1 : number);
}

size_t rtk_trace_frame_end(const rtk_trace *trace, size_t index, uint32_t frame) {
    while (index < trace->rows.count && trace->rows.items[index].frame <= frame) index++;
    return index;
}
