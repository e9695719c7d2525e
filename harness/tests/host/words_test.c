// words_test.c: numbers from a command line, and users' text in JSON, a shell and a terminal.
#include <criterion/criterion.h>

#include "host/base/json.h"
#include "host/base/words.h"
#include "host/cli/numbers.h"

Test(numbers, a_count_is_digits_alone) {
    uint64_t count = 0;
    cr_assert(rtk_parse_count("18446744073709551615", &count));
    cr_assert_eq(count, UINT64_MAX);
    const char *bad[] = {"", "-1", "+1", " 1", "1 ", "0x10", "1e3", "18446744073709551616"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_expect_not(rtk_parse_count(bad[i], &count), "%s", bad[i]);
}

Test(numbers, a_duration_takes_a_unit_and_a_fraction) {
    uint64_t ns = 0;
    cr_expect(rtk_parse_duration("250ms", &ns) && ns == 250000000);
    cr_expect(rtk_parse_duration("1.5", &ns) && ns == 1500000000);
    cr_expect(rtk_parse_duration("0.25m", &ns) && ns == 15000000000);
    cr_expect_not(rtk_parse_duration("1.s", &ns));
    cr_expect_not(rtk_parse_duration("3 days", &ns));
    cr_expect_not(rtk_parse_duration("99999999999h", &ns));
}

Test(numbers, a_size_counts_in_powers_of_1024) {
    uint64_t size = 0;
    cr_expect(rtk_parse_size("512m", &size) && size == 512 << 20);
    cr_expect(rtk_parse_size("8GiB", &size) && size == UINT64_C(8) << 30);
    cr_expect_not(rtk_parse_size("99999999999G", &size));
}

static void expect_put(void (*put)(rtk_text *, const char *), const char *from, const char *want) {
    rtk_text text = {0};
    put(&text, from);
    cr_expect_str_eq(rtk_text_string(&text), want);
    rtk_text_free(&text);
}

Test(words, a_shell_word_is_quoted_only_if_it_must_be) {
    expect_put(rtk_put_shell_path, ".retake/a.b-c.db", ".retake/a.b-c.db");
    expect_put(rtk_put_shell_path, "it's $HOME", "'it'\\''s $HOME'");
    expect_put(rtk_put_shell_path, "-x.db", "./-x.db");
    expect_put(rtk_put_shell_word, "", "''");
}

Test(words, no_text_can_command_a_terminal) {
    expect_put(rtk_put_printable, "é\033[2J\r\xff\xc2\x9b", "é\\x1b[2J\\x0d\\xff\\xc2\\x9b");
}

Test(words, counts_are_grouped_and_plural) {
    rtk_text text = {0};
    rtk_put_count(&text, 1, "event");
    rtk_text_puts(&text, "; ");
    rtk_put_count(&text, 1002003, "event");
    cr_expect_str_eq(text.bytes, "1 event; 1,002,003 events");
    rtk_text_free(&text);
}

Test(json, any_bytes_make_a_valid_string) {
    char bytes[256] = {0};
    rtk_json json = {.out = fmemopen(bytes, sizeof bytes, "w")};
    rtk_json_begin_object(&json, NULL);
    rtk_json_bytes(&json, "a", "é\"\\\n\0\xff\xed\xa0\x80", 10);
    rtk_json_begin_array(&json, "b");
    rtk_json_optional_number(&json, NULL, 0, 0);
    rtk_json_number(&json, NULL, UINT64_MAX);
    rtk_json_end_array(&json);
    rtk_json_end_object(&json);
    fclose(json.out);
    cr_assert_str_eq(bytes, "{\"a\": \"é\\\"\\\\\\n\\u0000\\ufffd\\ufffd\\ufffd\\ufffd\", "
                            "\"b\": [null, 18446744073709551615]}\n");
}
