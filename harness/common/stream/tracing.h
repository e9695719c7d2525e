// tracing.h: the functions that --trace and --frame-at name, as the host hands them to a subject.
//
// The request's span `tracing` holds an rtk_tracing, then its functions, then its tables, and then
// the strings. Each string is given by its offset among those, and 0 is none. A `module`
// is a library's file name with no folder, or none for the program. Addresses are the file's own.
#ifndef RTK_STREAM_TRACING_H
#define RTK_STREAM_TRACING_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rtk_tracing {
    uint32_t function_count, table_count;
    uint32_t obstacle; // Why the functions can't be followed.
    bool marks_frames;
} rtk_tracing;

typedef struct rtk_traced_function {
    uint64_t address, size;
    uint32_t module, name;
    uint32_t type;       // Of its object, as it is declared.
    uint8_t argument;    // Which integer register holds the object, from 0.
    bool is_polymorphic; // The object may start with a pointer into a virtual table.
    bool is_frame, is_callback;
    bool has_hooks;    // It tells of its return. One that doesn't makes no call either.
    bool does_nothing; // It calls nothing, and touches no memory but its own locals.
} rtk_traced_function;

// A class's virtual table, which tells an object's type at run time.
typedef struct rtk_traced_table {
    uint64_t address, size;
    uint32_t module, type;
} rtk_traced_table;

#endif
