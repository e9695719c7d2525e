// Games whose threads do what a light build has no hook for. Each draws and prints what depends on
// its schedule. The first argument names one.
#include <SDL2/SDL.h>
#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

namespace {

enum { FRAMES = 6, JOBS = 3000 };

SDL_Renderer *screen;

void show(int frame, unsigned long result) {
    printf("frame %d %lu\n", frame, result);
    SDL_SetRenderDrawColor(screen, result, result >> 8, result >> 16, 255);
    SDL_RenderClear(screen);
    SDL_RenderPresent(screen);
    SDL_Delay(2);
}

// About two nanoseconds a round, with no call and, once it is optimized, no access.
unsigned long compute(unsigned long value, long rounds) {
    for (long i = 0; i < rounds; i++) value = value * 6364136223846793005u + (value >> 33) + 1;
    return value;
}

pthread_t start(void *(*body)(void *)) {
    pthread_t thread;
    pthread_create(&thread, nullptr, body, nullptr);
    return thread;
}

unsigned long buffers;

void mix(void *, Uint8 *, int) {
    buffers++;
}

// Each frame computes for far longer than a buffer of sound lasts.
void sound() {
    SDL_AudioSpec wanted = {};
    wanted.freq = 48000, wanted.samples = 256, wanted.callback = mix;
    SDL_AudioDeviceID device = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
    SDL_PauseAudioDevice(device, 0);
    for (int frame = 1; frame <= 2; frame++) {
        SDL_LockAudioDevice(device);
        buffers = 0;
        SDL_UnlockAudioDevice(device);
        unsigned long result = compute(frame, 50000000);
        SDL_LockAudioDevice(device);
        unsigned long heard = buffers;
        SDL_UnlockAudioDevice(device);
        printf("watched %lu buffers\n", heard);
        show(frame, result + heard);
    }
    SDL_CloseAudioDevice(device);
}

int frame_begun, frames_done, next_job;
unsigned long shares[2];
bool is_taken;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void do_jobs(int who) {
    for (int job; (job = __sync_fetch_and_add(&next_job, 1)) < JOBS;) {
        // The other thread must wait while this is computed.
        static const unsigned long table = compute(screen != nullptr, 15000000);
        // Only some builds initialize this at run time, under a guard.
        static const double quarter = atan(1.0);
        unsigned long result = compute(job + table + (unsigned long)(quarter * 100), 4000);
        while (__atomic_test_and_set(&is_taken, __ATOMIC_ACQUIRE)) continue;
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        shares[who] += result;
        __atomic_clear(&is_taken, __ATOMIC_RELEASE);
        if (job % 16) continue;
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
}

void *help(void *) {
    for (int frame = 1; frame <= 2; frame++) {
        while (__atomic_load_n(&frame_begun, __ATOMIC_ACQUIRE) != frame) continue;
        do_jobs(1);
        __sync_val_compare_and_swap(&frames_done, frame - 1, frame);
    }
    return nullptr;
}

// Two threads share each frame's jobs, and wait for each other by spinning on atomics.
void jobs() {
    pthread_t helper = start(help);
    for (int frame = 1; frame <= 2; frame++) {
        __atomic_store_n(&next_job, 0, __ATOMIC_RELAXED);
        __atomic_store_n(&frame_begun, frame, __ATOMIC_RELEASE);
        do_jobs(0);
        while (__atomic_load_n(&frames_done, __ATOMIC_ACQUIRE) != frame)
            if (frame == 2) sched_yield();
        show(frame, shares[0] * 3 + shares[1]);
    }
    pthread_join(helper, nullptr);
}

volatile int asked, answered;
volatile unsigned long answer, tries;

void *reply(void *) {
    for (int frame = 1; frame <= FRAMES; frame++) {
        while (asked != frame) continue;
        answer = compute(frame, 100);
        answered = frame;
    }
    return nullptr;
}

// The same by volatile flags. That is a data race, but one that changes nothing.
void flags() {
    pthread_t helper = start(reply);
    for (int frame = 1; frame <= FRAMES; frame++) {
        asked = frame;
        while (answered != frame)
            if (frame % 2) tries = tries + 1;
        show(frame, answer);
    }
    pthread_join(helper, nullptr);
}

volatile unsigned long progress;
volatile bool must_stop;

void *load(void *) {
    while (!must_stop) progress = progress + 1;
    return nullptr;
}

// What it shows depends on how fast the other thread runs.
void race() {
    pthread_t loader = start(load);
    for (int frame = 1; frame <= FRAMES; frame++) show(frame, progress);
    must_stop = true;
    pthread_join(loader, nullptr);
}

void *allocate(void *) {
    unsigned long sum = 0;
    for (int i = 0; i < 3000; i++) {
        void *volatile block = malloc(24);
        sum = compute(sum + (unsigned long)block, 15000);
        free(block);
    }
    return (void *)sum;
}

// Addresses depend on the order in which the two threads allocate.
void heap() {
    pthread_t other = start(allocate);
    void *own = allocate(nullptr), *others;
    pthread_join(other, &others);
    show(1, (unsigned long)own * 3 + (unsigned long)others);
}

void stale() {
    volatile int *volatile score = (int *)calloc(1, sizeof(int));
    show(1, 0);
    free((void *)score);
    show(2, *score != 1); // NOLINT(clang-analyzer-unix.Malloc) // stale
    show(3, 0);
}

void fail() {
    show(1, 0);
    if (screen) abort(); // fail
}

void hang() {
    show(1, 0);
    while (!must_stop) progress = progress + 1;
}

} // namespace

int main(int, char **words) {
    static const struct {
        const char *name;
        void (*play)();
    } games[] = {{"sound", sound}, {"jobs", jobs},   {"flags", flags}, {"race", race},
                 {"heap", heap},   {"stale", stale}, {"fail", fail},   {"hang", hang}};
    SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO);
    screen =
        SDL_CreateRenderer(SDL_CreateWindow("light", 0, 0, 16, 16, 0), -1, SDL_RENDERER_SOFTWARE);
    for (const auto &game : games)
        if (strcmp(game.name, words[1]) == 0) game.play();
    SDL_Quit();
}
