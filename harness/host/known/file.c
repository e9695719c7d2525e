// file.c: a file is only ever appended to, so its comments, order and line ends stay as they are.
#include "host/known/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/source.h"
#include "common/base/utf8.h"
#include "host/base/paths.h"
#include "host/known/rule.h"

enum { MAX_BYTES = 8 << 20, START_SIZE = 4096 };

static bool read_line(char *line, rtk_filed_rule filed, rtk_arena *arena, rtk_filed_rules *out,
                      rtk_error *error) {
    const char *text = rtk_rule_trim(line);
    if (!*text) return true;
    rtk_rule rule;
    if (!rtk_rule_parse(text, arena, &rule, error)) {
        snprintf(error->path, sizeof error->path, "%s", filed.path);
        error->at = (rtk_position){filed.line, error->at.column + rtk_utf8_length(line, text)};
        return false;
    }
    filed.text = rtk_arena_copy(arena, text, strlen(text));
    filed.futility = rule.futility;
    RTK_PUSH(out, filed);
    return true;
}

bool rtk_rules_read(const char *path, rtk_arena *arena, rtk_filed_rules *out, rtk_error *error) {
    rtk_text file = {0};
    bool ok = rtk_source_read(path, MAX_BYTES, &file, error);
    rtk_filed_rule filed = {.path = path};
    for (char *rest = file.bytes, *line; ok && (line = strsep(&rest, "\n")) != NULL;) {
        filed.line++;
        ok = read_line(line, filed, arena, out, error);
    }
    rtk_text_free(&file);
    return ok;
}

static bool refuse_write(const char *path, rtk_error *error) {
    rtk_fail(error, path, RTK_NOWHERE, "can't write suppressions here: %s", strerror(errno));
    return rtk_hint(error, "check the path, its permissions and the free space");
}

bool rtk_rules_can_append(const char *path, rtk_error *error) {
    int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        char *folder = rtk_path_folder(path);
        bool ok =
            (errno == ENOENT && access(folder, W_OK | X_OK) == 0) || refuse_write(path, error);
        free(folder);
        return ok;
    }
    unsigned char first = 0;
    bool is_utf16 = pread(file, &first, 1, 0) == 1 && first >= 0xfe;
    close(file);
    if (!is_utf16) return true;
    rtk_fail(error, path, (rtk_position){1, 1}, "retake adds rules only to a file in UTF-8");
    return rtk_hint(error, "save it as UTF-8");
}

static bool holds(const char *path, const char *rule) {
    rtk_arena arena = {0};
    rtk_filed_rules rules = {0};
    rtk_error unused;
    bool is_there = false;
    rtk_rules_read(path, &arena, &rules, &unused);
    for (size_t i = 0; i < rules.count; i++) is_there |= strcmp(rules.items[i].text, rule) == 0;
    free(rules.items);
    rtk_arena_free(&arena);
    return is_there;
}

static bool add_line(int file, const char *rule) {
    char start[START_SIZE], last = '\n';
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t start_size = pread(file, start, sizeof start, 0);
    if (start_size < 0 || (size > 0 && pread(file, &last, 1, size - 1) != 1)) return false;
    const char *line_end = memmem(start, (size_t)start_size, "\r\n", 2) ? "\r\n" : "\n";
    if (size + (off_t)(strlen(rule) + 2 * strlen(line_end)) > MAX_BYTES) {
        errno = EFBIG;
        return false;
    }
    if (dprintf(file, "%s%s%s", last == '\n' ? "" : line_end, rule, line_end) > 0) return true;
    int cause = errno;
    if (ftruncate(file, size) == 0) errno = cause;
    return false;
}

bool rtk_rules_append(const char *path, const char *rule, rtk_error *error) {
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ok = file >= 0 && flock(file, LOCK_EX) == 0 &&
              (!rule || holds(path, rule) || add_line(file, rule));
    if (!ok) refuse_write(path, error);
    if (file >= 0) close(file);
    return ok;
}
