// scene.c: looks things up in a scene, and takes mentions apart.
#include "host/model/scene.h"

#include <stdlib.h>
#include <string.h>

static int by_address(const void *a, const void *b) {
    uint64_t first = ((const rtk_word *)a)->address, second = ((const rtk_word *)b)->address;
    return (first > second) - (first < second);
}

size_t rtk_words_sort(rtk_word *words, size_t count) {
    if (count) qsort(words, count, sizeof *words, by_address);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || words[kept - 1].address != words[i].address) words[kept++] = words[i];
    return kept;
}

bool rtk_scene_read(const rtk_scene *scene, uint64_t address, uint64_t *out) {
    if (!scene->word_count) return false;
    const rtk_word *word = bsearch(&(rtk_word){.address = address}, scene->words, scene->word_count,
                                   sizeof *word, by_address);
    if (word) *out = word->value;
    return word != NULL;
}

// The newest first: a library may have been loaded where another was.
const rtk_module *rtk_scene_module_at(const rtk_scene *scene, uint64_t address) {
    for (size_t i = scene->module_count; i-- > 0;)
        if (address >= scene->modules[i].start && address < scene->modules[i].end)
            return &scene->modules[i];
    return NULL;
}

const rtk_block_record *rtk_scene_block_at(const rtk_scene *scene, uint64_t address) {
    const rtk_block_record *best = NULL;
    for (size_t i = 0; i < scene->block_count; i++) {
        const rtk_block_record *block = &scene->blocks[i];
        if (address - block->address < block->size && (!best || block->size < best->size))
            best = block;
    }
    return best;
}

// The subject cuts a long text short, which may be anywhere within a mention.
void rtk_put_mentions(rtk_text *out, const char *text, rtk_mention_writer *write, void *context) {
    for (const char *mark; (mark = strchr(text, RTK_MENTION_OPEN[0])) != NULL;) {
        rtk_text_add(out, text, (size_t)(mark - text));
        if (!mark[1]) return;
        const char *end = mark + 2 + strspn(mark + 2, "0123456789abcdef");
        text = mark + 1;
        if (!*end) return;
        if (*end != ';') continue; // It is a part of the program's own text.
        rtk_text words = {0};
        rtk_text_add(&words, end + 1, strcspn(end + 1, RTK_MENTION_CLOSE));
        text = end + 1 + words.size;
        if (write && *text)
            write(context, (rtk_mention)mark[1], strtoull(mark + 2, NULL, 16),
                  rtk_text_string(&words), out);
        else
            rtk_text_puts(out, rtk_text_string(&words));
        text += *text != '\0';
        rtk_text_free(&words);
    }
    rtk_text_puts(out, text);
}
