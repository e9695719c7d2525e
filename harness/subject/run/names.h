// names.h: each word of a run's trace, kept once and known by a number.
#ifndef RTK_RUN_NAMES_H
#define RTK_RUN_NAMES_H

#include <stdint.h>

// Counts from 1 in order of first use, so it means nothing in another run. 0 is no name.
typedef uint32_t rtk_name;

typedef enum rtk_series { RTK_SERIES_OBJECTS, RTK_SERIES_THREADS, RTK_SERIES_COUNT } rtk_series;

// 0 for NULL or "". A text that is too long for a record is cut.
rtk_name rtk_name_of(const char *text);
// `stem` at its first use in the series, then `stem#2`, `stem#3` and so on.
rtk_name rtk_name_next(rtk_series series, const char *stem);

// "" for 0.
const char *rtk_name_text(rtk_name name);
// Of the text without its number, and the same in every run.
uint32_t rtk_name_hash(rtk_name name);

#endif
