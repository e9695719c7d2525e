// story.h: tells a value's changes, to a person or as JSON.
#ifndef RTK_VALUES_STORY_H
#define RTK_VALUES_STORY_H

#include "host/base/json.h"
#include "host/values/changes.h"

// A long history is folded, but keeps the first and the last changes that each line made.
void rtk_changes_format(const rtk_value_changes *changes, const char *expression, rtk_text *out);
// Writes them all, as members of an object that the caller opens and closes.
void rtk_changes_json(rtk_json *json, const rtk_value_changes *changes);

#endif
