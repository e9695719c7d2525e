// crashes.h: the handler of fatal signals.
#ifndef RTK_ABI_LIBC_CRASHES_H
#define RTK_ABI_LIBC_CRASHES_H

// Installs it. Call it once, before the first run.
void rtk_crashes_watch(void);

#endif
