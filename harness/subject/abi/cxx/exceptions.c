// exceptions.c: the functions of the C++ runtime that drop a reference to an exception.
#include "subject/abi/shim.h"
#include "subject/model/references.h"

void __cxa_end_catch(void);
void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void **pointer);
void __cxa_decrement_exception_refcount(void *exception);

void __cxa_end_catch(void) {
    rtk_reference_note_exception_drop();
    RTK_REAL(__cxa_end_catch)();
}

void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void **pointer) {
    if (*pointer) rtk_reference_note_exception_drop();
    RTK_REAL(_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv)(pointer);
}

// The same in libc++.
void __cxa_decrement_exception_refcount(void *exception) {
    if (exception) rtk_reference_note_exception_drop();
    RTK_REAL(__cxa_decrement_exception_refcount)(exception);
}
