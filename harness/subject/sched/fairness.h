// fairness.h: the rule that no thread starves, under any strategy and at any primitive.
//
// A real system runs every thread sooner or later, and correct programs count on that: they spin,
// poll and retry. A strategy's priorities, or just the fixed rhythm of the canonical schedule, can
// keep one thread from ever getting anywhere, and the run would then end at its limit for no fault
// of the program's. So the scheduler watches for a starving thread, and has it go next whatever the
// strategy would pick. A thread starves if it keeps getting nowhere:
//
// - It is ready, but the strategy passes it over. It may wait for only so much of the others' work,
//   and that allowance halves each time it runs out, down to an equal share.
// - It gets its turns, but changes nothing in them: what it wants is always taken by then. Every
//   few such turns it goes early, either as soon as it is woken or at some other point in the
//   running thread's turn.
//
// Neither shows for a thread that counts its failed tries, or for threads that keep each other
// busy. So a run that overruns is finished by drawing lots for each turn and its length, which
// breaks any rhythm. A run has overrun at half its limit, or in a search at several times the usual
// length.
//
// Such a switch is logged as any other choice is, so a replay doesn't depend on this rule.
#ifndef RTK_SCHED_FAIRNESS_H
#define RTK_SCHED_FAIRNESS_H

#include "subject/sched/strategy.h"

// In steps. A switch takes far longer than a step, and --max-steps should bound real time.
enum { RTK_COST_OF_A_SWITCH = 50 };

// How much a run has done. `cost` is in the units of --max-steps. `points` leaves out plain
// accesses, so it is the same in every build of a program.
typedef struct rtk_work {
    uint64_t cost, points;
} rtk_work;

// Below this cost no thread can be starving, so most decisions needn't ask.
extern uint64_t rtk_fairness_due;

// The run has done `work`, and may cost `limit` more.
void rtk_fairness_renew(rtk_work work, uint64_t limit);
// That much of what the run has cost doesn't count toward its limit.
void rtk_fairness_put_off_overrun(uint64_t cost);
// For a strategy that leaves the canonical schedule: a whole run takes about this many steps, or 0
// if that isn't known. To pass a thread over for longer shows nothing more, and only lets others
// spin.
void rtk_fairness_expect(uint64_t steps);
// The thread that must go on, or NULL if the strategy may pick.
rtk_thread *rtk_fairness_demand(const rtk_decision *decision, rtk_work work);
// For each decision that switches threads or ends a turn, before the queues change.
void rtk_fairness_note(const rtk_decision *decision, rtk_thread *next, rtk_work work);
// The running thread is about to wait or spin. Call it before the scheduler counts that as a
// change, which is no progress of the thread's own.
void rtk_fairness_note_stop(rtk_thread *self);

#endif
