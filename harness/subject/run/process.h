// process.h: whether retake has seen all of the program's code that ran in this process.
#ifndef RTK_RUN_PROCESS_H
#define RTK_RUN_PROCESS_H

#include <stdbool.h>

typedef struct rtk_process_state {
    bool has_hooks; // Some of the program was compiled with them.
    bool main_has_ended;
    bool under_way;    // The run's main thread has started, and no fork is in progress.
    bool outsider_ran; // Instrumented code ran on a thread outside control.
    int parent;        // In a child that the program has forked, the run's own process. Else 0.
} rtk_process_state;

extern rtk_process_state rtk_process;

#endif
