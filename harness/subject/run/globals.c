// globals.c: leaves the naming of a global variable to the host, which has the symbols.
#include "subject/run/globals.h"

#include "subject/base/format.h"
#include "subject/run/modules.h"
#include "subject/run/run.h"

void rtk_global_describe(uintptr_t address, char *out, size_t size) {
    if (!rtk_run.detailed) {
        rtk_format(out, size, "a global");
        return;
    }
    rtk_modules_send();
    rtk_format(out, size, RTK_GLOBAL_MARK "%lx;", address);
}
