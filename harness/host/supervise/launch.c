// launch.c: prepares all that a subject starts with. The built-in player gets nothing of the
// user's environment.
#include "host/supervise/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/stream/files.h"
#include "host/supervise/environment.h"
#include "host/supervise/tracing.h"

_Static_assert(RTK_STREAM_DESCRIPTOR == 3, "the environment spells it out");

char *rtk_find_builtin_player(rtk_error *error) {
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
        rtk_fail(error, "/proc/self/exe", RTK_NOWHERE, "can't tell where retake is installed: %s",
                 strerror(errno));
        return NULL;
    }
    rtk_text path = {0};
    rtk_text_printf(&path, "%s/libexec/retake-player", dirname(dirname(self)));
    if (access(path.bytes, X_OK) == 0) return path.bytes;
    rtk_fail(error, path.bytes, RTK_NOWHERE, "can't run the scenario player: %s", strerror(errno));
    rtk_hint(error, "build it, and keep libexec/ beside the folder that holds retake");
    rtk_text_free(&path);
    return NULL;
}

static void add_option(rtk_launch *launch, const char *name, const char *value) {
    if (!value) return;
    RTK_PUSH(&launch->argv, name);
    RTK_PUSH(&launch->argv, value);
}

// Leaves at least one zero byte after the span.
static rtk_span reserve(size_t *end, size_t size) {
    rtk_span span = {*end, size};
    *end += (size + 8) & ~(size_t)7;
    return span;
}

static bool make_stream(rtk_launch *launch, size_t size) {
    launch->stream_fd = memfd_create("retake-stream", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    // Were the subject able to shrink it, the host's next read would be a SIGBUS.
    if (launch->stream_fd < 0 || ftruncate(launch->stream_fd, (off_t)size) != 0 ||
        fcntl(launch->stream_fd, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        return false;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, launch->stream_fd, 0);
    if (memory == MAP_FAILED) return false;
    launch->stream = memory;
    launch->stream_size = size;
    return true;
}

static void add_selection(rtk_launch *launch, const rtk_selection *selection) {
    add_option(launch, "--variant", selection->variant);
    add_option(launch, "--engine", selection->engine);
    for (size_t i = 0; i < selection->set_count; i++)
        add_option(launch, "--set", selection->sets[i]);
}

static void fill(rtk_stream *stream, rtk_span span, const void *bytes) {
    if (span.size) memcpy((char *)stream + span.offset, bytes, span.size);
}

bool rtk_launch_prepare(rtk_launch *launch, const char *executable, const rtk_target *target,
                        const rtk_request *request, const rtk_choices *choices,
                        const rtk_plan *plan) {
    const rtk_keys *muted = &plan->muted;
    *launch = (rtk_launch){.folder = target->folder,
                           .stream_fd = -1,
                           .has_private_files = request->private_files,
                           .input = RTK_NO_FEED};
    RTK_PUSH(&launch->argv, executable);
    add_selection(launch, &target->selection);
    for (size_t i = 0; i < target->arguments.count; i++)
        RTK_PUSH(&launch->argv, target->arguments.items[i]);
    RTK_PUSH(&launch->argv, NULL);
    if (target->binary) rtk_environment_restore(&target->variables, &launch->environment);
    rtk_environment_set(&launch->environment, RTK_STREAM_VARIABLE "=3");
    RTK_PUSH(&launch->environment, NULL);

    size_t size = sizeof(rtk_stream);
    rtk_request whole = *request;
    whole.scenario = reserve(&size, target->scenario ? strlen(target->scenario) : 0);
    whole.choices = reserve(&size, choices ? choices->count * sizeof *choices->items : 0);
    whole.muted = reserve(&size, muted->count * sizeof *muted->items);
    whole.tape = reserve(&size, plan->tape ? rtk_play_tape_size(plan->tape) : 0);
    rtk_text tracing = {0};
    rtk_tracing_table(target, plan, &tracing);
    whole.tracing = reserve(&size, tracing.size);
    bool is_made = make_stream(launch, size + sizeof(rtk_file_state));
    if (is_made) fill(launch->stream, whole.tracing, tracing.bytes);
    rtk_text_free(&tracing);
    if (!is_made) return false;

    launch->stream->version = RTK_STREAM_VERSION;
    launch->stream->request = whole;
    if (target->scenario) fill(launch->stream, whole.scenario, target->scenario);
    if (choices) fill(launch->stream, whole.choices, choices->items);
    fill(launch->stream, whole.muted, muted->items);
    if (plan->tape) rtk_play_write_tape(plan->tape, (char *)launch->stream + whole.tape.offset);
    return true;
}

void rtk_launch_free(rtk_launch *launch) {
    if (launch->stream) munmap(launch->stream, launch->stream_size);
    if (launch->stream_fd >= 0) close(launch->stream_fd);
    rtk_feed_close(&launch->input);
    free(launch->argv.items);
    rtk_arena_free(&launch->arena);
    free(launch->environment.items);
}
