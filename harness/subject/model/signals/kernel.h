// kernel.h: the kernel's copy of the actions and masks, and the real signals that it sends.
#ifndef RTK_SIGNALS_KERNEL_H
#define RTK_SIGNALS_KERNEL_H

#include "subject/model/signals.h"

struct sigaction rtk_kernel_action(int number);
// In place of a handler the kernel gets retake's stand-in, which only notes that the signal came.
void rtk_kernel_copy_action(int number, const struct sigaction *action);
void rtk_kernel_copy_mask(const rtk_thread *self);

// Moves the signals that the stand-in has noted to the pending list. rtk_signals_collect also takes
// those that the kernel holds back.
void rtk_kernel_collect_caught(void);
// In the child of a fork: sends it again what the stand-in has caught there.
void rtk_kernel_resend_caught(void);

#endif
