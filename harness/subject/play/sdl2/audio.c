// audio.c: an audio device's callback runs on a controlled thread, by the virtual clock. A live
// game queues what it makes to the real device, whose own pace is then no input.
#include <string.h>

#include "subject/base/memory.h"
#include "subject/model/heap.h"
#include "subject/model/mutex.h"
#include "subject/model/platform.h"
#include "subject/model/threads.h"
#include "subject/play/sdl2/device.h"
#include "subject/run/elapsed.h"

enum { MOST_DEVICES = 16, LEGACY_ID = 1, ANY_CHANGE = 0xf, UNSIGNED_BYTES = 8, SIGNED_16 = 0x8010 };
enum { STOPPED, PLAYING, PAUSED };
enum { SECOND_NS = 1000000000, CUSHION_MS = 40, MOST_DELAY_MS = 250 };

// SDL_AudioSpec.
typedef struct format {
    int rate;
    uint16_t encoding;
    uint8_t channels, silence;
    uint16_t samples, padding;
    uint32_t size;
    void (*callback)(void *user, uint8_t *buffer, int size);
    void *user;
} format;

// On the program's heap, so that `user` is no leak.
typedef struct device {
    format format;
    uint32_t real; // Its id in SDL, in a live game.
    bool captures, is_paused, is_closing;
    pthread_mutex_t lock;
    pthread_t thread;
    uint8_t *buffer;
    uint64_t queued, counted_ns; // What a game with no callback has yet to hear, as of that time.
} device;

static device *devices[MOST_DEVICES + 1];

static uint64_t bytes_a_second(const format *it) {
    return (uint64_t)it->rate * it->channels * (uint8_t)it->encoding / 8;
}

static void play(const rtk_device_call *call, const device *it) {
    uint64_t a_second = bytes_a_second(&it->format), whole = a_second / it->format.rate;
    uint32_t queued = (uint32_t)RTK_SDL_DO(call, GetQueuedAudioSize, it->real);
    if (queued > it->format.size + a_second * MOST_DELAY_MS / 1000) return;
    if (queued == 0) { // The callback comes late by up to a frame, which this covers.
        size_t size = a_second * CUSHION_MS / 1000 / whole * whole;
        void *silence = memset(rtk_take(size), it->format.silence, size);
        RTK_SDL_DO(call, QueueAudio, it->real, silence, size);
        rtk_give(silence, size);
    }
    RTK_SDL_DO(call, QueueAudio, it->real, it->buffer, it->format.size);
}

// Returns how many bytes there were.
static uint32_t capture(const rtk_device_call *call, const device *it, void *out, uint32_t room) {
    rtk_source *source = RTK_SOURCE("microphone");
    rtk_tape_turn(source);
    uint32_t size = it->real ? (uint32_t)RTK_SDL_DO(call, DequeueAudio, it->real, out, room) : 0;
    if (size) rtk_tape_add(source, out, size);
    const rtk_tape_entry *entry = rtk_tape_take(source);
    if (!rtk_entry_copy(entry, out, room)) return size;
    return entry->size < room ? (uint32_t)entry->size : room;
}

static void call_back(const rtk_device_call *call, device *it) {
    memset(it->buffer, it->format.silence, it->format.size);
    if (it->captures) capture(call, it, it->buffer, it->format.size);
    rtk_mutex_lock(call->self, &it->lock, CLOCK_REALTIME, NULL, 0);
    bool is_due = !it->is_paused && !it->is_closing;
    if (is_due) it->format.callback(it->format.user, it->buffer, (int)it->format.size);
    rtk_mutex_unlock(call->self, &it->lock, 0);
    if (is_due && it->real && !it->captures) play(call, it);
}

static void *serve_callback(void *argument) {
    device *it = argument;
    const rtk_device_call call = {.self = rtk_self};
    uint64_t period_ns = (uint64_t)it->format.samples * SECOND_NS / it->format.rate, due_ns = 0;
    while (!it->is_closing) {
        if (due_ns + (uint64_t)MOST_DELAY_MS * 1000000 < rtk_elapsed.now_ns)
            due_ns = rtk_elapsed.now_ns;
        if (!it->is_paused && due_ns <= rtk_elapsed.now_ns) {
            call_back(&call, it);
            due_ns += period_ns;
        } else {
            rtk_platform_wait(call.self, it, it->is_paused ? RTK_NEVER : due_ns,
                              "its audio device to be resumed", 0);
        }
    }
    return NULL;
}

// What SDL's own defaults come to.
static bool fill_in(format *it) {
    if (!it->rate) it->rate = 22050;
    if (!it->encoding) it->encoding = SIGNED_16;
    if (!it->channels) it->channels = 2;
    if (!it->samples) it->samples = 1024;
    it->silence = it->encoding == UNSIGNED_BYTES ? 0x80 : 0;
    it->size = (uint32_t)it->samples * it->channels * (uint8_t)it->encoding / 8;
    return it->rate > 0 && it->channels <= 8 && it->size > 0 && (uint8_t)it->encoding % 8 == 0;
}

// Sets the format, and for a live game the real id.
static bool open_real(rtk_device_call *call, device *it, long name, int changes) {
    struct {
        format format;
        bool is_open;
    } answer;
    memset(&answer, 0, sizeof answer);
    memcpy(&answer.format, &it->format, offsetof(format, callback));
    format wanted = answer.format;
    if (rtk_run.is_live)
        it->real = (uint32_t)RTK_SDL_DO(call, OpenAudioDevice, name, it->captures, &wanted,
                                        &answer.format, changes);
    answer.is_open = it->real || !rtk_run.is_live;
    rtk_tape_value(RTK_SOURCE("SDL_OpenAudioDevice"), &answer, sizeof answer);
    memcpy(&it->format, &answer.format, offsetof(format, callback));
    return answer.is_open && fill_in(&it->format);
}

// False if it can't be opened. `obtained` may be NULL.
static bool open_as(rtk_device_call *call, uint32_t id, long name, bool captures,
                    const format *wanted, format *obtained, int changes) {
    if (id > MOST_DEVICES || devices[id]) return false;
    device *it = rtk_allocate(sizeof *it, sizeof(void *), 0);
    *it = (device){.format = *wanted, .captures = captures, .is_paused = true};
    it->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    if (!open_real(call, it, name, obtained ? changes : 0)) return false;
    if (obtained) *obtained = it->format;
    devices[id] = it;
    if (!it->format.callback) return true;
    it->buffer = rtk_allocate(it->format.size, 2 * sizeof(void *), 0);
    const char *usual = call->self->name_for_children;
    call->self->name_for_children = "audio";
    rtk_create(call->self, &it->thread, NULL, serve_callback, it, call->pc);
    call->self->name_for_children = usual;
    return true;
}

static void open_device(rtk_device_call *call) {
    const long *word = call->words;
    uint32_t id = LEGACY_ID + 1;
    while (id <= MOST_DEVICES && devices[id]) id++;
    if (open_as(call, id, word[0], (int)word[1], (format *)word[2], (format *)word[3],
                (int)word[4]))
        call->result.low = id;
}

int SDL_InitSubSystem(uint32_t flags);
uint32_t SDL_WasInit(uint32_t flags);

static void open_legacy(rtk_device_call *call) {
    enum { AUDIO = 0x10 };
    format *wanted = (format *)call->words[0], *obtained = (format *)call->words[1];
    bool is_open = (SDL_WasInit(AUDIO) || SDL_InitSubSystem(AUDIO) == 0) &&
                   open_as(call, LEGACY_ID, 0, false, wanted, obtained, ANY_CHANGE);
    if (is_open && !obtained) *wanted = devices[LEGACY_ID]->format;
    call->result.low = is_open ? 0 : -1;
}

// SDL's older functions, such as SDL_PauseAudio, take no device id and mean LEGACY_ID. The table at
// the end of this file marks them with an empty signature.
static device **place_of(const rtk_device_call *call) {
    uint32_t id = call->function->signature ? LEGACY_ID : (uint32_t)call->words[0];
    return &devices[id <= MOST_DEVICES ? id : 0];
}

static void lock(rtk_device_call *call) {
    device *it = *place_of(call);
    if (it) rtk_mutex_lock(call->self, &it->lock, CLOCK_REALTIME, NULL, call->pc);
}

static void unlock(rtk_device_call *call) {
    device *it = *place_of(call);
    if (it) rtk_mutex_unlock(call->self, &it->lock, call->pc);
}

static void drain(device *it) {
    uint64_t passed_us = (rtk_elapsed.now_ns - it->counted_ns) / 1000,
             heard = it->is_paused ? 0 : passed_us * bytes_a_second(&it->format) / 1000000;
    if (heard || it->is_paused) it->counted_ns = rtk_elapsed.now_ns;
    it->queued -= heard < it->queued ? heard : it->queued;
}

static void set_paused(rtk_device_call *call) {
    device *it = *place_of(call);
    if (!it) return;
    lock(call);
    drain(it);
    it->is_paused = (int)call->words[call->function->signature ? 0 : 1];
    if (it->real) RTK_SDL_DO(call, PauseAudioDevice, it->real, it->is_paused);
    rtk_platform_device_changed(it);
    unlock(call);
}

static void close_at(rtk_device_call *call, device **place) {
    device *it = *place;
    if (!it || it->is_closing) return;
    it->is_closing = true;
    rtk_platform_device_changed(it);
    if (it->format.callback) rtk_join(call->self, it->thread, NULL, RTK_NEVER, call->pc);
    if (it->real) RTK_SDL_DO(call, CloseAudioDevice, it->real);
    *place = NULL;
}

static void close_device(rtk_device_call *call) {
    close_at(call, place_of(call));
}

void rtk_audio_close_all(rtk_device_call *call) {
    for (int id = 1; id <= MOST_DEVICES; id++) close_at(call, &devices[id]);
}

static void get_status(rtk_device_call *call) {
    const device *it = *place_of(call);
    call->result.low = !it ? STOPPED : it->is_paused ? PAUSED : PLAYING;
}

// NULL unless the call's device is one with no callback.
static device *queue_of(rtk_device_call *call) {
    rtk_platform_read_clock(call->self, call->pc);
    device *it = *place_of(call);
    if (!it || it->format.callback) return NULL;
    drain(it);
    return it;
}

static void queue(rtk_device_call *call) {
    device *it = queue_of(call);
    call->result.low = it && !it->captures ? 0 : -1;
    if (call->result.low) return;
    it->queued += (uint32_t)call->words[2];
    if (it->real) RTK_SDL_DO(call, QueueAudio, it->real, call->words[1], call->words[2]);
}

static void dequeue(rtk_device_call *call) {
    const device *it = queue_of(call);
    if (it && it->captures)
        call->result.low = capture(call, it, (void *)call->words[1], (uint32_t)call->words[2]);
}

static void get_queued(rtk_device_call *call) {
    const device *it = queue_of(call);
    if (!it) return;
    uint32_t size = (uint32_t)it->queued;
    if (it->captures && it->real) size = (uint32_t)RTK_SDL_DO(call, GetQueuedAudioSize, it->real);
    if (it->captures) rtk_tape_value(RTK_SOURCE("SDL_GetQueuedAudioSize"), &size, sizeof size);
    call->result.low = size;
}

static void clear_queued(rtk_device_call *call) {
    device *it = queue_of(call);
    if (!it) return;
    it->queued = 0;
    if (it->real) RTK_SDL_DO(call, ClearQueuedAudio, it->real);
}

RTK_SDL(OpenAudioDevice, open_device);
RTK_SDL(LockAudioDevice, lock);
RTK_SDL(UnlockAudioDevice, unlock);
RTK_SDL(PauseAudioDevice, set_paused);
RTK_SDL(CloseAudioDevice, close_device);
RTK_SDL(GetAudioDeviceStatus, get_status);
RTK_SDL(QueueAudio, queue);
RTK_SDL(DequeueAudio, dequeue);
RTK_SDL(GetQueuedAudioSize, get_queued);
RTK_SDL(ClearQueuedAudio, clear_queued);

RTK_SDL(OpenAudio, open_legacy);
RTK_SDL(LockAudio, lock, "");
RTK_SDL(UnlockAudio, unlock, "");
RTK_SDL(PauseAudio, set_paused, "");
RTK_SDL(CloseAudio, close_device, "");
RTK_SDL(GetAudioStatus, get_status, "");

RTK_SDL_AS(GetNumAudioDrivers, "a");
RTK_SDL_AS(GetAudioDriver, "A");
RTK_SDL_AS(GetCurrentAudioDriver, "a");
RTK_SDL_AS(GetNumAudioDevices, "A");
RTK_SDL_AS(GetAudioDeviceName, "A");
RTK_SDL_AS(GetAudioDeviceSpec, "A");
