// card_streams.c: ALSA's streams, which play or capture. One never runs dry: a game that is late
// may catch up, since all of its threads share one core.
#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>

#include "subject/base/memory.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/heap.h"
#include "subject/model/platform.h"
#include "subject/play/sound/card.h"
#include "subject/run/elapsed.h"

enum { OPEN, SET_UP, PREPARED, RUNNING, PAUSED = 6 }; // snd_pcm_state_t.
enum { NONBLOCK = 1, CUSHION_MS = 40, MOST_DELAY_MS = 250, SECOND_NS = 1000000000 };

#define ALSA(call, ...) RTK_DEVICE_DO(call, &rtk_library_alsa, __VA_ARGS__)

// The game holds its address, which is on the game's heap and so the same in a replay.
typedef struct stream {
    long real; // In a live game.
    bool captures, never_waits;
    int state;
    rtk_card_setup setup;
    uint64_t start_threshold, least_room;
    uint64_t moved;              // Frames that the game has written or read.
    uint64_t passed, started_ns; // Frames that the card had played or captured, at that time.
    struct waiter *waiter;
} stream;

// The descriptor that a game may poll.
typedef struct waiter {
    rtk_description description;
    stream *stream;
    int number;
} waiter;

// A snd_pcm_sw_params_t.
typedef struct wishes {
    uint64_t start_threshold, least_room;
} wishes;

static stream *stream_of(const rtk_device_call *call) {
    return (stream *)call->words[0];
}

static size_t frame_size(const stream *it) {
    return (size_t)it->setup.channels * rtk_card_sample_size(it->setup.format);
}

static uint64_t passed(const stream *it) {
    unsigned __int128 running_ns = it->state == RUNNING ? rtk_elapsed.now_ns - it->started_ns : 0;
    return it->passed + (uint64_t)(running_ns * it->setup.rate / SECOND_NS);
}

// How many frames the game may write or read now.
static uint64_t room_of(stream *it) {
    uint64_t reach = passed(it) + (it->captures ? 0 : it->setup.buffer);
    uint64_t most = it->setup.buffer + (uint64_t)it->setup.rate * MOST_DELAY_MS / 1000;
    if (reach > it->moved + most) it->moved = reach - most;
    return reach - it->moved < it->setup.buffer ? reach - it->moved : it->setup.buffer;
}

static uint64_t time_of_room(stream *it, uint64_t frames) {
    uint64_t room = room_of(it);
    if (room >= frames) return rtk_elapsed.now_ns;
    if (it->state != RUNNING) return RTK_NEVER;
    return rtk_elapsed.now_ns + (frames - room) * SECOND_NS / it->setup.rate + 1;
}

// False if the stream has stopped, or the deadline has passed.
static bool await_room(const rtk_device_call *call, stream *it, uint64_t frames,
                       uint64_t deadline_ns) {
    while (it->state >= PREPARED && room_of(it) < frames) {
        uint64_t due_ns = time_of_room(it, frames);
        if (rtk_elapsed.now_ns >= deadline_ns) return false;
        rtk_platform_wait(call->self, it, due_ns < deadline_ns ? due_ns : deadline_ns,
                          "its sound card", call->pc);
    }
    return it->state >= PREPARED;
}

static void set_state(stream *it, int state) {
    it->passed = state <= PREPARED ? 0 : passed(it);
    if (state <= PREPARED) it->moved = 0;
    it->started_ns = rtk_elapsed.now_ns;
    it->state = state;
    rtk_platform_device_changed(it);
    if (it->waiter) rtk_description_notify(&it->waiter->description, POLLIN | POLLOUT);
}

static void open_stream(rtk_device_call *call) {
    static rtk_device_function open_real = {.name = "snd_pcm_open", .library = &rtk_library_alsa};
    long real = 0;
    int error = 0;
    if (rtk_run.is_live)
        error = !rtk_device_real(&open_real, false)
                    ? -ENOENT
                    : (int)rtk_device_do(
                          call, &open_real,
                          (long[8]){(long)&real, call->words[1], call->words[2], NONBLOCK});
    rtk_tape_value(RTK_SOURCE("snd_pcm_open"), &error, sizeof error);
    call->result.low = error;
    if (error) return;
    stream *it = rtk_allocate(sizeof *it, sizeof(void *), 0);
    *it = (stream){real, .captures = (int)call->words[2], .never_waits = call->words[3] & NONBLOCK};
    *(stream **)call->words[0] = it;
}

static void close_stream(rtk_device_call *call) {
    stream *it = stream_of(call);
    set_state(it, OPEN);
    if (it->real) ALSA(call, "snd_pcm_close", it->real);
    it->real = 0;
    if (it->waiter)
        rtk_descriptors_close(&(rtk_io){call->self, "snd_pcm_close", it->waiter->number, call->pc});
    it->waiter = NULL;
}

static void set_up(rtk_device_call *call, rtk_card_setup setup) {
    stream *it = stream_of(call);
    int error = rtk_card_sample_size(setup.format) && setup.period && setup.rate ? 0 : -EINVAL;
    uint64_t latency_us =
        error ? 0 : (uint64_t)setup.buffer * 1000000 / setup.rate + (uint64_t)MOST_DELAY_MS * 1000;
    if (it->real && !error)
        error = (int)ALSA(call, "snd_pcm_set_params", it->real, setup.format, RTK_ALSA_INTERLEAVED,
                          setup.channels, setup.rate, true, latency_us);
    rtk_tape_value(RTK_SOURCE("snd_pcm_hw_params"), &error, sizeof error);
    call->result.low = error < 0 ? error : 0;
    if (error < 0) return;
    it->setup = setup;
    it->start_threshold = 1;
    it->least_room = setup.period;
    set_state(it, PREPARED);
}

static void set_parameters(rtk_device_call *call) {
    set_up(call, rtk_card_choose((const void *)call->words[1]));
    if (!call->result.low) rtk_card_describe((void *)call->words[1], &stream_of(call)->setup);
}

static void set_simply(rtk_device_call *call) {
    enum { FEWEST_FRAMES = 64, PERIODS = 4 };
    uint32_t rate = (uint32_t)call->words[4];
    uint32_t buffer = (uint32_t)((uint64_t)(uint32_t)call->words[6] * rate / 1000000);
    if (buffer < FEWEST_FRAMES) buffer = FEWEST_FRAMES;
    call->result.low = -EINVAL;
    if ((int)call->words[2] != RTK_ALSA_INTERLEAVED) return;
    set_up(call, (rtk_card_setup){(uint32_t)call->words[1], (uint32_t)call->words[3], rate,
                                  buffer / PERIODS, buffer});
    stream_of(call)->start_threshold = buffer;
}

static void get_simply(rtk_device_call *call) {
    *(uint64_t *)call->words[1] = stream_of(call)->setup.buffer;
    *(uint64_t *)call->words[2] = stream_of(call)->setup.period;
}

static void get_parameters(rtk_device_call *call) {
    rtk_card_describe((void *)call->words[1], &stream_of(call)->setup);
}

static void get_wishes(rtk_device_call *call) {
    *(wishes *)call->words[1] =
        (wishes){stream_of(call)->start_threshold, stream_of(call)->least_room};
}

static void wish_threshold(rtk_device_call *call) {
    ((wishes *)call->words[1])->start_threshold = (uint64_t)call->words[2];
}

static void wish_room(rtk_device_call *call) {
    ((wishes *)call->words[1])->least_room = (uint64_t)call->words[2];
}

static void get_boundary(rtk_device_call *call) {
    *(uint64_t *)call->words[1] = (uint64_t)1 << 62;
}

static void set_wishes(rtk_device_call *call) {
    stream *it = stream_of(call);
    const wishes *wanted = (const wishes *)call->words[1];
    it->start_threshold = wanted->start_threshold;
    if (wanted->least_room && wanted->least_room <= it->setup.buffer)
        it->least_room = wanted->least_room;
}

static void *silence(const stream *it, void *room, size_t frames) {
    return memset(room, it->setup.format == RTK_ALSA_U8 ? 0x80 : 0, frames * frame_size(it));
}

// What doesn't fit is lost. The game's thread comes late by up to a frame, which the cushion
// covers.
static void play(const rtk_device_call *call, const stream *it, const char *samples,
                 uint64_t frames) {
    if ((int)ALSA(call, "snd_pcm_state", it->real) == RUNNING) {
        long written = ALSA(call, "snd_pcm_writei", it->real, samples, frames);
        if (written >= 0 || written == -EAGAIN) return;
    }
    size_t cushion = (size_t)it->setup.rate * CUSHION_MS / 1000,
           size = cushion * frame_size(it) + 1;
    void *room = silence(it, rtk_take(size), cushion);
    ALSA(call, "snd_pcm_prepare", it->real);
    ALSA(call, "snd_pcm_writei", it->real, room, cushion);
    ALSA(call, "snd_pcm_writei", it->real, samples, frames);
    ALSA(call, "snd_pcm_start", it->real);
    rtk_give(room, size);
}

static void capture(const rtk_device_call *call, const stream *it, char *samples, uint64_t frames) {
    rtk_source *source = RTK_SOURCE("microphone");
    rtk_tape_turn(source);
    silence(it, samples, frames);
    long count = it->real ? ALSA(call, "snd_pcm_readi", it->real, samples, frames) : 0;
    if (count < 0 && count != -EAGAIN) ALSA(call, "snd_pcm_prepare", it->real);
    if (count > 0) rtk_tape_add(source, samples, (size_t)count * frame_size(it));
    rtk_entry_copy(rtk_tape_take(source), samples, frames * frame_size(it));
}

static void transfer(rtk_device_call *call) {
    stream *it = stream_of(call);
    uint64_t wanted = (uint64_t)call->words[2], done = 0;
    rtk_platform_read_clock(call->self, call->pc);
    if (it->captures && it->state == PREPARED) set_state(it, RUNNING);
    while (done < wanted) {
        uint64_t left = wanted - done, enough = left < it->least_room ? left : it->least_room;
        if (!await_room(call, it, it->never_waits || it->state == PREPARED ? 1 : enough,
                        it->never_waits ? 0 : RTK_NEVER))
            break;
        uint64_t room = room_of(it), part = left < room ? left : room;
        char *samples = (char *)call->words[1] + done * frame_size(it);
        if (it->captures) capture(call, it, samples, part);
        if (!it->captures && it->real) play(call, it, samples, part);
        it->moved += part;
        done += part;
        if (it->state == PREPARED &&
            (it->moved >= it->start_threshold || it->moved >= it->setup.buffer))
            set_state(it, RUNNING);
    }
    call->result.low = done || !wanted ? (long)done : it->state < PREPARED ? -EBADFD : -EAGAIN;
}

static void get_room(rtk_device_call *call) {
    stream *it = stream_of(call);
    rtk_platform_read_clock(call->self, call->pc);
    call->result.low = it->state < PREPARED ? -EBADFD : (long)room_of(it);
}

// With three arguments, the first of the two answers is the room.
static void get_delay(rtk_device_call *call) {
    const stream *it = stream_of(call);
    get_room(call);
    long room = call->result.low, *answer = (long *)call->words[1];
    if (room < 0) return;
    if (strstr(call->function->name, "avail")) {
        *answer = room;
        answer = (long *)call->words[2];
    }
    *answer = it->captures ? room : (long)it->setup.buffer - room;
    call->result.low = 0;
}

static void wait_for_room(rtk_device_call *call) {
    stream *it = stream_of(call);
    int timeout_ms = (int)call->words[1];
    rtk_platform_read_clock(call->self, call->pc);
    uint64_t deadline_ns =
        timeout_ms < 0 ? RTK_NEVER : rtk_elapsed.now_ns + (uint64_t)timeout_ms * 1000000;
    call->result.low = await_room(call, it, it->least_room, deadline_ns) ? 1
                       : it->state < PREPARED                            ? -EIO
                                                                         : 0;
}

static void get_state(rtk_device_call *call) {
    call->result.low = stream_of(call)->state;
}

static void change(rtk_device_call *call, int least_state, int state) {
    stream *it = stream_of(call);
    if (it->state < least_state)
        call->result.low = -EBADFD;
    else
        set_state(it, state);
}

static void prepare(rtk_device_call *call) {
    change(call, SET_UP, PREPARED);
}

static void start(rtk_device_call *call) {
    change(call, PREPARED, RUNNING);
}

static void set_paused(rtk_device_call *call) {
    change(call, RUNNING, (int)call->words[1] ? PAUSED : RUNNING);
}

static void drop(rtk_device_call *call) {
    change(call, SET_UP, SET_UP);
}

static void drain(rtk_device_call *call) {
    stream *it = stream_of(call);
    if (!it->captures && it->state >= PREPARED) {
        set_state(it, RUNNING);
        await_room(call, it, it->setup.buffer, RTK_NEVER);
    }
    drop(call);
}

static void reset(rtk_device_call *call) {
    stream *it = stream_of(call);
    it->moved = passed(it);
}

static void forget_setup(rtk_device_call *call) {
    set_state(stream_of(call), OPEN);
}

static void recover(rtk_device_call *call) {
    int error = (int)call->words[1];
    if (error == -EPIPE || error == -ESTRPIPE)
        prepare(call);
    else
        call->result.low = error == -EINTR ? 0 : error;
}

static void set_waiting(rtk_device_call *call) {
    stream_of(call)->never_waits = (int)call->words[1];
}

static uint32_t ready(rtk_description *description) {
    stream *it = ((waiter *)description)->stream;
    uint32_t event = it->captures ? POLLIN : POLLOUT;
    return it->state < PREPARED ? event | POLLERR : room_of(it) >= it->least_room ? event : 0;
}

static uint64_t due_ns(rtk_description *description) {
    stream *it = ((waiter *)description)->stream;
    return ready(description) ? RTK_NEVER : time_of_room(it, it->least_room);
}

static void count_descriptors(rtk_device_call *call) {
    call->result.low = 1;
}

static void get_descriptors(rtk_device_call *call) {
    static const rtk_description_kind kind = {"its sound card", .ready = ready, .due_ns = due_ns};
    stream *it = stream_of(call);
    if (!(uint32_t)call->words[2]) return;
    if (!it->waiter) {
        call->result.low = RTK_SYSCALL(SYS_eventfd2, 0, EFD_CLOEXEC | EFD_NONBLOCK);
        if (call->result.low < 0) return;
        it->waiter = rtk_description_new(&kind, sizeof *it->waiter);
        it->waiter->stream = it;
        it->waiter->number =
            rtk_description_add_number(&it->waiter->description, (int)call->result.low);
    }
    *(struct pollfd *)call->words[1] =
        (struct pollfd){it->waiter->number, it->captures ? POLLIN : POLLOUT, 0};
    call->result.low = 1;
}

static void get_events(rtk_device_call *call) {
    *(short *)call->words[3] = ((const struct pollfd *)call->words[1])->revents;
}

static void to_bytes(rtk_device_call *call) {
    call->result.low = call->words[1] * (long)frame_size(stream_of(call));
}

static void to_frames(rtk_device_call *call) {
    long size = (long)frame_size(stream_of(call));
    call->result.low = size ? call->words[1] / size : -EIO;
}

const rtk_device_override rtk_card_stream_calls[] = {
    {"snd_pcm_open", .serve = open_stream},
    {"snd_pcm_close", .serve = close_stream},
    {"snd_pcm_hw_params", .serve = set_parameters},
    {"snd_pcm_hw_params_current", .serve = get_parameters},
    {"snd_pcm_hw_free", .serve = forget_setup},
    {"snd_pcm_set_params", .serve = set_simply},
    {"snd_pcm_get_params", .serve = get_simply},
    {"snd_pcm_sw_params", .serve = set_wishes},
    {"snd_pcm_sw_params_current", .serve = get_wishes},
    {"snd_pcm_sw_params_set_start_threshold", .serve = wish_threshold},
    {"snd_pcm_sw_params_set_avail_min", .serve = wish_room},
    {"snd_pcm_sw_params_get_boundary", .serve = get_boundary},
    {"snd_pcm_writei", .serve = transfer},
    {"snd_pcm_readi", .serve = transfer},
    {"snd_pcm_avail", .serve = get_room},
    {"snd_pcm_avail_update", .serve = get_room},
    {"snd_pcm_delay", .serve = get_delay},
    {"snd_pcm_avail_delay", .serve = get_delay},
    {"snd_pcm_wait", .serve = wait_for_room},
    {"snd_pcm_state", .serve = get_state},
    {"snd_pcm_prepare", .serve = prepare},
    {"snd_pcm_start", .serve = start},
    {"snd_pcm_pause", .serve = set_paused},
    {"snd_pcm_drop", .serve = drop},
    {"snd_pcm_drain", .serve = drain},
    {"snd_pcm_reset", .serve = reset},
    {"snd_pcm_recover", .serve = recover},
    {"snd_pcm_nonblock", .serve = set_waiting},
    {"snd_pcm_poll_descriptors_count", .serve = count_descriptors},
    {"snd_pcm_poll_descriptors", .serve = get_descriptors},
    {"snd_pcm_poll_descriptors_revents", .serve = get_events},
    {"snd_pcm_frames_to_bytes", .serve = to_bytes},
    {"snd_pcm_bytes_to_frames", .serve = to_frames},
    {0},
};
