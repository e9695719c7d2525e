// words.h: lists of a compiler's arguments, split and expanded as gcc and clang do.
#ifndef RTK_CC_WORDS_H
#define RTK_CC_WORDS_H

#include <stdbool.h>

#include "common/base/alloc.h"

// Zero is empty. The list owns its words.
typedef RTK_ARRAY(char *) rtk_cc_words;

void rtk_cc_add(rtk_cc_words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Adds each word of `text`. Quotes and backslashes keep spaces in a word.
void rtk_cc_split(rtk_cc_words *words, const char *text);
// Adds `word`, or for `@FILE` the words in that file. As in gcc, one that can't be read is a word.
void rtk_cc_expand(rtk_cc_words *words, const char *word);
void rtk_cc_words_free(rtk_cc_words *words);

bool rtk_cc_starts(const char *word, const char *prefix);
// `list` is words with one space between them.
bool rtk_cc_is_among(const char *word, const char *list);

#endif
