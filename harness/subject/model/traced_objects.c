// traced_objects.c: reads virtual tables and type information as the Itanium C++ ABI lays them out.
#include "subject/model/traced_objects.h"

#include <string.h>

#include "subject/base/memory.h"
#include "subject/model/local_lives.h"
#include "subject/run/heap.h"
#include "subject/run/lives.h"
#include "subject/run/objects.h"

typedef struct table {
    uintptr_t address, size;
    const char *type;
} table;

static struct {
    table *items; // By address.
    size_t count;
} tables;

// What precedes the place that an object's pointer to its table leads to.
typedef struct table_head {
    intptr_t offset_to_top;
    const struct type_info *type; // NULL with -fno-rtti.
} table_head;

typedef struct type_info {
    uintptr_t table;
    const char *name;
    union {
        const struct type_info *only_base;
        struct {
            uint32_t flags, base_count;
        };
    };
    struct {
        const struct type_info *type;
        intptr_t offset_and_flags;
    } bases[];
} type_info;

// How many tables start at or before the address.
static size_t tables_up_to(uintptr_t address) {
    size_t count = 0;
    for (size_t step = (size_t)1 << 31; step; step /= 2)
        if (count + step <= tables.count && tables.items[count + step - 1].address <= address)
            count += step;
    return count;
}

void rtk_traced_add_table(uintptr_t address, size_t size, const char *type, size_t most) {
    if (!tables.items) tables.items = rtk_memory_shared(most * sizeof *tables.items);
    table *at = tables.items + tables_up_to(address);
    memmove(at + 1, at, (size_t)(tables.items + tables.count++ - at) * sizeof *at);
    *at = (table){address, size, type};
}

static const table_head *head_of(uintptr_t word) {
    return (const table_head *)word - 1;
}

// NULL unless the word points into a table. It may point to the very end of one with no functions.
static const table *table_of(uintptr_t word) {
    uintptr_t head = word - sizeof(table_head);
    size_t count = tables_up_to(head);
    const table *it = count ? &tables.items[count - 1] : NULL;
    return it && word - it->address <= it->size ? it : NULL;
}

static bool derives(const type_info *type, const type_info *base) {
    if (!type || !base) return false;
    if (type == base || strcmp(type->name, base->name) == 0) return true;
    const type_info *sort = head_of(type->table)->type;
    if (sort && strstr(sort->name, "__si_class")) return derives(type->only_base, base);
    for (uint32_t i = 0; sort && strstr(sort->name, "__vmi_class") && i < type->base_count; i++)
        if (derives(type->bases[i].type, base)) return true;
    return false;
}

// The life that this is, or NULL. One whose memory has passed to another class is ended.
static rtk_life *find(const rtk_thread *self, const rtk_life *seen) {
    for (rtk_life *life = rtk_life_at(seen->address); life; life = life->older) {
        if (life->announced ? !rtk_object_get(life->announced)->freed_at.thread
                            : life->kind == seen->kind)
            return life;
        if (!life->table || !seen->table) continue;
        const type_info *was = head_of(life->table)->type, *is = head_of(seen->table)->type;
        // In a base class's destructor, the object has that class's table.
        if (derives(was, is)) return life;
        // And so it had in the constructor, before its own type could be known.
        if (derives(is, was))
            rtk_life_forget(life);
        else
            rtk_life_end(self, life);
        return NULL;
    }
    return NULL;
}

rtk_name rtk_traced_object(rtk_thread *self, uintptr_t pointer, const char *type,
                           bool is_polymorphic) {
    enum { LOWEST_POINTER = 1 << 16 };
    if (!pointer) return 0;
    // A call on freed memory starts no life. If the function uses it, that is a finding.
    const rtk_heap_block *block = rtk_heap_block_before(pointer);
    if (block && block->freed && pointer - block->address < block->size) {
        rtk_name name = rtk_object_get(rtk_object_around(pointer))->name;
        return name ? name : rtk_name_of(type);
    }

    rtk_life seen = {.address = rtk_untagged(pointer)};
    bool is_readable = pointer >= LOWEST_POINTER && pointer == seen.address && pointer % 8 == 0;
    const table *found = is_polymorphic && is_readable ? table_of(*(uintptr_t *)pointer) : NULL;
    if (found) {
        seen.table = *(uintptr_t *)pointer;
        seen.address += (uintptr_t)head_of(seen.table)->offset_to_top;
        type = found->type;
    }
    seen.kind = rtk_name_of(type);
    rtk_life *life = find(self, &seen);
    if (life) return life->name;

    seen.name = rtk_name_next(RTK_SERIES_OBJECTS, type);
    bool is_first = !rtk_life_at(seen.address);
    life = rtk_life_begin(self, seen);
    if (!life) return seen.name;
    rtk_local_lives_note(life);
    // Only as a label, so that findings have the name, and no detector judges it by its events.
    if (is_first) rtk_object_add((const void *)seen.address, seen.name, 0);
    return seen.name;
}
