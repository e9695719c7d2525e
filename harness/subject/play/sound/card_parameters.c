// card_parameters.c: ALSA's hardware parameters. Each is a range, which the game narrows down. ALSA
// has a dozen functions for each, such as snd_pcm_hw_params_set_rate_near, and they differ only in
// what their names say.
#include <errno.h>
#include <string.h>

#include "subject/play/sound/card.h"

enum {
    ACCESS,
    FORMAT,
    CHANNELS,
    RATE,
    PERIOD_SIZE,
    PERIOD_TIME,
    PERIODS,
    BUFFER_SIZE,
    BUFFER_TIME,
    FIELDS
};
enum { SECOND_US = 1000000, LAST_FORMAT = 32 };

typedef struct range {
    uint32_t least, most;
} range;

static const struct {
    const char *name;
    range range;
    uint32_t usual;
} fields[FIELDS] = {
    {"access", {RTK_ALSA_INTERLEAVED, RTK_ALSA_INTERLEAVED}, RTK_ALSA_INTERLEAVED},
    {"format", {0, LAST_FORMAT}, RTK_ALSA_S16},
    {"channels", {1, 8}, 2},
    {"rate", {4000, 384000}, 48000},
    {"period_size", {16, 1 << 18}, 1024},
    {"period_time", {1000, 2 * SECOND_US}, 0},
    {"periods", {2, 1024}, 4},
    {"buffer_size", {32, 1 << 20}, 0},
    {"buffer_time", {2000, 4 * SECOND_US}, 0},
};

uint32_t rtk_card_sample_size(long format) {
    enum { S8, S24 = 6, S32 = 10, FLOAT = 14, S24_PACKED = 32 };
    switch ((int)format) {
    case S8:
    case RTK_ALSA_U8: return 1;
    case RTK_ALSA_S16: return 2;
    case S24_PACKED: return 3;
    case S24:
    case S32:
    case FLOAT: return 4;
    default: return 0;
    }
}

static uint32_t nearest(range it, uint64_t value) {
    return value < it.least ? it.least : value > it.most ? it.most : (uint32_t)value;
}

// In frames. 0 if the game has fixed neither the size nor the time that follows it.
static uint64_t fixed_size(const range *ranges, int size, uint32_t rate) {
    if (ranges[size].least == ranges[size].most) return ranges[size].least;
    range time = ranges[size + 1];
    return time.least == time.most ? (uint64_t)time.least * rate / SECOND_US : 0;
}

rtk_card_setup rtk_card_choose(const void *parameters) {
    const range *ranges = parameters;
#define USUAL(field) nearest(ranges[field], fields[field].usual)
    rtk_card_setup it = {USUAL(FORMAT), USUAL(CHANNELS), .rate = USUAL(RATE)};
    uint64_t period = fixed_size(ranges, PERIOD_SIZE, it.rate),
             buffer = fixed_size(ranges, BUFFER_SIZE, it.rate);
    uint64_t periods = USUAL(PERIODS) ? USUAL(PERIODS) : 1;
    it.period = nearest(ranges[PERIOD_SIZE], period   ? period
                                             : buffer ? buffer / periods
                                                      : USUAL(PERIOD_SIZE));
#undef USUAL
    it.buffer = nearest(ranges[BUFFER_SIZE], buffer ? buffer : it.period * periods);
    if (it.period > it.buffer / 2) it.period = it.buffer / 2;
    return it;
}

static uint32_t value_of(const rtk_card_setup *it, int field) {
    if (!it->rate || !it->period) return 0;
    const uint64_t values[FIELDS] = {RTK_ALSA_INTERLEAVED,
                                     it->format,
                                     it->channels,
                                     it->rate,
                                     it->period,
                                     (uint64_t)it->period * SECOND_US / it->rate,
                                     it->buffer / it->period,
                                     it->buffer,
                                     (uint64_t)it->buffer * SECOND_US / it->rate};
    return (uint32_t)values[field];
}

void rtk_card_describe(void *parameters, const rtk_card_setup *setup) {
    range *ranges = parameters;
    for (int i = 0; i < FIELDS; i++)
        ranges[i] = setup ? (range){value_of(setup, i), value_of(setup, i)} : fields[i].range;
}

static bool is_long(int field) {
    return field == PERIOD_SIZE || field == BUFFER_SIZE;
}

static uint64_t load(long address, int field) {
    return is_long(field) ? *(const uint64_t *)address : *(const uint32_t *)address;
}

static void store(long address, int field, uint32_t value) {
    if (address && is_long(field)) *(uint64_t *)address = value;
    if (address && !is_long(field)) *(uint32_t *)address = value;
}

// All but a few functions end with a pointer to say which way a value was rounded.
static void clear_direction(const rtk_device_call *call, int index) {
    const char *letters = call->function->signature + 2;
    if (strlen(letters) > (size_t)index && call->words[index]) *(int *)call->words[index] = 0;
}

static int get(const rtk_device_call *call, int field, const char *how) {
    const range *ranges = (const range *)call->words[0];
    rtk_card_setup setup = rtk_card_choose(ranges);
    store(call->words[1], field,
          !strcmp(how, "_min")   ? ranges[field].least
          : !strcmp(how, "_max") ? ranges[field].most
                                 : value_of(&setup, field));
    clear_direction(call, 2);
    return 0;
}

static int set(const rtk_device_call *call, int field, const char *how, bool is_test) {
    range *it = (range *)call->words[1] + field;
    long word = call->words[2];
    if (!*how) {
        uint64_t value = is_long(field) ? (uint64_t)word : (uint32_t)word;
        if (nearest(*it, value) != value || (field == FORMAT && !rtk_card_sample_size(word)))
            return -EINVAL;
        if (!is_test) *it = (range){(uint32_t)value, (uint32_t)value};
        return 0;
    }
    if (!strcmp(how, "_integer")) return 0;
    if (!strcmp(how, "_minmax")) {
        long most = call->words[strlen(call->function->signature + 2) > 4 ? 4 : 3];
        if (load(word, field) > it->most || load(most, field) < it->least) return -EINVAL;
        *it = (range){nearest(*it, load(word, field)), nearest(*it, load(most, field))};
        store(word, field, it->least);
        store(most, field, it->most);
        return 0;
    }
    bool is_first = !strcmp(how, "_first"), is_last = !strcmp(how, "_last");
    uint32_t value = nearest(*it, !is_first && !is_last ? load(word, field)
                                  : field == FORMAT     ? RTK_ALSA_S16
                                  : is_first            ? 0
                                                        : UINT32_MAX);
    if (strcmp(how, "_max") != 0) it->least = value;
    if (strcmp(how, "_min") != 0) it->most = value;
    store(word, field, value);
    clear_direction(call, 3);
    return 0;
}

static const char *after(const char *text, const char *start) {
    return text && strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

bool rtk_card_serve_parameter(rtk_device_call *call) {
    const char *verb = after(call->function->name, "snd_pcm_hw_params_");
    const char *noun = verb ? strchr(verb, '_') : NULL;
    for (int field = 0; noun && field < FIELDS; field++) {
        const char *how = after(noun + 1, fields[field].name);
        if (!how || !strcmp(how, "_resample")) continue;
        if (!strcmp(how, "_mask") || !strcmp(how, "_numden")) {
            if (*verb != 's' && strcmp(how, "_mask") != 0)
                rtk_refuse_call(call->function->name, "retake's sound card doesn't have that");
            return true; // Masks hold nothing: see test_mask.
        }
        call->result.low =
            *verb == 'g' ? get(call, field, how) : set(call, field, how, *verb == 't');
        return true;
    }
    return false;
}

static void get_size(rtk_device_call *call) {
    call->result.low = FIELDS * sizeof(range);
}

static void allow_any(rtk_device_call *call) {
    rtk_card_describe((void *)call->words[1], NULL);
}

static void copy(rtk_device_call *call) {
    memmove((void *)call->words[0], (const void *)call->words[1], FIELDS * sizeof(range));
}

static void test_mask(rtk_device_call *call) {
    call->result.low = rtk_card_sample_size(call->words[1]) != 0;
}

static void can_pause(rtk_device_call *call) {
    call->result.low = true;
}

const rtk_device_override rtk_card_parameter_calls[] = {
    // The game needs room for the others too, and any will do.
    {"snd_pcm_hw_params_sizeof", .serve = get_size},
    {"snd_pcm_sw_params_sizeof", .serve = get_size},
    {"snd_pcm_format_mask_sizeof", .serve = get_size},
    {"snd_pcm_access_mask_sizeof", .serve = get_size},
    {"snd_pcm_info_sizeof", .serve = get_size},
    {"snd_ctl_card_info_sizeof", .serve = get_size},
    {"snd_pcm_hw_params_any", .serve = allow_any},
    {"snd_pcm_hw_params_copy", .serve = copy},
    {"snd_pcm_hw_params_can_pause", .serve = can_pause},
    {"snd_pcm_format_mask_test", .serve = test_mask},
    {0},
};
