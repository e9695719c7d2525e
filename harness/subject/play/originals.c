// originals.c: writes a kept file's entries on the tape, and reads them back.
#include "subject/play/originals.h"

#include <string.h>

#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/play/file_copies.h"
#include "subject/play/file_names.h"

static rtk_source *source_of(const rtk_original *it) {
    return rtk_file_source("file", it->name);
}

int rtk_original_restore(rtk_original *it) {
    rtk_source *source = source_of(it);
    rtk_contents contents = {"", 0};
    uint64_t size = 0;
    for (const rtk_tape_entry *entry; (entry = rtk_tape_peek(source)); rtk_tape_skip(source)) {
        if (!entry->size) continue;
        const char *bytes = rtk_entry_bytes(entry);
        it->is_kept = true;
        it->form = (rtk_file_form)*bytes;
        if (it->form == RTK_FORM_BYTES) contents = (rtk_contents){bytes + 1, entry->size - 1};
        if (it->form == RTK_FORM_SIZE && entry->size > sizeof size)
            memcpy(&size, bytes + 1, sizeof size);
    }
    if (!it->is_kept || it->form == RTK_FORM_FOLDER || it->form == RTK_FORM_LEFT_OUT) return 0;
    if (it->form == RTK_FORM_ABSENT) return RTK_NO_FILE;
    it->size = size > contents.size ? size : contents.size;
    int copy = rtk_copy_of(contents);
    RTK_SYSCALL(SYS_ftruncate, copy, it->size);
    return copy;
}

void rtk_original_keep(rtk_original *it) {
    if (!rtk_run.is_live || it->is_kept) return;
    it->is_kept = true;
    uint64_t size = it->size;
    char entry[1 + sizeof size] = {(char)it->form};
    memcpy(entry + 1, &size, sizeof size);
    rtk_tape_add(source_of(it), entry, it->form == RTK_FORM_SIZE ? sizeof entry : 1);
}

static void drop_waiting(rtk_original *it) {
    if (it->waiting) rtk_give(it->waiting, it->waiting_size);
    it->waiting = NULL;
}

static void tape_if_read(rtk_original *it) {
    if (!it->was_read || !it->is_kept) return;
    if (it->waiting) {
        it->form = RTK_FORM_BYTES;
        rtk_tape_add(source_of(it), it->waiting,
                     it->size < it->waiting_size ? it->size + 1 : it->waiting_size);
    } else if (it->form == RTK_FORM_SIZE) {
        it->form = RTK_FORM_LEFT_OUT;
        rtk_tape_add(source_of(it), &(char){RTK_FORM_LEFT_OUT}, 1);
    }
    drop_waiting(it);
}

void rtk_original_save_bytes(rtk_original *it, int folder, const char *path) {
    bool lacks_bytes = it->form == RTK_FORM_SIZE || it->form == RTK_FORM_LEFT_OUT;
    if (!rtk_run.is_live || !lacks_bytes || !it->size) return;
    if (!it->waiting && it->size <= RTK_LARGEST_SAVE) {
        rtk_contents now = rtk_contents_map(folder, path);
        size_t size = now.size < it->size ? now.size : it->size;
        it->waiting_size = size + 1;
        it->waiting = rtk_take(it->waiting_size);
        *it->waiting = RTK_FORM_BYTES;
        if (size) memcpy(it->waiting + 1, now.bytes, size);
        rtk_contents_unmap(now);
    }
    tape_if_read(it);
}

// A rebuilt game has read a file of which the play holds only the size. The zeros that stand in for
// its bytes would mislead the game, so no later finding could be trusted.
static void refuse_zeros(const rtk_original *it) {
    if (rtk_self)
        rtk_run_give_up("the game read the file %s, which the play doesn't hold, since the "
                        "player's game never read it",
                        it->name);
    rtk_file_report(RTK_ASSET_CONTENTS, it->name, 1); // The run is ending, so the host must tell.
}

static void end_watch(rtk_read_watch *watch, bool was_read) {
    rtk_original *it = (rtk_original *)watch;
    it->was_read |= was_read;
    if (was_read && !rtk_run.is_live) refuse_zeros(it);
    tape_if_read(it);
    drop_waiting(it);
}

void rtk_original_watch(rtk_original *it, int descriptor) {
    if (it->form != RTK_FORM_SIZE || !it->size || it->was_read || it->watch.number) return;
    if (!rtk_run.is_live && !it->is_kept) return;
    it->watch.end = end_watch;
    // With no watch to say whether the game reads the file, assume that it does, so that the play
    // can be replayed.
    if (!rtk_file_reads_watch(&it->watch, descriptor) && rtk_run.is_live)
        end_watch(&it->watch, true);
}

void rtk_original_cut(rtk_original *it, size_t size) {
    rtk_file_reads_look();
    if (size < it->size) it->size = size;
    if (!size) rtk_file_reads_cancel(&it->watch);
}
