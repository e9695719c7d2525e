// loot.c: the time of day decides the loot, so two runs on one input part.
#include <stdio.h>
#include <time.h>

int main(void) {
    printf("%ld coins\n", (long)(time(NULL) % 1000));
    return 0;
}
