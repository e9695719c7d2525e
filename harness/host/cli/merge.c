// merge.c: `retake merge`: joins the recordings of shards.
#include "host/store/merge.h"

#include <string.h>

#include "host/base/paths.h"
#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"

static bool check_apart(const char *path, const rtk_strings *sources, rtk_error *error) {
    for (size_t i = 0; i < sources->count; i++) {
        if (!rtk_same_file(path, sources->items[i])) continue;
        rtk_fail(error, path, RTK_NOWHERE, "this would merge the recording into itself");
        return rtk_hint(error, "it keeps its own runs, so name it only once");
    }
    return true;
}

static void print_merged(bool json, const char *path, const rtk_merged *merged) {
    if (json) {
        rtk_json writer = {.out = stdout};
        rtk_json_begin_object(&writer, NULL);
        rtk_json_string(&writer, "recording", path);
        rtk_json_number(&writer, "runs", merged->runs);
        rtk_json_optional_number(&writer, "first_run", (uint64_t)merged->first_id, 0);
        rtk_json_end_object(&writer);
        return;
    }
    rtk_text text = {0};
    rtk_text_puts(&text, "added ");
    rtk_put_count(&text, merged->runs, "run");
    rtk_text_puts(&text, " to ");
    rtk_put_printable(&text, path);
    rtk_text_puts(&text, "\n");
    rtk_print(stdout, &text);
}

static rtk_exit merge(const rtk_options *options, rtk_error *error) {
    const char *path = options->spec.operands.items[0];
    rtk_strings sources = {.items = options->spec.operands.items + 1,
                           .count = options->spec.operands.count - 1};
    rtk_merged merged;
    if (!check_apart(path, &sources, error)) return RTK_EXIT_ERROR;
    if (!rtk_merge_recordings(path, &sources, &merged, error)) {
        // The store's hints speak of an option that this command lacks.
        if (strstr(error->hint, "--db")) rtk_hint(error, "no run was added; name another OUT.db");
        return RTK_EXIT_ERROR;
    }
    print_merged(options->json, path, &merged);
    return RTK_EXIT_OK;
}

const rtk_command rtk_command_merge = {
    .name = "merge",
    .operands = "OUT.db IN.db...",
    .summary = "join the recordings of shards",
    .description = "Adds every run of each IN.db to OUT.db, which is made if need be. If anything\n"
                   "goes wrong, no run is added.\n",
    .examples = "  retake merge all.db shards/*.db\n",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .run = merge,
};
