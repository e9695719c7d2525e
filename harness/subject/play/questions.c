// questions.c: an entry is the question's size in 8 bytes, the question, and then the answer at the
// next multiple of 8.
#include "subject/play/questions.h"

#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"

struct rtk_topic {
    rtk_source *source;
    const rtk_tape_entry *first;
    // Both by a question's digest. The first has the digest of the answer while the run is live,
    // and otherwise the entry that is due. The second has what a search of the tape found.
    rtk_map latest, nearest;
};

static size_t answer_offset(size_t question_size) {
    return sizeof(uint64_t) + (question_size + 7) / 8 * 8;
}

static rtk_bytes question_of(const rtk_tape_entry *entry) {
    uint64_t size = 0;
    rtk_entry_copy(entry, &size, sizeof size);
    bool is_whole = size < entry->size && answer_offset(size) <= entry->size;
    return (rtk_bytes){(const char *)rtk_entry_bytes(entry) + sizeof size, is_whole ? size : 0};
}

static rtk_bytes answer_of(const rtk_tape_entry *entry) {
    size_t offset = entry ? answer_offset(question_of(entry).size) : 0;
    if (!entry || offset >= entry->size) return (rtk_bytes){0};
    return (rtk_bytes){(const char *)rtk_entry_bytes(entry) + offset, entry->size - offset};
}

static uint64_t key_of(rtk_bytes it) {
    return rtk_digest(0, it.bytes, it.size);
}

rtk_topic *rtk_topic_named(const char *name) {
    static rtk_map topics;
    rtk_source *source = rtk_source_named(name);
    rtk_topic **known = (rtk_topic **)rtk_map_at(&topics, (uintptr_t)source);
    if (*known) return *known;
    *known = rtk_take(sizeof **known);
    **known = (rtk_topic){.source = source, .first = rtk_tape_peek(source)};
    return *known;
}

void rtk_topic_turn(rtk_topic *topic) {
    rtk_tape_turn(topic->source);
    for (const rtk_tape_entry *entry; (entry = rtk_tape_take(topic->source));)
        *rtk_map_at(&topic->latest, key_of(question_of(entry))) = (uintptr_t)entry;
}

void rtk_topic_note(rtk_topic *topic, rtk_bytes question, rtk_bytes answer) {
    if (!rtk_run.is_live) return;
    uint64_t key = key_of(question), digest = answer.size ? key_of(answer) : 0;
    if (rtk_map_get(&topic->latest, key) == digest) return;
    *rtk_map_at(&topic->latest, key) = digest;
    size_t offset = answer_offset(question.size), size = offset + answer.size;
    char *entry = rtk_take(size);
    memcpy(entry, &(uint64_t){question.size}, sizeof(uint64_t));
    if (question.size) memcpy(entry + sizeof(uint64_t), question.bytes, question.size);
    if (answer.size) memcpy(entry + offset, answer.bytes, answer.size);
    rtk_tape_add(topic->source, entry, size);
    rtk_give(entry, size);
}

rtk_bytes rtk_topic_due(const rtk_topic *topic, rtk_bytes question) {
    if (!topic->first) return (rtk_bytes){0};
    return answer_of((const rtk_tape_entry *)rtk_map_get(&topic->latest, key_of(question)));
}

static bool is_usable(rtk_bytes answer, bool (*fits)(rtk_bytes answer)) {
    return answer.bytes && (!fits || fits(answer));
}

static const rtk_tape_entry *search(const rtk_topic *topic, rtk_bytes question, size_t too_many,
                                    bool (*fits)(rtk_bytes answer)) {
    const rtk_tape_entry *best = NULL;
    for (const rtk_tape_entry *entry = topic->first; entry && too_many;
         entry = rtk_tape_after(topic->source, entry)) {
        rtk_bytes asked = question_of(entry);
        if (asked.size != question.size || !is_usable(answer_of(entry), fits)) continue;
        size_t differences = 0;
        for (size_t i = 0; i < asked.size; i++)
            differences += ((const char *)asked.bytes)[i] != ((const char *)question.bytes)[i];
        if (differences >= too_many) continue;
        too_many = differences;
        best = entry;
    }
    return best;
}

rtk_bytes rtk_topic_nearest(rtk_topic *topic, rtk_bytes question, bool is_exact,
                            bool (*fits)(rtk_bytes answer)) {
    if (!topic->first) return (rtk_bytes){0};
    const rtk_tape_entry *entry =
        (const rtk_tape_entry *)rtk_map_get(&topic->nearest, key_of(question));
    if (!entry) entry = search(topic, question, is_exact ? 1 : SIZE_MAX, fits);
    if (!entry) return (rtk_bytes){0};
    *rtk_map_at(&topic->nearest, key_of(question)) = (uintptr_t)entry;
    rtk_bytes due = rtk_topic_due(topic, question_of(entry));
    return is_usable(due, fits) ? due : answer_of(entry);
}
