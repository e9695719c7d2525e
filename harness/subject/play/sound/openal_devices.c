// openal_devices.c: OpenAL's devices and contexts. Whether a device opened is an input, and so is
// what a microphone gave. All contexts share their sources.
#include <string.h>

#include "subject/model/heap.h"
#include "subject/play/sound/openal.h"

enum {
    MAJOR_VERSION = 0x1000,
    MINOR_VERSION,
    ATTRIBUTES_SIZE,
    EXTENSIONS = 0x1006,
    FREQUENCY,
    REFRESH,
    MONO_SOURCES = 0x1010,
    STEREO_SOURCES,
    CAPTURE_SAMPLES = 0x312,
};

#define OFFERED "ALC_ENUMERATION_EXT ALC_ENUMERATE_ALL_EXT ALC_EXT_CAPTURE"

// A device or a context. The game holds its address, which is the same in a replay.
typedef struct object {
    long real;
    struct object *device; // A context's.
    size_t frame_size;     // A microphone's.
} object;

static object *current;

bool rtk_al_is_heard(void) {
    return current && current->real;
}

// Passes the call on, if its first argument has a real object behind it.
static object *pass_on(rtk_device_call *call) {
    object *it = (object *)call->words[0];
    if (it && it->real) {
        rtk_device_call real = *call;
        real.words[0] = it->real;
        rtk_device_invoke(&real);
        call->result = real.result;
    }
    return it;
}

// The call's result is the real object, if the game is live.
static object *make(rtk_device_call *call) {
    bool is_made = call->result.low || !rtk_run.is_live;
    rtk_tape_value(rtk_source_named(call->function->name), &is_made, sizeof is_made);
    object *it = is_made ? rtk_allocate(sizeof *it, sizeof(void *), 0) : NULL;
    if (it) *it = (object){.real = call->result.low};
    call->result.low = (long)it;
    return it;
}

static void open_device(rtk_device_call *call) {
    call->words[0] = 0; // The game knows only of the default one.
    if (rtk_run.is_live && rtk_device_real(call->function, false)) rtk_device_invoke(call);
    make(call);
}

static void open_microphone(rtk_device_call *call) {
    int sample_size, channels;
    if (!rtk_al_format((int)call->words[2], &sample_size, &channels)) return;
    open_device(call);
    if (call->result.low)
        ((object *)call->result.low)->frame_size = (size_t)sample_size * (size_t)channels;
}

static void create_context(rtk_device_call *call) {
    object *device = pass_on(call), *it = device ? make(call) : NULL;
    if (it) it->device = device;
}

static void make_current(rtk_device_call *call) {
    if (rtk_al_is_heard()) RTK_AL_DO(call, "alcMakeContextCurrent", 0);
    current = pass_on(call);
    call->result.low = true;
}

static void destroy(rtk_device_call *call) {
    object *it = pass_on(call);
    if (it) it->real = 0;
    if (current && current->device == it) current->real = 0;
    if (current == it) current = NULL;
    call->result.low = it != NULL;
}

static void tell(rtk_device_call *call) {
    pass_on(call);
}

static void get_current(rtk_device_call *call) {
    call->result.low = (long)current;
}

static void get_device(rtk_device_call *call) {
    call->result.low = call->words[0] ? (long)((const object *)call->words[0])->device : 0;
}

// A list of names ends with an empty one.
static void get_text(rtk_device_call *call) {
    call->result.low = (long)((int)call->words[1] == EXTENSIONS ? OFFERED : "default\0");
}

static void has_extension(rtk_device_call *call) {
    call->result.low = call->words[1] && strcasestr(OFFERED, (const char *)call->words[1]);
}

static void get_integers(rtk_device_call *call) {
    int name = (int)call->words[1], *value = (int *)call->words[3];
    if (!value || (int)call->words[2] < 1) return;
    switch (name) {
    case MAJOR_VERSION:
    case MINOR_VERSION:
    case ATTRIBUTES_SIZE:
    case STEREO_SOURCES: *value = 1; break;
    case FREQUENCY: *value = 44100; break;
    case REFRESH: *value = 50; break;
    case MONO_SOURCES: *value = 255; break;
    default: *value = 0;
    }
    if (name != CAPTURE_SAMPLES) return;
    pass_on(call);
    rtk_tape_value(RTK_SOURCE("ALC_CAPTURE_SAMPLES"), value, sizeof *value);
}

static void capture(rtk_device_call *call) {
    const object *it = (const object *)call->words[0];
    if (!it || (int)call->words[2] <= 0) return;
    size_t size = (size_t)(int)call->words[2] * it->frame_size;
    void *samples = memset((void *)call->words[1], 0, size);
    pass_on(call);
    rtk_source *source = RTK_SOURCE("microphone");
    rtk_tape_turn(source);
    rtk_tape_add(source, samples, size);
    rtk_entry_copy(rtk_tape_take(source), samples, size);
}

const rtk_device_override rtk_al_device_calls[] = {
    {"alcOpenDevice", .serve = open_device},
    {"alcCloseDevice", .serve = destroy},
    {"alcCreateContext", .serve = create_context},
    {"alcMakeContextCurrent", .serve = make_current},
    {"alcDestroyContext", .serve = destroy},
    {"alcProcessContext", .serve = tell},
    {"alcSuspendContext", .serve = tell},
    {"alcGetCurrentContext", .serve = get_current},
    {"alcGetContextsDevice", .serve = get_device},
    {"alcGetString", .serve = get_text},
    {"alcIsExtensionPresent", .serve = has_extension},
    {"alcGetIntegerv", .serve = get_integers},
    {"alcCaptureOpenDevice", .serve = open_microphone},
    {"alcCaptureCloseDevice", .serve = destroy},
    {"alcCaptureStart", .serve = tell},
    {"alcCaptureStop", .serve = tell},
    {"alcCaptureSamples", .serve = capture},
    {0},
};
