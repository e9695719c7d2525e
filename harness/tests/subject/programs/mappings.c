// The program's own mappings.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"

#define GB ((size_t)1 << 30)
enum { PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS, BOTH = PROT_READ | PROT_WRITE, PAGE = 1 << 16 };

static char *map(size_t size) {
    char *bytes = mmap(NULL, size, BOTH, PRIVATE, -1, 0);
    assert(bytes != MAP_FAILED);
    return bytes;
}

static void side_by_side(void *(*one)(void *), void *(*other)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, one, argument);
    other(argument);
    pthread_join(thread, NULL);
}

static void *grow_and_unmap(void *unused) {
    size_t size = PAGE;
    char *bytes = map(size);
    for (bytes[0] = 7; size < 1 << 20; size *= 4) {
        bytes = mremap(bytes, size, size * 4, MREMAP_MAYMOVE);
        assert(bytes[0] == 7 && bytes[size * 4 - 1]++ == 0);
    }
    munmap(bytes, size);
    return unused;
}

CASE(each_thread_grows_its_own_mapping, "ok") {
    side_by_side(grow_and_unmap, grow_and_unmap, NULL);
}

CASE(a_pointer_into_a_mapping_that_moved, "use-after-free") {
    volatile char *old = map(PAGE);
    mremap((void *)old, PAGE, 2 * PAGE, MREMAP_MAYMOVE);
    old[0] = 1; // here
}

CASE(a_pointer_into_a_hole_in_a_mapping, "use-after-free") {
    volatile char *bytes = map(3 * PAGE);
    syscall(SYS_munmap, bytes + PAGE, PAGE);
    bytes[0] = bytes[2 * PAGE] = 1;
    bytes[PAGE] = 1; // here
}

CASE(a_write_past_a_mapping, "crash") {
    volatile char *bytes = map(PAGE);
    map(PAGE);
    bytes[PAGE] = 1; // here
}

CASE(unmapped_pages_are_unmapped_to_every_call, "ok") {
    char *place = mmap(NULL, 16 * PAGE, PROT_NONE, PRIVATE, -1, 0);
    assert(mmap(place, PAGE, BOTH, PRIVATE | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED);
    assert(errno == EEXIST && munmap(place, 16 * PAGE) == 0);
    assert(mprotect(place, PAGE, BOTH) == -1 && errno == ENOMEM);
    assert(mremap(place, PAGE, 2 * PAGE, MREMAP_MAYMOVE) == MAP_FAILED && errno == EFAULT);
    assert(mmap(place, PAGE, BOTH, PRIVATE | MAP_FIXED_NOREPLACE, -1, 0) == place);
    assert(mremap(place, PAGE, 2 * PAGE, 0) == place);
    assert(mmap(place + 4 * PAGE, PAGE, BOTH, PRIVATE, -1, 0) == place + 4 * PAGE);
    place[PAGE] = place[4 * PAGE] = 1;
    assert(mremap(place, 2 * PAGE, PAGE, MREMAP_MAYMOVE) == place);
    assert(mmap(NULL, 0, BOTH, PRIVATE, -1, 0) == MAP_FAILED && errno == EINVAL);
    assert(mmap(NULL, -1, BOTH, PRIVATE, -1, 0) == MAP_FAILED && errno == ENOMEM);
    assert(munmap(place + 1, PAGE) == -1 && errno == EINVAL);
}

static atomic_int stage;

// Relaxed, so that only the kernel comes between one user of the page and the next.
static void *use_and_discard(void *page) {
    *(volatile char *)page = 1;
    madvise(page, PAGE, MADV_DONTNEED);
    *((volatile char *)page + PAGE) = 1;
    mmap((char *)page + PAGE, PAGE, BOTH, PRIVATE | MAP_FIXED, -1, 0);
    atomic_store_explicit(&stage, 1, memory_order_relaxed);
    return NULL;
}

static void *use_afterwards(void *page) {
    while (!atomic_load_explicit(&stage, memory_order_relaxed)) sched_yield();
    ((volatile char *)page)[0]++;
    ((volatile char *)page)[PAGE]++; // here
    return NULL;
}

CASE(discarded_pages_are_fresh_memory, "ok") {
    side_by_side(use_and_discard, use_afterwards, map(2 * PAGE));
}

static void *use_and_advise(void *page) {
    ((volatile char *)page)[PAGE] = 1;
    madvise(page, 2 * PAGE, MADV_DONTNEED);
    atomic_store_explicit(&stage, 1, memory_order_relaxed);
    return NULL;
}

CASE(shared_pages_outlast_a_discard, "data-race") {
    side_by_side(use_and_advise, use_afterwards,
                 mmap(NULL, 2 * PAGE, BOTH, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

static void *read_and_tell(void *page) {
    (void)*(volatile char *)page;
    atomic_store_explicit(&stage, 1, memory_order_relaxed);
    return NULL;
}

static void *unmap_when_told(void *page) {
    while (!atomic_load_explicit(&stage, memory_order_relaxed)) sched_yield();
    munmap(page, PAGE); // here
    return NULL;
}

CASE(an_unmap_races_with_a_read, "data-race") {
    side_by_side(read_and_tell, unmap_when_told, map(PAGE));
}

static char *reserve(size_t size) {
    char *arena = mmap(NULL, size, PROT_NONE, PRIVATE | MAP_NORESERVE, -1, 0);
    assert(arena != MAP_FAILED);
    return arena;
}

CASE(an_unmap_in_a_large_reservation_races_with_a_read, "data-race") {
    char *page = reserve(64 * GB) + 40 * GB;
    mprotect(page, PAGE, BOTH);
    side_by_side(read_and_tell, unmap_when_told, page);
}

static void *commit_and_release(void *unused) {
    char *arena = reserve(32 * GB);
    for (size_t at = 0; at < 32 * GB; at += 8 * GB) {
        assert(mprotect(arena + at, PAGE, BOTH) == 0);
        arena[at] = 1;
    }
    munmap(arena, 32 * GB);
    return unused;
}

CASE(each_thread_reserves_tens_of_gigabytes, "ok") {
    side_by_side(commit_and_release, commit_and_release, NULL);
}

static void *map_more_than_the_region(void *unused) {
    for (int i = 0; i < 6; i++) {
        char *bytes = reserve(GB);
        mprotect(bytes, PAGE, BOTH);
        assert(bytes[0]++ == 0);
        munmap(bytes, GB);
    }
    return unused;
}

CASE(addresses_serve_again_once_all_are_used, "ok") {
    side_by_side(map_more_than_the_region, map_more_than_the_region, NULL);
}

CASE(a_fixed_mapping_over_the_shadow, "inconclusive: retake itself uses") {
    mmap((void *)(100 * GB), PAGE, BOTH, PRIVATE | MAP_FIXED_NOREPLACE, -1, 0);
}

CASE(an_address_that_starts_no_page_is_refused_as_by_linux, "ok") {
    char *block = malloc(32);
    assert(munmap(block + 1, PAGE) == -1);
    free(block);
}

CASE(print_the_addresses_of_mappings, "ok") {
    char *first = map(PAGE), *taken = mmap(first, PAGE, BOTH, PRIVATE, -1, 0);
    printf("%p %p %p", taken, mremap(first, PAGE, 9 * PAGE, MREMAP_MAYMOVE), reserve(40 * GB));
    for (int i = 0; i < 5; i++) printf(" %p", reserve(GB));
}
