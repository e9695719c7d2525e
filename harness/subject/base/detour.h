// detour.h: sends every call of a function to a handler, by writing a jump over the function's
// first instructions. That catches the calls that no linker sees: within one object file, and
// within a library that binds its own symbols.
//
//   function:  jump stub            stub:      load the context into the 8th floating argument
//              ...the rest...                  jump handler
//                                   original:  the instructions that the jump replaced
//                                              jump to the rest
//
// The handler gets the caller's arguments and return address, as if it had been called itself.
// Detours are made while the process has one thread, and are never undone.
#ifndef RTK_BASE_DETOUR_H
#define RTK_BASE_DETOUR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether the compiler has left room at the function's start, as -fpatchable-function-entry does.
bool rtk_detour_has_room(uintptr_t function);
bool rtk_detour_is_made(uintptr_t function);

// `size` is the function's, or 0 if that isn't known. If `original` isn't NULL, it gets an address
// at which the function can still be called. False if the function can't be changed, or its first
// instructions can't be moved.
bool rtk_detour(uintptr_t function, size_t size, uintptr_t handler, const void *context,
                uintptr_t *original);

// The same, but the handler gets the context in a register that holds no argument: r11, or x17.
// `makes_calls` says that the function starts by making a frame, which no loop leads back into.
bool rtk_detour_keeping_arguments(uintptr_t function, size_t size, bool makes_calls,
                                  uintptr_t handler, const void *context, uintptr_t *original);

// For the handler's eighth parameter of type double.
static inline void *rtk_detour_context(double eighth) {
    void *context;
    __builtin_memcpy((void *)&context, &eighth, sizeof context);
    return context;
}

#endif
