// ledger.h: one command's suppressions: where each rule is from, whether it has matched, and the
// file that gets a rule for each finding that none names. All of the command's subjects share it,
// through their plans.
#ifndef RTK_KNOWN_LEDGER_H
#define RTK_KNOWN_LEDGER_H

#include "common/base/error.h"
#include "host/known/rule.h"
#include "host/known/traits.h"

// For --suppressions and --write-suppressions. Each gives the plan a ledger if it has none, and
// adds the file's rules to it. The path is borrowed.
bool rtk_ledger_read(rtk_plan *plan, const char *path, rtk_error *error);
bool rtk_ledger_write_to(rtk_plan *plan, const char *path, rtk_error *error);

// A plan's rules, parsed once for many findings. It borrows the plan.
typedef struct rtk_rulebook {
    const rtk_plan *plan;
    rtk_rule *rules; // One for each of the plan's.
    rtk_arena arena;
} rtk_rulebook;

rtk_rulebook rtk_rulebook_open(const rtk_plan *plan);
void rtk_rulebook_close(rtk_rulebook *book);

// Whether the finding is named by a rule of the plan, or by one that this command has written. With
// `may_write`, a plan that writes suppressions gets one now if need be. If so, adds to `used` the
// frames on which that rests. Any thread.
bool rtk_rulebook_knows(const rtk_rulebook *book, const rtk_traits *traits, bool may_write,
                        rtk_traits_frames *used);

// Notes on standard error what was written, and if the command has `passed`, which rules matched
// nothing. False if a rule couldn't be written. Both take NULL.
bool rtk_ledger_report(rtk_ledger *ledger, bool passed, rtk_error *error);
void rtk_ledger_free(rtk_ledger *ledger);

#endif
