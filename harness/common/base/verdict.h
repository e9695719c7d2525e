// verdict.h: how a run can turn out. Recordings store the names, never the numbers.
#ifndef RTK_BASE_VERDICT_H
#define RTK_BASE_VERDICT_H

#include <stdbool.h>
#include <stdint.h>

// What a kind of finding does to the run in which it occurs.
typedef enum rtk_aftermath {
    RTK_CUTS_NOTHING_SHORT,  // The run goes on, or had ended anyway, so it hides no other finding.
    RTK_ENDS_UNLESS_IGNORED, // With --ignore or a suppression, the run goes on past it.
    RTK_ALWAYS_ENDS,         // No run can go on past it, so it can't be suppressed.
} rtk_aftermath;

// The one table of kinds of finding. To add a kind, add a row at the end (a finding's key includes
// the kind's number), and a detector in subject/detect/ that passes RTK_NAME to rtk_finding_open.
//
// ROW(NAME, name, aftermath, is_retention)
//   name          What reports, recordings, --ignore, suppressions and `expect` call it.
//   is_retention  An object is kept too long, so where it was made is part of the fault.
#define RTK_FINDING_KINDS(ROW)                                                    \
    ROW(USE_AFTER_FREE, "use-after-free", RTK_ENDS_UNLESS_IGNORED, false)         \
    ROW(USE_AFTER_DISPOSE, "use-after-dispose", RTK_ENDS_UNLESS_IGNORED, false)   \
    ROW(DOUBLE_FREE, "double-free", RTK_ENDS_UNLESS_IGNORED, false)               \
    ROW(DATA_RACE, "data-race", RTK_CUTS_NOTHING_SHORT, false)                    \
    ROW(DEADLOCK, "deadlock", RTK_ALWAYS_ENDS, false)                             \
    ROW(LIVELOCK, "livelock", RTK_ALWAYS_ENDS, false)                             \
    ROW(LEAK, "leak", RTK_CUTS_NOTHING_SHORT, true)                               \
    ROW(GROWTH, "growth", RTK_ENDS_UNLESS_IGNORED, true)                          \
    ROW(WRONG_THREAD, "wrong-thread", RTK_ENDS_UNLESS_IGNORED, false)             \
    ROW(ASSERTION, "assertion", RTK_ALWAYS_ENDS, false)                           \
    ROW(CRASH, "crash", RTK_ALWAYS_ENDS, false)                                   \
    ROW(BAD_FREE, "bad-free", RTK_ENDS_UNLESS_IGNORED, false)                     \
    ROW(UNINITIALIZED_READ, "uninitialized-read", RTK_ENDS_UNLESS_IGNORED, false) \
    ROW(OUT_OF_BOUNDS, "out-of-bounds", RTK_ENDS_UNLESS_IGNORED, false)           \
    ROW(LOCK_MISUSE, "lock-misuse", RTK_ENDS_UNLESS_IGNORED, false)               \
    ROW(DESYNC, "desync", RTK_ENDS_UNLESS_IGNORED, false)

#define RTK_KIND_ENUMERATOR(NAME, ...) RTK_##NAME,
#define RTK_KIND_NAME(NAME, name, ...) name,

typedef enum rtk_verdict {
    RTK_OK,
    RTK_INCONCLUSIVE,
    RTK_FINDING_KINDS(RTK_KIND_ENUMERATOR) // RTK_USE_AFTER_FREE and the other rows.
    RTK_VERDICT_COUNT,
} rtk_verdict;

#define RTK_FIRST_FINDING_KIND ((rtk_verdict)(RTK_INCONCLUSIVE + 1))
#define RTK_VERDICT_BIT(verdict) ((uint32_t)1 << (verdict))
_Static_assert(RTK_VERDICT_COUNT <= 32, "a set of kinds is 32 bits");

static inline bool rtk_verdict_is_finding(rtk_verdict verdict) {
    return verdict >= RTK_FIRST_FINDING_KIND;
}

static inline const char *rtk_verdict_name(rtk_verdict verdict) {
    static const char *const names[] = {"ok", "inconclusive", RTK_FINDING_KINDS(RTK_KIND_NAME)};
    return names[verdict];
}

// Each of these two takes a kind of finding.
rtk_aftermath rtk_kind_aftermath(rtk_verdict kind);
bool rtk_kind_is_retention(rtk_verdict kind);
// The RTK_VERDICT_BIT of each kind with this aftermath.
uint32_t rtk_kinds_with(rtk_aftermath aftermath);

// Ignores letter case.
bool rtk_verdict_parse(const char *name, rtk_verdict *out);

#endif
