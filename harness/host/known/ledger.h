// ledger.h: one command's suppressions: where each rule is from, whether it has matched, and the
// file that gets a rule for each finding that none names. All of the command's subjects share it,
// through their plans.
#ifndef RTK_KNOWN_LEDGER_H
#define RTK_KNOWN_LEDGER_H

#include "common/base/error.h"
#include "host/known/traits.h"

// For --suppressions and --write-suppressions. Each gives the plan a ledger if it has none, and
// adds the file's rules to it. The path is borrowed.
bool rtk_ledger_read(rtk_plan *plan, const char *path, rtk_error *error);
bool rtk_ledger_write_to(rtk_plan *plan, const char *path, rtk_error *error);

// Whether a rule of the plan names the finding, or one has now been written for it. If so, adds to
// `used` the frames on which that rests. Any thread.
bool rtk_ledger_knows(const rtk_plan *plan, const rtk_traits *traits, rtk_traits_frames *used);

// Notes on standard error what was written, and if the command has `passed`, which rules matched
// nothing. False if a rule couldn't be written. Both take NULL.
bool rtk_ledger_report(rtk_ledger *ledger, bool passed, rtk_error *error);
void rtk_ledger_free(rtk_ledger *ledger);

#endif
