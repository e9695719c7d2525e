// children.h: the processes that the program forks. They run outside control.
//
// That is harmless in a child that only starts another program, or exits at once. But a child may
// be where the real work is done, as under a crash reporter that forks the game and waits. None of
// that is checked, so such a run must not end with `ok`.
#ifndef RTK_MODEL_CHILDREN_H
#define RTK_MODEL_CHILDREN_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// Calls one of libc's forks, and returns as that does.
pid_t rtk_children_fork(pid_t (*real_fork)(void), bool runs_handlers);
// The call at `pc` is about to fork. If it is a death test's, the run ends with that reason.
void rtk_children_note_caller(uintptr_t pc);
// Registers our fork handlers, which also see the forks that libc makes by itself, as in `forkpty`.
// Call it once, before the first run.
void rtk_children_watch(void);
// A child is to start from this file. If that is the program's own, its code runs unchecked there.
void rtk_children_note_spawn(const char *path);
// As the run ends: ends it as inconclusive if a child has run the program's code.
void rtk_children_require_checked(void);

// In a child, each of these tells the parent what has become of it. Elsewhere they do nothing.
void rtk_child_note_exec(const char *path); // NULL if it has none.
void rtk_child_note_exit(void);
// It starts a thread, which no child does on its way to an exec.
void rtk_child_note_unchecked(void);

#endif
