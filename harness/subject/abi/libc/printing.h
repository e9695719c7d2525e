// printing.h: the strings that a format reads.
#ifndef RTK_ABI_LIBC_PRINTING_H
#define RTK_ABI_LIBC_PRINTING_H

#include <stdarg.h>
#include <stdint.h>

// Reads each `%s`, as rtk_on_call_range does. It leaves `arguments` as they are.
void rtk_read_format(const char *format, va_list arguments, uintptr_t pc);

#endif
