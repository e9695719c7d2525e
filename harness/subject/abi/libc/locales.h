// locales.h: the locale that a format of scanf's obeys.
#ifndef RTK_ABI_LIBC_LOCALES_H
#define RTK_ABI_LIBC_LOCALES_H

#include <stdint.h>

// Before the call. It reads the locale only if it converts a number that has a decimal point.
void rtk_scan_obeys_locale(const char *format, uintptr_t pc);

#endif
