// journal.h: the outcome of each system call by which the original run reached outside itself.
//
// A fork copies memory, but no file, pipe or child process. So a copy of the run has no descriptors
// and makes none of those calls: each is skipped, and gets its result and its bytes from here. That
// is also why going over a part of the run again can't change a file twice.
#ifndef RTK_REVERSE_JOURNAL_H
#define RTK_REVERSE_JOURNAL_H

#include "common/base/text.h"
#include "host/reverse/call_kinds.h"

typedef struct rtk_journal rtk_journal;

// `original` has yet to run any of the program.
rtk_journal *rtk_journal_create(pid_t original);
void rtk_journal_free(rtk_journal *journal);
// The position of the next call to be added.
uint64_t rtk_journal_end(const rtk_journal *journal);

// For each RTK_STOP_CALL of the original run. Returns what the program does that keeps it from
// being copied, or NULL.
const char *rtk_journal_observe(rtk_journal *journal, rtk_tracee *original);

rtk_call_kind rtk_journal_kind_of(const rtk_journal *journal, rtk_tracee *copy,
                                  const rtk_system_call *call);
// Takes a copy from the entry of this call to its exit, and moves `position` on. What the call
// prints is appended to `output`, which may be NULL. False if the original made no such call here.
bool rtk_journal_serve(rtk_journal *journal, uint64_t *position, rtk_tracee *copy,
                       const rtk_system_call *call, rtk_text *output);
// Takes a copy from the entry of a call to its exit, without the call's being made.
bool rtk_skip_call(rtk_tracee *copy, long result);
// Appends what the call would send, if it had that result.
void rtk_put_sent(rtk_text *out, rtk_tracee *copy, const rtk_system_call *call, long result);

#endif
