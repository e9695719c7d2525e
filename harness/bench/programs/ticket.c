// ticket.c [THREADS]: each thread takes a ticket lock once, and spins until its turn. No bug.
#include "bench.h"

static atomic_int next_ticket, now_serving;
static long score;

static void *job(void *unused) {
    int mine = next_ticket++;
    while (now_serving != mine) continue;
    score++;
    now_serving = mine + 1;
    return unused;
}

int main(int argc, char **argv) {
    long count = argument(argc, argv, 1, 3);
    start(count, job);
    join_all();
    assert(score == count);
}
