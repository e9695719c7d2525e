// scene.c: gathers a small core dump around the addresses that a finding mentions. It has the
// stacks of the threads, and the way back from each address: the words that point at its block,
// then those that point at their blocks. The host gives those words types, starting from variables.
//
// It only reads, and its bounds depend on the run alone, so a replay sends the same.
#include "subject/run/scene.h"

#include <string.h>

#include "subject/base/format.h"
#include "subject/run/callers.h"
#include "subject/run/fake_stack.h"
#include "subject/run/heap.h"
#include "subject/run/modules.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"

enum {
    MOST_TARGETS = 32,
    MOST_STEPS_BACK = 3,
    MOST_HOLDERS = 64,   // In each step back.
    LARGEST_ITEM = 4096, // Of a pool. A pointer further back than that is to another item.
    LARGEST_COOKIE = 16, // What new[] puts before its elements.
    TABLE_REACH = 1024,  // How far before an address its object's virtual table is looked for.
    LOWEST_POINTER = 1 << 16,
    MOST_BYSTANDERS = 8, // Threads that neither run nor own a mentioned address.
    MOST_STACK_WORDS = 8192,
    LARGEST_SEARCHED_BLOCK = 4 << 20,
    MOST_SEARCHED_AT_ONCE = 64 << 20,
    // For a whole run, which may have hundreds of races.
    MOST_SEARCHED = 1 << 30,
    MOST_WORDS = 1 << 21,
};

// An address that the host will have to find a type for.
typedef struct target {
    uintptr_t address, block; // The second is 0 outside the heap.
} target;

typedef struct gathering {
    const rtk_thread *self;
    rtk_registers registers;
    target targets[MOST_TARGETS];
    uint32_t target_count;
    uint32_t first_sought, sought_end; // The targets whose holders are being looked for.
    uint32_t room;                     // For words, in the present stack or step back.
    rtk_words_record pending;
    uint32_t pending_count;
    rtk_origin_record origin;
} gathering;

typedef struct origin {
    rtk_name name;
    rtk_moment started;
    uintptr_t start;
} origin;

static struct {
    gathering *gathering; // Not a global, whose words the leak check would take for pointers.
    origin *origins;
    uint32_t origin_count, origin_capacity;
    rtk_registers *parked; // By the index of a thread's stack.
    uint32_t parked_capacity;
    uint64_t searched, words;
} scene;

static bool is_wanted(void) {
    return rtk_run.detailed && !rtk_run.scripted;
}

void rtk_scene_mention(rtk_mention kind, uintptr_t address, const char *words, char *out,
                       size_t size) {
    if (is_wanted())
        rtk_format(out, size, RTK_MENTION_OPEN "%s%lx;%s" RTK_MENTION_CLOSE,
                   (char[]){(char)kind, '\0'}, address, words);
    else
        rtk_format(out, size, "%s", words);
}

void rtk_scene_note_thread(const rtk_thread *thread) {
    if (!is_wanted() || !thread->id) return;
    RTK_RESERVE(scene.origins, scene.origin_capacity, scene.origin_count);
    scene.origins[scene.origin_count++] =
        (origin){thread->name, thread->started, (uintptr_t)thread->life.start};
}

// They hold for as long as the calling function hasn't returned.
static inline __attribute__((always_inline)) void read_registers(rtk_registers *out) {
#if defined(__x86_64__)
    __asm__ volatile("mov %%rbx, 3*8(%0); mov %%rbp, 6*8(%0); mov %%rsp, 7*8(%0)\n"
                     "mov %%r12, 12*8(%0); mov %%r13, 13*8(%0); mov %%r14, 14*8(%0)\n"
                     "mov %%r15, 15*8(%0); lea 1f(%%rip), %%rax; mov %%rax, 17*8(%0)\n1:"
                     :
                     : "D"(out)
                     : "rax", "memory");
#else
    __asm__ volatile("stp x19, x20, [%0, 19*8]; stp x21, x22, [%0, 21*8]\n"
                     "stp x23, x24, [%0, 23*8]; stp x25, x26, [%0, 25*8]\n"
                     "stp x27, x28, [%0, 27*8]; stp x29, x30, [%0, 29*8]\n"
                     "mov x9, sp; adr x10, 1f; stp x9, x10, [%0, 31*8]\n1:"
                     :
                     : "r"(out)
                     : "x9", "x10", "memory");
#endif
}

void rtk_scene_park(rtk_thread *self, rtk_thread *next,
                    void (*pass)(rtk_thread *self, rtk_thread *next)) {
    RTK_RESERVE(scene.parked, scene.parked_capacity, self->stack_index);
    read_registers(&scene.parked[self->stack_index]);
    pass(self, next);
    __asm__ volatile("" ::: "memory"); // A tail call would give up the frame.
}

const rtk_registers *rtk_scene_parked(const rtk_thread *thread) {
    // One that has no stack pointer has yet to run, and the registers are an earlier thread's.
    bool is_parked = thread->state != RTK_THREAD_ENDED && thread->stack_pointer &&
                     thread->stack_index < scene.parked_capacity;
    return is_parked ? &scene.parked[thread->stack_index] : NULL;
}

static void flush_words(gathering *it) {
    if (it->pending_count)
        rtk_run_send(RTK_RECORD_WORDS, &it->pending, it->pending_count * sizeof(rtk_word));
    it->pending_count = 0;
}

static void add_word(gathering *it, uintptr_t address, uintptr_t value) {
    it->pending.words[it->pending_count++] = (rtk_word){address, value};
    scene.words++;
    it->room--;
    if (it->pending_count == RTK_WORDS_IN_A_RECORD) flush_words(it);
}

static uintptr_t aligned_up(uintptr_t address) {
    return (address + sizeof address - 1) & -sizeof address;
}

static void add_pointers(uintptr_t low, uintptr_t high, void *context) {
    gathering *it = context;
    for (uintptr_t at = aligned_up(low); at + sizeof at <= high && it->room; at += sizeof at) {
        uintptr_t value = *(const uintptr_t *)at;
        if (value >= LOWEST_POINTER && value == rtk_untagged(value)) add_word(it, at, value);
    }
}

static void send_block(gathering *it, const rtk_heap_block *block, uintptr_t address) {
    rtk_block_record record = {block->address, block->size, block->family == RTK_FAMILY_NEW,
                               .is_array = block->family == RTK_FAMILY_NEW_ARRAY};
    rtk_site_record *made = &it->origin.started;
    rtk_moment_describe(&block->made_at, made);
    for (uint32_t i = 0; i < made->caller_count && i < RTK_MAKERS; i++)
        record.makers[i] = made->callers[i];
    rtk_run_send(RTK_RECORD_BLOCK, &record, sizeof record);
    if (block->freed) return;

    uintptr_t end = block->address + block->size, near = address - TABLE_REACH;
    uint32_t room = it->room;
    it->room = TABLE_REACH;
    if (near > block->address) add_pointers(block->address, block->address + sizeof end, it);
    add_pointers(near > block->address ? near : block->address,
                 address + sizeof end < end ? address + sizeof end : end, it);
    it->room = room;
}

static void add_target(gathering *it, uintptr_t address) {
    for (uint32_t i = 0; i < it->target_count; i++)
        if (it->targets[i].address == address) return;
    if (it->target_count == MOST_TARGETS) return;
    const rtk_heap_block *block = rtk_heap_block_before(address);
    if (block && address - block->address > block->size) return;
    it->targets[it->target_count++] = (target){address, block ? block->address : 0};
    if (block) send_block(it, block, address);
}

static void add_mentioned(gathering *it, const char *text) {
    while ((text = strchr(text, RTK_MENTION_OPEN[0])) != NULL && *++text) {
        uintptr_t address = 0;
        for (const char *at = text + 1; *at && *at != ';'; at++)
            address = address * 16 + (uintptr_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
        if (address) add_target(it, address);
    }
}

static bool is_sought(const gathering *it, uintptr_t value) {
    for (uint32_t i = it->first_sought; i < it->sought_end; i++) {
        const target *at = &it->targets[i];
        bool is_inside = value <= at->address && value >= at->block;
        if (is_inside &&
            (at->address - value < LARGEST_ITEM || value - at->block <= LARGEST_COOKIE))
            return true;
    }
    return false;
}

static void add_holders(gathering *it, uintptr_t low, uintptr_t high) {
    for (uintptr_t at = aligned_up(low); at + sizeof at <= high && it->room; at += sizeof at) {
        uintptr_t value = *(const uintptr_t *)at;
        if (value < LOWEST_POINTER || !is_sought(it, value)) continue;
        add_word(it, at, value);
        if (rtk_heap_owns(at)) add_target(it, at);
    }
    scene.searched += high - low;
    rtk_run_pulse(0);
}

extern const char __data_start[], _end[];

static void step_back(gathering *it) {
    uint64_t limit = scene.searched + MOST_SEARCHED_AT_ONCE;
    size_t globals = (size_t)(_end - __data_start), most = MOST_SEARCHED_AT_ONCE / 2;
    it->room = MOST_HOLDERS;
    add_holders(it, (uintptr_t)__data_start,
                (uintptr_t)__data_start + (globals < most ? globals : most));
    uint32_t count;
    const rtk_heap_block *blocks = rtk_heap_blocks(&count);
    for (uint32_t i = 0; i < count && it->room && scene.searched < limit; i++) {
        const rtk_heap_block *block = &blocks[i];
        scene.searched += sizeof *block;
        if (block->layer == RTK_LAYER_RETAKE && !block->freed &&
            block->size <= LARGEST_SEARCHED_BLOCK)
            add_holders(it, block->address, block->address + block->size);
    }
}

static void add_way_back(void *context) {
    gathering *it = context;
    for (int i = 0; i < MOST_STEPS_BACK && scene.searched < MOST_SEARCHED; i++) {
        it->first_sought = it->sought_end;
        it->sought_end = it->target_count;
        if (it->first_sought < it->sought_end) step_back(it);
    }
}

static void add_stack(gathering *it, const rtk_thread *thread, const rtk_registers *registers) {
    uintptr_t low = registers->values[RTK_STACK_REGISTER];
    if (low - thread->locals_low >= thread->locals_size || scene.words > MOST_WORDS) return;
    rtk_run_send(RTK_RECORD_REGISTERS, registers, sizeof *registers);
    it->room = MOST_STACK_WORDS;
    rtk_fake_stack_each_in_use(thread, low, thread->locals_low + thread->locals_size, add_pointers,
                               it);
}

static bool owns_a_target(const gathering *it, const rtk_thread *thread) {
    for (uint32_t i = 0; i < it->target_count; i++)
        if (it->targets[i].address - thread->locals_low < thread->locals_size) return true;
    return false;
}

static void add_stacks(void *context) {
    gathering *it = context;
    if (it->self) add_stack(it, it->self, &it->registers);
    for (uint32_t row = 0, others = 0; row < rtk_thread_table_size(); row++) {
        const rtk_thread *thread = rtk_thread_in_row(row);
        const rtk_registers *parked =
            thread && thread != it->self ? rtk_scene_parked(thread) : NULL;
        if (!parked) continue;
        if (owns_a_target(it, thread) || others++ < MOST_BYSTANDERS) add_stack(it, thread, parked);
    }
}

// A site has only the innermost calls, which may not reach the thread's own function.
static void list_outermost(rtk_name name, rtk_site_record *out) {
    out->caller_count = 0;
    for (uint32_t row = 0; row < rtk_thread_table_size(); row++) {
        const rtk_thread *thread = rtk_thread_in_row(row);
        if (!thread || thread->name != name || thread->fiber.has_switched ||
            thread->call_depth >= RTK_CALL_RING)
            continue;
        uint32_t depth =
            thread->call_depth < RTK_MAX_CALLERS ? thread->call_depth : RTK_MAX_CALLERS;
        for (; depth > 0; depth--)
            out->callers[out->caller_count++] = rtk_call_at(thread, depth)->caller;
    }
}

static void send_origin(gathering *it, const char *name) {
    for (uint32_t i = scene.origin_count; i-- > 0;) {
        const origin *from = &scene.origins[i];
        if (strcmp(rtk_name_text(from->name), name) != 0) continue;
        it->origin = (rtk_origin_record){.start = from->start};
        rtk_moment_describe(&from->started, &it->origin.started);
        rtk_format(it->origin.outermost.thread, RTK_MAX_NAME, "%s", name);
        list_outermost(from->name, &it->origin.outermost);
        return rtk_run_send(RTK_RECORD_ORIGIN, &it->origin, sizeof it->origin);
    }
}

static void send_origins(gathering *it, const rtk_finding_record *finding) {
    for (uint32_t i = 0; i < finding->site_count; i++) {
        uint32_t first = 0;
        while (strcmp(finding->sites[first].thread, finding->sites[i].thread) != 0) first++;
        if (first == i) send_origin(it, finding->sites[i].thread);
    }
}

void rtk_scene_send(const rtk_finding_record *finding) {
    if (!is_wanted()) return;
    if (!scene.gathering) scene.gathering = rtk_take(sizeof *scene.gathering);
    gathering *it = scene.gathering;
    it->self = rtk_self;
    it->target_count = it->sought_end = 0;
    rtk_modules_send();
    send_origins(it, finding);
    add_mentioned(it, finding->message);
    for (uint32_t i = 0; i < finding->site_count; i++) add_mentioned(it, finding->sites[i].note);
    if (!it->target_count) return;

    read_registers(&it->registers);
    // The program may have protected a part of its memory, such as the guard of a fiber's stack.
    rtk_callers_try(add_stacks, it);
    rtk_callers_try(add_way_back, it);
    flush_words(it);
    __asm__ volatile("" ::: "memory"); // A tail call would give up the frame.
}
