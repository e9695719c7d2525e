// golden.c: a golden as a file. It is replaced in one step, so a reader sees the old or the new.
#include "host/golden/golden.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/source.h"
#include "host/golden/golden_write.h"
#include "host/store/folders.h"

static void format(const rtk_trace *trace, bool is_marked, rtk_text *out) {
    rtk_text_printf(out, "retake golden %d\n", RTK_GOLDEN_FORMAT);
    if (is_marked)
        rtk_text_puts(out,
                      RTK_GOLDEN_PROGRAM_MARK ", for `retake check --golden`. Keep this line.\n");
    rtk_golden_format_events(trace, out);
    rtk_text_printf(out, "verdict %s\n", rtk_verdict_name(rtk_trace_verdict(trace)));
}

void rtk_golden_format(const rtk_trace *trace, rtk_text *out) {
    format(trace, false, out);
}

void rtk_golden_format_events(const rtk_trace *trace, rtk_text *out) {
    rtk_golden_write(trace, NULL, out);
}

rtk_trace *rtk_golden_load(const char *path, bool *newer, rtk_error *error) {
    if (newer) *newer = false;
    rtk_text text = {0};
    rtk_trace *trace = NULL;
    if (rtk_source_read(path, RTK_GOLDEN_MAX_BYTES, &text, error))
        trace = rtk_golden_parse(path, rtk_text_string(&text), newer, error);
    rtk_text_free(&text);
    return trace;
}

static size_t unfolded_lines(const rtk_trace *trace) {
    const rtk_trace_row *rows = rtk_trace_rows(trace);
    size_t count = rtk_trace_count(trace), lines = count;
    for (size_t i = 0; i < count; i = rtk_trace_frame_end(trace, i, rows[i].frame)) lines++;
    return lines;
}

// The draft stands beside the target, since a rename can't cross file systems.
static int open_draft(const char *target, rtk_text *name) {
    const char *slash = strrchr(target, '/');
    for (unsigned attempt = 0;; attempt++) {
        name->size = 0;
        rtk_text_printf(name, "%.*s.retake-%d-%u.tmp", slash ? (int)(slash + 1 - target) : 0,
                        target, (int)getpid(), attempt);
        int file = open(name->bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST) return file;
    }
}

// These two give 0 or an errno.
static int write_all(int file, const rtk_text *text) {
    for (size_t done = 0; done < text->size;) {
        ssize_t size = write(file, text->bytes + done, text->size - done);
        if (size < 0 && errno != EINTR) return errno;
        if (size > 0) done += (size_t)size;
    }
    return fsync(file) == 0 || errno == EINVAL ? 0 : errno;
}

static int replace(const char *target, const rtk_text *text) {
    rtk_text draft = {0};
    int file = open_draft(target, &draft);
    int cause = file < 0 ? errno : write_all(file, text);
    if (file >= 0) {
        if (close(file) != 0 && !cause) cause = errno;
        if (!cause && rename(draft.bytes, target) != 0) cause = errno;
        if (cause) unlink(draft.bytes);
    }
    rtk_text_free(&draft);
    return cause;
}

static bool save_text(const char *path, const rtk_text *text, rtk_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        rtk_fail(error, path, RTK_NOWHERE, "can't write the golden: this is not a plain file");
        return rtk_hint(error, "move it away, or choose another path");
    }
    if (!rtk_make_folders_for(path, error)) return false;
    // A link stays a link.
    char *target = realpath(path, NULL);
    int cause = replace(target ? target : path, text);
    free(target);
    if (!cause) return true;
    rtk_fail(error, path, RTK_NOWHERE, "can't write the golden: %s", strerror(cause));
    return rtk_hint(error, "check the folder's permissions and free space; nothing was changed");
}

static bool save(const char *path, const rtk_trace *trace, bool is_marked, rtk_error *error) {
    rtk_text text = {0};
    // What couldn't be loaded again is not written.
    bool ok = unfolded_lines(trace) <= RTK_GOLDEN_MAX_LINES;
    if (ok) format(trace, is_marked, &text);
    if (ok && text.size <= RTK_GOLDEN_MAX_BYTES) {
        ok = save_text(path, &text, error);
    } else {
        rtk_fail(error, path, RTK_NOWHERE, "the trace is too long for a golden");
        ok = rtk_hint(error, "a golden holds up to %d events and frames; shorten the run",
                      RTK_GOLDEN_MAX_LINES);
    }
    rtk_text_free(&text);
    return ok;
}

bool rtk_golden_save(const char *path, const rtk_trace *trace, rtk_error *error) {
    return save(path, trace, false, error);
}

bool rtk_golden_save_for_program(const char *path, const rtk_trace *trace, rtk_error *error) {
    return save(path, trace, true, error);
}
