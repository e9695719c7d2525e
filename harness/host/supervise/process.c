// process.c: one libuv loop for one subject, so that any thread may supervise one. A timer does all
// the watching, and each of its ticks does a bounded amount of work.
#include "host/supervise/process.h"

#include <signal.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "host/files/server.h"
#include "host/supervise/interrupt.h"
#include "host/supervise/live_stop.h"
#include "host/supervise/stall.h"

// A subject is plainly asleep once this many looks in a row have found that no thread of it woke.
// On a loaded machine a thread that wants to run doesn't count as asleep, however long it waits.
#define LOOK_EVERY_NS UINT64_C(250000000)
enum { LOOKS_ASLEEP = 8, PEEKS_IN_A_TIMEOUT = 8 };

#define QUERY_PERSONALITY 0xffffffffu

enum {
    TICK_MS = 1,
    QUIET_TICK_MS = 8, // A search mostly says nothing, and may share its core with the host.
    TICKS_UNTIL_QUIET = 32,
    RECORDS_PER_TICK = 32 * 1024,
    RECORDS_PER_RING = RTK_RING_BYTES / 16, // No record is smaller.
};

typedef struct supervision {
    const rtk_watch *watch;
    rtk_launch *launch;
    rtk_file_server *files; // NULL if they are the real ones.
    rtk_stream *stream;
    uv_loop_t loop;
    uv_process_t process;
    uv_timer_t timer;
    int output_fd, subjects_output_fd;
    int spawn_status;
    rtk_text *output;
    uint64_t cursor;
    uint64_t last_sum, last_moved_ns;
    uint64_t peeked, last_peek_ns;
    uint64_t last_look_ns, sleep_mark;
    rtk_stop_request live_stop;
    unsigned looks_asleep, quiet_ticks;
    bool attended;
    unsigned starts; // Of the subject, by a debugger.
    rtk_process_end end;
    rtk_record record;
} supervision;

// The subject leads a process group, which also holds the children of a search.
static void kill_group(const supervision *it) {
    kill(-it->process.pid, SIGKILL);
}

static void stop(supervision *it, rtk_fate fate) {
    if (it->end.fate == RTK_FATE_ENDED) it->end.fate = fate;
    if (!uv_is_active((uv_handle_t *)&it->process)) return;
    if (!it->attended)
        kill_group(it);
    else if (fate == RTK_FATE_INTERRUPTED)
        uv_process_kill(&it->process, SIGTERM); // The debugger must restore the terminal.
}

// Only the first run in a debugger is judged, and its user is never cut off. The stream is still
// emptied, or the subject would wait for room.
static bool is_past_judging(supervision *it) {
    if (!it->attended) return false;
    it->starts += atomic_exchange(&it->stream->progress.runs, 0) != 0;
    return it->starts > 1 || it->end.fate == RTK_FATE_REFUSED;
}

static void drain_records(supervision *it, size_t most) {
    uint32_t version = it->stream->progress.attached;
    if (version != RTK_STREAM_VERSION) return; // Its records may mean anything.
    for (; most > 0 && it->end.fate != RTK_FATE_CORRUPT; most--) {
        if (it->end.fate == RTK_FATE_REFUSED && !it->attended) return;
        rtk_read_result result = rtk_stream_read(it->stream, &it->cursor, &it->record);
        if (result == RTK_READ_EMPTY) return;
        bool corrupt = result == RTK_READ_CORRUPT;
        if (!corrupt && (is_past_judging(it) || it->watch->take(it->watch->context, &it->record)))
            continue;
        it->end.fate = corrupt ? RTK_FATE_CORRUPT : RTK_FATE_REFUSED;
        stop(it, it->end.fate);
    }
}

// One read empties a pipe. The end of the output is kept: it is what explains a death.
// True if there was any.
static bool drain_output(supervision *it) {
    char bytes[RTK_MAX_OUTPUT];
    ssize_t size = read(it->output_fd, bytes, sizeof bytes);
    if (size <= 0) return false;
    if (it->watch->skips) rtk_skip_scan_add(it->watch->skips, bytes, (size_t)size);
    FILE *echo = it->attended ? stdout : it->watch->echo;
    if (echo) {
        fwrite(bytes, 1, (size_t)size, echo);
        fflush(echo);
    }
    if (it->attended) return true;
    rtk_text *output = it->output;
    rtk_text_add(output, bytes, (size_t)size);
    if (output->size <= RTK_MAX_OUTPUT) return true;
    memmove(output->bytes, output->bytes + output->size - RTK_MAX_OUTPUT, RTK_MAX_OUTPUT + 1);
    output->size = RTK_MAX_OUTPUT;
    static const char mark[] = "[earlier output was dropped]\n";
    memcpy(output->bytes, mark, sizeof mark - 1);
    return true;
}

static bool is_plainly_asleep(supervision *it, uint64_t now_ns) {
    if (it->watch->patient || now_ns - it->last_look_ns < LOOK_EVERY_NS) return false;
    it->last_look_ns = now_ns;
    uint64_t mark = rtk_stall_sleep_mark(it->process.pid);
    it->looks_asleep = mark && mark == it->sleep_mark ? it->looks_asleep + 1 : 0;
    it->sleep_mark = mark;
    return it->looks_asleep == LOOKS_ASLEEP;
}

// A subject publishes its steps in batches, and a program that spends its time in a library may
// take minutes to fill a batch. So when a subject goes quiet, its step counter is read straight
// from its memory.
static bool has_stepped_unseen(supervision *it, uint64_t now_ns) {
    uint64_t quiet_since_ns =
        it->last_peek_ns > it->last_moved_ns ? it->last_peek_ns : it->last_moved_ns;
    if (it->attended || it->watch->is_live ||
        now_ns - quiet_since_ns < it->watch->timeout_ns / PEEKS_IN_A_TIMEOUT)
        return false;
    uint64_t before = it->peeked;
    bool has_one_before = it->last_peek_ns >= it->last_moved_ns;
    it->last_peek_ns = now_ns;
    it->peeked = rtk_stall_peek(it->process.pid, it->stream->progress.step_counter);
    return has_one_before && it->peeked != before;
}

static void give_up_after(supervision *it, uint64_t waited_ns) {
    rtk_text_printf(&it->end.stall, "%g s", (double)waited_ns / 1e9);
    rtk_stall_describe(it->process.pid, &it->end.stall);
    stop(it, RTK_FATE_STUCK);
}

// A run that no longer matters might hang, so it isn't waited for.
static void pass_on_last_run(supervision *it, uint64_t run) {
    if (it->watch->is_abandoned && *it->watch->is_abandoned) stop(it, RTK_FATE_OVERTAKEN);
    uint64_t last = it->watch->last_run ? *it->watch->last_run : 0;
    if (last == 0) return;
    it->stream->progress.last_run = last;
    if (run > last) stop(it, RTK_FATE_OVERTAKEN);
}

static bool has_had_time_to_stop(supervision *it, uint64_t now_ns) {
    if (!it->watch->is_live) return true;
    if (!rtk_stop_request_is_due(&it->live_stop, it->stream, it->process.pid, now_ns)) return false;
    if (it->end.fate == RTK_FATE_ENDED) rtk_stall_describe(it->process.pid, &it->end.stall);
    return true;
}

// The subject has printed all of its first run by the time it asks.
static void answer_after_first_run(supervision *it) {
    _Atomic uint32_t *answer = &it->stream->progress.after_first_run;
    if (*answer != RTK_FIRST_RUN_ASKS) return;
    drain_output(it);
    const rtk_skip_scan *skips = it->watch->skips;
    bool is_enough = skips && skips->reason &&
                     (it->watch->stops_at_any_skip || rtk_skip_scan_ran_nothing(skips));
    *answer = is_enough ? RTK_FIRST_RUN_IS_ENOUGH : RTK_FIRST_RUN_GO_ON;
}

static void hand_over(supervision *it) {
    rtk_handover *handover = it->watch->handover;
    pid_t process = (pid_t)it->stream->progress.process_to_trace;
    if (handover->is_refused) stop(it, RTK_FATE_REFUSED);
    if (handover->process || !process) return;
    // In another pid namespace, that number would be some stranger's.
    if (getsid(process) != it->process.pid) return stop(it, RTK_FATE_REFUSED);
    handover->landmarks = it->stream->progress.landmarks;
    handover->process = process;
}

static void on_tick(uv_timer_t *timer) {
    supervision *it = timer->data;
    uint64_t cursor = it->cursor;
    drain_records(it, RECORDS_PER_TICK);
    bool heard = drain_output(it) || it->cursor != cursor;
    answer_after_first_run(it);
    if (it->watch->handover) hand_over(it);
    it->quiet_ticks = heard ? 0 : it->quiet_ticks + 1;
    uv_timer_set_repeat(timer, it->quiet_ticks < TICKS_UNTIL_QUIET ? TICK_MS : QUIET_TICK_MS);

    const rtk_progress_sink *progress = &it->watch->progress;
    uint64_t runs = it->stream->progress.runs, steps = it->stream->progress.steps;
    if (progress->show) progress->show(progress->context, runs, steps);
    pass_on_last_run(it, runs);

    // Reading a record counts as progress too: a subject that waits for room in the ring isn't
    // stuck.
    uint64_t sum = runs + steps + it->stream->progress.pulse + it->cursor, now_ns = uv_hrtime();
    if (it->files && rtk_file_server_has_refused(it->files) && !it->attended)
        stop(it, RTK_FATE_NOT_PRIVATE);
    if (sum != it->last_sum || (it->files && rtk_file_server_is_busy(it->files)) ||
        has_stepped_unseen(it, now_ns)) {
        it->last_sum = sum;
        it->last_moved_ns = it->last_look_ns = now_ns;
        it->sleep_mark = 0;
    }
    if (it->attended && rtk_interrupted == SIGINT)
        rtk_interrupted = 0; // Ctrl-C was meant for the debugger.
    if (rtk_interrupted && has_had_time_to_stop(it, now_ns)) stop(it, RTK_FATE_INTERRUPTED);
    if (it->attended || it->watch->is_live || it->end.fate != RTK_FATE_ENDED) return;
    if (now_ns - it->last_moved_ns > it->watch->timeout_ns)
        give_up_after(it, it->watch->timeout_ns);
    else if (is_plainly_asleep(it, now_ns))
        give_up_after(it, LOOKS_ASLEEP * LOOK_EVERY_NS);
}

static void on_end(uv_process_t *process, int64_t status, int signal) {
    supervision *it = process->data;
    it->end.status = W_EXITCODE((int)status, signal);
    if (!it->attended) kill_group(it);
    uv_close((uv_handle_t *)process, NULL);
    uv_close((uv_handle_t *)&it->timer, NULL);
    drain_records(it, RECORDS_PER_RING);
    drain_output(it);
}

// The file server calls this on a thread of its own, while the loop's thread waits.
static void spawn(void *context) {
    supervision *it = context;
    const rtk_launch *launch = it->launch;
    int output_fd = it->subjects_output_fd;
    uv_stdio_container_t input = {.flags = UV_INHERIT_FD, .data.fd = launch->input.descriptor};
    if (input.data.fd < 0) input.flags = UV_IGNORE;
    uv_stdio_container_t stdio[] = {
        [STDIN_FILENO] = input,
        [STDOUT_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = output_fd},
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = output_fd},
        [RTK_STREAM_DESCRIPTOR] = {.flags = UV_INHERIT_FD, .data.fd = launch->stream_fd},
        [RTK_OUTPUT_DESCRIPTOR] = {.flags = UV_INHERIT_FD, .data.fd = output_fd},
        [RTK_INPUT_DESCRIPTOR] = input,
    };
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && it->attended; fd++)
        stdio[fd] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = fd};
    uv_process_options_t options = {
        .exit_cb = on_end,
        .file = launch->argv.items[0],
        .args = (char **)launch->argv.items,
        .env = (char **)launch->environment.items,
        .cwd = launch->folder,
        // In a session of its own, Ctrl-C reaches only the host, which decides.
        .flags = it->attended ? 0 : UV_PROCESS_DETACHED,
        .stdio = stdio,
        .stdio_count = 1 + (it->attended ? RTK_INPUT_DESCRIPTOR : RTK_STREAM_DESCRIPTOR),
    };
    // The child inherits this thread's personality. Containers often forbid the change, and runs
    // don't depend on it: it only steadies the addresses that a program itself prints.
    int persona = personality(QUERY_PERSONALITY);
    if (persona != -1) personality((unsigned)persona | ADDR_NO_RANDOMIZE);
    it->spawn_status = uv_spawn(&it->loop, &it->process, &options);
    if (persona != -1) personality((unsigned)persona);
}

static void fill_input(void *context, const char *link) {
    supervision *it = context;
    rtk_feed_fill(&it->launch->input, link);
}

// The kernel writes those itself, into the real working folder.
static void forbid_core_files(pid_t process) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit) == 0 && limit.rlim_cur)
        prlimit(process, RLIMIT_CORE, &(struct rlimit){0, limit.rlim_max}, NULL);
}

static int start(supervision *it) {
    const rtk_launch *launch = it->launch;
    if (launch->has_private_files)
        it->files = rtk_file_server_start(&(rtk_file_server_desc){
            .state = rtk_file_state_of(launch->stream, launch->stream_size),
            .spawn = spawn,
            .before_input = launch->input.is_pending ? fill_input : NULL,
            .context = it,
            .spawns_debugger = it->attended,
        });
    else
        spawn(it);
    it->process.data = it;
    if (it->spawn_status != 0) {
        uv_close((uv_handle_t *)&it->process, NULL);
        return it->spawn_status;
    }
    if (it->files && !it->attended) forbid_core_files(it->process.pid);
    it->last_moved_ns = it->last_look_ns = uv_hrtime();
    uv_timer_init(&it->loop, &it->timer);
    it->timer.data = it;
    return uv_timer_start(&it->timer, on_tick, TICK_MS, TICK_MS);
}

// A refusal counts even if the subject ended before a tick saw it.
static void stop_serving_files(supervision *it) {
    rtk_text refusal = {0};
    it->end.would_change_files = rtk_file_server_stop(it->files, &refusal);
    if (!refusal.size || (it->end.fate != RTK_FATE_ENDED && it->end.fate != RTK_FATE_NOT_PRIVATE))
        return rtk_text_free(&refusal);
    it->end.fate = RTK_FATE_NOT_PRIVATE;
    rtk_text_free(&it->end.stall);
    it->end.stall = refusal;
}

rtk_process_end rtk_process_run(rtk_launch *launch, const rtk_watch *watch, rtk_text *output) {
    if (rtk_interrupted) return (rtk_process_end){.fate = RTK_FATE_INTERRUPTED};
    supervision it = {.watch = watch,
                      .launch = launch,
                      .stream = launch->stream,
                      .output = output,
                      .attended = launch->attended};
    int status = uv_loop_init(&it.loop);
    if (status != 0) return (rtk_process_end){.fate = RTK_FATE_NOT_STARTED, .status = -status};

    uv_file ends[2];
    status = uv_pipe(ends, UV_NONBLOCK_PIPE, 0);
    if (status == 0) {
        it.output_fd = ends[0];
        it.subjects_output_fd = ends[1];
        status = start(&it);
        close(ends[1]);
        uv_run(&it.loop, UV_RUN_DEFAULT);
        if (it.files) stop_serving_files(&it);
        close(ends[0]);
    }
    uv_loop_close(&it.loop);
    return status == 0 ? it.end
                       : (rtk_process_end){.fate = RTK_FATE_NOT_STARTED, .status = -status};
}
