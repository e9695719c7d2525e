// alsa.c: ALSA as a device's library. A game finds one device, "default", and no mixer or MIDI. The
// sound servers' libraries fail, so that each platform layer falls back on ALSA. On the player's
// machine ALSA's default device then leads to the same server, outside control.
#include <errno.h>
#include <string.h>

#include "subject/model/heap.h"
#include "subject/play/sound/card.h"

static const rtk_device_row rows[] = {
#include "subject/play/sound/alsa_rows.inc"
};

static void give_nothing(rtk_device_call *call) {
    call->result.low = 0;
}

static void find_no_device(rtk_device_call *call) {
    call->result.low = -ENOENT;
}

static void find_no_card(rtk_device_call *call) {
    *(int *)call->words[0] = -1;
}

static void list_hints(rtk_device_call *call) {
    static const char *hints[] = {"default", NULL};
    *(const char ***)call->words[2] = hints;
}

static void get_name(rtk_device_call *call) {
    call->result.low = (long)"default";
}

// With no direction, the device has both.
static void get_hint(rtk_device_call *call) {
    if (strcmp((const char *)call->words[1], "IOID") != 0)
        call->result.low =
            (long)memcpy(rtk_allocate(sizeof "default", 1, 0), "default", sizeof "default");
}

static void make_room(rtk_device_call *call) {
    enum { ROOM = 128 };
    *(void **)call->words[0] = rtk_allocate_zeroed(1, ROOM, 0);
}

static void free_room(rtk_device_call *call) {
    rtk_free((void *)call->words[0], 0);
}

static void describe_error(rtk_device_call *call) {
    int error = (int)call->words[0];
    const char *text = strerrordesc_np(error < 0 ? -error : error);
    call->result.low = (long)(text ? text : "Unknown error");
}

static void get_width(rtk_device_call *call) {
    enum { S24 = 6 };
    long size = rtk_card_sample_size(call->words[0]);
    if ((int)call->words[0] == S24 && !strstr(call->function->name, "physical")) size = 3;
    call->result.low = size ? 8 * size : -EINVAL;
}

static const rtk_device_override others[] = {
    {"snd_card_next", .serve = find_no_card},
    {"snd_card_get_index", .serve = find_no_device},
    {"snd_ctl_open", .serve = find_no_device},
    {"snd_mixer_open", .serve = find_no_device},
    {"snd_rawmidi_open", .serve = find_no_device},
    {"snd_seq_open", .serve = find_no_device},
    {"snd_device_name_hint", .serve = list_hints},
    {"snd_device_name_get_hint", .serve = get_hint},
    {"snd_device_name_free_hint", .serve = give_nothing},
    {"snd_pcm_get_chmap", .serve = give_nothing},
    {"snd_pcm_query_chmaps", .serve = give_nothing},
    {"snd_pcm_free_chmaps", .serve = give_nothing},
    {"snd_pcm_name", .serve = get_name},
    {"snd_pcm_info_get_name", .serve = get_name},
    {"snd_pcm_hw_params_malloc", .serve = make_room},
    {"snd_pcm_sw_params_malloc", .serve = make_room},
    {"snd_pcm_hw_params_free", .serve = free_room},
    {"snd_pcm_sw_params_free", .serve = free_room},
    {"snd_pcm_format_width", .serve = get_width},
    {"snd_pcm_format_physical_width", .serve = get_width},
    {"snd_strerror", .serve = describe_error},
    {0},
};

// The table's other functions change nothing that this card has, and succeed.
static void serve(rtk_device_call *call) {
    if (!rtk_card_serve_parameter(call)) rtk_device_answer(call);
}

static void refuse(rtk_device_call *call) {
    rtk_refuse_call(call->function->name, "retake's sound card only plays and captures, with "
                                          "snd_pcm_writei and snd_pcm_readi");
}

const rtk_device_library rtk_library_alsa = {
    .files = RTK_LIST("libasound.so.2"),
    .prefixes = RTK_LIST("snd_"),
    RTK_ROWS(rows),
    .overrides = RTK_OVERRIDES(rtk_card_stream_calls, rtk_card_parameter_calls, others),
    .serve = serve,
    .serve_unknown = refuse,
    .is_real = rtk_library_never,
};

static void fail_to_connect(rtk_device_call *call) {
    call->result.low = -1;
}

// It has nine arguments, of which the last is for the error.
static void fail_simply(rtk_device_call *call) {
    enum { CONNECTION_REFUSED = 6 };
    if (call->words[8]) *(int *)call->words[8] = CONNECTION_REFUSED;
}

// The overrides are for a game that is linked with one of them.
const rtk_device_library rtk_library_sound_servers = {
    .files = RTK_LIST("libpulse.so", "libpulse-simple.so", "libpipewire-0.3.so", "libjack.so",
                      "libsndio.so"),
    .prefixes = RTK_LIST("pa_context_connect", "pa_simple_new", "pw_context_connect",
                         "jack_client_open", "sio_open"),
    .overrides = RTK_OVERRIDES(
        ((const rtk_device_override[]){{"pa_context_connect", .serve = fail_to_connect},
                                       {"pa_simple_new", .serve = fail_simply},
                                       {"pw_context_connect", .serve = give_nothing},
                                       {"jack_client_open", .serve = give_nothing},
                                       {"sio_open", .serve = give_nothing},
                                       {0}})),
    .serve_unknown = give_nothing,
    .is_hidden = true,
};
