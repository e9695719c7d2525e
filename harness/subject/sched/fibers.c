// fibers.c: the back end on one real thread. Each fiber borrows the stack, the handle and the TLS
// of a donor, a real thread that is parked for good. After a fork the donors are gone, but their
// memory is still there, and that is all that a fiber needs.
#include <link.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>

#include "subject/base/system.h"
#include "subject/run/run.h"
#include "subject/sched/backend.h"
#include "subject/sched/context.h"
#include "subject/sched/threads.h"

typedef struct donor {
    pthread_t handle;
    uintptr_t thread_pointer, top, kept;
    const void *image; // A copy of its memory from `kept` up, taken before any fiber has used it.
    _Atomic uint32_t parked;
} donor;

static void (*on_shortage)(void);

void rtk_fibers_on_shortage(void (*listener)(void)) {
    on_shortage = listener;
}

static struct {
    donor *donors;
    uint32_t count;
    uint32_t modules, modules_with_tls; // How many were loaded as the first image was taken.
} donated;

static struct { uintptr_t context, thread_pointer; } home;

static uint32_t count_modules(void) {
    uint32_t count = 0;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) count++;
    return count;
}

static int add_if_has_tls(struct dl_phdr_info *module, size_t size, void *count) {
    (void)size;
    *(uint32_t *)count += module->dlpi_tls_modid != 0;
    return 0;
}

static uint32_t count_modules_with_tls(void) {
    uint32_t count = 0;
    dl_iterate_phdr(add_if_has_tls, &count);
    return count;
}

// An image can't renew the TLS of a library that the program has loaded since its start. A search
// loses only speed by going over to real threads, but a single run would be given up. That needn't
// be if the library has no TLS, or if the donor has just been made.
static bool can_lend(bool is_new_donor) {
    if (count_modules() == donated.modules) return true;
    if (rtk_run.request->mode != RTK_MODE_ONCE) return false;
    return is_new_donor || count_modules_with_tls() == donated.modules_with_tls;
}

static void park(void *argument, uintptr_t top, uintptr_t kept) {
    donor *self = argument;
    uint64_t every_signal = UINT64_MAX;
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &every_signal, NULL, sizeof every_signal);
    self->thread_pointer = rtk_context_thread_pointer();
    self->top = top;
    self->kept = kept;
    self->parked = 1;
    RTK_SYSCALL(SYS_futex, &self->parked, FUTEX_WAKE_PRIVATE, 1);
    static uint32_t never;
    for (;;) RTK_SYSCALL(SYS_futex, &never, FUTEX_WAIT_PRIVATE, 0);
}

static size_t image_size(uint32_t index) {
    return rtk_stack_base(index) + RTK_STACK_SPAN - donated.donors[index].kept;
}

bool rtk_fibers_prepare(uint32_t count) {
    if (!donated.donors) {
        donated.donors = rtk_memory_kept(RTK_MAX_STACKS * sizeof(donor));
        donated.modules = count_modules();
        donated.modules_with_tls = count_modules_with_tls();
    }
    for (; donated.count < count; donated.count++) {
        donor *fresh = &donated.donors[donated.count];
        if (rtk_stack_start_thread(donated.count, park, fresh, &fresh->handle) != 0) return false;
        while (!fresh->parked) RTK_SYSCALL(SYS_futex, &fresh->parked, FUTEX_WAIT_PRIVATE, 0);
        size_t size = image_size(donated.count);
        fresh->image = memcpy(rtk_memory_kept(size), (const void *)fresh->kept, size);
    }
    return true;
}

static void add_donor(uint32_t index) {
    if (on_shortage) on_shortage();
    rtk_run.search->stacks_wanted = index + 1;
    rtk_thread *self = rtk_leave_control();
    if (!rtk_fibers_prepare(index + 1)) rtk_run_give_up("the system refused another thread");
    rtk_self = self;
}

static void create(rtk_thread *thread) {
    uint32_t index = thread->stack_index;
    bool is_new_donor = index >= donated.count;
    if (is_new_donor) add_donor(index);
    if (!can_lend(is_new_donor))
        rtk_run_ask_for_threads("loads a library and then starts a thread");
    const donor *from = &donated.donors[index];
    memcpy((void *)from->kept, from->image, image_size(index));
    thread->handle = from->handle;
    thread->backend.thread_pointer = from->thread_pointer;
    thread->backend.context = rtk_context_make(thread, (uintptr_t)rtk_thread_live, from->top);
}

static void pass(rtk_thread *self, rtk_thread *next) {
    // Fibers share one signal stack, and the handler's signal would stay blocked for them all.
    if (RTK_UNLIKELY(self->model.handled) &&
        rtk_is_on_signal_stack((uintptr_t)__builtin_frame_address(0)))
        rtk_run_ask_for_threads("switches threads in a signal handler");
    if (RTK_UNLIKELY(self->signal_mask != next->signal_mask))
        rtk_block_in_kernel(next->signal_mask);
    rtk_context_switch(&self->stack_pointer,
                       next->stack_pointer ? next->stack_pointer : next->backend.context,
                       next->backend.thread_pointer);
}

void rtk_fibers_resume(const rtk_thread *thread, uintptr_t context) {
    home.thread_pointer = rtk_context_thread_pointer();
    rtk_context_switch(&home.context, context, thread->backend.thread_pointer);
}

static void run(rtk_thread *first) {
    create(first);
    rtk_fibers_resume(first, first->backend.context);
}

void rtk_fibers_suspend(uintptr_t *context) {
    rtk_context_switch(context, home.context, home.thread_pointer);
}

uintptr_t rtk_fiber_thread_pointer(const rtk_thread *thread) {
    return thread->backend.thread_pointer;
}

void rtk_fibers_go_back(void) {
    uintptr_t abandoned;
    rtk_fibers_suspend(&abandoned);
}

const rtk_backend rtk_backend_fibers = {run, create, pass};
