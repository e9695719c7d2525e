// unwind.c: a stuck thread reports nothing, so libdwfl reads its stack through ptrace.
#include "host/binary/unwind.h"

#include <inttypes.h>
#include <string.h>

#include "host/binary/symbols.h"

enum { MAX_CALLERS = 64 };

typedef struct walk {
    Dwfl *session;
    rtk_caller callers[MAX_CALLERS];
    size_t count, seen;
    bool in_system_call; // Its counter is then past the instruction, as a return address is.
} walk;

// Unwinding needs only .eh_frame, and the standard search may ask a debuginfod server.
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum,
                              char **found) {
    (void)module, (void)data, (void)name, (void)base;
    (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

static int take_frame(Dwfl_Frame *frame, void *context) {
    walk *it = context;
    Dwarf_Addr pc = 0, bias = 0;
    bool is_exact = false; // Not a return address, which would lie one further on.
    if (it->seen++ == MAX_CALLERS || !dwfl_frame_pc(frame, &pc, &is_exact)) return DWARF_CB_ABORT;
    if (it->seen == 1 && it->in_system_call) is_exact = false;
    Dwfl_Module *module = dwfl_addrmodule(it->session, pc);
    if (module && dwfl_module_getelf(module, &bias))
        it->callers[it->count++] = (rtk_caller){
            .module = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
            .offset = pc + is_exact - bias,
        };
    return DWARF_CB_OK;
}

static void put_place(walk *it, rtk_text *out) {
    rtk_site site = {.callers = it->callers, .caller_count = it->count};
    rtk_run_result run = {0};
    RTK_PUSH(&run.findings, (rtk_finding){.sites = &site, .site_count = 1});
    rtk_resolve_sites(&run);
    const rtk_code_place *place = &site.native;
    if (place->file) rtk_text_printf(out, " at %s", basename(place->file));
    if (place->line) rtk_text_printf(out, ":%" PRIu32, place->line);
    if (place->function) rtk_text_printf(out, "%s in %s", place->file ? "," : "", place->function);
    rtk_run_free(&run);
}

Dwfl *rtk_unwinder_open(pid_t process) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    Dwfl *session = dwfl_begin(&callbacks);
    if (session && dwfl_linux_proc_report(session, process) == 0 &&
        dwfl_report_end(session, NULL, NULL) == 0)
        return session;
    dwfl_end(session);
    return NULL;
}

void rtk_put_thread_place(rtk_text *out, pid_t process, pid_t thread, bool in_system_call) {
    walk it = {.session = rtk_unwinder_open(process), .in_system_call = in_system_call};
    if (it.session && dwfl_linux_proc_attach(it.session, process, false) == 0)
        dwfl_getthread_frames(it.session, thread, take_frame, &it);
    put_place(&it, out);
    dwfl_end(it.session);
}
