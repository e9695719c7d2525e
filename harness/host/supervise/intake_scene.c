// intake_scene.c: gathers the records of a scene (common/stream/scene.h) for their finding.
#include <string.h>

#include "host/supervise/intake.h"

enum { MOST_BYTES = 1 << 30 }; // Far more than a subject's own bounds allow.

const char *rtk_intake_scene_part(rtk_intake *intake, const rtk_record *record) {
    rtk_open_scene *scene = &intake->scene;
    if ((scene->bytes += record->size) > MOST_BYTES) return "a finding's scene has no end";
    if (record->type == RTK_RECORD_BLOCK) RTK_PUSH(&scene->blocks, record->block);
    if (record->type == RTK_RECORD_REGISTERS) RTK_PUSH(&scene->threads, record->registers);
    for (size_t i = 0; record->type == RTK_RECORD_WORDS && i < record->size / sizeof(rtk_word); i++)
        RTK_PUSH(&scene->words, record->words.words[i]);
    return NULL;
}

// Returns the text as it was sent, or NULL if it has no mention.
static const char *take_out_mentions(rtk_run_result *run, const char **text) {
    const char *sent = *text;
    if (!sent || !strchr(sent, RTK_MENTION_OPEN[0])) return NULL;
    rtk_text plain = {0};
    rtk_put_mentions(&plain, sent, NULL, NULL);
    *text = rtk_run_keep(run, rtk_text_string(&plain));
    rtk_text_free(&plain);
    return sent;
}

#define KEPT(run, array)                                                                       \
    ((array).count                                                                             \
         ? rtk_arena_copy(&(run)->arena, (array).items, (array).count * sizeof *(array).items) \
         : NULL)

void rtk_intake_close_scene(rtk_intake *intake, rtk_finding *finding) {
    rtk_run_result *run = &intake->open;
    rtk_open_scene *open = &intake->scene;
    finding->sent_message = take_out_mentions(run, &finding->message);
    for (size_t i = 0; i < finding->site_count; i++)
        finding->sites[i].sent_note = take_out_mentions(run, &finding->sites[i].note);
    finding->origins = KEPT(run, open->origins);
    finding->origin_count = open->origins.count;
    if (!intake->modules.count) return;

    rtk_module *modules = KEPT(run, intake->modules);
    for (size_t i = 0; i < intake->modules.count; i++)
        modules[i].path = rtk_run_keep(run, modules[i].path);
    open->words.count = rtk_words_sort(open->words.items, open->words.count);
    rtk_scene scene = {modules,
                       KEPT(run, open->blocks),
                       KEPT(run, open->threads),
                       KEPT(run, open->words),
                       intake->modules.count,
                       open->blocks.count,
                       open->threads.count,
                       open->words.count};
    finding->scene = rtk_arena_copy(&run->arena, &scene, sizeof scene);
    open->origins.count = open->blocks.count = open->threads.count = open->words.count = 0;
}

void rtk_open_scene_free(rtk_open_scene *scene) {
    free(scene->origins.items);
    free(scene->blocks.items);
    free(scene->threads.items);
    free(scene->words.items);
}
