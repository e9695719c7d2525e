// video.c: sends raw pictures to ffmpeg at the game's usual frame rate. Each is sent at least once,
// and again for as long as the game lingered on it.
#include "host/picture/video.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/text.h"
#include "host/store/folders.h"

#define SECOND_NS UINT64_C(1000000000)
enum { USUAL_RATE = 60, LEAST_RATE = 10, MOST_RATE = 240, LONGEST_COMPLAINT = 200 };

struct rtk_video {
    const char *ffmpeg, *path;
    rtk_text draft; // It ends as `path` does, since ffmpeg goes by that.
    uint64_t rate, start_ns, sent;
    rtk_image last;
    pid_t process;         // 0 until the first picture.
    int input, complaints; // ffmpeg's standard input, and the file that has its output.
    int cause;             // An errno, if it couldn't be started.
    bool has_failed;
};

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

// By the mean of the middle half of the frames' lengths, which leaves out loading and pauses.
static uint64_t rate_of(const rtk_play *play) {
    if (play->frames.count < 2) return USUAL_RATE;
    size_t count = play->frames.count - 1, first = count / 4, end = count - first;
    uint64_t *lengths = rtk_alloc(count * sizeof *lengths), sum_ns = 1;
    for (size_t i = 0; i < count; i++)
        lengths[i] = play->frames.items[i + 1].time_ns - play->frames.items[i].time_ns;
    qsort(lengths, count, sizeof *lengths, compare_numbers);
    for (size_t i = first; i < end; i++) sum_ns += lengths[i];
    free(lengths);
    uint64_t rate = ((end - first) * SECOND_NS + sum_ns / 2) / (sum_ns ? sum_ns : 1);
    return rate < LEAST_RATE ? LEAST_RATE : rate > MOST_RATE ? MOST_RATE : rate;
}

static bool fail_to_write(const char *path, const char *cause, rtk_error *error) {
    rtk_fail(error, path, RTK_NOWHERE, "can't write the video: %s", cause);
    return rtk_hint(error, "check the folder's permissions, or give --video another file");
}

static bool make_draft(const char *path, rtk_text *draft, rtk_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail_to_write(path, "this is not a plain file", error);
    if (!rtk_make_folders_for(path, error)) return false;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *suffix = strrchr(name, '.');
    rtk_text_printf(draft, "%.*s.retake-%d%s", (int)(name - path), path, (int)getpid(),
                    suffix ? suffix : "");
    int file = open(draft->bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file < 0 ? fail_to_write(path, strerror(errno), error) : close(file) == 0;
}

rtk_video *rtk_video_open(const char *ffmpeg, const char *path, const rtk_play *play,
                          rtk_error *error) {
    rtk_text draft = {0};
    if (!make_draft(path, &draft, error)) return rtk_text_free(&draft), NULL;
    rtk_video *it = rtk_alloc(sizeof *it);
    *it = (rtk_video){ffmpeg, path, draft, rate_of(play), .input = -1, .complaints = -1};
    return it;
}

// Returns 0 or an errno. In a session of its own, ffmpeg outlives a Ctrl-C and ends its file.
static int spawn(rtk_video *it, const char *const *words, int input) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, it->complaints, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, it->complaints, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int cause =
        posix_spawn(&it->process, it->ffmpeg, &actions, &attributes, (char **)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// The input is a socket, since sending to one can fail without a SIGPIPE.
static int start(rtk_video *it) {
    int ends[2];
    it->complaints = memfd_create("ffmpeg", MFD_CLOEXEC);
    if (it->complaints < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    it->input = ends[0];
    char size[32], rate[32];
    snprintf(size, sizeof size, "%ux%u", it->last.width, it->last.height);
    snprintf(rate, sizeof rate, "%d", (int)it->rate);
    rtk_text output = {0};
    rtk_text_printf(&output, "file:%s", it->draft.bytes); // No name may pass for a protocol.
    // Most players take only yuv420p, which needs even sides.
    // clang-format off
    const char *words[] = {
        "ffmpeg", "-loglevel", "error", "-y",
        "-f", "rawvideo", "-pixel_format", "bgr0", "-video_size", size, "-framerate", rate,
        "-i", "pipe:0",
        "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p", output.bytes, NULL};
    // clang-format on
    int cause = spawn(it, words, ends[1]);
    close(ends[1]);
    rtk_text_free(&output);
    return cause;
}

static void send_last(rtk_video *it) {
    const char *bytes = (const char *)it->last.pixels;
    size_t left = rtk_image_count(&it->last) * sizeof *it->last.pixels;
    while (left && !it->has_failed) {
        ssize_t size = send(it->input, bytes, left, MSG_NOSIGNAL);
        it->has_failed = size < 0 && errno != EINTR;
        if (size > 0) bytes += size, left -= (size_t)size;
    }
    it->sent++;
}

static void replace_last(rtk_video *it, const rtk_image *image) {
    rtk_image *last = &it->last;
    if (image->width == last->width && image->height == last->height)
        return rtk_image_paste(last, image, 0, 0);
    rtk_image fitted = rtk_image_fit(image, last->width, last->height);
    memset(last->pixels, 0, rtk_image_count(last) * sizeof *last->pixels);
    rtk_image_paste(last, &fitted, (last->width - fitted.width) / 2,
                    (last->height - fitted.height) / 2);
    rtk_image_free(&fitted);
}

bool rtk_video_add(rtk_video *it, uint64_t time_ns, const rtk_image *image) {
    if (!it->last.pixels) {
        it->last = rtk_image_make(image->width, image->height);
        it->start_ns = time_ns;
        it->cause = start(it);
        it->has_failed = it->cause != 0;
    }
    // One frame of slack keeps a game's jitter from showing as a stutter.
    uint64_t due = time_ns > it->start_ns ? (time_ns - it->start_ns) / (SECOND_NS / it->rate) : 0;
    while (it->sent + 1 < due && !it->has_failed) send_last(it);
    replace_last(it, image);
    send_last(it);
    return !it->has_failed;
}

static bool report_failure(const rtk_video *it, rtk_error *error) {
    char said[LONGEST_COMPLAINT + 1] = "";
    if (it->cause || pread(it->complaints, said, LONGEST_COMPLAINT, 0) <= 0)
        snprintf(said, sizeof said, "%s", it->cause ? strerror(it->cause) : "it gave no reason");
    rtk_fail(error, it->path, RTK_NOWHERE, "ffmpeg failed: %.*s", (int)strcspn(said, "\n"), said);
    return rtk_hint(error, "the name's ending chooses the format, such as .mp4, .webm or .gif");
}

bool rtk_video_close(rtk_video *it, rtk_error *error) {
    if (it->input >= 0) close(it->input);
    int status = 0;
    while (it->process && waitpid(it->process, &status, 0) < 0 && errno == EINTR) continue;
    bool ok = (!it->has_failed && status == 0) || report_failure(it, error);
    if (ok && it->process && rename(it->draft.bytes, it->path) != 0)
        ok = fail_to_write(it->path, strerror(errno), error);
    unlink(it->draft.bytes);
    if (it->complaints >= 0) close(it->complaints);
    rtk_image_free(&it->last);
    rtk_text_free(&it->draft);
    free(it);
    return ok;
}
