// frameworks.h: the words by which the host and a subject speak of a test framework's tests.
#ifndef RTK_COMMON_FRAMEWORKS_H
#define RTK_COMMON_FRAMEWORKS_H

#define RTK_REASON_DEATH_TEST \
    "a death test runs its statement in a child process, where retake checks nothing"

// The reason for `cr_skip` is the first, the test's name, the second, and any message.
#define RTK_REASON_THE_TEST "the test "
#define RTK_REASON_WAS_SKIPPED " was skipped"

// With this variable set, a Criterion program runs no test. It prints the heading on a line, and
// then a line for each test that its filter chooses: the mark, and with a tab before each, the
// state (`runs`, `disabled` or `dies`), the identifier, the line and the file.
#define RTK_CRITERION_LIST_VARIABLE "RETAKE_LIST_CRITERION_TESTS"
#define RTK_CRITERION_LIST_HEADING "retake: Criterion's tests"
#define RTK_CRITERION_LIST_MARK "retake: test"

#endif
