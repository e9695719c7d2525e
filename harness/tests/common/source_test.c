// source_test.c: text files as people save them.
#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#include "common/base/source.h"

static rtk_error error;
static rtk_text text;

static bool read_bytes(const char *bytes, size_t size) {
    char path[] = "/tmp/retake-source-XXXXXX";
    int file = mkstemp(path);
    cr_assert(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    text.size = 0;
    bool ok = rtk_source_read(path, 32, &text, &error);
    unlink(path);
    return ok;
}

#define READ(literal) read_bytes(literal, sizeof(literal) - 1)

static bool gives(bool ok, const char *expected) {
    return ok && strcmp(rtk_text_string(&text), expected) == 0;
}

static bool refuses(bool ok, const char *words) {
    return !ok && strstr(error.cause, words) && error.hint[0];
}

Test(source, line_ends_become_lf_and_the_mark_goes) {
    cr_expect(gives(READ("\xef\xbb\xbfx\r\ny\rz\n\té"), "x\ny\nz\n\té"));
    cr_expect(gives(READ(""), ""));
}

Test(source, utf16_is_converted_by_its_mark) {
    cr_expect(gives(READ("\xff\xfex\0\r\0\n\0\xe9\0\x3d\xd8\x00\xde"), "x\né\U0001f600"));
    cr_expect(gives(READ("\xfe\xff\0x\0\xe9"), "xé"));
    cr_expect(gives(READ("\xff\xfe"), ""));
}

Test(source, utf16_with_no_mark_is_refused) {
    cr_expect(refuses(READ("r\0u\0n\0"), "UTF-16 with no byte-order mark"));
    cr_expect(refuses(READ("\0r\0u\0n"), "UTF-16 with no byte-order mark"));
}

Test(source, what_is_not_text_is_refused_at_its_place) {
    cr_expect(refuses(READ("\177ELF\2\1\1\0\0\0\0\0"), "binary"));
    cr_expect(refuses(READ("\xff\xfex\0\x3d\xd8"), "half a character"));
    cr_expect(refuses(READ("\xff\xfex\0y"), "half a character"));
    cr_expect(refuses(READ("\xff\xfex\0\n\0y\0\x00\xdez\0"), "half a character"));
    cr_expect(error.at.line == 2 && error.at.column == 2);
    cr_expect(refuses(READ("x\nné\xe9"), "not UTF-8"));
    cr_expect(error.at.line == 2 && error.at.column == 3);
}

Test(source, a_missing_file_a_folder_and_a_huge_file_each_get_their_own_message) {
    cr_expect(refuses(rtk_source_read(RTK_SOURCE_DIR "/none.scn", 32, &text, &error), "no such"));
    cr_expect(refuses(rtk_source_read(RTK_SOURCE_DIR, 32, &text, &error), "folder"));
    cr_expect(refuses(READ("0123456789012345678901234567890123456789"), "limit"));
}
