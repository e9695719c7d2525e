// The program's own fibers, on ucontext.h, on longjmp and on a switch in assembly.
// link: -lm
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"

#define CALLED __attribute__((noinline)) static

enum { STACK = 64 << 10, SMALL_STACK = 16 << 10, PAGE = 64 << 10, NO_SYNC = 1 };

void *__tsan_get_current_fiber(void);
void *__tsan_create_fiber(unsigned flags);
void __tsan_destroy_fiber(void *fiber);
void __tsan_switch_to_fiber(void *fiber, unsigned flags);
void __tsan_set_fiber_name(void *fiber, const char *name);
void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t size);
void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom, size_t *size);

// A coroutine: `resume` runs it until it calls `suspend`, or ends.
typedef struct fiber {
    ucontext_t own, caller;
    void *own_top, *caller_top; // The same, for the switch in assembly.
    void (*body)(struct fiber *self);
    bool is_by_hand;
} fiber;

#if defined(__x86_64__)
void switch_by_hand(void **save, void *load, fiber *argument);
__asm__(".text\nswitch_by_hand:\n push %rbp\n push %rbx\n push %r12\n push %r13\n push %r14\n"
        "push %r15\n mov %rsp, (%rdi)\n mov %rsi, %rsp\n pop %r15\n pop %r14\n pop %r13\n"
        "pop %r12\n pop %rbx\n pop %rbp\n mov %rdx, %rdi\n ret\n");
enum { SAVED_WORDS = 8, RETURN_WORD = 6 };
#else
void switch_by_hand(void **save, void *load, fiber *argument);
#define PAIRS(op)                                                                   \
    op " x19, x20, [sp]\n" op " x21, x22, [sp, 16]\n" op " x23, x24, [sp, 32]\n" op \
       " x25, x26, [sp, 48]\n" op " x27, x28, [sp, 64]\n" op " x29, x30, [sp, 80]\n"
__asm__(".text\nswitch_by_hand:\n sub sp, sp, 96\n" PAIRS(
    "stp") "mov x9, sp\n str x9, [x0]\n"
           "mov sp, x1\n" PAIRS(
               "ldp") "add sp, sp, 96\n mov x0, x2\n mov x9, x30\n mov x30, 0\n ret x9\n");
enum { SAVED_WORDS = 12, RETURN_WORD = 11 };
#endif

static fiber fibers[2];
static _Alignas(16) char stacks[2][STACK];
static pthread_t worker;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t posted, answered;
static int total;
static int *volatile lent;

CALLED void resume(fiber *it) {
    if (it->is_by_hand)
        switch_by_hand(&it->caller_top, it->own_top, it); // here
    else
        swapcontext(&it->caller, &it->own); // here
}

CALLED void suspend(fiber *self) {
    if (self->is_by_hand)
        switch_by_hand(&self->own_top, self->caller_top, self);
    else
        swapcontext(&self->own, &self->caller);
}

static void start(fiber *self) {
    self->body(self);
    if (self->is_by_hand) suspend(self);
}

static fiber *make_sized(fiber *it, void *stack, size_t size, void (*body)(fiber *)) {
    it->body = body;
    if (it->is_by_hand) {
        void **top = (void **)((char *)stack + size) - SAVED_WORDS;
        top[RETURN_WORD] = (void *)start;
        it->own_top = top;
        return it;
    }
    getcontext(&it->own);
    it->own.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    it->own.uc_link = &it->caller;
    makecontext(&it->own, (void (*)(void))start, 1, it); // here
    return it;
}

static fiber *make(int index, void (*body)(fiber *)) {
    return make_sized(&fibers[index], stacks[index], STACK, body);
}

static void by_hand(void) {
    fibers[0].is_by_hand = fibers[1].is_by_hand = true;
}

static void start_worker(void *(*body)(void *), void *argument) {
    sem_init(&posted, 0, 0);
    sem_init(&answered, 0, 0);
    pthread_create(&worker, NULL, body, argument);
}

static char *guarded_stack(size_t size) {
    char *memory =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, PAGE, PROT_NONE);
    return memory + PAGE;
}

// What ucontext.h promises.

static void take_arguments(int a, int b, int c, int d, int e, int f, int g, int h) {
    total = total * 10 + (a == 1 && b + c + d + e + f == 20 && g == 7 && h == 8);
}

static void follow_on(void) {
    total = total * 10 + 2;
}

CASE(contexts_get_arguments_and_follow_their_links, "ok") {
    ucontext_t home, first, second;
    getcontext(&first);
    getcontext(&second);
    first.uc_stack = (stack_t){.ss_sp = stacks[0], .ss_size = STACK};
    second.uc_stack = (stack_t){.ss_sp = stacks[1], .ss_size = STACK};
    first.uc_link = &second;
    second.uc_link = &home;
    makecontext(&first, (void (*)(void))take_arguments, 8, 1, 2, 3, 4, 5, 6, 7, 8);
    makecontext(&second, follow_on, 0);
    assert(swapcontext(&home, &first) == 0 && total == 12);
}

CASE(a_context_with_no_link_ends_the_program, "ok") {
    ucontext_t last;
    getcontext(&last);
    last.uc_stack = (stack_t){.ss_sp = malloc(STACK), .ss_size = STACK};
    last.uc_link = NULL;
    makecontext(&last, follow_on, 0);
    setcontext(&last);
    abort();
}

CALLED void go_back(ucontext_t *to) {
    if (++total < 3) setcontext(to);
}

CASE(setcontext_repeats_a_getcontext, "ok") {
    ucontext_t again;
    assert(getcontext(&again) == 0);
    go_back(&again);
    assert(total == 3);
}

static bool is_blocked(int number) {
    sigset_t now;
    pthread_sigmask(SIG_BLOCK, NULL, &now);
    return sigismember(&now, number);
}

static void keep_modes(fiber *self) {
    fesetround(FE_UPWARD);
    assert(is_blocked(SIGUSR1));
    suspend(self);
    assert(is_blocked(SIGUSR1) && fegetround() == FE_UPWARD);
}

CASE(a_context_has_its_own_mask_and_rounding, "ok") {
    fiber *it = make(0, keep_modes);
    sigaddset(&it->own.uc_sigmask, SIGUSR1);
    for (int i = 0; i < 2; i++) {
        resume(it);
        assert(!is_blocked(SIGUSR1) && fegetround() == FE_TONEAREST);
    }
}

// Moving between threads.

CALLED void bump(int *count) {
    ++*count;
}

static void count_rounds(fiber *self) {
    int rounds = 0;
    for (;; suspend(self)) bump(&rounds), total = rounds;
}

static void *resume_when_told(void *it) {
    sem_wait(&posted);
    resume(it);
    sem_post(&answered);
    return NULL;
}

static void migrate(void) {
    fiber *it = make(0, count_rounds);
    start_worker(resume_when_told, it);
    resume(it);
    sem_post(&posted);
    sem_wait(&answered);
    resume(it);
    pthread_join(worker, NULL);
    assert(total == 3);
}

CASE(a_fiber_moves_between_threads, "ok") {
    migrate();
}

CASE(a_fiber_moves_between_threads_by_hand, "ok") {
    by_hand();
    migrate();
}

static void queue_too_soon(fiber *self) {
    bool is_by_hand = self->is_by_hand;
    void *caller_top = self->caller_top;
    sem_post(&posted);
    if (is_by_hand)
        switch_by_hand(&self->own_top, caller_top, self);
    else
        swapcontext(&self->own, &self->caller);
}

// This shares no variable with the fiber, so only the hand-over itself can race.
static void *resume_with_no_trace(void *unused) {
    static ucontext_t caller;
    static void *caller_top;
    sem_wait(&posted);
    if (fibers[0].is_by_hand)
        switch_by_hand(&caller_top, fibers[0].own_top, NULL); // here
    else
        swapcontext(&caller, &fibers[0].own); // here
    return unused;
}

static void queue_and_quit(fiber *self) {
    queue_too_soon(self);
    _exit(0);
}

static void hand_over_too_soon(void) {
    fiber *it = make(0, queue_and_quit);
    start_worker(resume_with_no_trace, NULL);
    resume(it);
    pthread_join(worker, NULL);
}

CASE(a_fiber_is_queued_before_it_has_switched_out, "data-race") {
    hand_over_too_soon();
}

CASE(a_fiber_is_queued_before_it_has_switched_out_by_hand, "data-race") {
    by_hand();
    hand_over_too_soon();
}

static void sleep_in_second_round(fiber *self) {
    suspend(self);
    sem_post(&posted);
    sleep(1);
}

CASE(a_fiber_is_resumed_by_two_threads, "data-race") {
    fiber *it = make(0, sleep_in_second_round);
    resume(it);
    start_worker(resume_with_no_trace, NULL);
    resume(it);
}

static void *free_when_told(void *stack) {
    sem_wait(&posted);
    free(stack); // here
    return NULL;
}

CASE(a_stack_is_freed_before_its_fiber_has_switched_out, "data-race") {
    char *stack = malloc(STACK);
    fiber *it = make_sized(&fibers[0], stack, STACK, queue_too_soon);
    start_worker(free_when_told, stack);
    resume(it);
    pthread_join(worker, NULL);
}

static void use_a_local(fiber *self) {
    int count = 0;
    bump(&count);
    suspend(self);
    bump(&count);
}

static void *run_jobs_on_one_stack(void *unused) {
    for (int i = 0; i < 3; i++) {
        pthread_mutex_lock(&lock);
        resume(make(0, use_a_local));
        if (i) resume(&fibers[0]); // The first is abandoned.
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void share_a_stack(void) {
    start_worker(run_jobs_on_one_stack, NULL);
    run_jobs_on_one_stack(NULL);
    pthread_join(worker, NULL);
}

CASE(a_pool_gives_a_stack_to_new_fibers, "ok") {
    share_a_stack();
}

CASE(a_pool_gives_a_stack_to_new_fibers_by_hand, "ok") {
    by_hand();
    share_a_stack();
}

static void *run_jobs_on_fresh_stacks(void *it) {
    for (int i = 0; i < 3; i++) {
        char *stack = malloc(SMALL_STACK);
        resume(make_sized(it, stack, SMALL_STACK, use_a_local));
        sched_yield();
        resume(it);
        free(stack);
    }
    return NULL;
}

CASE(malloc_gives_one_threads_stack_to_another, "ok") {
    fibers[1].is_by_hand = true;
    start_worker(run_jobs_on_fresh_stacks, &fibers[0]);
    run_jobs_on_fresh_stacks(&fibers[1]);
    pthread_join(worker, NULL);
}

static void copy_to_total(fiber *self) {
    suspend(self);
    memset(&total, 1, sizeof total); // here
}

static void *run_twice(void *it) {
    resume(it);
    resume(it);
    return NULL;
}

CASE(fibers_of_two_threads_race_by_hand, "data-race") {
    by_hand();
    start_worker(run_twice, make(0, copy_to_total));
    run_twice(make(1, copy_to_total));
    pthread_join(worker, NULL);
}

// Locks.

static void hold_across_a_switch(fiber *self) {
    pthread_mutex_lock(&lock);
    suspend(self);
    total++;
    pthread_mutex_unlock(&lock);
}

CASE(a_fiber_unlocks_on_another_thread, "ok") {
    fiber *it = make(0, hold_across_a_switch);
    start_worker(resume_when_told, it);
    resume(it);
    sem_post(&posted);
    pthread_mutex_lock(&lock);
    assert(total == 1);
    pthread_mutex_unlock(&lock);
    pthread_join(worker, NULL);
}

CASE(a_parked_fiber_holds_the_lock, "deadlock") {
    resume(make(0, hold_across_a_switch));
    pthread_mutex_lock(&lock); // here
}

// Locals.

static void *use_what_is_lent(void *unused) {
    sem_wait(&posted);
    ++*lent; // here
    sem_post(&answered);
    return unused;
}

CALLED void lend(fiber *self, bool waits) {
    int level = 1;
    lent = &level;
    sem_post(&posted);
    suspend(self);
    if (waits) sem_wait(&answered);
}

static void lend_and_return(fiber *self) {
    lend(self, false);
    suspend(self);
}

static void lend_and_wait(fiber *self) {
    for (int i = 0; i < 2; i++) {
        start_worker(use_what_is_lent, NULL);
        lend(self, true);
        pthread_join(worker, NULL);
    }
}

static void outlive_a_local(void) {
    start_worker(use_what_is_lent, NULL);
    run_twice(make(0, lend_and_return));
    pthread_join(worker, NULL);
}

CASE(a_fibers_local_is_outlived, "use-after-free") {
    outlive_a_local();
}

CASE(a_fibers_local_is_outlived_by_hand, "use-after-free") {
    by_hand();
    outlive_a_local();
}

CASE(a_parked_fiber_lends_a_local, "ok") {
    fibers[1].is_by_hand = true;
    for (int i = 0; i < 2; i++) run_twice(make(i, lend_and_wait)), resume(&fibers[i]);
}

CALLED void run_on_a_local_stack(void) {
    _Alignas(16) char stack[STACK];
    run_twice(make_sized(&fibers[0], stack, STACK, lend_and_wait));
    resume(&fibers[0]);
}

CALLED void go_deep(int levels) {
    volatile char room[4000];
    room[0] = 0;
    if (levels) go_deep(levels - 1);
    total += room[0];
}

CASE(a_fibers_stack_is_a_local, "ok") {
    run_on_a_local_stack();
    go_deep(20);
    by_hand();
    run_on_a_local_stack();
    go_deep(20);
}

CASE(a_fiber_is_resumed_on_a_freed_stack, "use-after-free") {
    char *stack = malloc(STACK);
    resume(make_sized(&fibers[0], stack, STACK, use_a_local));
    free(stack); // here
    resume(&fibers[0]);
}

CASE(a_fiber_is_resumed_on_a_freed_stack_by_hand, "use-after-free") {
    by_hand();
    char *stack = malloc(STACK);
    resume(make_sized(&fibers[0], stack, STACK, use_a_local));
    free(stack); // here
    resume(&fibers[0]);
}

static void free_own_stack(fiber *self) {
    free((void *)lent); // here
    use_a_local(self);
}

CASE(a_fiber_frees_its_own_stack, "use-after-free") {
    lent = malloc(STACK);
    resume(make_sized(&fibers[0], (void *)lent, STACK, free_own_stack));
}

// Leaks.

static void hold_a_block(fiber *self) {
    int *block = malloc(sizeof *block);
    suspend(self);
    free(block);
}

CASE(parked_fibers_hold_blocks, "ok") {
    static fiber parked[6];
    for (int i = 0; i < 6; i++) {
        parked[i].is_by_hand = i % 2;
        void *stack = i < 2 ? stacks[i] : i < 4 ? malloc(STACK) : guarded_stack(STACK);
        resume(make_sized(&parked[i], stack, STACK, hold_a_block));
    }
}

static void quit(fiber *self) {
    int *volatile block = malloc(sizeof *block);
    exit(!self);
}

static void wait_for_ever(fiber *self) {
    int *volatile block = malloc(sizeof *block);
    sem_post(&answered);
    sem_wait(&posted);
    suspend(self);
}

static void *hold_and_resume(void *body) {
    int *volatile block = malloc(sizeof *block);
    fiber own = {0};
    resume(make_sized(&own, malloc(STACK), STACK, body));
    free(block);
    return NULL;
}

CASE(threads_are_on_fibers_at_the_exit, "ok") {
    start_worker(hold_and_resume, wait_for_ever);
    sem_wait(&answered);
    hold_and_resume(quit);
}

CALLED void lose_a_block(void) {
    int *volatile block = malloc(sizeof *block); // here
    *block = 1;
}

static void lose_and_end(fiber *self) {
    lose_a_block();
    total += !self;
}

CASE(a_fiber_whose_stack_is_freed_holds_nothing, "leak") {
    char *stack = malloc(STACK);
    resume(make_sized(&fibers[0], stack, STACK, lose_and_end));
    free(stack);
}

// Spins.

static atomic_int is_ready;

static void spin(fiber *self) {
    volatile int seen;
    do bump(memset((void *)&seen, 0, sizeof seen));
    while (!is_ready); // here
    total += !self;
}

CASE(a_fiber_spins_for_ever, "livelock") {
    resume(make(0, spin));
}

static void *get_ready_late(void *unused) {
    sleep(100);
    is_ready = 1;
    return unused;
}

CASE(a_fiber_spins_until_a_sleeper_wakes, "ok") {
    by_hand();
    start_worker(get_ready_late, NULL);
    resume(make(0, spin));
    pthread_join(worker, NULL);
}

// Faults.

static void fail_after_a_switch(fiber *self) {
    suspend(self);
    assert(total); // here
}

CASE(a_fiber_fails_an_assertion, "assertion") {
    run_twice(make(0, fail_after_a_switch));
}

static void crash_after_a_switch(fiber *self) {
    suspend(self);
    *lent = 1; // here
}

CASE(a_fiber_crashes_by_hand, "crash") {
    by_hand();
    run_twice(make(0, crash_after_a_switch));
}

CALLED int recurse(int depth) {                          // here
    volatile char room[200];                             // here
    room[0] = (char)total++;                             // here
    return depth < 0 ? 0 : recurse(depth + 1) + room[0]; // here
}

static void overflow(fiber *self) {
    total = recurse(!self);
}

CASE(a_fiber_overflows_into_its_guard, "crash") {
    resume(make_sized(&fibers[0], guarded_stack(STACK), STACK, overflow));
}

CASE(a_fiber_overflows_into_its_guard_by_hand, "crash") {
    by_hand();
    resume(make_sized(&fibers[0], guarded_stack(STACK), STACK, overflow));
}

CASE(a_fiber_overflows_into_its_neighbour, "crash") {
    resume(make(1, overflow));
}

static void *write_total(void *unused) {
    total = 1; // here
    return unused;
}

// Red zones would take up the room that is left.
__attribute__((no_sanitize_address)) static void with_little_room(fiber *self) {
    enum { LEFT = 2560 };
    volatile char used[SMALL_STACK - LEFT];
    used[0] = 0;
    sem_post(&posted);
    free(malloc(1));
    while (!is_ready) {
    }
    if (lent) total = 2; // here
    suspend(self);
    total += used[0];
}

static void *get_ready(void *unused) {
    sem_wait(&posted);
    get_ready_late(NULL);
    return write_total(unused);
}

static void run_with_little_room(void) {
    start_worker(get_ready, NULL);
    resume(make_sized(&fibers[0], guarded_stack(SMALL_STACK), SMALL_STACK, with_little_room));
    pthread_join(worker, NULL);
}

CASE(a_small_stack_is_nearly_full, "ok") {
    run_with_little_room();
}

CASE(a_race_is_found_on_a_small_stack_that_is_nearly_full, "data-race") {
    lent = &total;
    run_with_little_room();
}

// The sanitizers' annotations.

static void *handles[2];
static unsigned switch_flags;

static void write_between_annotations(fiber *self) {
    int count = 0;
    bump(&count);
    if (lent) *lent = 1; // here
    __tsan_switch_to_fiber(handles[0], switch_flags);
    swapcontext(&self->own, &self->caller);
}

static void run_annotated(void) {
    handles[0] = __tsan_get_current_fiber();
    fiber *it = make(0, write_between_annotations);
    void *handle = __tsan_create_fiber(0);
    __tsan_set_fiber_name(handle, "loader");
    total = 2;
    __tsan_switch_to_fiber(handle, switch_flags);
    assert(__tsan_get_current_fiber() == handle);
    swapcontext(&it->caller, &it->own);
    __tsan_destroy_fiber(handle);
}

CASE(an_annotated_switch_orders, "ok") {
    lent = &total;
    for (int i = 0; i < 1100; i++) run_annotated();
}

CASE(an_annotated_switch_orders_nothing, "data-race") {
    lent = &total;
    switch_flags = NO_SYNC;
    run_annotated();
}

static void count_under_the_lock(fiber *self) {
    for (int count = 0;; swapcontext(&self->own, &self->caller)) {
        bump(&count);
        pthread_mutex_lock(&lock);
        total++;
        pthread_mutex_unlock(&lock);
        __tsan_switch_to_fiber(handles[0], NO_SYNC);
    }
}

CASE(unordered_fibers_share_a_lock_and_a_stack, "ok") {
    handles[0] = __tsan_get_current_fiber();
    for (int life = 0; life < 2; life++) {
        fiber *it = &fibers[life];
        make_sized(it, stacks[0], STACK, count_under_the_lock);
        void *handle = __tsan_create_fiber(0);
        for (int i = 0; i < 3; i++) {
            __tsan_switch_to_fiber(handle, NO_SYNC);
            swapcontext(&it->caller, &it->own);
        }
        __tsan_destroy_fiber(handle);
    }
}

static void learn_the_callers_stack(fiber *self) {
    const char *bottom;
    size_t size;
    __sanitizer_finish_switch_fiber(NULL, (const void **)&bottom, &size);
    assert((size_t)((const char *)self->caller_top - bottom) < size);
    __sanitizer_start_switch_fiber(NULL, bottom, size);
}

CASE(an_annotation_gives_the_last_stack, "ok") {
    by_hand();
    void *fake_stack;
    const void *bottom;
    size_t size;
    __sanitizer_start_switch_fiber(&fake_stack, stacks[0], STACK);
    resume(make(0, learn_the_callers_stack));
    __sanitizer_finish_switch_fiber(fake_stack, &bottom, &size);
    assert(bottom == stacks[0] && size == STACK);
}

// Jumps.

static jmp_buf places[2];

CALLED void jump_to_other(int own) {
    if (!_setjmp(places[own])) _longjmp(places[!own], 1);
}

static void go_on_by_jumps(fiber *self) {
    int *block = malloc(sizeof *block);
    if (!_setjmp(places[1])) suspend(self);
    for (*block = 0;; jump_to_other(1)) bump(block), total = *block;
}

static void *jump_in(void *unused) {
    jump_to_other(0);
    return unused;
}

CASE(a_fiber_switches_by_longjmp, "ok") {
    resume(make(0, go_on_by_jumps));
    jump_in(NULL);
    start_worker(jump_in, NULL);
    pthread_join(worker, NULL);
    jump_in(NULL);
    assert(total == 3);
}

// test_user_fibers.py reads the stacks of the next few.

CALLED void load_level(fiber *self) {
    suspend(self);
    total++;
}

CALLED void play_sound(fiber *self) {
    suspend(self);
    *lent = 3; // here
}

static void use_freed_memory_beside_another_fiber(void) {
    free(lent = malloc(sizeof *lent));
    resume(make(0, play_sound));
    resume(make(1, load_level));
    resume(&fibers[0]);
}

CASE(a_fiber_uses_freed_memory, "use-after-free") {
    use_freed_memory_beside_another_fiber();
}

CASE(a_fiber_uses_freed_memory_by_hand, "use-after-free") {
    by_hand();
    use_freed_memory_beside_another_fiber();
}

CALLED void give_up(int depth) {
    if (depth) give_up(depth - 1);
    if (total >= 0) longjmp(places[0], 1);
}

CASE(a_longjmp_leaves_no_calls_behind, "double-free") {
    int *volatile block = malloc(sizeof *block);
    free(block);
    if (!setjmp(places[0])) give_up(3);
    free(block); // here
}
