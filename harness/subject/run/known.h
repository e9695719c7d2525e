// known.h: the findings that the host's suppressions have named, which a run passes over.
//
// The host lists them by their keys. A key comes from the hashes of sites, and those cover only the
// innermost calls. So that a rule can name a function further out and hide nothing else, the host
// also lists *marks*: return addresses that count in the hash of every site beneath them.
#ifndef RTK_RUN_KNOWN_H
#define RTK_RUN_KNOWN_H

#include <stdbool.h>
#include <stdint.h>

struct rtk_thread;

extern bool rtk_has_marks;

void rtk_known_prepare(void);
// Takes a key or a mark.
bool rtk_known_lists(uint64_t item);

// If there are marks: folds those of the thread's calls into its new, innermost one.
void rtk_known_mark_call(const struct rtk_thread *self);

// For a live run, whose findings the host can't try beforehand. It waits for the host to say
// whether a rule names the finding that has just been sent.
bool rtk_known_ask(void);

#endif
