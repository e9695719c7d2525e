// golden_kind.h: what stands at a path, as far as that decides who may replace or delete it.
#ifndef RTK_GOLDEN_GOLDEN_KIND_H
#define RTK_GOLDEN_GOLDEN_KIND_H

typedef enum rtk_golden_kind {
    RTK_KIND_NOTHING,    // No file, or an empty one.
    RTK_KIND_OTHER_FILE, // Also a folder, a broken link, and a file that can't be read.
    RTK_KIND_NEWER,      // A later version's golden.
    RTK_KIND_MARKED,     // A golden that says that it is a program's.
    RTK_KIND_UNMARKED,   // A scenario's golden, or a program's that has lost its mark.
} rtk_golden_kind;

// Follows links.
rtk_golden_kind rtk_golden_kind_of(const char *path);

#endif
