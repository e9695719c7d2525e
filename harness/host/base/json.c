// json.c: JSON on one line. The caller checks the file for a failed write, once, at the end.
#include "host/base/json.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"

static void put_escape(FILE *out, const char *bytes, size_t length) {
    if (length == 0)
        fputs("\\ufffd", out);
    else if (*bytes == '"' || *bytes == '\\')
        fprintf(out, "\\%c", *bytes);
    else if (*bytes == '\n')
        fputs("\\n", out);
    else
        fprintf(out, "\\u%04x", (unsigned char)bytes[length - 1]);
}

static void put_string(FILE *out, const char *bytes, size_t size) {
    putc('"', out);
    size_t plain_from = 0;
    for (size_t at = 0; at < size;) {
        size_t length = rtk_character_size(bytes + at, size - at);
        size_t next = at + (length ? length : 1);
        if (!length || bytes[at] == '"' || bytes[at] == '\\' ||
            rtk_is_control(bytes + at, length)) {
            fwrite(bytes + plain_from, 1, at - plain_from, out);
            put_escape(out, bytes + at, length);
            plain_from = next;
        }
        at = next;
    }
    fwrite(bytes + plain_from, 1, size - plain_from, out);
    putc('"', out);
}

static void begin_value(rtk_json *json, const char *key) {
    if (json->after_value) fputs(", ", json->out);
    json->after_value = true;
    if (!key) return;
    put_string(json->out, key, strlen(key));
    fputs(": ", json->out);
}

static void begin_group(rtk_json *json, const char *key, char bracket) {
    begin_value(json, key);
    putc(bracket, json->out);
    json->depth++;
    json->after_value = false;
}

static void end_group(rtk_json *json, char bracket) {
    putc(bracket, json->out);
    json->after_value = true;
    if (--json->depth == 0) putc('\n', json->out);
}

void rtk_json_begin_object(rtk_json *json, const char *key) {
    begin_group(json, key, '{');
}

void rtk_json_end_object(rtk_json *json) {
    end_group(json, '}');
}

void rtk_json_begin_array(rtk_json *json, const char *key) {
    begin_group(json, key, '[');
}

void rtk_json_end_array(rtk_json *json) {
    end_group(json, ']');
}

static void put_word(rtk_json *json, const char *key, const char *word) {
    begin_value(json, key);
    fputs(word, json->out);
}

void rtk_json_bytes(rtk_json *json, const char *key, const char *bytes, size_t size) {
    begin_value(json, key);
    put_string(json->out, bytes, size);
}

void rtk_json_string(rtk_json *json, const char *key, const char *text) {
    if (text)
        rtk_json_bytes(json, key, text, strlen(text));
    else
        put_word(json, key, "null");
}

void rtk_json_optional_string(rtk_json *json, const char *key, const char *text) {
    rtk_json_string(json, key, text && text[0] ? text : NULL);
}

void rtk_json_number(rtk_json *json, const char *key, uint64_t number) {
    begin_value(json, key);
    fprintf(json->out, "%" PRIu64, number);
}

void rtk_json_optional_number(rtk_json *json, const char *key, uint64_t number, uint64_t none) {
    if (number == none)
        put_word(json, key, "null");
    else
        rtk_json_number(json, key, number);
}

void rtk_json_bool(rtk_json *json, const char *key, bool value) {
    put_word(json, key, value ? "true" : "false");
}
