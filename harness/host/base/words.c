// words.c: no name, message or output can move the cursor or run in a shell by way of a report.
#include "host/base/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/utf8.h"

size_t rtk_character_size(const char *bytes, size_t size) {
    uint32_t character;
    return rtk_utf8_decode(bytes, bytes + size, &character);
}

bool rtk_is_control(const char *bytes, size_t size) {
    const unsigned char *at = (const unsigned char *)bytes;
    if (size == 1) return at[0] < 0x20 || at[0] == 0x7f;
    return size == 2 && at[0] == 0xc2 && at[1] < 0xa0;
}

static void put_printable(rtk_text *out, const char *bytes, size_t size) {
    for (size_t at = 0; at < size;) {
        size_t length = rtk_character_size(bytes + at, size - at);
        if (length && (bytes[at] == '\t' || !rtk_is_control(bytes + at, length))) {
            rtk_text_add(out, bytes + at, length);
            at += length;
        } else {
            rtk_text_printf(out, "\\x%02x", (unsigned char)bytes[at++]);
        }
    }
}

void rtk_put_printable(rtk_text *out, const char *text) {
    put_printable(out, text, strlen(text));
}

void rtk_put_indented(rtk_text *out, const char *indent, const char *bytes, size_t size) {
    for (size_t at = 0; at < size;) {
        const char *end = memchr(bytes + at, '\n', size - at);
        size_t length = end ? (size_t)(end - bytes) - at : size - at;
        rtk_text_puts(out, indent);
        put_printable(out, bytes + at, length);
        rtk_text_puts(out, "\n");
        at += length + 1;
    }
}

void rtk_put_in_shell_quotes(rtk_text *out, const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text)) rtk_text_puts(out, "\\");
        if (*text == '\'')
            rtk_text_puts(out, "'\\''");
        else
            rtk_text_add(out, text, 1);
    }
}

void rtk_put_shell_word(rtk_text *out, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%";
    if (word[0] && !word[strspn(word, plain)]) {
        rtk_text_puts(out, word);
        return;
    }
    rtk_text_puts(out, "'");
    rtk_put_in_shell_quotes(out, word, "");
    rtk_text_puts(out, "'");
}

void rtk_put_shell_path(rtk_text *out, const char *path) {
    if (path[0] == '-') rtk_text_puts(out, "./");
    rtk_put_shell_word(out, path);
}

void rtk_put_error(rtk_text *out, const rtk_error *error) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);
    if (!memory) abort();
    rtk_error_print(error, memory);
    fclose(memory);
    rtk_put_indented(out, "", bytes, size);
    free(bytes);
}

size_t rtk_width_of(const char *text) {
    return rtk_utf8_length(text, text + strlen(text));
}

static void put_grouped(rtk_text *out, uint64_t number) {
    if (number >= 1000) put_grouped(out, number / 1000);
    rtk_text_printf(out, number >= 1000 ? ",%03" PRIu64 : "%" PRIu64, number % 1000);
}

void rtk_put_count(rtk_text *out, uint64_t count, const char *noun) {
    put_grouped(out, count);
    rtk_text_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

void rtk_put_toned(rtk_text *out, bool colour, rtk_tone tone, const char *text) {
    static const char *const codes[] = {
        [RTK_TONE_GOOD] = "1;32",
        [RTK_TONE_BAD] = "1;31",
        [RTK_TONE_DOUBT] = "1;33",
    };
    if (colour)
        rtk_text_printf(out, "\033[%sm%s\033[0m", codes[tone], text);
    else
        rtk_text_puts(out, text);
}

void rtk_print(FILE *out, rtk_text *text) {
    fwrite(rtk_text_string(text), 1, text->size, out);
    rtk_text_free(text);
}
