// time.c: the calls that read a clock or sleep.
#include <sys/time.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/model/time.h"

int clock_gettime(clockid_t clock, struct timespec *out) {
    RTK_CONTROLLED(clock_gettime, clock, out);
    *out = rtk_time_on(self, clock, pc);
    return 0;
}

int timespec_get(struct timespec *out, int base) {
    RTK_CONTROLLED(timespec_get, out, base);
    if (base != TIME_UTC) return 0;
    *out = rtk_time_on(self, CLOCK_REALTIME, pc);
    return base;
}

int gettimeofday(struct timeval *out, void *zone) {
    RTK_CONTROLLED(gettimeofday, out, zone);
    struct timespec now = rtk_time_on(self, CLOCK_REALTIME, pc);
    *out = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    if (zone) *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

time_t time(time_t *out) {
    RTK_CONTROLLED(time, out);
    time_t now = rtk_time_on(self, CLOCK_REALTIME, pc).tv_sec;
    if (out) *out = now;
    return now;
}

clock_t clock(void) {
    RTK_CONTROLLED(clock);
    struct timespec used = rtk_time_on(self, CLOCK_PROCESS_CPUTIME_ID, pc);
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (1000000000 / CLOCKS_PER_SEC);
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                    struct timespec *left) {
    RTK_CONTROLLED(clock_nanosleep, clock, flags, time, left);
    return rtk_sleep(self, clock, flags, time, left, pc);
}

int nanosleep(const struct timespec *span, struct timespec *left) {
    RTK_CONTROLLED(nanosleep, span, left);
    return rtk_outcome(rtk_sleep(self, CLOCK_MONOTONIC, 0, span, left, pc));
}

int usleep(useconds_t span_us) {
    RTK_CONTROLLED(usleep, span_us);
    struct timespec span = {span_us / 1000000, span_us % 1000000 * 1000L};
    return rtk_outcome(rtk_sleep(self, CLOCK_MONOTONIC, 0, &span, NULL, pc));
}

unsigned sleep(unsigned seconds) {
    RTK_CONTROLLED(sleep, seconds);
    struct timespec left = {seconds, 0};
    return rtk_outcome(rtk_sleep(self, CLOCK_MONOTONIC, 0, &left, &left, pc))
               ? (unsigned)left.tv_sec
               : 0;
}
