// strategy.h: what the scheduler asks whenever a run could go more than one way.
#ifndef RTK_SCHED_STRATEGY_H
#define RTK_SCHED_STRATEGY_H

#include "subject/run/effects.h"
#include "subject/run/run.h"

typedef enum rtk_point_kind {
    RTK_POINT_ACCESS,    // A plain read or write, where the canonical schedule never switches.
    RTK_POINT_UNLOCK,    // Before an unlock, where it never switches either.
    RTK_POINT_STATEMENT, // Before a scenario's statement.
    RTK_POINT_EVENT,     // After an event.
    RTK_POINT_NAMED,     // At a named point.
    RTK_POINT_SYNC,      // Before a lock, an atomic or a clock read.
    RTK_POINT_CALL,      // Before any other call that another thread could notice.
    RTK_POINT_TURN_END,  // A frame has ended, or a lock has been given up that others wait for.
    RTK_POINT_YIELD,
    RTK_POINT_STOP, // The thread waits, spins or ends.
} rtk_point_kind;

typedef struct rtk_point {
    rtk_point_kind kind;
    rtk_name word, object; // Of an event or a named point.
    rtk_effect effect;     // Of the operation that follows, on `address`.
    uintptr_t pc, address;
    // While `*gate` isn't 0, as for a taken lock, the operation would only wait. May be NULL.
    const int *gate;
} rtk_point;

// The last point of the thread that ends the process.
static inline bool rtk_point_is_exit(const rtk_point *point) {
    return point->kind == RTK_POINT_YIELD && !point->pc;
}

typedef struct rtk_decision {
    rtk_thread *self;
    rtk_point point;
    rtk_thread *canonical; // Who goes on, unless the strategy says otherwise.
    rtk_thread *starving;  // Who must go on, by the rule of fairness. Mostly NULL.
    bool can_stay;
    bool turn_is_over; // To stay would be unfair, though it is allowed.
} rtk_decision;

// What a call may do, but seldom does.
typedef enum rtk_rare_outcome {
    RTK_RARE_SPURIOUS_WAKE,
    RTK_RARE_REUSE_AT_ONCE,
    RTK_RARE_FREES_HELD,
    RTK_RARE_FAILED_SPAWN,
    RTK_RARE_LATE_INTERRUPT,    // A signal isn't delivered at the first step that it could be.
    RTK_RARE_INTERRUPT_NOW,     // Such a signal is delivered before the next point.
    RTK_RARE_INTERRUPT_IN_LOOP, // The same, at an instruction that it has already been put off
                                // past.
    RTK_RARE_OUTCOMES
} rtk_rare_outcome;

typedef struct rtk_rare_rule {
    // It is chosen once and changes the whole run. Nearly every program meets it, so it neither
    // ends the set-up nor shows that there is more than one schedule.
    bool is_one_off;
    bool comes_late; // A search's first runs never have it, since it could hide another finding.
    // How often a run of an exhaustive search may have it.
    enum { RTK_RARE_NEVER, RTK_RARE_ONCE, RTK_RARE_ALWAYS } covered;
} rtk_rare_rule;

extern const rtk_rare_rule rtk_rare_rules[RTK_RARE_OUTCOMES];

// What an atomic operation may do under weak memory (model/weak/memory.h). A distance counts
// stores back from the last, and is below RTK_WEAK_DEPTH. Recordings store these numbers.
enum {
    RTK_WEAK_DEPTH = 16,
    RTK_WEAK_STALE = 0,      // Plus a distance: it reads that store. 0 is the canonical outcome.
    RTK_WEAK_OVERTAKEN = 16, // Plus a distance above 0: it writes just after that store.
    RTK_WEAK_FAILED_SWAP = 32,
};
#define RTK_WEAK_BIT(outcome) (UINT64_C(1) << (outcome))

// The outcome of a set that has `index` others below it.
static inline uint32_t rtk_weak_outcome_at(uint64_t outcomes, uint64_t index) {
    while (index--) outcomes &= outcomes - 1;
    return (uint32_t)__builtin_ctzl(outcomes);
}

// The bound of the draw that says when the run starts, by the wall clock: a second in a year.
enum { RTK_START_TIMES = 365 * 86400 };

// Every member but `pick` may be zero. docs/architecture.md has a small example.
typedef struct rtk_strategy {
    void (*begin)(void);
    // Returns the thread that goes on: `self` if it can stay, a ready thread, or a sleeper, whose
    // deadline then passes. `self` is not in the ready queue. `canonical` is always a valid answer,
    // also when no thread is ready.
    rtk_thread *(*pick)(const rtk_decision *decision);
    // The next of the thread's steps at which `pick` must be asked even about a plain access.
    uint64_t (*next_stop)(const rtk_thread *thread);
    // One of `count` outcomes of a call, of which the first is canonical.
    uint64_t (*choose)(rtk_thread *self, uint64_t count);
    bool (*rare_outcome)(rtk_thread *self, rtk_rare_outcome which);
    // May replace a random number that the seed gave.
    uint64_t (*draw)(rtk_thread *self, uint64_t bound, uint64_t seeded);
    // The program has run to its end.
    void (*end)(void);
    // `pick` is asked even when a thread is starving, since it follows a given schedule or must see
    // every decision.
    bool hears_all;
    // One of a set of weak outcomes, or 0. The set has a bit for each, and isn't empty.
    uint32_t (*weak_outcome)(rtk_thread *self, uint64_t outcomes);
    // For a strategy that only gives each run to another, and has no other member.
    const struct rtk_strategy *(*delegate)(void);
} rtk_strategy;

// Steps at which the strategy isn't asked, unless it sets these as it begins.
typedef struct rtk_extra_stops {
    bool at_accesses; // Those plain accesses that its `next_stop` names.
    bool at_unlocks;
    bool
        at_atomics; // Memory is weak, and `weak_outcome` is asked wherever that makes a difference.
} rtk_extra_stops;

extern rtk_extra_stops rtk_stops;

static inline rtk_thread *rtk_strategy_pick(const rtk_strategy *strategy,
                                            const rtk_decision *decision) {
    if (__builtin_expect(decision->starving && !strategy->hears_all, 0)) return decision->starving;
    return strategy->pick(decision);
}

// The canonical pick, unless a thread is starving.
static inline rtk_thread *rtk_fair_choice(const rtk_decision *decision) {
    return decision->starving ? decision->starving : decision->canonical;
}

#endif
