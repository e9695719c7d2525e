// Two threads share each frame's jobs, so what the game prints follows from its schedule.
#include <pthread.h>
#include <retake/probe.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FRAMES = 3, JOBS = 60, ROUNDS = 300000 };

static atomic_int begun, finished, next_job;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long order;

static void do_jobs(unsigned long who) {
    for (int job; (job = next_job++) < JOBS;) {
        unsigned long *volatile result = malloc(sizeof *result), value = job;
        for (int i = 0; i < ROUNDS; i++) value = value * 6364136223846793005u + (value >> 33);
        *result = value;
        pthread_mutex_lock(&lock);
        order = order * 31 + who + *result;
        pthread_mutex_unlock(&lock);
        free(result);
    }
}

static void *help(void *unused) {
    for (int frame = 1; frame <= FRAMES; frame++) {
        while (begun != frame) continue;
        do_jobs(1);
        finished = frame;
    }
    return unused;
}

int main(void) {
    pthread_t helper;
    pthread_create(&helper, NULL, help, NULL);
    for (int frame = 1; frame <= FRAMES; frame++) {
        rtk_probe_frame_begin();
        next_job = 0;
        begun = frame;
        do_jobs(0);
        while (finished != frame) continue;
        printf("%lx\n", order);
        rtk_probe_state(&order, sizeof order);
        usleep(1000);
        rtk_probe_frame_end();
    }
    return pthread_join(helper, NULL);
}
