// late_race.c [ODDS [any]]: in one run of so many, two threads race, and a switch between two
// stores then fails an assertion. With a second argument the same code runs every time, and only a
// join is left out in the rare runs.
#include <sys/random.h>

#include "bench.h"

static volatile int is_busy, kills, item, price;

static void *award(void *unused) {
    kills++;
    if (is_busy) {
        item = 7;
        price = 7;
    }
    return unused;
}

static void *shop(void *unused) {
    if (is_busy) {
        int shown = item;
        assert(!shown || price);
    }
    return unused;
}

int main(int argc, char **argv) {
    unsigned roll = 0;
    if (getrandom(&roll, sizeof roll, 0) != sizeof roll) return 77;
    bool is_rare = roll % argument(argc, argv, 1, 200) == 0;
    is_busy = is_rare || argc > 2;
    start(1, award);
    if (!is_rare) join_all();
    start(1, shop);
    join_all();
}
