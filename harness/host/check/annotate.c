// annotate.c: GitHub's workflow commands. No name or report can end one, or begin another.
#include "host/check/annotate.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/paths.h"
#include "host/base/words.h"

#define IN_MESSAGE "%\r\n"
#define IN_PROPERTY IN_MESSAGE ":,"

bool rtk_wants_annotations(void) {
    const char *value = getenv("GITHUB_ACTIONS");
    return value && value[0] && strcmp(value, "false") != 0;
}

static void put_escaped(rtk_text *out, const char *text, const char *special) {
    for (; *text; text++)
        if (strchr(special, *text))
            rtk_text_printf(out, "%%%02X", (unsigned)*text);
        else
            rtk_text_add(out, text, 1);
}

// GitHub starts from the top of the checkout, whatever the step's folder.
static void put_file(rtk_text *out, const char *file) {
    const char *top = getenv("GITHUB_WORKSPACE");
    char *absolute = rtk_path_absolute(file);
    size_t size = top ? strlen(top) : 0;
    bool inside = size && strncmp(absolute, top, size) == 0 && absolute[size] == '/';
    put_escaped(out, inside ? absolute + size + 1 : file, IN_PROPERTY);
    free(absolute);
}

void rtk_annotate(FILE *out, const char *command, const rtk_test_label *label,
                  const rtk_result *result) {
    rtk_text text = {0};
    rtk_text_puts(&text, "::error file=");
    put_file(&text, label->file ? label->file : label->group);
    if (label->line) rtk_text_printf(&text, ",line=%" PRIu32, label->line);
    rtk_text_printf(&text, ",title=retake %s ", command);
    put_escaped(&text, label->name, IN_PROPERTY);
    rtk_text_puts(&text, "::");
    put_escaped(&text, rtk_text_string(&result->report), IN_MESSAGE);
    rtk_text_puts(&text, "\n");
    rtk_print(out, &text);
}
