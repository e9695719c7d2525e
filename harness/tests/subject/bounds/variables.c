// Bounds and lifetimes in C. A case's text is its verdict, and then words of its finding.
#define _GNU_SOURCE 1
#include <alloca.h>
#include <malloc.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <ucontext.h>
#include <wchar.h>

#include "../programs/cases.h"

// NOLINTBEGIN(clang-analyzer-*, bugprone-*): the faults are what is being tested.
#define APART __attribute__((noinline))

static volatile int zero, sink;
static void *volatile kept;

// Hides where a pointer comes from, so that only the access itself can be judged.
static char *blur(const void *pointer) {
    kept = (void *)pointer;
    return kept;
}

APART static void fill(void *bytes, int size) {
    for (int i = 0; i < size; i++) blur(bytes)[i] = 1; // here
}

static void run(void *(*body)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    pthread_join(thread, NULL);
}

CASE(one_byte_past_a_block, "out-of-bounds: of 10 bytes was written out of bounds, at offset 10") {
    fill(malloc(10), 11);
}

CASE(before_a_block, "out-of-bounds: of 24 bytes was read out of bounds, at offset -1") {
    blur(malloc(100));
    sink = blur(malloc(24))[-1]; // here
}

CASE(a_word_that_straddles_the_end, "out-of-bounds: at offset 8") {
    sink = *(int *)(blur(calloc(1, 8)) + 5); // here
}

CASE(one_large_element_too_far, "out-of-bounds: of 640 bytes") {
    char *first = blur(malloc(640));
    blur(malloc(640));
    first[640 + 40] = 1; // here
}

CASE(past_a_block_that_has_shrunk, "out-of-bounds: of 3 bytes") {
    fill(realloc(malloc(12), 3), 4);
}

CASE(every_byte_of_every_block, "ok") {
    for (int size = 0; size < 70; size++) {
        char *block = malloc(size);
        fill(block, (int)malloc_usable_size(block));
        block = realloc(block, size + 5);
        memset(block, 0, size + 5);
        free(block);
    }
}

int odds[6];
static const char digits[5] = "01234";

CASE(past_a_global, "out-of-bounds: 'odds' was written out of bounds, at offset 24 of its 24") {
    fill(odds, 25);
}

CASE(past_a_constant, "out-of-bounds: 'digits' was read") {
    sink = blur(digits)[5]; // here
}

CASE(a_string_with_no_end, "out-of-bounds: 'digits' was read") {
    sink = (int)strlen(blur(digits)); // here
}

CASE(past_a_literal, "out-of-bounds: a literal was read") {
    sink = blur("abc")[4]; // here
}

CASE(past_a_local, "out-of-bounds: the local 'name'") {
    char name[13];
    fill(name, 14);
}

CASE(before_a_local, "out-of-bounds: at offset -1 of its 13 bytes") {
    char name[13];
    fill(blur(name) - 1, 1);
}

CASE(past_an_aligned_local, "out-of-bounds: the local 'lanes'") {
    _Alignas(128) char lanes[128];
    assert((uintptr_t)blur(lanes) % 128 == 0);
    fill(lanes, 129);
}

CASE(past_a_local_too_large_for_the_fake_stack, "out-of-bounds: the local 'pixels'") {
    char pixels[100000];
    fill(blur(pixels) + 99999, 2);
}

CASE(past_an_array_of_variable_length, "out-of-bounds: at offset 9 of its 9 bytes") {
    char row[9 + zero];
    fill(row, 10);
}

CASE(printed_far_over_the_return_address, "out-of-bounds: at offset 8 of its 8 bytes") {
    char *text = alloca(8 + zero);
    sprintf(blur(text), "%400d", 1); // here
}

CASE(appended_past_a_local, "out-of-bounds: the local 'path'") {
    char path[8] = "maps/";
    strcat(blur(path), "one"); // here
}

CASE(appended_with_a_wrong_limit, "out-of-bounds: the local 'path'") {
    char path[8] = "maps/";
    strncat(blur(path), "one", sizeof path); // here
}

CASE(a_word_scanned_past_a_local, "out-of-bounds: the local 'word'") {
    char word[4];
    int number;
    sscanf("1 2 [] door", "%*d %d %*[][] %s", &number, blur(word)); // here
}

CASE(a_double_scanned_into_a_float, "out-of-bounds: the local 'speed'") {
    float speed;
    sscanf("1.5", "%lf", (double *)blur(&speed)); // here
}

CASE(each_call_may_fill_its_buffer, "ok") {
    char text[4] = "a", letter, tiny;
    short small;
    int taken;
    wchar_t wide[3];
    sscanf("7 % 8 x abc", "%hhd %% %hd %c%n %3s %d", &tiny, &small, &letter, &taken, text, &taken);
    assert(strcasecmp(text, "ABC") == 0 && strspn(text, "abc") == 3);
    assert(strncasecmp(blur(digits), "01234", 5) == 0 && strcspn(blur(digits), "4") == 4);
    text[1] = 0;
    strncat(text, blur(digits), 2);
    wcscat(wcscpy(wide, L"a"), L"b");
}

CASE(an_atomic_past_a_local, "out-of-bounds: the local 'counts'") {
    atomic_int counts[3] = {0};
    atomic_fetch_add((atomic_int *)blur(counts) + 3, 1); // here
}

static struct {
    int slots[7];
    int gold;
} player;

CASE(an_index_into_the_next_member, "out-of-bounds: indexed out of bounds, by 7") {
    player.slots[7 + zero] = 1; // here
}

struct patch {
    int width;
    int columns[8];
};

CASE(an_array_at_the_end_of_a_struct_may_go_on, "ok") {
    struct patch *patch = (struct patch *)blur(calloc(1, sizeof *patch + 80));
    patch->columns[20 + zero] = 1;
    free(patch);
    struct {
        int count;
        char text[1];
    } *old = (void *)blur(calloc(1, 40));
    old->text[20 + zero] = 1;
    free(old);
    struct {
        int count;
        char text[];
    } *flexible = (void *)blur(calloc(1, 40));
    flexible->text[35 + zero] = 1;
    free(flexible);
}

CASE(a_pointer_just_past_the_end, "ok") {
    char text[8];
    for (char *at = text; at != &text[8 + zero]; at++) *at = 1;
    memcpy(blur(text) + 8, text, zero);
    snprintf(text, sizeof text, "%400d", 1);
    kept = &odds[6 + zero];
}

#define LISTED(name, value) __attribute__((section("listed"), used)) static int name = value;
LISTED(first_listed, 1)
LISTED(second_listed, 2)
extern int __start_listed[], __stop_listed[];

CASE(globals_that_the_linker_lists, "ok") {
    int sum = 0;
    for (int *at = (int *)blur(__start_listed); at < __stop_listed; at++) sum += *at;
    assert(sum == 3 && __stop_listed - __start_listed == 2);
}

__attribute__((no_sanitize_address)) APART static long whole_word(const void *at) {
    return *(const volatile long *)at;
}

CASE(a_function_may_turn_the_checks_off, "ok") {
    char *block = calloc(1, 3);
    _Alignas(8) char local[3] = "";
    whole_word(block);
    whole_word(local);
    free(block);
}

CASE(after_its_block, "use-after-free: after its block had ended") {
    char *at;
    {
        char name[8];
        at = blur(name);
    }
    fill(at, 1);
}

APART static char *format_score(void) {
    char score[16] = "100";
    return blur(score);
}

APART static void do_much(int calls) {
    for (int i = 0; i < calls; i++) format_score();
}

CASE(after_its_function, "use-after-free: after its function had returned") {
    do_much(1000);
    char *score = format_score();
    do_much(3);
    printf("%s\n", score); // here
}

static pthread_mutex_t *lock;

APART static void lend_a_lock(void) {
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    lock = (pthread_mutex_t *)blur(&own);
}

CASE(a_lock_after_its_function, "use-after-free: the local 'own'") {
    lend_a_lock();
    pthread_mutex_lock(lock); // here
}

static void *leave_early(void *unused) {
    int progress = 0;
    blur(&progress);
    pthread_exit(unused);
}

CASE(after_its_thread, "use-after-free: after its thread had ended") {
    run(leave_early);
    fill(kept, 1);
}

static void *lend_a_thread_local(void *unused) {
    static _Thread_local int count;
    blur(&count);
    return unused;
}

CASE(a_thread_local_after_its_thread, "use-after-free: after its thread had ended") {
    run(lend_a_thread_local);
    fill(kept, 1);
}

static jmp_buf place;
// Called through this, longjmp is as it would be in a library: the compiler doesn't see it coming.
static void (*volatile jump)(jmp_buf, int) = longjmp;

APART static void dive(int depth, int is_hidden) {
    char small[24], row[40 + zero + depth];
    fill(small, sizeof small);
    fill(row, (int)sizeof row);
    {
        char large[70000];
        blur(large);
    }
    if (depth) dive(depth - 1, is_hidden);
    if (!is_hidden) longjmp(place, 1);
    jump(place, 1);
}

__attribute__((no_sanitize_address)) APART static void use_unchecked_stack(void) {
    char bytes[240000];
    for (int at = sizeof bytes - 8; at >= 0; at -= at > 239000 || at % 70000 > 69000 ? 8 : 400)
        sink = blur(bytes)[0], fill(bytes + at, 8);
}

CASE(what_a_jump_skips_is_forgotten, "ok") {
    char before[8];
    for (volatile int round = 0; round < 4; round++) {
        if (!setjmp(place)) dive(2, round % 2);
        use_unchecked_stack();
        fill(alloca(600 + zero), 600);
        fill(before, sizeof before);
    }
}

APART static void fail_with_a_local(void) {
    char message[200];
    blur(message);
    longjmp(place, 1);
}

CASE(after_many_jumps, "use-after-free: the local 'score'") {
    for (volatile int round = 0; round < 3000; round++)
        if (!setjmp(place)) fail_with_a_local();
    fill(format_score(), 1);
}

static ucontext_t home, away;

static void give_up_midway(void) {
    char text[40];
    fill(text, sizeof text);
    swapcontext(&away, &home);
}

static void start_fiber(void (*body)(void), char *stack, size_t size) {
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    away.uc_link = &home;
    makecontext(&away, body, 0);
    swapcontext(&home, &away);
}

CASE(a_fiber_that_never_ends_leaves_no_red_zone, "ok") {
    static char stack[1 << 16];
    start_fiber(give_up_midway, stack, sizeof stack);
    memset(blur(stack) + sizeof stack - 2048, 0, 2048);
}

static void overflow_a_local(void) {
    char text[40];
    fill(text, 41);
}

CASE(past_a_local_of_a_fiber, "out-of-bounds: the local 'text'") {
    start_fiber(overflow_a_local, malloc(1 << 17), 1 << 17);
}

APART static size_t depth_below(const char *base, int calls) {
    char here;
    return calls ? depth_below(base, calls - 1) + zero : (size_t)(base - blur(&here));
}

CASE(locals_lie_in_order_in_their_threads_stack, "ok") {
    char base;
    pthread_attr_t attributes;
    void *low;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    assert((size_t)(blur(&base) - (char *)low) < size);
    size_t near = depth_below(&base, 1), far = depth_below(&base, 5000);
    assert(near < far && far < size);
}

static atomic_int never;

APART static int look(void) {
    int seen = never; // here
    __asm__ volatile("" : : "r"(&seen) : "memory");
    return seen; // here
}

CASE(a_spin_through_a_fake_frame, "livelock: ") {
    while (!look()) continue; // here
}

APART static void count(int *counter) {
    ++*counter;
}

CASE(a_count_in_a_fake_frame_is_no_spin, "ok") {
    int counter = 0;
    while (*(volatile int *)&counter < 20000 && !never) count(&counter);
}

APART static void drop_a_block(void) {
    void *volatile held = malloc(8); // here
    __asm__ volatile("" : : "r"(&held) : "memory");
}

CASE(a_dead_frame_holds_no_block, "leak: ") {
    drop_a_block();
    use_unchecked_stack();
    exit(0);
}

CASE(a_live_frame_holds_its_block, "ok") {
    void *volatile held = malloc(8);
    blur((void *)&held);
    exit(0);
}

CASE(a_goto_into_a_block_finds_its_locals_alive, "ok") {
    void *volatile again = &&inside;
    int passes = 0;
    goto inside;
    {
        char text[8];
    inside:
        fill(text, sizeof text);
    }
    if (++passes == 1) goto inside;
    if (passes == 2) goto *again;
}

// NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): it is for gcc.
__attribute__((optimize("O1"))) static void skip_a_declaration(void) {
    for (int pass = 0; pass < 2; pass++) {
        if (pass) goto report;
        char message[8];
    report:
        fill(message, sizeof message);
    }
}

CASE(a_goto_past_a_declaration_finds_the_local_alive, "ok") {
    skip_a_declaration();
}

CASE(a_goto_out_of_a_block_ends_its_locals, "use-after-free: the local 'text'") {
    {
        char text[8];
        blur(text);
        if (!zero) goto after;
        fill(text, sizeof text);
    }
after:
    fill(kept, 1);
}

CASE(poisoned_by_the_program, "use-after-free: poisoned") {
    char *pool = malloc(64);
    __asan_poison_memory_region(pool, 64);
    __asan_unpoison_memory_region(pool, 20);
    assert(__asan_region_is_poisoned(pool, 64) == pool + 20);
    fill(pool, 21);
}

CASE(poison_goes_with_its_block, "ok") {
    for (int i = 0; i < 3; i++) {
        char *pool = malloc(64);
        fill(pool, 64);
        __asan_poison_memory_region(pool, 64);
        free(pool);
    }
}

CASE(a_leak_may_be_excused, "ok") {
    void **first = malloc(8);
    *first = malloc(8);
    __lsan_ignore_object(first);
    __lsan_disable();
    blur(malloc(8));
    __lsan_enable();
    blur(NULL);
}
// NOLINTEND(clang-analyzer-*, bugprone-*)
