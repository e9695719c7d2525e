// card.h: the sound card that a game finds behind ALSA. It takes any usual format, and plays by the
// virtual clock, so its pace is no input. A live game's samples go on to the player's real device.
#ifndef RTK_PLAY_SOUND_CARD_H
#define RTK_PLAY_SOUND_CARD_H

#include "subject/play/device/library.h"

// Values of ALSA's snd_pcm_format_t and snd_pcm_access_t.
enum { RTK_ALSA_U8 = 1, RTK_ALSA_S16 = 2, RTK_ALSA_INTERLEAVED = 3 };

typedef struct rtk_card_setup {
    uint32_t format, channels, rate, period, buffer; // The last two are in frames.
} rtk_card_setup;

// The bytes of a sample. 0 for a format that the card doesn't take.
uint32_t rtk_card_sample_size(long format);
// What a snd_pcm_hw_params_t comes to.
rtk_card_setup rtk_card_choose(const void *parameters);
void rtk_card_describe(void *parameters, const rtk_card_setup *setup);
// Serves a function that gets, sets or tests one of those parameters. False for any other.
bool rtk_card_serve_parameter(rtk_device_call *call);

extern const rtk_device_override rtk_card_stream_calls[], rtk_card_parameter_calls[];

#endif
