// objects.c: the table of named objects.
//
// An object's size is not known. So a pointer into one, as to a second base class or a member, is
// taken to belong to the nearest object before it in the same heap block or array.
#include "subject/run/objects.h"

#include "subject/base/address_set.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/run/captions.h"
#include "subject/run/globals.h"
#include "subject/run/heap.h"
#include "subject/run/run.h"
#include "subject/run/scene.h"
#include "subject/run/user_fibers.h"

// When a pointer lies inside a block, the nearest MADE object before it owns it, and only failing
// that the nearest LABELLED one: a label on a member must not own the members after it. An
// ANONYMOUS object owns only its own address.
typedef enum sort { MADE, LABELLED, ANONYMOUS, SORT_COUNT } sort;

static struct {
    rtk_object *items;
    uint32_t count, capacity;
    rtk_map by_address;
    // The addresses of objects that don't start a heap block. The others are found through their
    // block.
    rtk_address_set inner[SORT_COUNT];
} objects;

static sort sort_of(uint32_t index) {
    const rtk_object *object = rtk_object_get(index);
    if (object->kind) return MADE;
    return object->is_anonymous ? ANONYMOUS : LABELLED;
}

static uint32_t add(const void *address, rtk_object object) {
    uint32_t index = ++objects.count;
    *rtk_object_get(index) = object;
    rtk_object_alias(address, index);
    return index;
}

uint32_t rtk_object_add(const void *address, rtk_name name, rtk_name kind) {
    return add(address, (rtk_object){.name = name, .kind = kind});
}

uint32_t rtk_object_add_anonymous(const void *address, rtk_name name) {
    return add(address, (rtk_object){.name = name, .is_anonymous = true});
}

static bool is_inner(uintptr_t address) {
    const rtk_heap_block *block = rtk_heap_block_before(address);
    return block ? block->address != address : address == rtk_untagged(address);
}

void rtk_object_alias(const void *pointer, uint32_t index) {
    uintptr_t address = (uintptr_t)pointer;
    if (!address) return;
    uint64_t *entry = rtk_map_at(&objects.by_address, address);
    uint32_t old = (uint32_t)*entry;
    *entry = index;
    if (!is_inner(address)) return;
    if (old) rtk_address_set_remove(&objects.inner[sort_of(old)], address);
    if (index) rtk_address_set_add(&objects.inner[sort_of(index)], address);
}

uint32_t rtk_object_count(void) {
    return objects.count;
}

rtk_object *rtk_object_get(uint32_t index) {
    RTK_RESERVE(objects.items, objects.capacity, index);
    return &objects.items[index];
}

uint32_t rtk_object_at(const void *address) {
    return address ? (uint32_t)rtk_map_get(&objects.by_address, (uintptr_t)address) : 0;
}

static uint32_t nearest_in_block(const rtk_heap_block *block, uintptr_t address) {
    uint32_t first = rtk_object_at((const void *)block->address);
    for (sort wanted = MADE; wanted < ANONYMOUS; wanted++) {
        uintptr_t nearest = rtk_address_set_before(&objects.inner[wanted], address);
        if (nearest > block->address) return rtk_object_at((const void *)nearest);
        if (first && sort_of(first) == wanted) return first;
    }
    return 0;
}

// 0 unless an object was made there.
static rtk_name kind_at(uintptr_t address) {
    return rtk_object_get(rtk_object_at((const void *)address))->kind;
}

// The start of the executable, the end of its initialized data, and its end.
extern const char __ehdr_start[], _edata[], _end[];

static bool is_on_stack_or_global(uintptr_t address) {
    return address - RTK_STACKS < RTK_STACKS_SIZE ||
           (address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_end);
}

// Whether both are the same pointer into the executable, as those to a virtual table are.
static bool have_same_table(uintptr_t a, uintptr_t b) {
    if ((a | b) % sizeof a || !is_on_stack_or_global(a) || !is_on_stack_or_global(b)) return false;
    uintptr_t table = *(const uintptr_t *)a;
    return table == *(const uintptr_t *)b && table >= (uintptr_t)__ehdr_start &&
           table < (uintptr_t)_edata;
}

// Outside the heap, nothing says where an array ends, and the next variable is no part of it. So it
// takes evidence that `element` and its neighbour `stride` bytes away are in one array: a third in
// line with them, or the same virtual table at `offset` in both.
static bool is_in_array(uintptr_t element, intptr_t stride, uintptr_t offset) {
    enum { LARGEST_TWIN = 64 << 10 }; // Further apart, they may be on different stacks.
    uintptr_t neighbour = element + (uintptr_t)stride,
              size = (uintptr_t)(stride < 0 ? -stride : stride);
    rtk_name kind = kind_at(element);
    if (offset >= size || kind_at(neighbour) != kind) return false;
    return kind_at(neighbour + (uintptr_t)stride) == kind ||
           kind_at(element - (uintptr_t)stride) == kind ||
           (size <= LARGEST_TWIN && have_same_table(element + offset, neighbour + offset));
}

static uint32_t nearest_in_array(uintptr_t address) {
    enum { LOWEST_POINTER = 1 << 16 }; // Below that, a program is naming its own handles.
    const rtk_address_set *made = &objects.inner[MADE];
    uintptr_t element =
        address == rtk_untagged(address) ? rtk_address_set_before(made, address) : 0;
    uint32_t index = rtk_object_at((const void *)element);
    if (element < LOWEST_POINTER || rtk_heap_owns(element)) return 0;
    // Another function's variables may have taken the place of a local that is gone.
    if (element - RTK_STACKS < RTK_STACKS_SIZE && rtk_object_get(index)->freed_at.thread) return 0;

    uintptr_t neighbours[] = {rtk_address_set_before(made, element),
                              rtk_address_set_after(made, element)};
    for (size_t i = 0; i < 2; i++)
        if (neighbours[i] &&
            is_in_array(element, (intptr_t)(neighbours[i] - element), address - element))
            return index;
    return 0;
}

uint32_t rtk_object_owning(uintptr_t address) {
    uint32_t index = rtk_object_at((const void *)address);
    if (index || !objects.count) return index;
    const rtk_heap_block *block = rtk_heap_block_before(address);
    return block ? nearest_in_block(block, address) : nearest_in_array(address);
}

uint32_t rtk_object_around(uintptr_t address) {
    uint32_t index = rtk_object_owning(address);
    const rtk_heap_block *block = index ? NULL : rtk_heap_block_before(address);
    return block ? rtk_object_at((const void *)block->address) : index;
}

void rtk_object_forget(uintptr_t address) {
    if (rtk_object_at((const void *)address)) rtk_object_alias((const void *)address, 0);
}

void rtk_object_forget_block(uintptr_t address, size_t size) {
    if (!objects.count) return;
    rtk_object_forget(address);
    for (const rtk_address_set *set = objects.inner; set < objects.inner + SORT_COUNT; set++)
        for (uintptr_t at; (at = rtk_address_set_before(set, address + size)) > address;)
            rtk_object_forget(at);
}

void rtk_object_describe_plainly(uintptr_t address, char *out, size_t size) {
    rtk_name name = rtk_object_get(rtk_object_around(address))->name;
    const rtk_heap_block *block = rtk_heap_block_before(address);
    const rtk_user_fiber *fiber = rtk_user_fiber_at(address);
    if (name)
        rtk_format(out, size, "'%s'", rtk_name_text(name));
    else if (fiber && !fiber->owner)
        rtk_format(out, size, "a variable on a fiber's stack");
    else if (rtk_caption_at(address))
        rtk_format(out, size, "%s", rtk_caption_at(address));
    else if (block)
        rtk_format(out, size, "a heap block of %lu bytes", block->size);
    else if (address - RTK_STACKS < RTK_STACKS_SIZE)
        rtk_format(out, size, "a variable on a thread's stack");
    else
        rtk_global_describe(address, out, size);
}

static void mention(rtk_mention kind, uintptr_t address, uintptr_t touched, char *out,
                    size_t size) {
    if (rtk_object_get(rtk_object_around(address))->name || rtk_caption_at(address))
        return rtk_object_describe_plainly(address, out, size);
    char words[64];
    rtk_object_describe_plainly(address, words, sizeof words);
    rtk_scene_mention(kind, touched, words, out, size);
}

void rtk_object_describe(uintptr_t address, char *out, size_t size) {
    mention(RTK_MENTION_WHOLE, address, address, out, size);
}

void rtk_object_describe_part(uintptr_t address, uintptr_t touched, char *out, size_t size) {
    mention(RTK_MENTION_PART, address, touched, out, size);
}
