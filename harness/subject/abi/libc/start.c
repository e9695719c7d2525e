// start.c: takes control before the program's constructors, and keeps it past the last destructor.
#include <stdio.h>
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "subject/abi/allocators/functions.h"
#include "subject/abi/libc/crashes.h"
#include "subject/abi/shim.h"
#include "subject/abi/tracing/tracing.h"
#include "subject/model/children.h"
#include "subject/model/exit.h"
#include "subject/model/light.h"
#include "subject/model/threads.h"
#include "subject/model/user_fibers/follow.h"
#include "subject/play/devices.h"
#include "subject/play/file_names.h"
#include "subject/play/sdl3/environment.h"
#include "subject/run/process.h"
#include "subject/run/ticker.h"
#include "subject/search/workers/serve.h"

typedef void routine(void);

int __libc_start_main(rtk_main *main, int argc, char **argv, routine *init, routine *fini,
                      routine *loader_fini, void *stack_end);

static struct {
    rtk_main *main;
    int argc;
    char **argv;
    routine *init, *fini, *loader_fini;
    void *stack_end;
    bool had_threads, returned;
    int quick_status;
} program;

static void exited(int status, void *unused) {
    (void)unused;
    if (rtk_self) rtk_exit_after_handlers(rtk_self, status, program.returned);
}

void exit(int status) {
    rtk_exit_begin();
    RTK_REAL(exit)(status);
    __builtin_unreachable();
}

void _exit(int status) {
    if (rtk_self) rtk_exit_now(status);
    rtk_child_note_exit();
    for (;;) RTK_SYSCALL(SYS_exit_group, status);
}

void _Exit(int status) {
    _exit(status);
}

static void exited_quickly(void) {
    _exit(program.quick_status);
}

void quick_exit(int status) {
    program.quick_status = status;
    RTK_REAL(quick_exit)(status);
    __builtin_unreachable();
}

static int controlled_main(int argc, char **argv, char **environment) {
    rtk_catch_thread_exit(rtk_self);
    int status = program.main(argc, argv, environment);
    program.returned = rtk_process.main_has_ended = true;
    rtk_exit_begin();
    return status;
}

static void start_program(rtk_main *main) {
    RTK_REAL(__libc_start_main)
    (main, program.argc, program.argv, program.init, program.fini, program.loader_fini,
     program.stack_end);
}

int SDL_PollEvent(void *event);

static void begin_play(void) {
    if (!rtk_is_own_code((uintptr_t)SDL_PollEvent) && !rtk_sdl3_is_linked_in())
        rtk_run_give_up("the program has SDL linked into it, so retake can't record its input; "
                        "link it with the shared libSDL2");
    rtk_file_names_begin();
    rtk_sdl3_environment_begin();
    // Then the player sees each line at once, and a kill loses none.
    RTK_APART static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}

static void *start_controlled(void *unused) {
    (void)unused;
    if (program.had_threads)
        rtk_run_give_up(
            "a shared library's constructor started a thread before retake could take control");
    rtk_light_require_allowed();
    rtk_allocators_require_followed();
    rtk_tracing_require_followed();
    if (rtk_run.is_play) begin_play();
    rtk_process.under_way = true;
    rtk_follow_prepare(rtk_self);
    // Handlers run in reverse order, so these come after every other, and after every destructor.
    on_exit(exited, NULL);
    at_quick_exit(exited_quickly);
    program.main = rtk_criterion_main(program.main);
    rtk_tick_with_news(NULL);
    start_program(controlled_main);
    return NULL;
}

static void live_as_main(rtk_thread *self) {
    self->life.start = start_controlled;
    rtk_run_thread(self);
}

int __libc_start_main(rtk_main *main, int argc, char **argv, routine *init, routine *fini,
                      routine *loader_fini, void *stack_end) {
    program =
        (__typeof__(program)){main, argc,        argv,      init,
                              fini, loader_fini, stack_end, .had_threads = !__libc_single_threaded};
    if (rtk_serve_attach()) {
        rtk_crashes_watch();
        rtk_children_watch();
        rtk_devices_prepare();
        rtk_sdl3_choose_sound();
        rtk_tracing_attach();
        rtk_serve(live_as_main, (uintptr_t)argv);
    }
    start_program(main);
    return 0;
}
