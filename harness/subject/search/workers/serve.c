// serve.c: takes up the host's stream, and starts what its request asks for.
#include "subject/search/workers/serve.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/strategies.h"
#include "subject/base/early.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/model/private_files.h"
#include "subject/run/barriers.h"
#include "subject/run/callers.h"
#include "subject/run/known.h"
#include "subject/run/light.h"
#include "subject/search/campaign.h"
#include "subject/search/warm_up.h"
#include "subject/search/workers/reversible.h"

bool rtk_serve_attach(void) {
    const char *variable = getenv(RTK_STREAM_VARIABLE);
    if (!variable) return false;
    // Not by strtol, which the program may have replaced.
    long descriptor = rtk_early_stream_descriptor(environ),
         size = RTK_SYSCALL(SYS_lseek, descriptor, 0, SEEK_END);
    long mapping =
        RTK_SYSCALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (size < (long)sizeof(uint64_t) || mapping < 0) rtk_die("no stream is open at", variable);
    // The program's own children must not take the stream for theirs.
    RTK_SYSCALL(SYS_close, descriptor);
    unsetenv(RTK_STREAM_VARIABLE);

    rtk_die_with_parent(RTK_SYSCALL(SYS_getppid));
    rtk_stream *stream = (rtk_stream *)mapping;
    stream->progress.attached = RTK_STREAM_VERSION;
    if (stream->version != RTK_STREAM_VERSION)
        rtk_die("this program was built with another version of retake", "build it again");

    rtk_private_files_attach(rtk_file_state_of(stream, (size_t)size));

    // A copy, since the host reuses none of it and the program may scribble on the stream.
    static rtk_request request;
    request = stream->request;
    rtk_light_look();
    if (rtk_light.is_light) {
        // A tick switches threads inside a signal's handler, and free atomics order nothing.
        request.backend = RTK_BACKEND_THREADS;
        request.ignored |= RTK_VERDICT_BIT(RTK_DATA_RACE);
        // A fork can't copy real threads, so such a run is refused as it begins.
        if (request.is_reversible) request.is_reversible = request.may_be_light = false;
    }
    rtk_run.stream = stream;
    rtk_run.request = &request;
    if (request.is_reversible) rtk_memory_stop_sharing();
    rtk_memory_limit(request.max_memory, rtk_run_out_of_memory);
    rtk_run.detailed = request.mode == RTK_MODE_ONCE;
    rtk_run.scripted = request.scenario.size != 0;
    rtk_run.accesses_are_steps = true;
    rtk_run.is_live = strcmp(request.strategy, RTK_STRATEGY_LIVE) == 0;
    rtk_run.is_play = rtk_run.is_live || request.tape.size;
    return true;
}

void rtk_serve(rtk_thread_body *program, uintptr_t arguments) {
    // Threads take libc's heap only to start and end, which isn't worth an arena each.
    mallopt(M_ARENA_MAX, 1);
    rtk_memory_reserve();
    rtk_run.search = rtk_memory_shared(sizeof *rtk_run.search);
    rtk_warm_up_reserve();
    rtk_callers_prepare();
    rtk_barriers_prepare();
    rtk_known_prepare();
    rtk_mode mode = rtk_run.request->mode;
    if (rtk_run.request->is_reversible) rtk_reversible_begin();
    if (mode == RTK_MODE_ONCE) rtk_workers_serve_once(program);
    rtk_find_reals();
    rtk_workers_serve(mode == RTK_MODE_SHRINK ? &rtk_campaign_shrink : &rtk_campaign_search,
                      program, arguments);
    for (;;) RTK_SYSCALL(SYS_exit_group, 0);
}
