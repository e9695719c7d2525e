// openal.c: OpenAL as a device's library, with the properties that only say how a sound is heard.
// It has sixty functions to set and get those, such as alSource3f, whose names say all.
#include "subject/play/sound/openal.h"

#include <float.h>
#include <string.h>

#include "subject/base/map.h"
#include "subject/base/memory.h"

enum {
    CONE_INNER_ANGLE = 0x1001,
    CONE_OUTER_ANGLE,
    PITCH,
    POSITION,
    DIRECTION,
    VELOCITY,
    GAIN = 0x100a,
    MAX_GAIN = 0x100e,
    ORIENTATION,
    REFERENCE_DISTANCE = 0x1020,
    ROLLOFF_FACTOR,
    MAX_DISTANCE = 0x1023,
    VENDOR = 0xb001,
    VERSION,
    RENDERER,
    EXTENSIONS,
    DOPPLER_FACTOR = 0xc000,
    DOPPLER_VELOCITY,
    SPEED_OF_SOUND = 0xc003,
    DISTANCE_MODEL = 0xd000,
    INVERSE_DISTANCE_CLAMPED = 0xd002,
};
enum { MOST_COMPONENTS = 6 };

#define OFFERED                                                             \
    "AL_EXT_float32 AL_EXT_MCFORMATS AL_EXT_OFFSET AL_EXT_LINEAR_DISTANCE " \
    "AL_EXT_EXPONENT_DISTANCE"

static const rtk_device_row rows[] = {
#include "subject/play/sound/openal_rows.inc"
};

static const struct {
    const char *name;
    int value, sample_size, channels;
} formats[] = {
    {"MONO8", 0x1100, 1, 1},   {"MONO16", 0x1101, 2, 1},   {"MONO_FLOAT32", 0x10010, 4, 1},
    {"STEREO8", 0x1102, 1, 2}, {"STEREO16", 0x1103, 2, 2}, {"STEREO_FLOAT32", 0x10011, 4, 2},
    {"QUAD8", 0x1204, 1, 4},   {"QUAD16", 0x1205, 2, 4},   {"QUAD32", 0x1206, 4, 4},
    {"51CHN8", 0x120a, 1, 6},  {"51CHN16", 0x120b, 2, 6},  {"51CHN32", 0x120c, 4, 6},
    {"61CHN8", 0x120d, 1, 7},  {"61CHN16", 0x120e, 2, 7},  {"61CHN32", 0x120f, 4, 7},
    {"71CHN8", 0x1210, 1, 8},  {"71CHN16", 0x1211, 2, 8},  {"71CHN32", 0x1212, 4, 8},
};

static int first_error;

void rtk_al_fail(int error) {
    if (!first_error) first_error = error;
}

bool rtk_al_format(int format, int *sample_size, int *channels) {
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (formats[i].value != format) continue;
        *sample_size = formats[i].sample_size;
        *channels = formats[i].channels;
        return true;
    }
    return false;
}

static float first_value(int property) {
    switch (property) {
    case PITCH:
    case GAIN:
    case MAX_GAIN:
    case REFERENCE_DISTANCE:
    case ROLLOFF_FACTOR:
    case DOPPLER_FACTOR:
    case DOPPLER_VELOCITY: return 1;
    case CONE_INNER_ANGLE:
    case CONE_OUTER_ANGLE: return 360;
    case MAX_DISTANCE: return FLT_MAX;
    case SPEED_OF_SOUND: return 343.3F;
    case DISTANCE_MODEL: return INVERSE_DISTANCE_CLAMPED;
    default: return 0;
    }
}

// The listener's properties and the context's have the name 0.
static float *values_of(char kind, uint32_t name, int property) {
    static rtk_map properties;
    uint64_t *place = rtk_map_at(&properties, (uint64_t)name << 32 | (uint64_t)kind << 24 |
                                                  (property & 0xffffff));
    if (*place) return (float *)*place;
    float *values = rtk_take(MOST_COMPONENTS * sizeof *values);
    values[0] = first_value(property);
    if (property == ORIENTATION) values[2] = -1, values[4] = 1;
    *place = (uintptr_t)values;
    return values;
}

// What a name such as alGetSource3f says.
typedef struct form {
    char kind; // The first letter of Source, Buffer or Listener.
    bool gets, is_float, is_array;
    int count; // Of arguments, for the values.
} form;

static bool read_form(const char *name, form *out) {
    bool gets = strncmp(name, "alGet", strlen("alGet")) == 0;
    name += strlen(gets ? "alGet" : "al");
    for (const char *const *noun = RTK_LIST("Source", "Buffer", "Listener"); *noun; noun++) {
        if (strncmp(name, *noun, strlen(*noun)) != 0) continue;
        const char *rest = name + strlen(*noun);
        *out = (form){**noun, gets, strchr(rest, 'f'), strchr(rest, 'v'), *rest == '3' ? 3 : 1};
        return true;
    }
    return false;
}

static float real_argument(const rtk_device_call *call, int index) {
    float value;
    memcpy(&value, &call->reals[index], sizeof value);
    return value;
}

static void serve_property(rtk_device_call *call, form it) {
    uint32_t name = it.kind == 'L' ? 0 : (uint32_t)call->words[0];
    const long *words = call->words + (it.kind == 'L' ? 1 : 2);
    int property = (int)words[-1];
    if (it.kind != 'L' && !rtk_al_exists(it.kind, name)) return rtk_al_fail(RTK_AL_INVALID_NAME);
    int count = !it.is_array                                   ? it.count
                : property == ORIENTATION                      ? MOST_COMPONENTS
                : property >= POSITION && property <= VELOCITY ? 3
                                                               : 1;
    float *kept = values_of(it.kind, name, property);
    for (int i = 0; i < count; i++) {
        void *place = it.is_array ? (int *)words[0] + i : (void *)words[i];
        if ((it.gets || it.is_array) && !words[it.is_array ? 0 : i])
            return rtk_al_fail(RTK_AL_INVALID_VALUE);
        double value = kept[i];
        if (it.gets) {
            if (it.kind != 'L' && i == 0) rtk_al_get(call, it.kind, name, property, &value);
            if (it.is_float)
                *(float *)place = (float)value;
            else
                *(int *)place = value < INT32_MAX ? (int)value : INT32_MAX;
            continue;
        }
        if (it.is_float)
            value = it.is_array ? *(const float *)place : real_argument(call, i);
        else
            value = it.is_array ? *(const int *)place : (int)words[i];
        if (it.kind == 'S' && i == 0 && rtk_al_set(call, name, property, value)) return;
        kept[i] = (float)value;
    }
    if (it.gets || it.kind == 'B' || !rtk_al_is_heard()) return;
    if (it.kind == 'S') call->words[0] = rtk_al_real_source(name);
    rtk_device_invoke(call);
}

static void set_for_context(rtk_device_call *call) {
    const char *name = call->function->name;
    int property = strstr(name, "Model")    ? DISTANCE_MODEL
                   : strstr(name, "Speed")  ? SPEED_OF_SOUND
                   : strstr(name, "Factor") ? DOPPLER_FACTOR
                                            : DOPPLER_VELOCITY;
    *values_of('C', 0, property) =
        property == DISTANCE_MODEL ? (float)(int)call->words[0] : real_argument(call, 0);
    if (rtk_al_is_heard()) rtk_device_invoke(call);
}

static void get_for_context(rtk_device_call *call) {
    const char *name = call->function->name;
    float single = *values_of('C', 0, (int)call->words[0]);
    void *out = name[strlen(name) - 1] == 'v' ? (void *)call->words[1] : &call->result.low;
    if (!out) return rtk_al_fail(RTK_AL_INVALID_VALUE);
    if (strstr(name, "Float")) memcpy(out, &single, sizeof single);
    if (strstr(name, "Double")) memcpy(out, &(double){single}, sizeof(double));
    if (strstr(name, "Integer")) memcpy(out, &(int){(int)single}, sizeof(int));
    if (strstr(name, "Boolean")) memcpy(out, &(bool){single != 0}, sizeof(bool));
}

static void get_error(rtk_device_call *call) {
    call->result.low = first_error;
    first_error = 0;
}

static void get_text(rtk_device_call *call) {
    int name = (int)call->words[0];
    call->result.low = (long)(name == VERSION                      ? "1.1"
                              : name == EXTENSIONS                 ? OFFERED
                              : name == VENDOR || name == RENDERER ? "retake"
                              : name                               ? "Error"
                                                                   : "No Error");
}

static void has_extension(rtk_device_call *call) {
    call->result.low = call->words[0] && strcasestr(OFFERED, (const char *)call->words[0]);
}

static void find_value(rtk_device_call *call) {
    const char *name = (const char *)call->words[0];
    if (!name || strncmp(name, "AL_FORMAT_", strlen("AL_FORMAT_")) != 0) return;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(name + strlen("AL_FORMAT_"), formats[i].name) == 0)
            call->result.low = formats[i].value;
}

static void find_function(rtk_device_call *call) {
    const char *name = (const char *)call->words[call->function->name[2] == 'c'];
    rtk_device_function known;
    if (name && rtk_library_describe(&rtk_library_openal, name, &known))
        call->result.low = rtk_library_stub(&rtk_library_openal, name, NULL);
}

static const rtk_device_override others[] = {
    {"alGetError", .serve = get_error},
    {"alGetString", .serve = get_text},
    {"alIsExtensionPresent", .serve = has_extension},
    {"alGetEnumValue", .serve = find_value},
    {"alGetProcAddress", .serve = find_function},
    {"alcGetProcAddress", .serve = find_function},
    {"alDistanceModel", .serve = set_for_context},
    {"alDopplerFactor", .serve = set_for_context},
    {"alDopplerVelocity", .serve = set_for_context},
    {"alSpeedOfSound", .serve = set_for_context},
    {0},
};

// What is left has no state here, as alcGetError and alIsEnabled haven't, and answers 0.
static void serve(rtk_device_call *call) {
    form it;
    if (read_form(call->function->name, &it))
        serve_property(call, it);
    else if (strncmp(call->function->name, "alGet", strlen("alGet")) == 0)
        get_for_context(call);
    else
        rtk_device_answer(call);
}

static void refuse(rtk_device_call *call) {
    rtk_refuse_call(call->function->name, "retake has only OpenAL 1.1, without its effects");
}

const rtk_device_library rtk_library_openal = {
    .files = RTK_LIST("libopenal.so.1"),
    .prefixes = RTK_LIST("alc", "alA", "alB", "alD", "alE", "alF", "alG", "alI", "alL", "alS"),
    RTK_ROWS(rows),
    .overrides = RTK_OVERRIDES(rtk_al_source_calls, rtk_al_device_calls, others),
    .serve = serve,
    .serve_unknown = refuse,
    .is_real = rtk_library_never,
};
