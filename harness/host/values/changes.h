// changes.h: each change of a value over a whole history.
#ifndef RTK_VALUES_CHANGES_H
#define RTK_VALUES_CHANGES_H

#include "host/reverse/history.h"
#include "host/values/expression.h"

// Of one scalar within the value.
typedef struct rtk_value_change {
    uint32_t frame;
    const char *thread;
    rtk_code_place place;
    const char *part;           // As in ".tiles[3]", or empty for the whole value.
    const char *before, *after; // NULL while a pointer on the way leads nowhere.
} rtk_value_change;

typedef struct rtk_value_changes {
    RTK_ARRAY(rtk_value_change) all;
    const char *first; // The value as the program starts, if it is one scalar and is there.
    bool is_whole;     // False if the run couldn't be followed to its end.
    rtk_arena arena;
} rtk_value_changes;

// The places last as long as the history. Whatever this returns, the caller frees `out`.
bool rtk_find_changes(rtk_history *history, const rtk_expression *expression,
                      rtk_value_changes *out, rtk_error *error);
void rtk_value_changes_free(rtk_value_changes *changes);

#endif
