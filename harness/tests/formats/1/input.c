// input.c: the program of input.db. It prints what it was given, and fails if that was anything.
#include <stdio.h>
#include <unistd.h>

int main(void) {
    int count = 0;
    printf("%ld cores:", sysconf(_SC_NPROCESSORS_ONLN));
    for (int byte; (byte = getchar()) != EOF; count++) printf(" %02x", byte);
    puts("");
    return count;
}
