// Makes sound through ALSA or OpenAL, as the argument says, and prints what it is told and when.
#include <AL/al.h>
#include <AL/alc.h>
#include <alsa/asoundlib.h>
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <retake/probe.h>

enum { RATE = 8000, PERIOD = 160 }; // A period takes 20 ms.

static short samples[PERIOD];
static int volume = 0x4141;

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void pass_frame(void) {
    rtk_probe_frame_begin();
    usleep(5000);
    rtk_probe_frame_end();
}

static void *mix(void *pcm) {
    struct pollfd wanted;
    assert(snd_pcm_poll_descriptors(pcm, &wanted, 1) == 1);
    for (int period = 0; period < 6; period++) {
        for (int i = 0; i < PERIOD; i++) samples[i] = (short)volume; // the mixer's read
        if (period % 2) assert(poll(&wanted, 1, -1) == 1 && snd_pcm_avail(pcm) >= PERIOD);
        assert(snd_pcm_writei(pcm, samples, PERIOD) == PERIOD);
    }
    return NULL;
}

static void alsa(int races) {
    // A sound server's library is hidden from a game, but not from any program that `run` starts.
    if (!getenv("NO_PLAY")) assert(!dlopen("libpulse.so.0", RTLD_NOW) && dlerror());
    __typeof__(snd_pcm_open) *open_pcm = dlsym(dlopen("libasound.so.2", RTLD_NOW), "snd_pcm_open");
    snd_pcm_t *pcm;
    pass_frame();
    int error = open_pcm(&pcm, "default", SND_PCM_STREAM_PLAYBACK, 0);
    printf("opened: %s\n", snd_strerror(error));
    if (error) return;
    snd_pcm_hw_params_t *wishes;
    snd_pcm_hw_params_alloca(&wishes);
    snd_pcm_hw_params_any(pcm, wishes);
    unsigned rate = RATE, periods = 2;
    snd_pcm_uframes_t size = PERIOD;
    assert(snd_pcm_hw_params_set_access(pcm, wishes, SND_PCM_ACCESS_MMAP_INTERLEAVED) < 0);
    assert(!snd_pcm_hw_params_set_access(pcm, wishes, SND_PCM_ACCESS_RW_INTERLEAVED) &&
           !snd_pcm_hw_params_set_format(pcm, wishes, SND_PCM_FORMAT_S16_LE) &&
           !snd_pcm_hw_params_set_channels(pcm, wishes, 1) &&
           !snd_pcm_hw_params_set_rate_near(pcm, wishes, &rate, NULL) &&
           !snd_pcm_hw_params_set_period_size_near(pcm, wishes, &size, NULL) &&
           !snd_pcm_hw_params_set_periods_near(pcm, wishes, &periods, NULL) &&
           !snd_pcm_hw_params(pcm, wishes) && !snd_pcm_hw_params_get_buffer_size(wishes, &size));
    assert(rate == RATE && size == (snd_pcm_uframes_t)2 * PERIOD);
    long start_ms = now_ms();
    pthread_t mixer;
    pthread_create(&mixer, NULL, mix, pcm);
    pass_frame();
    if (races) volume = 0; // the game's write
    pthread_join(mixer, NULL);
    snd_pcm_drain(pcm);
    printf("took %ld ms\n", now_ms() - start_ms);
    assert(now_ms() - start_ms >= 119);
    snd_pcm_close(pcm);
}

static int ask(ALuint source, ALenum name) {
    int value = -1;
    alGetSourcei(source, name, &value);
    return value;
}

static void openal(void) {
    ALCdevice *device = alcOpenDevice(NULL);
    ALCcontext *context = alcCreateContext(device, NULL);
    assert(device && alcMakeContextCurrent(context));
    ALuint source, buffers[2], done;
    alGenSources(1, &source);
    alGenBuffers(2, buffers);
    for (int i = 0; i < PERIOD; i++) samples[i] = (short)volume;
    for (int i = 0; i < 2; i++)
        alBufferData(buffers[i], AL_FORMAT_MONO16, samples, sizeof samples, RATE);
    float x, y, z;
    alSource3f(source, AL_POSITION, 0, 0.5F, 0);
    alGetSource3f(source, AL_POSITION, &x, &y, &z);
    assert(y == 0.5F && alGetFloat(AL_DOPPLER_FACTOR) == 1);
    alSourceQueueBuffers(source, 2, buffers);
    long start_ms = now_ms();
    alSourcePlay(source);
    alDeleteBuffers(1, buffers);
    assert(alGetError() == AL_INVALID_OPERATION);
    for (int streamed = 0; ask(source, AL_SOURCE_STATE) == AL_PLAYING; pass_frame()) {
        if (streamed == 4 || !ask(source, AL_BUFFERS_PROCESSED)) continue;
        alSourceUnqueueBuffers(source, 1, &done);
        assert(done == buffers[streamed++ % 2]);
        alBufferData(done, AL_FORMAT_MONO16, samples, sizeof samples, RATE);
        alSourceQueueBuffers(source, 1, &done);
    }
    printf("took %ld ms\n", now_ms() - start_ms);
    assert(now_ms() - start_ms >= 39 && ask(source, AL_BUFFERS_PROCESSED) == 2);
    alDeleteSources(1, &source);
    alDeleteBuffers(2, buffers);
    assert(alGetError() == AL_NO_ERROR);
    alcMakeContextCurrent(NULL);
    alcDestroyContext(context);
    alcCloseDevice(device);
}

int main(int count, char **words) {
    if (strcmp(words[1], "openal") == 0)
        openal();
    else
        alsa(count > 2);
}
