// shared_files.c: turns what a call does through a descriptor into touches of its description and
// its file.
#include "subject/model/shared_files.h"

#include "subject/detect/descriptor_races.h"
#include "subject/model/files/open_files.h"
#include "subject/run/effects.h"

void rtk_shared_files_step(rtk_thread *self, int descriptor, unsigned use, uintptr_t pc) {
    const rtk_open_file *file = rtk_open_file_at(descriptor);
    if (file && file->is_output) return;
    uintptr_t subject = !file ? 0 : file->node ? file->node->contents.key : file->offset.key;
    rtk_shared_step(self, subject, use & (RTK_WRITES_CONTENTS | RTK_WRITES_OFFSET), use, pc);
}

static unsigned touch_of(bool reads, bool writes) {
    return (reads ? RTK_LEARNS : 0) | (writes ? RTK_CHANGES : 0);
}

void rtk_shared_files_touch(rtk_thread *self, int descriptor, unsigned use) {
    bool writes = use & RTK_WRITES_CONTENTS, moves = use & RTK_WRITES_OFFSET;
    rtk_open_file *file = rtk_open_file_used(self, descriptor);
    // A loop that reads at the end of a file changes nothing, and so can be seen to spin.
    rtk_effects.changes += writes || (moves && !(file && file->is_at_end));
    if (!file || file->is_output) return;
    if (use & RTK_ONLY_LOOKS) rtk_shared_note_look(self, file->offset.key);
    file->is_at_end = false;
    rtk_shared_touch(self, &file->offset, touch_of(use & RTK_READS_OFFSET, moves));

    if (!(use & (RTK_READS_CONTENTS | RTK_WRITES_CONTENTS | RTK_READS_LISTING))) return;
    rtk_file_node *node =
        rtk_shared_contents_matter(writes) ? rtk_open_file_node(file, descriptor) : NULL;
    if (node && use & RTK_READS_LISTING)
        rtk_shared_touch(self, &node->listing, RTK_EXCLUSIVE | RTK_LEARNS);
    else if (node)
        rtk_shared_touch(self, &node->contents, touch_of(use & RTK_READS_CONTENTS, writes));
}

void rtk_shared_files_use(rtk_thread *self, int descriptor, unsigned use, uintptr_t pc) {
    rtk_shared_files_step(self, descriptor, use, pc);
    rtk_descriptor_races_use(self, descriptor, pc);
    rtk_shared_files_touch(self, descriptor, use);
}

void rtk_shared_files_found_nothing(rtk_thread *self, int descriptor) {
    rtk_open_file *file = rtk_open_file_at(descriptor);
    if (!file) return;
    file->is_at_end = true;
    rtk_shared_note_look(self, file->offset.key);
}

void rtk_shared_files_opened(rtk_thread *self, int descriptor, bool is_new_file) {
    if (descriptor < 0) return;
    rtk_descriptor_races_forget(descriptor);
    rtk_open_files_add(self, descriptor, NULL);
    rtk_shared_touch(self, &rtk_open_file_at(descriptor)->offset, RTK_EXCLUSIVE);
    if (is_new_file && rtk_shared_contents_matter(false)) rtk_node_renew(self, descriptor, NULL);
}

void rtk_shared_files_forget(rtk_thread *self, int descriptor) {
    rtk_open_file *file = rtk_open_file_used(self, descriptor);
    if (!file) return;
    rtk_shared_touch(self, &file->offset, RTK_EXCLUSIVE);
    rtk_descriptor_races_forget(descriptor);
    rtk_shared_files_drop_locks(self, descriptor);
    rtk_open_files_remove(descriptor);
}

void rtk_shared_files_close(rtk_thread *self, int descriptor, uintptr_t pc) {
    const rtk_open_file *file = rtk_open_file_at(descriptor);
    rtk_shared_step(self, file ? file->offset.key : 0, true, false, pc);
    rtk_descriptor_races_close(self, descriptor, pc);
    rtk_shared_files_forget(self, descriptor);
}

void rtk_shared_files_copied(rtk_thread *self, int descriptor, int copy) {
    if (copy < 0 || copy == descriptor) return;
    rtk_open_files_add(self, copy, rtk_open_file_at(descriptor));
    rtk_shared_touch(self, &rtk_open_file_at(copy)->offset, RTK_EXCLUSIVE);
}
