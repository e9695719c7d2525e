// interrupt.h: turns SIGINT and SIGTERM into a flag, so that a run ends with its recording kept.
#ifndef RTK_SUPERVISE_INTERRUPT_H
#define RTK_SUPERVISE_INTERRUPT_H

#include <stdatomic.h>

// The signal that came, or 0.
extern atomic_int rtk_interrupted;
// How many have come in all.
extern atomic_uint rtk_interrupt_count;

void rtk_interrupt_catch(void);
// The signals end the process again. Call it before output, which may block.
void rtk_interrupt_release(void);

#endif
