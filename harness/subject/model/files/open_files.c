// open_files.c: a descriptor that was inherited, or that libc opened unseen, gets its description
// at its first use.
#include "subject/model/files/open_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/effects.h"

typedef struct slot {
    rtk_open_file *file;
    // A bit for each thread that has used the number for this file, and for any earlier one.
    uint64_t users, earlier_users;
} slot;

static struct {
    slot *slots; // By descriptor.
    uint32_t capacity;
} table;

static slot *slot_of(int descriptor) {
    RTK_RESERVE(table.slots, table.capacity, (uint32_t)descriptor);
    return &table.slots[descriptor];
}

static rtk_open_file *new_file(uintptr_t key) {
    rtk_open_file *file = rtk_take(sizeof *file);
    file->offset.key = key;
    return file;
}

static uint64_t bit_of(const rtk_thread *thread) {
    return (uint64_t)1 << thread->id % 64;
}

static void note_numbers_change(void) {
    if (rtk_shared_is_contested(RTK_CONTEST_NUMBERS))
        rtk_depend(rtk_shared_key(RTK_CONTEST_NUMBERS, 0), RTK_EFFECT_WRITE);
}

rtk_open_file *rtk_open_file_at(int descriptor) {
    if ((uint32_t)descriptor < table.capacity && table.slots[descriptor].file)
        return table.slots[descriptor].file;
    if (descriptor < 0) return NULL;
    bool is_standard = descriptor <= STDERR_FILENO && !slot_of(descriptor)->earlier_users;
    if (!is_standard && RTK_SYSCALL(SYS_fcntl, descriptor, F_GETFD) < 0) return NULL;
    rtk_open_file *file = new_file(rtk_shared_key(RTK_CONTEST_NUMBERS, (uint64_t)descriptor + 1));
    file->descriptors = 1;
    file->is_output = is_standard && descriptor != STDIN_FILENO;
    return slot_of(descriptor)->file = file;
}

rtk_open_file *rtk_open_file_used(rtk_thread *self, int descriptor) {
    rtk_open_file *file = rtk_open_file_at(descriptor);
    if (!file && descriptor >= 0) {
        rtk_shared_contest(RTK_CONTEST_NUMBERS);
        // Any call that makes a descriptor might have come first.
        rtk_depend(0, RTK_EFFECT_UNKNOWN);
    }
    if (!file) return NULL;
    slot *it = slot_of(descriptor);
    if (it->earlier_users & bit_of(self) && file->opener != self->id)
        rtk_shared_contest(RTK_CONTEST_NUMBERS);
    it->users |= bit_of(self);
    return file;
}

rtk_file_node *rtk_open_file_node(rtk_open_file *file, int descriptor) {
    if (file->is_identified) return file->node;
    struct stat status = {0};
    file->is_identified = true;
    return file->node = rtk_node_status(descriptor, NULL, &status) ? rtk_node_of(&status) : NULL;
}

void rtk_open_files_add(rtk_thread *self, int descriptor, rtk_open_file *file) {
    if (!file) {
        file = new_file(rtk_shared_new_key(self));
        file->opener = self->id;
    }
    file->descriptors++;
    if (slot_of(descriptor)->file) rtk_open_files_remove(descriptor);
    slot_of(descriptor)->file = file;
    slot_of(descriptor)->users = bit_of(self);
    // The program relies on getting the lowest number, to replace a standard stream.
    if (descriptor <= STDERR_FILENO && file->descriptors == 1)
        rtk_shared_contest(RTK_CONTEST_NUMBERS);
    note_numbers_change();
}

void rtk_open_files_remove(int descriptor) {
    slot *it = slot_of(descriptor);
    RTK_ASSERT(it->file && it->file->descriptors);
    if (--it->file->descriptors == 0) rtk_give(it->file, sizeof *it->file);
    *it = (slot){.earlier_users = it->earlier_users | it->users};
    note_numbers_change();
}
