// splice.c: the new block is put on an existing line. Findings are identified by their line
// numbers, so no line may move.
#include "host/target/splice.h"

#include <string.h>

#include "common/scenario/settings.h"

static char *find_position(char *text, rtk_position at) {
    for (uint32_t line = 1; line < at.line && *text; text++) line += *text == '\n';
    for (uint32_t column = 1; column < at.column && *text; column++) do
            text++;
        while ((*text & 0xc0) == 0x80);
    return text;
}

static char *past_brace(char *text, rtk_position at) {
    char *brace = strchrnul(find_position(text, at), '{');
    return brace + (*brace != '\0');
}

static const rtk_settings *settings_of(const rtk_scenario *scenario, const char *variant) {
    for (size_t i = 0; variant && i < scenario->variants.count; i++)
        if (strcmp(scenario->variants.items[i], variant) == 0) return &scenario->settings[i + 1];
    return scenario->settings;
}

static void blank_out(char *text, char *inside, const rtk_schedule *schedule) {
    for (size_t i = 0; i < schedule->count; i++) {
        const rtk_schedule_line *line = &schedule->lines[i];
        char *start = find_position(text, (rtk_position){line->line, 1});
        char *found = strstr(start > inside ? start : inside, line->text);
        if (found) memset(found, ' ', strlen(line->text));
    }
}

static void put_on_one_line(const char *lines, rtk_text *out) {
    for (; *lines; lines++) rtk_text_add(out, *lines == '\n' ? ";" : lines, 1);
}

static void splice(char *text, const rtk_scenario *scenario, const char *variant, const char *lines,
                   rtk_text *out) {
    const rtk_settings *settings = settings_of(scenario, variant);
    bool replaces = settings->schedule_at.line != 0,
         appends = !replaces && settings == scenario->settings;
    char *at = appends ? text + strlen(text)
                       : past_brace(text, replaces ? settings->schedule_at : settings->at);
    if (replaces) blank_out(text, at, &settings->schedule);
    rtk_text_add(out, text, (size_t)(at - text));
    if (!replaces) rtk_text_puts(out, appends ? "\nschedule {" : " schedule {");
    put_on_one_line(lines, out);
    if (!replaces) rtk_text_puts(out, "};");
    rtk_text_puts(out, at);
}

bool rtk_splice_schedule(const rtk_target *target, const char *lines, rtk_text *out,
                         rtk_error *error) {
    char *text = rtk_strdup(target->scenario);
    rtk_scenario *before = rtk_scenario_parse(target->path, text, strlen(text), error),
                 *after = NULL;
    if (before) {
        splice(text, before, target->selection.variant, lines, out);
        after = rtk_scenario_parse(target->path, out->bytes, out->size, error);
    }
    bool ok = after != NULL;
    rtk_scenario_free(after);
    rtk_scenario_free(before);
    free(text);
    return ok;
}
