// old_build.c: a picture counts as the old one only if it has the golden's hash.
#include "host/check/old_build.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "host/base/paths.h"
#include "host/base/words.h"
#include "host/binary/build.h"
#include "host/engine/pictures.h"
#include "host/golden/pictures.h"
#include "host/picture/difference.h"
#include "host/picture/png.h"
#include "host/store/folders.h"
#include "host/target/recorded.h"

// The caller frees the result.
static char *kept_path(const char *golden) {
    char *whole = rtk_path_absolute(golden);
    rtk_text name = {0};
    rtk_text_printf(&name, ".retake/builds/%016" PRIx64, rtk_hash_bytes(whole, strlen(whole)));
    char *path = rtk_path_absolute(name.bytes);
    rtk_text_free(&name);
    free(whole);
    return path;
}

// A linker makes a new file, so a hard link keeps the old one, and takes no room until then.
void rtk_old_build_keep(const char *golden, const char *executable) {
    char *path = kept_path(golden);
    rtk_error unused;
    unlink(path);
    if (rtk_make_folders_for(path, &unused))
        (void)!linkat(AT_FDCWD, executable, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    free(path);
}

static rtk_image picture_by(const char *build, const rtk_subject *subject,
                            rtk_picture_changes changes) {
    if (!build || rtk_same_file(build, subject->executable) || !rtk_build_is_instrumented(build))
        return (rtk_image){0};
    rtk_subject old = *subject;
    old.executable = old.target.binary = build;
    return rtk_picture_of(&old, NULL, changes.first_frame, changes.old_hash);
}

void rtk_old_build_compare(const char *golden, const rtk_trace *before, const rtk_trace *after,
                           const rtk_subject *subject, const rtk_run_result *recorded,
                           rtk_text *out) {
    rtk_picture_changes changes = rtk_compare_pictures(before, after);
    if (!changes.changed || !recorded) return;
    rtk_image new = rtk_picture_of(subject, NULL, changes.first_frame, 0);
    if (!new.pixels) return;
    char *kept = kept_path(golden);
    rtk_image old = picture_by(kept, subject, changes);
    if (!old.pixels) old = picture_by(rtk_recorded_build(recorded), subject, changes);

    rtk_text path = {0};
    rtk_text_printf(&path, ".retake/%s.png", basename(golden));
    rtk_error error;
    if (old.pixels) {
        rtk_difference_show(&old, &new, changes.first_frame, path.bytes, out);
    } else if (rtk_png_save(path.bytes, &new, &error)) {
        rtk_text_puts(out, "picture: ");
        rtk_put_printable(out, path.bytes);
        rtk_text_printf(out, " (frame %" PRIu32 " as it is now; the golden's build isn't here)\n",
                        changes.first_frame);
    } else {
        rtk_put_error(out, &error);
    }
    rtk_text_free(&path);
    rtk_image_free(&old);
    rtk_image_free(&new);
    free(kept);
}
