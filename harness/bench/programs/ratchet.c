// ratchet.c [TEETH]: a deep bug. The follower fails if it sees every third tick of the leader's
// clock, so many times in a row. Each tooth takes two more switches, at the same two sites.
#include "bench.h"

enum { TICKS_IN_A_TOOTH = 3 };

static atomic_int ticks, caught;
static long teeth;

static void *leader(void *unused) {
    for (long i = 0; i <= teeth * TICKS_IN_A_TOOTH; i++) ticks++;
    return unused;
}

static void *follower(void *unused) {
    for (int tooth = 1; ticks == tooth * TICKS_IN_A_TOOTH; tooth++) {
        caught = tooth;
        assert(tooth < teeth);
    }
    return unused;
}

int main(int argc, char **argv) {
    teeth = argument(argc, argv, 1, 8);
    start(1, leader);
    start(1, follower);
    join_all();
}
