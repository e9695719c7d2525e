// support.c: sets up the state that search/workers/serve.c would.
#include "support.h"

#include <stdlib.h>

#include "subject/base/marks.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/sched/play_listener.h"

rtk_request request = {
    .mode = RTK_MODE_SEARCH,
    .ignored = RTK_VERDICT_BIT(RTK_DATA_RACE),
    .slack_ns = RTK_DEFAULT_SLACK_NS,
};

const rtk_play_listener rtk_current_play = {0}; // No test is a play.

// base/system.c needs this section to exist. In a subject, own-text.ld puts the harness there.
__attribute__((section("retake_text"))) static void out_of_memory(void) {
    abort();
}

// Criterion's runner picks a free address at random, and each test's process maps memory there. So
// the runner must hold the marks' range too, or that address would sometimes fall inside it.
__attribute__((constructor)) static void reserve_marks(void) {
    rtk_marks_reserve();
}

void begin_run(void) {
    rtk_memory_reserve();
    rtk_memory_limit(RTK_GB(4), out_of_memory);
    rtk_run.request = &request;
    rtk_run.search = rtk_memory_shared(sizeof *rtk_run.search);
}

rtk_thread *start_thread(rtk_thread *parent) {
    static uint32_t started;
    rtk_thread *thread = rtk_take(sizeof *thread);
    thread->id = started++;
    thread->name = started;
    thread->life.alive = 1;
    rtk_order_start(parent, thread);
    return thread;
}
