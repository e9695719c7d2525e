// thread_table.c: an array of rows by stack, with the vacant rows in a last-in, first-out list.
#include "subject/run/thread_table.h"

#include "subject/base/assert.h"
#include "subject/base/memory.h"

uint32_t rtk_live_threads;

typedef struct row {
    rtk_thread *thread; // Kept for the row's next thread.
    bool vacant;
    uint32_t next_vacant; // An index plus one.
    rtk_last_epoch last;
} row;

static struct {
    row *rows;
    uint32_t count, capacity, first_vacant;
    uint32_t *row_of_id;
    uint32_t started, id_capacity;
} table;

uint32_t rtk_thread_table_size(void) {
    return table.count;
}

bool rtk_thread_table_reuse(uint32_t *index, rtk_last_epoch *last) {
    if (!table.first_vacant) return false;
    *index = table.first_vacant - 1;
    *last = table.rows[*index].last;
    table.first_vacant = table.rows[*index].next_vacant;
    return true;
}

uint32_t rtk_thread_table_extend(void) {
    RTK_RESERVE(table.rows, table.capacity, table.count);
    table.rows[table.count].thread = rtk_take(sizeof(rtk_thread));
    return table.count++;
}

void rtk_thread_table_shuffle(uint64_t random) {
    enum { CANDIDATES = 6 };
    uint32_t link = table.first_vacant, previous = 0;
    for (uint64_t left = random % CANDIDATES;; left--) {
        if (!link) {
            if (table.count >= RTK_MAX_LIVE_THREADS) return;
            link = rtk_thread_table_extend() + 1;
            table.rows[link - 1].vacant = true;
            *(previous ? &table.rows[previous - 1].next_vacant : &table.first_vacant) = link;
        }
        if (!left) break;
        previous = link;
        link = table.rows[link - 1].next_vacant;
    }
    if (!previous) return;
    table.rows[previous - 1].next_vacant = table.rows[link - 1].next_vacant;
    table.rows[link - 1].next_vacant = table.first_vacant;
    table.first_vacant = link;
}

rtk_thread *rtk_thread_table_occupy(uint32_t index) {
    RTK_ASSERT(index < table.count);
    uint32_t id = table.started++;
    RTK_RESERVE(table.row_of_id, table.id_capacity, id);
    table.row_of_id[id] = index;
    table.rows[index].vacant = false;
    return table.rows[index].thread;
}

void rtk_thread_table_note_end(const rtk_thread *thread) {
    table.rows[thread->stack_index].last =
        (rtk_last_epoch){thread->detect.slot, thread->clock.epochs[thread->detect.slot]};
}

void rtk_thread_table_vacate(const rtk_thread *thread) {
    row *home = &table.rows[thread->stack_index];
    RTK_ASSERT(home->thread == thread && !thread->life.alive);
    home->vacant = true;
    home->next_vacant = table.first_vacant;
    table.first_vacant = thread->stack_index + 1;
}

rtk_thread *rtk_thread_in_row(uint64_t index) {
    bool taken = index < table.count && !table.rows[index].vacant;
    return taken ? table.rows[index].thread : NULL;
}

rtk_thread *rtk_thread_with_id(uint64_t id) {
    rtk_thread *thread = id < table.started ? rtk_thread_in_row(table.row_of_id[id]) : NULL;
    return thread && thread->id == id ? thread : NULL;
}

rtk_thread *rtk_thread_with_handle(pthread_t handle) {
    return rtk_thread_in_row(((uintptr_t)handle - RTK_STACKS) / RTK_STACK_SPAN);
}

const rtk_thread *const *rtk_threads_list(void) {
    const rtk_thread **list = rtk_take((table.count + 1) * sizeof(void *)), **end = list;
    for (uint32_t i = 0; i < table.count; i++)
        if (rtk_thread_in_row(i)) *end++ = rtk_thread_in_row(i);
    return list;
}

uint32_t rtk_threads_started(void) {
    return table.started;
}
