// accesses.c: the accesses that a program asks ThreadSanitizer's runtime to make or to judge.
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/base/system.h"
#include "subject/model/annotations.h"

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

// For code that is made at run time, which passes the place that the access should count as.
#define AT_PLACE(name, access)                                                \
    void __tsan_##name##_range_pc(void *address, size_t size, void *pc) {     \
        rtk_on_range(address, size, access, pc ? (uintptr_t)pc : RTK_CALLER); \
    }

AT_PLACE(read, RTK_READ)
AT_PLACE(write, RTK_WRITE)

// A tag stands for a type of object. It is a copy of the type's name, which may be made before
// control begins. Past the last there is no name, which only makes a report shorter.
void *__tsan_external_register_tag(const char *kind) {
    enum { MOST_TAGS = 128 };
    RTK_APART static char names[MOST_TAGS][RTK_MAX_NAME];
    static unsigned count;
    unsigned index = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    if (index >= MOST_TAGS) return NULL;
    for (size_t i = 0; kind[i] && i + 1 < sizeof *names; i++) names[index][i] = kind[i];
    return names[index];
}

void __tsan_external_assign_tag(void *object, void *tag) {
    if (rtk_self) rtk_annotate_kind(object, tag);
}

// A library with no hooks says that one of its functions reads or changes a whole object, for which
// the first byte stands. It passes the place from which the program called it, if it knows that.
static void on_external(void *object, rtk_access access, void *program_pc, const char *tag,
                        uintptr_t pc) {
    if (!rtk_self) return;
    if (program_pc && !rtk_is_instrumented(rtk_self, pc)) pc = (uintptr_t)program_pc;
    rtk_annotate_kind(object, tag);
    rtk_on_range(object, 1, access, pc);
}

void __tsan_external_read(void *object, void *program_pc, void *tag) {
    on_external(object, RTK_READ, program_pc, tag, RTK_CALLER);
}

void __tsan_external_write(void *object, void *program_pc, void *tag) {
    on_external(object, RTK_WRITE, program_pc, tag, RTK_CALLER);
}
