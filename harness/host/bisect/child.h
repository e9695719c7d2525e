// child.h: runs git, a build or one of our own functions in a child process, with no shell in
// between.
#ifndef RTK_BISECT_CHILD_H
#define RTK_BISECT_CHILD_H

#include "common/base/error.h"
#include "host/model/run.h"

// Set the members before `status` as needed, and zero the rest.
typedef struct rtk_child {
    const char *folder; // NULL: ours.
    const char *path;   // Its PATH. NULL: ours.
    bool one_stream;    // Its errors go to `out` too.
    bool must_finish;   // It runs even after Ctrl-C, as cleaning up has to.
    int status;         // 128 + N after signal N, and 127 if it didn't start.
    rtk_text out, errors;
} rtk_child;

// Until the release, each signal that would end us sets rtk_interrupted, which stops the child.
void rtk_children_catch_signals(void);
void rtk_children_release_signals(void);

// `words` ends with NULL. True for status 0. A second run replaces the results of the first.
bool rtk_child_run(rtk_child *child, const char *const *words);
// The same for a function, whose result is the status. A fork gives it the worktree's folder and
// PATH, and keeps its notes off the terminal. It gets a copy of our standard input.
bool rtk_child_call(rtk_child *child, int (*function)(void *context), void *context);
// The same for git, with no hook. The last line end is taken off the output.
bool rtk_git_run(rtk_child *child, const char *const *words);
#define RTK_GIT(child, ...) rtk_git_run(child, (const char *const[]){__VA_ARGS__, NULL})
// Fills in `error` with what the child said, and returns false.
bool rtk_child_fail(const rtk_child *child, const char *doing, rtk_error *error);
void rtk_child_free(rtk_child *child);

// A string that lives as long as the arena.
const char *rtk_format_in(rtk_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

#endif
