// forest.c: a node for each of the set-up's blocks. A subtree's nodes have consecutive numbers,
// which tells at once whether one block lies below another.
#include "subject/detect/ownership/forest.h"

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/run/inner_blocks.h"

enum {
    PAGE = 4096,
    MOST_NODES = 1 << 23,
    MOST_CHANGED = 4096, // A run that frees more takes about as long as a full check anyway.
    MOST_CUTS = 64,
};

// What a node is in one check.
typedef struct standing {
    uint32_t check; // The rest is out of date unless this is the present one.
    bool is_changed, is_cut, is_counted, is_reached;
    struct written *written; // In the piece that it heads.
} standing;

// Links are indices plus one.
typedef struct node {
    uintptr_t slot, word; // The pointer to it, in its parent.
    uint32_t parent, root;
    uint32_t number, size; // The second counts the nodes of its subtree.
    uint32_t next_in_page; // Of the nodes whose slots share a page.
    bool is_member, leads_to_program;
    standing now;
} node;

typedef struct written {
    uintptr_t start, end;
    struct written *next;
} written;

// In rtk_memory_kept, since it outlives the run that has grown it.
typedef struct forest {
    bool is_grown;
    uint32_t check, full_checks;
    uint32_t member_count, needed_roots;
    // The program's blocks that are no members, since the growing run had freed them.
    uint32_t loose[MOST_CHANGED], loose_count;
    // Pages that it had written, whose pointers may not be those of the snapshot.
    uintptr_t *doubtful;
    uint32_t doubtful_count;
    uint32_t *members; // In the order of the check, so parents come first.
    uint32_t *by_page;
    node *nodes;
    bool *was_programs; // By row, at the snapshot.
} forest;

static forest *kept;
static rtk_written_pages *each_written;
static uint32_t setup_blocks;
static size_t setup_pages;

static struct {
    uint32_t *changed, changed_count, changed_capacity; // The set-up's rows, as they change.
    const rtk_heap_block *blocks;
    uint32_t count, missing;
    bool *is_reached; // For the later blocks.
    uint32_t cuts[MOST_CUTS], cut_count;
} run;

static void note_change(uint32_t index) {
    if (index >= setup_blocks || run.changed_count > MOST_CHANGED) return;
    RTK_RESERVE(run.changed, run.changed_capacity, run.changed_count);
    run.changed[run.changed_count++] = index;
}

static size_t page_of(uintptr_t address) {
    return (address - RTK_HEAP) / PAGE;
}

void rtk_forest_open(rtk_written_pages *each) {
    const rtk_heap_block *blocks = rtk_heap_blocks(&setup_blocks);
    if (!setup_blocks || setup_blocks > MOST_NODES || rtk_has_inner_blocks) return;
    setup_pages = page_of(blocks[setup_blocks - 1].address + blocks[setup_blocks - 1].size) + 1;
    each_written = each;
    kept = rtk_memory_kept(sizeof *kept);
    kept->nodes = rtk_memory_kept(setup_blocks * sizeof *kept->nodes);
    kept->members = rtk_memory_kept(setup_blocks * sizeof *kept->members);
    kept->by_page = rtk_memory_kept(setup_pages * sizeof *kept->by_page);
    kept->doubtful = rtk_memory_kept(setup_pages * sizeof *kept->doubtful);
    kept->was_programs = rtk_memory_kept(setup_blocks);
    for (uint32_t i = 0; i < setup_blocks; i++)
        kept->was_programs[i] = blocks[i].by_program && !blocks[i].freed;
    rtk_heap_on_change = note_change;
}

static standing *standing_of(uint32_t index) {
    standing *it = &kept->nodes[index].now;
    if (it->check != kept->check) *it = (standing){.check = kept->check};
    return it;
}

static bool is_intact(uint32_t index) {
    return index < setup_blocks && kept->nodes[index].is_member && !standing_of(index)->is_changed;
}

static bool begin(void) {
    if (!kept || rtk_has_inner_blocks || run.changed_count > MOST_CHANGED) return false;
    run.blocks = rtk_heap_blocks(&run.count);
    kept->check++;
    for (uint32_t i = 0; i < run.changed_count; i++) standing_of(run.changed[i])->is_changed = true;
    return true;
}

static bool is_in_setup(uintptr_t page) {
    return rtk_heap_owns(page) && page_of(page) < setup_pages;
}

static bool is_programs(uint32_t index) {
    return run.blocks[index].by_program && !run.blocks[index].freed;
}

// Cuts off each node whose pointer lay in the page, and is gone.
static void cut_in_page(uintptr_t page) {
    if (!is_in_setup(page)) return;
    for (uint32_t link = kept->by_page[page_of(page)]; link;) {
        uint32_t index = link - 1;
        const node *it = &kept->nodes[index];
        link = it->next_in_page;
        if (*(const uintptr_t *)it->slot == it->word && is_intact(it->parent - 1)) continue;
        if (!is_intact(index) || standing_of(index)->is_cut) continue;
        standing_of(index)->is_cut = true;
        run.missing += it->leads_to_program;
        if (run.cut_count < MOST_CUTS) run.cuts[run.cut_count] = index;
        run.cut_count++;
    }
}

static uint32_t head_of_piece(uint32_t index) {
    uint32_t head = kept->nodes[index].root, number = kept->nodes[index].number;
    for (uint32_t i = 0; i < run.cut_count; i++) {
        const node *cut = &kept->nodes[run.cuts[i]];
        if (number - cut->number < cut->size && cut->number > kept->nodes[head].number)
            head = run.cuts[i];
    }
    return head;
}

// Gives each piece its part of the page.
static void share_out(uintptr_t page) {
    if (!is_in_setup(page)) return;
    const rtk_heap_block *first = rtk_heap_own_block_before(page);
    for (uint32_t i = first ? (uint32_t)(first - run.blocks) : 0;
         i < setup_blocks && run.blocks[i].address < page + PAGE; i++) {
        uintptr_t start = run.blocks[i].address, end = start + run.blocks[i].size;
        if (end <= page || !is_intact(i)) continue;
        standing *head = standing_of(head_of_piece(i));
        written *part = rtk_take(sizeof *part);
        *part = (written){start > page ? start : page, end < page + PAGE ? end : page + PAGE,
                          head->written};
        head->written = part;
    }
}

// For one of the set-up's rows that isn't intact.
static void count_loose(uint32_t index) {
    const node *it = &kept->nodes[index];
    if (standing_of(index)->is_counted) return;
    standing_of(index)->is_counted = true;
    run.missing += is_programs(index);
    if (!it->is_member) return;
    run.missing -= !it->parent && it->leads_to_program;
    // A row keeps its address. Its size may have changed, but it ends before the next begins.
    uintptr_t end =
        index + 1 < setup_blocks ? run.blocks[index + 1].address : RTK_HEAP + setup_pages * PAGE;
    for (uintptr_t page = run.blocks[index].address & -PAGE; it->size > 1 && page < end;
         page += PAGE)
        cut_in_page(page);
}

bool rtk_forest_begin_check(uint32_t *missing) {
    if (!kept || !kept->is_grown || !begin()) return false;
    run.missing = kept->needed_roots;
    run.cut_count = 0;
    for (uint32_t i = 0; i < run.changed_count; i++) count_loose(run.changed[i]);
    for (uint32_t i = 0; i < kept->loose_count; i++) count_loose(kept->loose[i]);
    for (uint32_t i = setup_blocks; i < run.count; i++) run.missing += is_programs(i);
    for (uint32_t i = 0; i < kept->doubtful_count; i++) cut_in_page(kept->doubtful[i]);
    if (!each_written(cut_in_page) || run.cut_count > MOST_CUTS) return false;
    if (run.missing && !each_written(share_out)) return false;
    run.is_reached = rtk_take(run.count - setup_blocks + 1);
    *missing = run.missing;
    return true;
}

bool rtk_forest_reach(uint32_t index, void (*read)(uintptr_t start, uintptr_t end)) {
    bool *is_reached = index < setup_blocks ? &standing_of(index)->is_reached
                                            : &run.is_reached[index - setup_blocks];
    if (*is_reached) return false;
    *is_reached = true;
    if (!is_intact(index)) {
        read(run.blocks[index].address, run.blocks[index].address + run.blocks[index].size);
        return is_programs(index);
    }
    const node *it = &kept->nodes[index];
    if (it->parent && !it->now.is_cut) return false;
    for (const written *part = it->now.written; part; part = part->next)
        read(part->start, part->end);
    return it->leads_to_program;
}

bool rtk_forest_begin_growing(void) {
    if (!kept) return false;
    // A forest that keeps failing may have grown in an unusual run.
    kept->full_checks++;
    if (kept->full_checks & (kept->full_checks - 1) || !begin()) return false;
    for (uint32_t i = 0; i < kept->member_count; i++) {
        node *it = &kept->nodes[kept->members[i]];
        if (it->parent) kept->by_page[page_of(it->slot)] = 0;
        *it = (node){.now = it->now};
    }
    kept->is_grown = false;
    kept->member_count = kept->doubtful_count = kept->needed_roots = 0;
    return true;
}

void rtk_forest_add(uint32_t index, uintptr_t slot) {
    if (index >= setup_blocks || standing_of(index)->is_changed) return;
    node *it = &kept->nodes[index];
    it->is_member = true;
    it->leads_to_program = kept->was_programs[index];
    it->size = 1;
    kept->members[kept->member_count++] = index;
    const rtk_heap_block *holder = rtk_heap_own_block_before(slot);
    if (!holder || holder == run.blocks + index || !is_intact((uint32_t)(holder - run.blocks)))
        return;
    it->parent = (uint32_t)(holder - run.blocks) + 1;
    it->slot = slot;
    it->word = *(const uintptr_t *)slot;
    it->next_in_page = kept->by_page[page_of(slot)];
    kept->by_page[page_of(slot)] = index + 1;
}

static void note_doubtful(uintptr_t page) {
    if (is_in_setup(page) && kept->by_page[page_of(page)])
        kept->doubtful[kept->doubtful_count++] = page;
}

void rtk_forest_finish_growing(void) {
    RTK_ASSERT(kept->nodes);
    uint32_t numbered = 0;
    // For now a number counts from the parent's.
    for (uint32_t i = kept->member_count; i-- > 0;) {
        node *it = &kept->nodes[kept->members[i]];
        node *parent = it->parent ? &kept->nodes[it->parent - 1] : NULL;
        uint32_t *taken = parent ? &parent->size : &numbered;
        it->number = *taken;
        *taken += it->size;
        if (parent) parent->leads_to_program |= it->leads_to_program;
        kept->needed_roots += !parent && it->leads_to_program;
    }
    for (uint32_t i = 0; i < kept->member_count; i++) {
        node *it = &kept->nodes[kept->members[i]];
        it->root = it->parent ? kept->nodes[it->parent - 1].root : kept->members[i];
        if (it->parent) it->number += kept->nodes[it->parent - 1].number;
    }
    kept->loose_count = 0;
    for (uint32_t i = 0; i < setup_blocks; i++) {
        if (!kept->was_programs[i] || kept->nodes[i].is_member) continue;
        if (kept->loose_count == MOST_CHANGED) return;
        kept->loose[kept->loose_count++] = i;
    }
    kept->is_grown = each_written(note_doubtful);
}
