// accesses.c: the accesses that a program asks ThreadSanitizer's runtime to make or to judge.
#include <string.h>

#include "subject/abi/shim.h"

#define UNALIGNED(bits)                                                           \
    uint##bits##_t __sanitizer_unaligned_load##bits(const void *address) {        \
        uint##bits##_t value;                                                     \
        rtk_on_range(address, sizeof value, RTK_READ, RTK_CALLER);                \
        memcpy(&value, address, sizeof value);                                    \
        return value;                                                             \
    }                                                                             \
    void __sanitizer_unaligned_store##bits(void *address, uint##bits##_t value) { \
        rtk_on_range(address, sizeof value, RTK_WRITE, RTK_CALLER);               \
        memcpy(address, &value, sizeof value);                                    \
    }

UNALIGNED(16)
UNALIGNED(32)
UNALIGNED(64)

// A library with no hooks says that one of its functions reads or changes a whole object, for which
// the first byte stands. It passes the place from which the program called it, if it knows that.
static void on_external(void *object, rtk_access access, void *program_pc, uintptr_t pc) {
    if (!rtk_self) return;
    if (program_pc && !rtk_is_instrumented(rtk_self, pc)) pc = (uintptr_t)program_pc;
    rtk_on_range(object, 1, access, pc);
}

void __tsan_external_read(void *object, void *program_pc, void *tag) {
    (void)tag;
    on_external(object, RTK_READ, program_pc, RTK_CALLER);
}

void __tsan_external_write(void *object, void *program_pc, void *tag) {
    (void)tag;
    on_external(object, RTK_WRITE, program_pc, RTK_CALLER);
}

// A tag only words ThreadSanitizer's reports, so any pointer will do.
void *__tsan_external_register_tag(const char *kind) {
    return (void *)kind;
}
