// openal.h: OpenAL's sources play by the virtual clock, so what a game learns of them is no input.
// A live game's calls also go to the real library, which is only heard, and never asked.
#ifndef RTK_PLAY_SOUND_OPENAL_H
#define RTK_PLAY_SOUND_OPENAL_H

#include "subject/play/device/library.h"

enum {
    RTK_AL_INVALID_NAME = 0xa001,
    RTK_AL_INVALID_ENUM,
    RTK_AL_INVALID_VALUE,
    RTK_AL_INVALID_OPERATION
};

#define RTK_AL_DO(call, ...) RTK_DEVICE_DO(call, &rtk_library_openal, __VA_ARGS__)

// Whether a real context is current.
bool rtk_al_is_heard(void);
// Keeps the error for alGetError, unless there is one already.
void rtk_al_fail(int error);
// The bytes of a sample, and the channels. False for a format that retake doesn't know.
bool rtk_al_format(int format, int *sample_size, int *channels);

// The properties that the model itself has. Each is false for any other, and for a bad name.
// `kind` is 'S' for a source, and 'B' for a buffer.
bool rtk_al_get(const rtk_device_call *call, char kind, uint32_t name, int property, double *value);
bool rtk_al_set(const rtk_device_call *call, uint32_t name, int property, double value);
bool rtk_al_exists(char kind, uint32_t name);
long rtk_al_real_source(uint32_t name);

extern const rtk_device_override rtk_al_source_calls[], rtk_al_device_calls[];

#endif
