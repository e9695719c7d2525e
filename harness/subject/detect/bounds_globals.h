// bounds_globals.h: the red zone after each global variable and string literal.
#ifndef RTK_DETECT_BOUNDS_GLOBALS_H
#define RTK_DETECT_BOUNDS_GLOBALS_H

#include "subject/detect/bounds_report.h"

// As both compilers describe it.
typedef struct rtk_global {
    uintptr_t address;
    size_t size, size_with_red_zone;
    const char *name;
    uintptr_t unused[4];
} rtk_global;

// Each file's constructor and destructor call these, under control or not.
void rtk_globals_add(const rtk_global *globals, size_t count);
void rtk_globals_remove(const rtk_global *globals, size_t count);

// Reports the access, and returns if that is ignored. False if it is in no global's red zone.
bool rtk_globals_judge(const rtk_bad_access *access);

#endif
