// scanning.h: the memory that a format of scanf's writes.
#ifndef RTK_ABI_LIBC_SCANNING_H
#define RTK_ABI_LIBC_SCANNING_H

#include <stdarg.h>
#include <stdint.h>

// After a call that made `count` assignments. `arguments` are a copy from before it.
void rtk_note_scanned(const char *format, va_list arguments, int count, uintptr_t pc);

// Calls a function such as vsscanf, and then that.
#define RTK_SCAN(real, from, format, arguments, pc)        \
    ({                                                     \
        va_list rtk_copy;                                  \
        va_copy(rtk_copy, arguments);                      \
        int rtk_count = (real)(from, format, arguments);   \
        rtk_note_scanned(format, rtk_copy, rtk_count, pc); \
        va_end(rtk_copy);                                  \
        rtk_count;                                         \
    })

#endif
