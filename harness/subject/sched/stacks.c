// stacks.c: maps each stack at its first use, starts a real thread on it, and guards its end.
#include "subject/sched/stacks.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "subject/base/marks.h"
#include "subject/base/system.h"
#include "subject/run/fake_stack.h"

enum {
    ROOM_FOR_OWN_FRAMES = 1024,
    // A build with hooks has larger frames, and retake's own lie on top of them. So a thread gets
    // an eighth more than it asked for, a fixed margin, and a little for each call that is open.
    MARGIN = 16 << 10,
    MARGIN_OF_A_CALL = 16,
    MARGIN_IN_HARNESS = 256 << 10,
};

typedef struct start {
    rtk_real_body *body;
    void *argument;
} start;

static uint32_t mapped, page_size;
// For each stack, how much of its lower end is protected. A reset doesn't undo that, so this table
// lies where a reset doesn't reach.
static uint32_t *guarded;

static void *thread_main(void *argument) {
    const start *it = argument;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    it->body(it->argument, (frame - ROOM_FOR_OWN_FRAMES) & ~(uintptr_t)63, frame);
    return NULL;
}

int rtk_stack_start_thread(uint32_t index, rtk_real_body *body, void *argument, pthread_t *handle) {
    RTK_APART static start starts[RTK_MAX_STACKS];
    if (!guarded) guarded = rtk_memory_kept(RTK_MAX_STACKS * sizeof *guarded);
    page_size = (uint32_t)getauxval(AT_PAGESZ);
    rtk_stack_size_at_start(); // Found now, it stays known through every reset.
    for (; mapped <= index; mapped++) {
        uintptr_t base = rtk_stack_base(mapped);
        RTK_SYSCALL(SYS_mprotect, base, RTK_CALLS_SIZE + RTK_SIGNAL_STACK, PROT_READ | PROT_WRITE);
        RTK_SYSCALL(SYS_mprotect, base + RTK_BELOW_STACK, RTK_STACK_SPAN - RTK_BELOW_STACK,
                    PROT_READ | PROT_WRITE);
    }
    starts[index] = (start){body, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, (void *)(rtk_stack_base(index) + RTK_BELOW_STACK),
                          RTK_STACK_SPAN - RTK_BELOW_STACK);
    int error = RTK_REAL(pthread_create)(handle, &attributes, thread_main, &starts[index]);
    pthread_attr_destroy(&attributes);
    return error;
}

size_t rtk_stack_size_for(const pthread_attr_t *attributes) {
    pthread_attr_t usual;
    pthread_attr_init(&usual);
    size_t size = 0;
    pthread_attr_getstacksize(attributes ? attributes : &usual, &size);
    pthread_attr_destroy(&usual);
    return size;
}

static size_t size_of_main(void) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    RTK_SYSCALL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    return limit.rlim_cur < RTK_STACKS_SIZE ? limit.rlim_cur : RTK_STACKS_SIZE;
}

static size_t size_at_start;

size_t rtk_stack_size_at_start(void) {
    if (!size_at_start) size_at_start = size_of_main();
    return size_at_start;
}

static uintptr_t bottom_of(const rtk_thread *thread) {
    return thread->stack_base + RTK_BELOW_STACK;
}

static size_t with_margin(size_t size) {
    return size && size < RTK_STACK_SPAN ? size + size / 8 + rtk_fake_stack_size_for(size) + MARGIN
                                         : RTK_STACK_SPAN;
}

uint32_t rtk_stack_guarded(const rtk_thread *thread) {
    return guarded[thread->stack_index];
}

void rtk_stack_guard_again(const rtk_thread *thread, uint32_t wanted) {
    uint32_t *now = &guarded[thread->stack_index];
    if (wanted > *now)
        RTK_SYSCALL(SYS_mprotect, bottom_of(thread) + *now, wanted - *now, PROT_NONE);
    if (wanted < *now)
        RTK_SYSCALL(SYS_mprotect, bottom_of(thread) + wanted, *now - wanted,
                    PROT_READ | PROT_WRITE);
    *now = wanted;
}

// Lets the thread use this many bytes, or all that there are.
static void open_up_to(const rtk_thread *thread, size_t size) {
    size_t room = thread->stack_top - bottom_of(thread);
    rtk_stack_guard_again(thread, size < room ? (uint32_t)(room - size) & -page_size : 0);
}

void rtk_stack_guard(const rtk_thread *thread) {
    open_up_to(thread, with_margin(thread->stack_size));
}

void *rtk_stack_as_seen(const rtk_thread *thread, size_t *size) {
    // A thread that hasn't started has no `stack_top` yet. It will lie at about the same offset in
    // its span as the caller's.
    const rtk_thread *started = thread->stack_top ? thread : rtk_self;
    size_t page = getauxval(AT_PAGESZ);
    size_t room = (started->stack_top - bottom_of(started) + page - 1) & -page;
    size_t most = room - MARGIN_IN_HARNESS;
    *size = thread->stack_size && thread->stack_size < most ? thread->stack_size : most;
    return (void *)(bottom_of(thread) + room - *size);
}

// What the compiler's checks have added to the frames above the address: the red zones, and about
// as much again to align them and to keep their addresses.
static size_t red_zones_of(const rtk_thread *thread, uintptr_t address) {
    size_t count = 0;
    for (uintptr_t at = address; rtk_is_on_real_stack(thread, at); at += RTK_MARKED_BYTES)
        count += *rtk_mark_at(at) >= RTK_MARKED_BYTES && *rtk_mark_at(at) != RTK_MARK_OUT_OF_SCOPE;
    return 2 * count * RTK_MARKED_BYTES;
}

rtk_overflow rtk_stack_judge_fault(const rtk_thread *thread, uintptr_t address, bool in_harness) {
    if (address - thread->stack_base >= RTK_BELOW_STACK + guarded[thread->stack_index])
        return RTK_OVERFLOW_NONE;
    // A program may raise its own limit as it runs.
    size_t size = thread->id || !thread->stack_size ? thread->stack_size : size_of_main();
    if (address < bottom_of(thread))
        return size > thread->stack_top - bottom_of(thread) ? RTK_OVERFLOW_OURS : RTK_OVERFLOW_REAL;
    size_t needed = thread->stack_top - address,
           allowed = with_margin(size) + (size_t)thread->call_depth * MARGIN_OF_A_CALL +
                     red_zones_of(thread, address);
    if (needed > allowed + (in_harness ? MARGIN_IN_HARNESS : 0)) return RTK_OVERFLOW_REAL;
    open_up_to(thread, needed > allowed ? needed : allowed);
    return RTK_OVERFLOW_EXCUSED;
}

void rtk_stack_take_signals(uint32_t index) {
    stack_t signals = {.ss_sp = (void *)(rtk_stack_base(index) + RTK_CALLS_SIZE),
                       .ss_size = RTK_SIGNAL_STACK};
    RTK_SYSCALL(SYS_sigaltstack, &signals);
}
