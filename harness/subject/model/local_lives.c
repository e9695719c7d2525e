// local_lives.c: each thread has a list of the lives on its stack, by the depth of their calls.
#include "subject/model/local_lives.h"

#include "subject/base/memory.h"
#include "subject/run/fake_stack.h"
#include "subject/run/objects.h"
#include "subject/run/thread_table.h"
#include "subject/run/user_fibers.h"

typedef struct local {
    rtk_life *life;
    uint32_t depth; // Of the call whose frame holds it.
} local;

typedef struct rtk_local_lives {
    local *items; // By depth, and then by age.
    uint32_t count, capacity;
} locals;

// On one of the program's fibers, the thread's calls are that fiber's.
static bool is_at_home(const rtk_thread *thread) {
    return !thread->fiber.current || thread->fiber.current->owner == thread;
}

void rtk_local_lives_note(rtk_life *life) {
    uintptr_t address = life->address, offset = address - RTK_STACKS;
    rtk_thread *owner =
        offset < RTK_STACKS_SIZE ? rtk_thread_in_row(offset / RTK_STACK_SPAN) : NULL;
    if (!owner || !owner->call_depth || !is_at_home(owner)) return;
    const rtk_fake_frame *fake = rtk_fake_frame_at(address);
    if (fake) address = fake->stack_pointer;
    uint32_t depth = owner->call_depth;
    while (depth > 1 && rtk_call_at(owner, depth - 1)->stack_pointer <= address) depth--;

    if (!owner->model.local_lives) owner->model.local_lives = rtk_take(sizeof(locals));
    locals *all = owner->model.local_lives;
    RTK_RESERVE(all->items, all->capacity, all->count);
    uint32_t at = all->count++;
    for (; at && all->items[at - 1].depth > depth; at--) all->items[at] = all->items[at - 1];
    all->items[at] = (local){life, depth};
    // So that the call's return leaves the fast path.
    if ((owner->shared_depth & ~RTK_EXIT_TRAP) < depth)
        owner->shared_depth = depth | owner->fiber.exit_trap;
}

void rtk_local_lives_end_returned(rtk_thread *self) {
    locals *all = self->model.local_lives;
    if (!all || !is_at_home(self)) return;
    while (all->count && all->items[all->count - 1].depth > self->call_depth) {
        rtk_life *life = all->items[--all->count].life;
        rtk_life_end(self, life);
        // An announced name stays, for a later event on the dangling pointer.
        if (!life->announced &&
            rtk_object_get(rtk_object_at((const void *)life->address))->name == life->name)
            rtk_object_forget(life->address);
    }
}
