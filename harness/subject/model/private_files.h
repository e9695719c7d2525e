// private_files.h: the subject's side of keeping its changes to files private. The host's file
// server does the work; the subject only says when a run begins.
#ifndef RTK_MODEL_PRIVATE_FILES_H
#define RTK_MODEL_PRIVATE_FILES_H

#include <signal.h>

#include "common/stream/files.h"

void rtk_private_files_attach(rtk_file_state *state);
bool rtk_private_files_are_served(void);
// Whether a filter stops the program at its first change (file_guard.c).
bool rtk_private_files_are_guarded(void);
// Both do nothing if the files are the real ones.
void rtk_private_files_keep(rtk_baseline which);
void rtk_private_files_rewind(rtk_baseline which);
// Tells the host that this run has kept from acting on the world by other means than files.
void rtk_private_files_note_held_back(void);
// The sixth argument for a call that changes no file and takes fewer. Only in a signal handler.
long rtk_private_files_pass(void);

// file_guard.c. Any other handler of SIGSYS calls this first. False if the guard didn't raise it.
bool rtk_file_guard_handle(const siginfo_t *info, void *context);

#endif
