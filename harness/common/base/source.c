// source.c: the one place where a text file's encoding and line ends are dealt with.
#include "common/base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/utf8.h"

static const rtk_position start = {1, 1};

static bool refuse_unreadable(const char *path, int cause, rtk_error *error) {
    if (cause == EISDIR) {
        rtk_fail(error, path, RTK_NOWHERE, "this is a folder, not a file");
        return rtk_hint(error, "name a file inside it");
    }
    if (cause == ENOENT) {
        rtk_fail(error, path, RTK_NOWHERE, "there is no such file");
        return rtk_hint(error, "check the path's spelling, and which folder you are in");
    }
    rtk_fail(error, path, RTK_NOWHERE, "can't read the file: %s", strerror(cause));
    return rtk_hint(error, "check the path and its permissions");
}

static bool check_size(const char *path, size_t size, size_t max_size, rtk_error *error) {
    if (size <= max_size) return true;
    rtk_fail(error, path, start, "the file is larger than the limit of %zu bytes", max_size);
    return rtk_hint(error, "check that this is the right file, or split it up");
}

static bool read_bytes(const char *path, size_t max_size, rtk_text *raw, rtk_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0) return refuse_unreadable(path, errno, error);
    bool ok = true;
    while (ok) {
        char chunk[16384];
        ssize_t size = read(file, chunk, sizeof chunk);
        if (size == 0) break;
        if (size < 0) {
            if (errno != EINTR) ok = refuse_unreadable(path, errno, error);
            continue;
        }
        rtk_text_add(raw, chunk, (size_t)size);
        // No text holds three zero bytes in a row, so what we have is enough to refuse the file.
        if (memmem(chunk, (size_t)size, "\0\0\0", 3)) break;
        ok = check_size(path, raw->size, max_size, error);
    }
    close(file);
    return ok;
}

static bool has_utf16_mark(const rtk_text *text) {
    return text->size >= 2 &&
           (memcmp(text->bytes, "\xff\xfe", 2) == 0 || memcmp(text->bytes, "\xfe\xff", 2) == 0);
}

// iconv takes the byte order from the mark. Where it stops at half a character, the result ends in
// a byte that is not UTF-8, so that `clean` refuses the file at that line and column.
static bool convert_utf16(const char *path, rtk_text *text, rtk_error *error) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        rtk_fail(error, path, start, "the file is UTF-16, which this system can't convert: %s",
                 strerror(errno));
        return rtk_hint(error, "save it as UTF-8");
    }
    // Two bytes of UTF-16 make at most three of UTF-8.
    size_t capacity = 2 * text->size, unread = text->size, room = capacity;
    char *utf8 = rtk_alloc(capacity), *from = text->bytes, *to = utf8;
    if (iconv(converter, &from, &unread, &to, &room) == (size_t)-1) *to++ = '\xff';
    iconv_close(converter);
    text->size = 0;
    rtk_text_add(text, utf8, (size_t)(to - utf8));
    free(utf8);
    return true;
}

static bool refuse_byte(const char *path, rtk_position at, uint8_t byte, bool utf16,
                        rtk_error *error) {
    if (byte < 0x80 && (byte != 0 || utf16)) {
        rtk_fail(error, path, at, "this is a binary file, not text: it holds the byte 0x%02x",
                 byte);
        return rtk_hint(error, "check that this is the right file, and save it as plain text");
    }
    if (byte == 0)
        rtk_fail(error, path, at,
                 "the file holds a zero byte, so it is binary, or UTF-16 with no byte-order mark");
    else if (utf16)
        rtk_fail(error, path, at, "the file is UTF-16, but holds half a character here");
    else
        rtk_fail(error, path, at, "the byte 0x%02x is not UTF-8 text", byte);
    return rtk_hint(error, "check that this is the right file, and save it as UTF-8");
}

// Drops UTF-8's byte-order mark, turns CRLF and CR into LF, and refuses what is not text. It works
// in place, since the text only shrinks.
static bool clean(const char *path, rtk_text *text, bool utf16, rtk_error *error) {
    if (!text->size) return true;
    const char *from = text->bytes, *end = from + text->size;
    char *to = text->bytes;
    while (strncmp(from, "\xef\xbb\xbf", 3) == 0) from += 3;
    for (rtk_position at = start; from < end;) {
        uint32_t c = (uint8_t)*from;
        size_t size = c < 0x80 ? 1 : rtk_utf8_decode(from, end, &c);
        if (!size || c < '\t' || (c > '\r' && c < ' '))
            return refuse_byte(path, at, (uint8_t)*from, utf16, error);
        if (c == '\r' || c == '\n') {
            from += c == '\r' && from[1] == '\n' ? 2 : 1;
            *to++ = '\n';
            at = (rtk_position){at.line + 1, 1};
        } else {
            while (size--) *to++ = *from++;
            at.column++;
        }
    }
    *to = '\0';
    text->size = (size_t)(to - text->bytes);
    return true;
}

bool rtk_source_read(const char *path, size_t max_size, rtk_text *out, rtk_error *error) {
    rtk_text text = {0};
    bool ok = false;
    if (!read_bytes(path, max_size, &text, error)) goto done;
    bool utf16 = has_utf16_mark(&text);
    if (utf16 && !convert_utf16(path, &text, error)) goto done;
    if (!clean(path, &text, utf16, error)) goto done;
    ok = check_size(path, text.size, max_size, error);
    if (ok) rtk_text_add(out, text.bytes, text.size);
done:
    rtk_text_free(&text);
    return ok;
}
