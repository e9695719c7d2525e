// lives.c: a list of lives for each address, and the set of those addresses.
#include "subject/run/lives.h"

#include "subject/base/address_set.h"
#include "subject/base/memory.h"
#include "subject/run/objects.h"
#include "subject/run/run.h"

static struct {
    rtk_map newest;
    rtk_address_set addresses;
    uint64_t count;
} lives;

rtk_life *rtk_life_at(uintptr_t address) {
    return address ? (rtk_life *)rtk_map_get(&lives.newest, address) : NULL;
}

rtk_life *rtk_life_begin(const rtk_thread *thread, rtk_life life) {
    rtk_object_record record = {life.name, life.kind};
    if (rtk_run.request->events) rtk_run_send(RTK_RECORD_OBJECT, &record, sizeof record);
    rtk_run_log_event(thread, rtk_name_of("new"), life.name, 0);
    // A scenario logs each `free` itself, and a handle is no memory.
    if (rtk_run.scripted || !life.address || life.address != rtk_untagged(life.address))
        return NULL;

    rtk_life *kept = rtk_take(sizeof *kept);
    *kept = life;
    kept->older = rtk_life_at(life.address);
    *rtk_map_at(&lives.newest, life.address) = (uintptr_t)kept;
    rtk_address_set_add(&lives.addresses, life.address);
    lives.count++;
    return kept;
}

void rtk_life_forget(rtk_life *life) {
    if (life->is_over) return;
    life->is_over = true;
    lives.count--;
    rtk_life *newer = rtk_life_at(life->address);
    if (newer == life) {
        *rtk_map_at(&lives.newest, life->address) = (uintptr_t)life->older;
        if (!life->older) rtk_address_set_remove(&lives.addresses, life->address);
        return;
    }
    while (newer->older != life) newer = newer->older;
    newer->older = life->older;
}

void rtk_life_end(const rtk_thread *thread, rtk_life *life) {
    if (life->is_over) return;
    rtk_life_forget(life);
    if (life->announced) {
        rtk_object *object = rtk_object_get(life->announced);
        if (object->freed_at.thread) return;
        object->has_implied_free = true;
    }
    rtk_run_log_event(thread, rtk_name_of("free"), life->name, 0);
}

void rtk_lives_end_in(const rtk_thread *thread, uintptr_t address, size_t size) {
    if (!lives.count) return;
    for (uintptr_t at = address; at && (at == address || at - address < size);
         at = rtk_address_set_after(&lives.addresses, at))
        for (rtk_life *life; (life = rtk_life_at(at)) != NULL;) rtk_life_end(thread, life);
}
