// The hooks of newer compilers, and the sanitizers' public interface.
#define _FORTIFY_SOURCE 3
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "../programs/cases.h"

uint32_t __sanitizer_unaligned_load32(const void *address);
void __sanitizer_unaligned_store64(void *address, uint64_t value);
void __tsan_external_read(void *object, void *caller, void *tag);
void __tsan_external_write(void *object, void *caller, void *tag);
int __sanitizer_get_ownership(const volatile void *address);
const void *__sanitizer_get_allocated_begin(const void *address);
size_t __sanitizer_get_allocated_size(const volatile void *address);
size_t __sanitizer_get_current_allocated_bytes(void);
void __sanitizer_symbolize_pc(void *pc, const char *format, char *out, size_t size);
void __sanitizer_print_stack_trace(void);
void AnnotateRWLockAcquired(const char *file, int line, void *lock, long is_writer);
void AnnotateRWLockReleased(const char *file, int line, void *lock, long is_writer);

char bytes[32];
struct level {
    int tiles[64];
} level, saved;
long data;

static void *as_other(void *run) {
    ((void (*)(int))run)(1);
    return NULL;
}

static void twice(void (*run)(int)) {
    pthread_t other;
    pthread_create(&other, NULL, as_other, (void *)run);
    run(0);
    pthread_join(other, NULL);
}

static void copy_or_clear(int i) {
    if (i)
        saved = level; // here
    else
        level = (struct level){0};
}

CASE(a_struct_is_copied_while_it_is_cleared, "data-race") {
    twice(copy_or_clear);
}

static void print(int i) {
    snprintf(bytes, sizeof bytes, "%d", i); // here
}

CASE(a_fortified_call_races, "data-race") {
    twice(print);
}

static void overlap(int i) {
    if (i)
        __sanitizer_unaligned_store64(bytes + 3, 1); // here
    else
        data = __sanitizer_unaligned_load32(bytes + 10);
}

CASE(unaligned_accesses_overlap, "data-race") {
    twice(overlap);
}

static void abut(int i) {
    if (i)
        __sanitizer_unaligned_store64(bytes + 3, UINT64_MAX);
    else
        data = __sanitizer_unaligned_load32(bytes + 11);
}

CASE(unaligned_accesses_abut, "ok") {
    twice(abut);
    assert(__sanitizer_unaligned_load32(bytes + 9) == 0xffff);
}

static void read_object(int i) {
    (void)i;
    __tsan_external_read(bytes, NULL, NULL);
}

static void use_object(int i) {
    (i ? __tsan_external_write : __tsan_external_read)(bytes, NULL, NULL); // here
}

CASE(external_reads_share, "ok") {
    twice(read_object);
}

CASE(an_external_write_races, "data-race") {
    twice(use_object);
}

CASE(the_allocator_knows_its_blocks, "ok") {
    size_t before = __sanitizer_get_current_allocated_bytes();
    char *volatile block = malloc(100);
    assert(__sanitizer_get_current_allocated_bytes() == before + 100);
    assert(__sanitizer_get_ownership(block) && !__sanitizer_get_ownership(block + 1));
    assert(__sanitizer_get_allocated_begin(block + 99) == block);
    assert(!__sanitizer_get_allocated_begin(block + 100) && !__sanitizer_get_ownership(bytes));
    assert(__sanitizer_get_allocated_size(block) == 100);
    free(block);
    assert(!__sanitizer_get_ownership(block));
}

CASE(code_is_put_into_words, "ok") {
    char text[512];
    __sanitizer_symbolize_pc((void *)qsort, "%f in %m", text, sizeof text);
    assert(strstr(text, "qsort in /") == text && text[strlen(text) + 1] == '\0');
    __sanitizer_symbolize_pc((void *)qsort, "%f in %m", text, 5);
    assert(strcmp(text, "qso") == 0);
    __sanitizer_print_stack_trace();
}

// The lock itself orders nothing, so only its annotations can.
static void count_under_annotations(long is_writer) {
    static atomic_int lock;
    while (atomic_exchange_explicit(&lock, 1, memory_order_relaxed)) continue;
    AnnotateRWLockAcquired(__FILE__, __LINE__, &lock, is_writer);
    data++; // here
    AnnotateRWLockReleased(__FILE__, __LINE__, &lock, is_writer);
    atomic_store_explicit(&lock, 0, memory_order_relaxed);
}

static void count_as_either(int i) {
    count_under_annotations(i);
}

static void count_as_reader(int i) {
    (void)i;
    count_under_annotations(0);
}

CASE(an_annotated_writer_is_ordered_with_a_reader, "ok") {
    twice(count_as_either);
}

CASE(annotated_readers_are_not_ordered, "data-race") {
    twice(count_as_reader);
}

// Laid out and locked as libstdc++'s atomic<shared_ptr> is.
struct {
    long value;
    atomic_ulong word;
} guarded;

static void lock_word(void) {
    for (unsigned long open = 0; !atomic_compare_exchange_strong(&guarded.word, &open, 1);)
        open = 0;
}

static void write_and_subtract(int i) {
    (void)i;
    lock_word();
    guarded.value = 0; // here
    atomic_fetch_sub_explicit(&guarded.word, 1, memory_order_relaxed);
}

CASE(a_word_lock_is_unlocked_relaxed, "data-race") {
    twice(write_and_subtract);
}

static void read_and_subtract(int i) {
    lock_word();
    if (i)
        guarded.value = 2; // here
    else
        data = guarded.value;
    if (i)
        atomic_store(&guarded.word, 0);
    else
        atomic_fetch_sub_explicit(&guarded.word, 1, memory_order_relaxed);
}

CASE(only_a_reader_unlocks_relaxed, "data-race") {
    guarded.value = 1;
    twice(read_and_subtract);
}

static _Thread_local char scratch[16384];

static void fill_scratch(int i) {
    (void)i;
    for (int at = 0; at < (int)sizeof scratch; at += 500) {
        assert(++scratch[at] == 1);
        sched_yield();
    }
}

CASE(thread_local_data_spans_pages, "ok") {
    twice(fill_scratch);
}
