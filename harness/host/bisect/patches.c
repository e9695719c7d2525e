// patches.c: has git apply them. A patch must fit many commits, so it needs only one line of its
// context to match, and blanks and line ends there don't count.
#include "host/bisect/patches.h"

#include <errno.h>
#include <string.h>

#include "common/base/source.h"

enum { MAX_BYTES = 16 << 20 };

static const char *copy_of(rtk_worktree *tree, size_t index) {
    return rtk_format_in(&tree->arena, "%s/%zu.patch", tree->scratch, index);
}

static bool save(const char *path, const rtk_text *text, rtk_error *error) {
    FILE *file = fopen(path, "we");
    bool ok = file && fputs(rtk_text_string(text), file) >= 0;
    ok = file && fclose(file) == 0 && ok;
    return ok || rtk_fail(error, path, RTK_NOWHERE, "can't write the file: %s", strerror(errno));
}

static bool keep(rtk_worktree *tree, const char *path, const char *copy, rtk_error *error) {
    rtk_text text = {0};
    bool ok = rtk_source_read(path, MAX_BYTES, &text, error);
    if (text.size && text.bytes[text.size - 1] != '\n') rtk_text_puts(&text, "\n");
    ok = ok && save(copy, &text, error);
    rtk_text_free(&text);
    rtk_child git = {.folder = tree->top};
    if (ok && !RTK_GIT(&git, "apply", "--numstat", copy)) {
        const char *said = rtk_text_string(&git.errors);
        if (strncmp(said, "error: ", strlen("error: ")) == 0) said += strlen("error: ");
        rtk_fail(error, path, RTK_NOWHERE, "git can't read this as a patch: %.*s",
                 (int)strcspn(said, "\n"), said);
        ok = rtk_hint(error, "make one with `git diff` or `git format-patch`");
    }
    rtk_child_free(&git);
    return ok;
}

bool rtk_patches_keep(rtk_worktree *tree, const rtk_strings *paths, rtk_error *error) {
    for (size_t i = 0; i < paths->count; i++)
        if (!keep(tree, paths->items[i], copy_of(tree, i), error)) return false;
    return true;
}

const char *rtk_patches_apply(rtk_worktree *tree, const rtk_strings *paths) {
    rtk_child git = {.folder = tree->top};
    const char *failure = NULL;
    for (size_t i = 0; i < paths->count && !failure; i++) {
        const char *copy = copy_of(tree, i);
#define APPLY(...) RTK_GIT(&git, "apply", "--ignore-whitespace", "--whitespace=nowarn", __VA_ARGS__)
        // With less context, a patch might fit a second time.
        if (APPLY(copy) || APPLY("--reverse", "--check", copy)) continue;
        if (APPLY("-C1", "--reverse", "--check", copy) || APPLY("-C1", copy)) continue;
#undef APPLY
        failure = rtk_format_in(&tree->arena, "%s doesn't apply\n%s", paths->items[i],
                                rtk_text_string(&git.errors));
    }
    rtk_child_free(&git);
    return failure;
}
