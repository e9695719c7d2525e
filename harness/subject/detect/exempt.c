// exempt.c: finds the library's shared objects by their symbols.
#include "subject/detect/exempt.h"

#include "subject/core/heap.h"
#include "subject/core/system.h"

// C++ lets threads share these, though `cout << setw(3)` writes to one with no lock.
static bool is_in_standard_stream(uintptr_t address) {
    enum { STREAM_SIZE = 272 };
    static const char *const names[] = {"_ZSt4cout",  "_ZSt4cerr",  "_ZSt4clog",
                                        "_ZSt5wcout", "_ZSt5wcerr", "_ZSt5wclog"};
    static uintptr_t streams[sizeof names / sizeof *names];
    if (rtk_heap_owns(address)) return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!streams[i]) streams[i] = (uintptr_t)rtk_find_global(names[i]) | 1;
        if (address - (streams[i] - 1) < STREAM_SIZE) return true;
    }
    return false;
}

bool rtk_race_is_exempt(uintptr_t address) {
    return is_in_standard_stream(address);
}
