// openal_sources.c: OpenAL's buffers, and the sources that play them.
//
// The real library runs a little ahead or behind. It may still be playing a buffer that the game
// has been given back, so each alBufferData gets a new real buffer, and the old one goes when it
// can.
#include <string.h>

#include "subject/base/memory.h"
#include "subject/model/platform.h"
#include "subject/play/sound/openal.h"
#include "subject/run/elapsed.h"

enum {
    PITCH = 0x1003,
    LOOPING = 0x1007,
    BUFFER = 0x1009,
    SOURCE_STATE = 0x1010,
    INITIAL,
    PLAYING,
    PAUSED,
    STOPPED,
    BUFFERS_QUEUED,
    BUFFERS_PROCESSED,
    SEC_OFFSET = 0x1024,
    SAMPLE_OFFSET,
    BYTE_OFFSET,
    SOURCE_TYPE,
    STATIC,
    STREAMING,
    UNDETERMINED = 0x1030,
    FREQUENCY = 0x2001,
    BITS,
    CHANNELS,
    SIZE,
};
enum { MOST_NAMES = 1 << 24 };

typedef struct buffer {
    bool exists;
    int sample_size, channels, rate, size;
    uint32_t real, users;
} buffer;

typedef struct source {
    bool exists, loops;
    int state, type;
    uint32_t real;
    uint32_t *queue, count, capacity;
    double pitch, position_s; // From the queue's start, as of `counted_ns`.
    uint64_t counted_ns;
} source;

// A name is a place in one of these, and is never used again. Buffer 0 is no buffer.
static struct {
    buffer *items;
    uint32_t count, capacity;
} buffers;
static struct {
    source *items;
    uint32_t count, capacity;
} sources;
static struct { uint32_t *items, count, capacity; } old_reals;

bool rtk_al_exists(char kind, uint32_t name) {
    if (kind == 'B') return buffers.items && name <= buffers.count && buffers.items[name].exists;
    return sources.items && name <= sources.count && sources.items[name].exists;
}

long rtk_al_real_source(uint32_t name) {
    return sources.items[name].real;
}

static double duration_s(uint32_t name) {
    const buffer *it = name ? &buffers.items[name] : NULL;
    return it && it->rate ? (double)it->size / it->sample_size / it->channels / it->rate : 0;
}

static void catch_up(source *it) {
    double total_s = 0;
    for (uint32_t i = 0; i < it->count; i++) total_s += duration_s(it->queue[i]);
    if (it->state == PLAYING)
        it->position_s += (double)(rtk_elapsed.now_ns - it->counted_ns) / 1e9 * it->pitch;
    it->counted_ns = rtk_elapsed.now_ns;
    if (it->state != PLAYING || it->position_s < total_s) return;
    if (it->loops && total_s > 0) {
        it->position_s -= (double)(uint64_t)(it->position_s / total_s) * total_s;
    } else {
        it->state = STOPPED;
        it->position_s = 0;
    }
}

static source *source_named(uint32_t name) {
    if (!rtk_al_exists('S', name)) {
        rtk_al_fail(RTK_AL_INVALID_NAME);
        return NULL;
    }
    catch_up(&sources.items[name]);
    return &sources.items[name];
}

static uint32_t processed(const source *it) {
    if (it->type != STREAMING || it->state == INITIAL) return 0;
    if (it->state == STOPPED) return it->count;
    uint32_t count = 0;
    for (double left_s = it->position_s; !it->loops && count < it->count; count++)
        if ((left_s -= duration_s(it->queue[count])) < 0) break;
    return count;
}

static void enqueue(source *it, uint32_t name) {
    RTK_RESERVE(it->queue, it->capacity, it->count);
    it->queue[it->count++] = name;
    if (name) buffers.items[name].users++;
}

static void dequeue(source *it, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (it->queue[i]) buffers.items[it->queue[i]].users--;
    it->count -= count;
    if (count) memmove(it->queue, it->queue + count, it->count * sizeof *it->queue);
}

static void retire_real(const rtk_device_call *call, buffer *it) {
    if (!it->real) return;
    RTK_RESERVE(old_reals.items, old_reals.capacity, old_reals.count);
    old_reals.items[old_reals.count++] = it->real;
    it->real = 0;
    for (uint32_t i = old_reals.count; rtk_al_is_heard() && i-- > 0;) {
        RTK_AL_DO(call, "alDeleteBuffers", 1, &old_reals.items[i]);
        if (!(uint8_t)RTK_AL_DO(call, "alIsBuffer", old_reals.items[i]))
            old_reals.items[i] = old_reals.items[--old_reals.count];
    }
}

static bool is_heard(const source *it) {
    return it->real && rtk_al_is_heard();
}

// Makes the real source as the model is, from nothing.
static void mirror(const rtk_device_call *call, const source *it) {
    if (!is_heard(it)) return;
    RTK_AL_DO(call, "alSourceStop", it->real);
    RTK_AL_DO(call, "alSourcei", it->real, BUFFER, 0);
    if (it->state != PLAYING) return;
    for (uint32_t i = 0; i < it->count; i++)
        if (it->queue[i])
            RTK_AL_DO(call, "alSourceQueueBuffers", it->real, 1, &buffers.items[it->queue[i]].real);
    float position_s = (float)it->position_s;
    RTK_AL_DO(call, "alSourcefv", it->real, SEC_OFFSET, &position_s);
    RTK_AL_DO(call, "alSourcePlay", it->real);
}

static uint32_t count_of(const rtk_device_call *call, int index) {
    int count = (int)call->words[index];
    if (count < 0 || count >= MOST_NAMES) rtk_al_fail(RTK_AL_INVALID_VALUE);
    return count < 0 || count >= MOST_NAMES ? 0 : (uint32_t)count;
}

static void generate_buffers(rtk_device_call *call) {
    for (uint32_t i = 0; i < count_of(call, 0); i++) {
        uint32_t name = ((uint32_t *)call->words[1])[i] = ++buffers.count;
        RTK_RESERVE(buffers.items, buffers.capacity, name);
        buffers.items[name] = (buffer){true, .sample_size = 2, .channels = 1};
    }
}

// Old games make sources until that fails.
static void generate_sources(rtk_device_call *call) {
    enum { MOST_SOURCES = 256 };
    uint32_t alive = 0;
    for (uint32_t name = 1; name <= sources.count; name++) alive += sources.items[name].exists;
    if (alive + count_of(call, 0) > MOST_SOURCES) return rtk_al_fail(RTK_AL_INVALID_VALUE);
    for (uint32_t i = 0; i < count_of(call, 0); i++) {
        uint32_t name = ((uint32_t *)call->words[1])[i] = ++sources.count;
        RTK_RESERVE(sources.items, sources.capacity, name);
        sources.items[name] = (source){true, .state = INITIAL, .type = UNDETERMINED, .pitch = 1};
        if (rtk_al_is_heard()) RTK_AL_DO(call, "alGenSources", 1, &sources.items[name].real);
    }
}

// NULL, with an error, unless the game may change it.
static buffer *unused_buffer(uint32_t name) {
    if (rtk_al_exists('B', name) && !buffers.items[name].users) return &buffers.items[name];
    rtk_al_fail(rtk_al_exists('B', name) ? RTK_AL_INVALID_OPERATION : RTK_AL_INVALID_NAME);
    return NULL;
}

static void delete_buffers(rtk_device_call *call) {
    for (uint32_t i = 0; i < count_of(call, 0); i++) {
        uint32_t name = ((const uint32_t *)call->words[1])[i];
        buffer *it = name ? unused_buffer(name) : NULL;
        if (!it) continue;
        it->exists = false;
        retire_real(call, it);
    }
}

static void delete_sources(rtk_device_call *call) {
    for (uint32_t i = 0; i < count_of(call, 0); i++) {
        source *it = source_named(((const uint32_t *)call->words[1])[i]);
        if (!it) continue;
        if (is_heard(it)) RTK_AL_DO(call, "alDeleteSources", 1, &it->real);
        dequeue(it, it->count);
        rtk_give(it->queue, it->capacity * sizeof *it->queue);
        *it = (source){0};
    }
}

static void fill_buffer(rtk_device_call *call) {
    buffer *it = unused_buffer((uint32_t)call->words[0]);
    int size = (int)call->words[3], rate = (int)call->words[4];
    if (!it) return;
    if (size < 0 || rate <= 0) return rtk_al_fail(RTK_AL_INVALID_VALUE);
    if (!rtk_al_format((int)call->words[1], &it->sample_size, &it->channels))
        return rtk_al_fail(RTK_AL_INVALID_ENUM);
    it->size = size;
    it->rate = rate;
    retire_real(call, it);
    if (!rtk_al_is_heard()) return;
    RTK_AL_DO(call, "alGenBuffers", 1, &it->real);
    RTK_AL_DO(call, "alBufferData", it->real, call->words[1], call->words[2], size, rate);
}

static void queue_buffers(rtk_device_call *call) {
    source *it = source_named((uint32_t)call->words[0]);
    const uint32_t *names = (const uint32_t *)call->words[2];
    uint32_t count = count_of(call, 1);
    if (!it || !count) return;
    if (it->type == STATIC) return rtk_al_fail(RTK_AL_INVALID_OPERATION);
    for (uint32_t i = 0; i < count; i++)
        if (names[i] && !rtk_al_exists('B', names[i])) return rtk_al_fail(RTK_AL_INVALID_NAME);
    it->type = STREAMING;
    for (uint32_t i = 0; i < count; i++) enqueue(it, names[i]);
    if (it->state != PLAYING || !is_heard(it)) return;

    int state = 0, done = 0;
    RTK_AL_DO(call, "alGetSourcei", it->real, SOURCE_STATE, &state);
    RTK_AL_DO(call, "alGetSourcei", it->real, BUFFERS_PROCESSED, &done);
    for (uint32_t unused; done > 0; done--)
        RTK_AL_DO(call, "alSourceUnqueueBuffers", it->real, 1, &unused);
    for (uint32_t i = 0; i < count; i++)
        if (names[i])
            RTK_AL_DO(call, "alSourceQueueBuffers", it->real, 1, &buffers.items[names[i]].real);
    if (state != PLAYING) mirror(call, it);
}

static void unqueue_buffers(rtk_device_call *call) {
    source *it = source_named((uint32_t)call->words[0]);
    uint32_t count = count_of(call, 1);
    if (!it || !count) return;
    if (count > processed(it)) return rtk_al_fail(RTK_AL_INVALID_VALUE);
    memcpy((void *)call->words[2], it->queue, count * sizeof *it->queue);
    for (uint32_t i = 0; it->state != STOPPED && i < count; i++)
        it->position_s -= duration_s(it->queue[i]);
    dequeue(it, count);
}

static void change_state(const rtk_device_call *call, uint32_t name, const char *verb) {
    source *it = source_named(name);
    if (!it) return;
    if (strstr(verb, "Pause")) {
        if (it->state == PLAYING) it->state = PAUSED;
    } else if (strstr(verb, "Play")) {
        if (it->state == PLAYING) it->position_s = 0;
        it->state = PLAYING;
    } else {
        it->state = strstr(verb, "Rewind") || it->state == INITIAL ? INITIAL : STOPPED;
        it->position_s = 0;
    }
    mirror(call, it);
}

static void change_one(rtk_device_call *call) {
    change_state(call, (uint32_t)call->words[0], call->function->name);
}

static void change_several(rtk_device_call *call) {
    for (uint32_t i = 0; i < count_of(call, 0); i++)
        change_state(call, ((const uint32_t *)call->words[1])[i], call->function->name);
}

// How many of an offset's units make a second.
static double offset_scale(const source *it, int property) {
    const buffer *first = it->count && it->queue[0] ? &buffers.items[it->queue[0]] : NULL;
    if (property == SEC_OFFSET || !first || !first->rate) return 1;
    return (double)first->rate *
           (property == BYTE_OFFSET ? first->sample_size * first->channels : 1);
}

bool rtk_al_get(const rtk_device_call *call, char kind, uint32_t name, int property,
                double *value) {
    if (kind == 'B') {
        const buffer *it = &buffers.items[name];
        const int values[] = {it->rate, 8 * it->sample_size, it->channels, it->size};
        if (property >= FREQUENCY && property <= SIZE) *value = values[property - FREQUENCY];
        return property >= FREQUENCY && property <= SIZE;
    }
    rtk_platform_read_clock(call->self, call->pc);
    const source *it = source_named(name);
    switch (it ? property : 0) {
    case SOURCE_STATE: *value = it->state; return true;
    case SOURCE_TYPE: *value = it->type; return true;
    case BUFFERS_QUEUED: *value = it->count; return true;
    case BUFFERS_PROCESSED: *value = processed(it); return true;
    case BUFFER: *value = it->count ? it->queue[processed(it) % it->count] : 0; return true;
    case SEC_OFFSET:
    case SAMPLE_OFFSET:
    case BYTE_OFFSET: *value = it->position_s * offset_scale(it, property); return true;
    default: return false;
    }
}

bool rtk_al_set(const rtk_device_call *call, uint32_t name, int property, double value) {
    source *it = source_named(name);
    if (!it) return false;
    if (property == LOOPING) it->loops = value != 0;
    if (property == PITCH && value >= 0) it->pitch = value;
    if (property >= SEC_OFFSET && property <= BYTE_OFFSET) {
        it->position_s = value > 0 ? value / offset_scale(it, property) : 0;
        mirror(call, it);
        return true;
    }
    if (property != BUFFER) return false;
    uint32_t wanted = (uint32_t)(long)value;
    if (it->state == PLAYING || it->state == PAUSED) {
        rtk_al_fail(RTK_AL_INVALID_OPERATION);
    } else if (wanted && !rtk_al_exists('B', wanted)) {
        rtk_al_fail(RTK_AL_INVALID_VALUE);
    } else {
        dequeue(it, it->count);
        if (wanted) enqueue(it, wanted);
        it->type = wanted ? STATIC : UNDETERMINED;
    }
    return true;
}

static void is_buffer(rtk_device_call *call) {
    call->result.low = !(uint32_t)call->words[0] || rtk_al_exists('B', (uint32_t)call->words[0]);
}

static void is_source(rtk_device_call *call) {
    call->result.low = rtk_al_exists('S', (uint32_t)call->words[0]);
}

const rtk_device_override rtk_al_source_calls[] = {
    {"alGenBuffers", .serve = generate_buffers},
    {"alDeleteBuffers", .serve = delete_buffers},
    {"alIsBuffer", .serve = is_buffer},
    {"alBufferData", .serve = fill_buffer},
    {"alGenSources", .serve = generate_sources},
    {"alDeleteSources", .serve = delete_sources},
    {"alIsSource", .serve = is_source},
    {"alSourceQueueBuffers", .serve = queue_buffers},
    {"alSourceUnqueueBuffers", .serve = unqueue_buffers},
    {"alSourcePlay", .serve = change_one},
    {"alSourcePause", .serve = change_one},
    {"alSourceStop", .serve = change_one},
    {"alSourceRewind", .serve = change_one},
    {"alSourcePlayv", .serve = change_several},
    {"alSourcePausev", .serve = change_several},
    {"alSourceStopv", .serve = change_several},
    {"alSourceRewindv", .serve = change_several},
    {0},
};
