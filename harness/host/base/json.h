// json.h: writes one JSON value to a file as it goes. Whatever the strings hold, it is valid.
#ifndef RTK_BASE_JSON_H
#define RTK_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Set `out`, and zero the rest.
typedef struct rtk_json {
    FILE *out;
    unsigned depth;
    bool after_value;
} rtk_json;

// In each of these, `key` is NULL for the outermost value and for an array's items.
void rtk_json_begin_object(rtk_json *json, const char *key);
void rtk_json_end_object(rtk_json *json);
void rtk_json_begin_array(rtk_json *json, const char *key);
void rtk_json_end_array(rtk_json *json);

// NULL gives null. A byte that isn't UTF-8 becomes U+FFFD.
void rtk_json_string(rtk_json *json, const char *key, const char *text);
void rtk_json_bytes(rtk_json *json, const char *key, const char *bytes, size_t size);
// NULL and "" both give null.
void rtk_json_optional_string(rtk_json *json, const char *key, const char *text);
void rtk_json_number(rtk_json *json, const char *key, uint64_t number);
// Gives null in place of the number that stands for `none`.
void rtk_json_optional_number(rtk_json *json, const char *key, uint64_t number, uint64_t none);
void rtk_json_bool(rtk_json *json, const char *key, bool value);

#endif
