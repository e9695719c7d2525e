// waits.h: makes a spin one wait, however many rounds it takes.
//
// A *round* takes a thread from a site back to the same site. It is *idle* if the thread then has
// the same registers and stack, and has changed nothing. An idle round can be cut out of any run
// with no effect on the rest, so it is enough to try the runs that have none. A thread that has
// made one is therefore *halted* for the rest of the run, as by GenMC's spin-assume
// (Kokologiannakis, Ren and Vafeiadis, 2021). The round's reads still race with later writes, and
// to reverse those races gives the runs in which the thread comes late enough to pass at once.
//
// When only halted threads could go on, the run leaves the tree and goes to its end with no further
// branches. That is how a livelock shows.
//
// A library's own state has no hooks, and may make a round seem idle. Two *trials* guard against
// that. In each the thread runs alone, with nothing that it has read changed, and must stay put:
//
// - A long one, before any thread is halted at a site. Its last rounds are the *proof*: all memory
//   must be the same after them as before (sched/hidden_state.h). A loop that fails, such as one
//   over strtok, is work, and all of its rounds are explored.
// - A short one as a run leaves the tree. A loop that ends now was waiting for something unseen.
//
// After a round with a weak outcome, a thread is halted before its site's trial. If that trial
// never comes, the search starts again without the presumption.
//
// The second kind, and any spin beside a sleeper or a signal, is left to exhaustive.c, which
// disables the thread until the next change and makes it conflict with everything. It too needs
// the proof first.
#ifndef RTK_SEARCH_DPOR_WAITS_H
#define RTK_SEARCH_DPOR_WAITS_H

#include "subject/sched/strategy.h"
#include "subject/search/dpor/tree.h"

void rtk_waits_begin_transition(void);
void rtk_waits_note_weak_outcome(const rtk_thread *self, uint32_t outcome);
// Whether the decision is at a yield that belongs to the open transition.
bool rtk_waits_pass_over(const rtk_decision *decision);
// For each other decision, while the transition before it is still open. `replayed` is its node, if
// an earlier run has made it. Returns the `idle_since` for that node.
uint32_t rtk_waits_arrive(const rtk_decision *decision, const rtk_dpor_node *replayed);
// The halted threads, as a bit for each id.
uint64_t rtk_waits_halted(void);
// Whether the thread is halted already, or is in a loop that is known to be work.
bool rtk_waits_rule_out_spin(const rtk_thread *self, uintptr_t pc);
// For a thread that seems to spin, and isn't halted. False if its site has yet to have the proof,
// for which the run has now left the tree.
bool rtk_waits_confirm_spin(rtk_thread *self, uintptr_t pc);

// For when only halted threads could go on. rtk_waits_arrive may leave the tree too, for a trial.
void rtk_waits_leave_tree(void);
bool rtk_waits_have_left_tree(void);
// These stand in for the strategy's own from then on.
rtk_thread *rtk_waits_pick(const rtk_decision *decision);
void rtk_waits_end_run(void);

#endif
