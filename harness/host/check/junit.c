// junit.c: a failed test is a <failure>, and an inconclusive one an <error>, never a skip.
#include "host/check/junit.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/words.h"
#include "host/store/folders.h"

// XML can't hold these even as references. The last two are U+FFFE and U+FFFF.
static bool is_forbidden(const char *bytes, size_t size) {
    if (size == 0) return true;
    if (*bytes != '\n' && rtk_is_control(bytes, size)) return true;
    return size == 3 &&
           (memcmp(bytes, "\xef\xbf\xbe", 3) == 0 || memcmp(bytes, "\xef\xbf\xbf", 3) == 0);
}

static void put_escaped(rtk_text *out, const char *text, size_t size) {
    for (const char *end = text + size; text < end;) {
        size_t length = rtk_character_size(text, (size_t)(end - text));
        if (is_forbidden(text, length)) {
            rtk_text_printf(out, "\\x%02x", (unsigned char)*text++);
        } else if (strchr("<>&\"", *text)) {
            rtk_text_printf(out, "&#%d;", *text++);
        } else {
            rtk_text_add(out, text, length);
            text += length;
        }
    }
}

static void put_attribute(rtk_text *out, const char *name, const char *value, size_t size) {
    rtk_text_printf(out, " %s=\"", name);
    put_escaped(out, value, size);
    rtk_text_puts(out, "\"");
}

static void put_time(rtk_text *out, uint64_t ns) {
    rtk_text_printf(out, " time=\"%" PRIu64 ".%03" PRIu64 "\"", ns / 1000000000,
                    ns / 1000000 % 1000);
}

static void put_failure(rtk_text *out, const rtk_result *result) {
    const char *element = result->status == RTK_FAILED ? "failure" : "error";
    const char *report = rtk_text_string(&result->report);
    rtk_text_printf(out, "      <%s", element);
    put_attribute(out, "message", report, rtk_result_headline_size(result));
    rtk_text_puts(out, ">");
    put_escaped(out, report, result->report.size);
    rtk_text_printf(out, "</%s>\n", element);
    if (!result->recording) return;
    // The form in which Jenkins and GitLab take a file to keep.
    rtk_text_puts(out, "      <system-out>[[ATTACHMENT|");
    put_escaped(out, result->recording, strlen(result->recording));
    rtk_text_puts(out, "]]</system-out>\n");
}

// With its value left out, --junit would take the scenario that follows for its file.
bool rtk_junit_may_replace(const char *path, rtk_error *error) {
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return true;
    FILE *file = fopen(path, "rb");
    int first = file ? fgetc(file) : EOF;
    if (file) fclose(file);
    if (first == '<' || first == EOF) return true;
    rtk_fail(error, path, RTK_NOWHERE, "--junit would overwrite this, which is not XML");
    return rtk_hint(error, "name the report's own file, as in --junit results.xml");
}

static void put_skip(rtk_text *out, const rtk_result *result) {
    rtk_text_puts(out, "      <skipped");
    put_attribute(out, "message", rtk_text_string(&result->report),
                  rtk_result_headline_size(result));
    rtk_text_puts(out, "/>\n");
}

void rtk_junit_add(rtk_junit *junit, const rtk_test_label *label, const rtk_result *result) {
    rtk_text *out = &junit->cases;
    junit->counts[result->status]++;
    junit->skipped += result->is_skipped;
    junit->spent_ns += result->spent_ns;
    rtk_text_puts(out, "    <testcase");
    put_attribute(out, "classname", label->group, strlen(label->group));
    put_attribute(out, "name", label->name, strlen(label->name));
    if (label->file) put_attribute(out, "file", label->file, strlen(label->file));
    if (label->line) rtk_text_printf(out, " line=\"%" PRIu32 "\"", label->line);
    put_time(out, result->spent_ns);
    bool is_bare = result->status == RTK_PASSED && !result->is_skipped;
    rtk_text_puts(out, is_bare ? "/>\n" : ">\n");
    if (is_bare) return;
    (result->is_skipped ? put_skip : put_failure)(out, result);
    rtk_text_puts(out, "    </testcase>\n");
}

static bool write_document(const rtk_junit *junit, FILE *out) {
    const size_t *counts = junit->counts;
    rtk_text totals = {0};
    rtk_text_printf(&totals, "name=\"retake\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                    counts[RTK_PASSED] + counts[RTK_UNDECIDED] + counts[RTK_FAILED],
                    counts[RTK_FAILED], counts[RTK_UNDECIDED]);
    put_time(&totals, junit->spent_ns);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
            "  <testsuite %s skipped=\"%zu\">\n%s  </testsuite>\n</testsuites>\n",
            totals.bytes, totals.bytes, junit->skipped, rtk_text_string(&junit->cases));
    rtk_text_free(&totals);
    bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

bool rtk_junit_save(const rtk_junit *junit, const char *path, rtk_error *error) {
    if (!rtk_make_folders_for(path, error)) return false;
    // A rename would replace a link, a device or a pipe.
    struct stat status;
    bool direct = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    rtk_text draft = {0};
    rtk_text_printf(&draft, "%s.%d.tmp", path, (int)getpid());
    FILE *out = direct ? fopen(path, "we") : fopen(draft.bytes, "wxe");
    bool opened = out != NULL;
    bool ok = opened && write_document(junit, out) && (direct || rename(draft.bytes, path) == 0);
    if (!ok) rtk_fail(error, path, RTK_NOWHERE, "can't write: %s", strerror(errno));
    if (!ok && opened && !direct) unlink(draft.bytes);
    rtk_text_free(&draft);
    return ok;
}

void rtk_junit_free(rtk_junit *junit) {
    rtk_text_free(&junit->cases);
}
