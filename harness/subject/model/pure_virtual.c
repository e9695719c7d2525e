// pure_virtual.c: hands the call to its detector.
#include "subject/model/pure_virtual.h"

#include "subject/detect/virtuals.h"

noreturn void rtk_pure_virtual_called(rtk_thread *self, const void *object, uintptr_t pc) {
    rtk_virtuals_report(self, object, pc);
}
