// scene.h: what a subject saw as it made a finding (common/stream/scene.h). Never recorded.
#ifndef RTK_MODEL_SCENE_H
#define RTK_MODEL_SCENE_H

#include <stdbool.h>

#include "common/base/text.h"
#include "common/stream/scene.h"

typedef struct rtk_module {
    uint64_t start, end, bias;
    const char *path;
} rtk_module;

// All of it lives as long as its run.
typedef struct rtk_scene {
    const rtk_module *modules; // The oldest first.
    const rtk_block_record *blocks;
    const rtk_registers *threads; // The one that was running is first.
    const rtk_word *words;        // In order of address.
    size_t module_count, block_count, thread_count, word_count;
} rtk_scene;

// Puts the words in order, and returns how many are left without those that came twice.
size_t rtk_words_sort(rtk_word *words, size_t count);
// False if the subject didn't send that word, as when it is no pointer.
bool rtk_scene_read(const rtk_scene *scene, uint64_t address, uint64_t *out);
// These two give NULL if there is none. The block is the innermost.
const rtk_module *rtk_scene_module_at(const rtk_scene *scene, uint64_t address);
const rtk_block_record *rtk_scene_block_at(const rtk_scene *scene, uint64_t address);

// Appends what stands for one mention, given the subject's own words for it.
typedef void rtk_mention_writer(void *context, rtk_mention kind, uint64_t address,
                                const char *words, rtk_text *out);
// Appends the text with each mention replaced; if `write` is NULL, by its own words.
void rtk_put_mentions(rtk_text *out, const char *text, rtk_mention_writer *write, void *context);

#endif
