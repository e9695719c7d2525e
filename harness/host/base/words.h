// words.h: puts untrusted text, counts and colour into a report.
#ifndef RTK_BASE_WORDS_H
#define RTK_BASE_WORDS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"
#include "common/base/text.h"

// The bytes in the character that starts here, or 0 if it isn't UTF-8. `size` is at least 1.
size_t rtk_character_size(const char *bytes, size_t size);
// Whether a character of `size` bytes is one that a terminal would obey.
bool rtk_is_control(const char *bytes, size_t size);

// Appends the text, with control characters and what isn't UTF-8 as \xNN.
void rtk_put_printable(rtk_text *out, const char *text);
// Appends each line in the same way, indented and with a line end.
void rtk_put_indented(rtk_text *out, const char *indent, const char *bytes, size_t size);
// Appends a path as one word that a shell gives back unchanged, and no command takes for an option.
void rtk_put_shell_path(rtk_text *out, const char *path);
void rtk_put_shell_word(rtk_text *out, const char *word);
// Appends text between single quotes that the caller opens and closes. A quote in it becomes '\''
// (close, escape, reopen), which sh, zsh and fish all read. Each of `special` gets a backslash.
void rtk_put_in_shell_quotes(rtk_text *out, const char *text, const char *special);
// Appends the lines that rtk_error_print would print.
void rtk_put_error(rtk_text *out, const rtk_error *error);
// In characters.
size_t rtk_width_of(const char *text);
// Appends "1 event" or "12,000 events".
void rtk_put_count(rtk_text *out, uint64_t count, const char *noun);

// Writes the text, and releases it.
void rtk_print(FILE *out, rtk_text *text);

typedef enum rtk_tone { RTK_TONE_GOOD, RTK_TONE_BAD, RTK_TONE_DOUBT } rtk_tone;

void rtk_put_toned(rtk_text *out, bool colour, rtk_tone tone, const char *text);

#endif
