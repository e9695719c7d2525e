// bounds_report.h: puts a bad access to a variable into words.
#ifndef RTK_DETECT_BOUNDS_REPORT_H
#define RTK_DETECT_BOUNDS_REPORT_H

#include "subject/run/run.h"

typedef struct rtk_bad_access {
    rtk_thread *thread;
    uintptr_t address; // Of its first byte that may not be accessed.
    bool write;
    uintptr_t pc;
} rtk_bad_access;

typedef struct rtk_variable {
    char what[RTK_MAX_NAME + 48]; // Such as "the local 'text'".
    rtk_name name;                // For suppressions. May be 0.
    uintptr_t start;
    size_t size;
    rtk_moment function; // A local's. Otherwise zero.
} rtk_variable;

// How far the address is from the range: 0 inside it, and 1 for the byte on either side.
static inline size_t rtk_distance_to(uintptr_t address, uintptr_t start, size_t size) {
    if (address < start) return start - address;
    return address - start < size ? 0 : address - start - size + 1;
}

// These return if the kind is ignored.
void rtk_tell_outside(const rtk_bad_access *access, const rtk_variable *variable);
// `when` is such as "after its block had ended".
void rtk_tell_dead(const rtk_bad_access *access, const rtk_variable *variable, const char *when);

#endif
