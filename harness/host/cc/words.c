// words.c: splits command lines and reads response files.
#include "host/cc/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/text.h"

// A file that names itself must end somewhere. The compiler then reports it.
enum { MOST_RESPONSE_FILES = 2000 };

void rtk_cc_add(rtk_cc_words *words, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *word = rtk_alloc(size);
    va_start(values, format);
    vsnprintf(word, size, format, values);
    va_end(values);
    RTK_PUSH(words, word);
}

static const char *read_word(const char *at, rtk_text *word) {
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1])
            rtk_text_add(word, ++at, 1);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else
            rtk_text_add(word, at, 1);
    }
    return at;
}

void rtk_cc_split(rtk_cc_words *words, const char *text) {
    for (;;) {
        while (isspace((unsigned char)*text)) text++;
        if (!*text) return;
        rtk_text word = {0};
        text = read_word(text, &word);
        rtk_cc_add(words, "%s", rtk_text_string(&word));
        rtk_text_free(&word);
    }
}

static bool read_file(const char *path, rtk_cc_words *words) {
    // To read a pipe would leave nothing in it for the compiler.
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file) return false;
    rtk_text text = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        rtk_text_add(&text, block, size);
    fclose(file);
    rtk_cc_split(words, rtk_text_string(&text));
    rtk_text_free(&text);
    return true;
}

static void expand(rtk_cc_words *words, const char *word, unsigned *files) {
    rtk_cc_words inner = {0};
    if (word[0] != '@' || ++*files > MOST_RESPONSE_FILES || !read_file(word + 1, &inner))
        rtk_cc_add(words, "%s", word);
    for (size_t i = 0; i < inner.count; i++) expand(words, inner.items[i], files);
    rtk_cc_words_free(&inner);
}

void rtk_cc_expand(rtk_cc_words *words, const char *word) {
    expand(words, word, &(unsigned){0});
}

void rtk_cc_words_free(rtk_cc_words *words) {
    for (size_t i = 0; i < words->count; i++) free(words->items[i]);
    free(words->items);
    *words = (rtk_cc_words){0};
}

bool rtk_cc_starts(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

bool rtk_cc_is_among(const char *word, const char *list) {
    size_t size = strlen(word);
    while (*list) {
        size_t span = strcspn(list, " ");
        if (span == size && memcmp(list, word, size) == 0) return true;
        list += span + (list[span] == ' ');
    }
    return false;
}
