// modules.c: lists the loaded modules for the host, which reads their symbols.
#include "subject/run/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/system.h"
#include "subject/run/run.h"
#include "subject/run/spare_stack.h"

static rtk_map sent;

static int send_module(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    rtk_module_record module = {.start = UINT64_MAX, .bias = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type != PT_LOAD) continue;
        uint64_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        uint64_t end = start + info->dlpi_phdr[i].p_memsz;
        if (start < module.start) module.start = start;
        if (end > module.end) module.end = end;
    }
    if ((*rtk_map_at(&sent, module.start))++) return 0;
    if (info->dlpi_name[0])
        rtk_format(module.path, sizeof module.path, "%s", info->dlpi_name);
    else
        RTK_SYSCALL(SYS_readlinkat, 0, "/proc/self/exe", module.path, sizeof module.path - 1);
    rtk_run_send(RTK_RECORD_MODULE, &module,
                 offsetof(rtk_module_record, path) + strlen(module.path) + 1);
    return 0;
}

static void send_all(void *unused) {
    dl_iterate_phdr(send_module, unused);
}

void rtk_modules_send(void) {
    rtk_thread *self = rtk_leave_control();
    rtk_call_with_room(send_all, NULL);
    rtk_self = self;
}

bool rtk_is_in_module(uintptr_t address) {
    rtk_thread *self = rtk_leave_control();
    bool is_found = dladdr((const void *)address, &(Dl_info){0});
    rtk_self = self;
    return is_found;
}
