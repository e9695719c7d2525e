// diff_align.c: as in patience diff, keys that occur exactly once on each side are the anchors of
// the alignment. Myers' algorithm, with a bound on the count of edits, aligns the gaps between
// anchors.
#include "host/golden/diff_align.h"

#include "common/base/alloc.h"

enum { MAX_EDITS = 128 };

#define NOWHERE SIZE_MAX

static rtk_diff_side slice(rtk_diff_side side, size_t from, size_t to) {
    return (rtk_diff_side){side.keys + from, side.kept + from, to - from};
}

static void trim(rtk_diff_side *a, rtk_diff_side *b) {
    while (a->count && b->count && a->keys[0] == b->keys[0]) {
        a->kept[0] = b->kept[0] = true;
        *a = slice(*a, 1, a->count);
        *b = slice(*b, 1, b->count);
    }
    while (a->count && b->count && a->keys[a->count - 1] == b->keys[b->count - 1])
        a->kept[--a->count] = b->kept[--b->count] = true;
}

// reach[d][n] is how far into `a` a path gets with d edits, n of which drop an item of `a`.
typedef size_t reach_table[MAX_EDITS + 1][MAX_EDITS + 1];

// Where in `a` that path stands just after its last edit, or NOWHERE. `dropped` tells the edit.
static size_t after_edit(reach_table reach, size_t d, size_t n, rtk_diff_side a, rtk_diff_side b,
                         bool *dropped) {
    *dropped = false;
    if (!d) return 0;
    size_t drop = n && reach[d - 1][n - 1] < a.count ? reach[d - 1][n - 1] + 1 : NOWHERE;
    size_t take = n < d ? reach[d - 1][n] : NOWHERE;
    if (take != NOWHERE && take + d - 2 * n > b.count) take = NOWHERE;
    *dropped = drop != NOWHERE && (take == NOWHERE || drop > take);
    return *dropped ? drop : take;
}

// Follows the path that gets furthest within the bound, and takes what it covers off both sides.
static void advance(rtk_diff_side *a, rtk_diff_side *b) {
    static _Thread_local reach_table reach;
    size_t best_d = 0, best_n = 0, best_x = 0, best_y = 0;
    bool dropped;
    for (size_t d = 0; d <= MAX_EDITS && best_x + best_y < a->count + b->count; d++) {
        for (size_t n = 0; n <= d; n++) {
            size_t x = reach[d][n] = after_edit(reach, d, n, *a, *b, &dropped);
            if (x == NOWHERE) continue;
            size_t y = x + d - 2 * n;
            while (x < a->count && y < b->count && a->keys[x] == b->keys[y]) x++, y++;
            reach[d][n] = x;
            // With nothing to choose between them, lean to the side that has more left over.
            bool leans = a->count - best_x > b->count - best_y;
            if (x + y > best_x + best_y || (x + y == best_x + best_y && leans))
                best_d = d, best_n = n, best_x = x, best_y = y;
        }
    }
    for (size_t d = best_d + 1, n = best_n; d-- > 0; n -= dropped)
        for (size_t x = after_edit(reach, d, n, *a, *b, &dropped); x < reach[d][n]; x++)
            a->kept[x] = b->kept[x + d - 2 * n] = true;
    *a = slice(*a, best_x, a->count);
    *b = slice(*b, best_y, b->count);
}

static void search(rtk_diff_side a, rtk_diff_side b) {
    trim(&a, &b);
    while (a.count && b.count) advance(&a, &b);
}

// Where a key stands in each side: 0 for nowhere, its index plus 1, or MANY.
typedef struct sighting {
    uint64_t key;
    uint32_t at[2];
} sighting;

#define MANY UINT32_MAX

static sighting *find(sighting *table, size_t slots, uint64_t key) {
    for (size_t i = key;; i++) {
        sighting *slot = &table[i & (slots - 1)];
        if (!slot->at[0] || slot->key == key) return slot;
    }
}

typedef struct anchor {
    size_t x, y;
    size_t link; // The next in the longest chain that starts here.
} anchor;

typedef RTK_ARRAY(anchor) anchor_list;

static anchor_list find_anchors(rtk_diff_side a, rtk_diff_side b) {
    size_t slots = 2;
    while (slots < 2 * a.count) slots *= 2;
    sighting *table = rtk_alloc(slots * sizeof *table);
    for (size_t x = 0; x < a.count; x++) {
        sighting *slot = find(table, slots, a.keys[x]);
        *slot = (sighting){a.keys[x], {slot->at[0] ? MANY : (uint32_t)x + 1}};
    }
    for (size_t y = 0; y < b.count; y++) {
        sighting *slot = find(table, slots, b.keys[y]);
        if (slot->at[0]) slot->at[1] = slot->at[1] ? MANY : (uint32_t)y + 1;
    }
    anchor_list anchors = {0};
    for (size_t x = 0; x < a.count; x++) {
        const sighting *slot = find(table, slots, a.keys[x]);
        if (slot->at[0] != MANY && slot->at[1] && slot->at[1] != MANY)
            RTK_PUSH(&anchors, (anchor){.x = x, .y = slot->at[1] - 1});
    }
    free(table);
    return anchors;
}

// Links the longest chain of anchors that is in order on both sides, and gives its first.
static size_t chain_anchors(anchor_list anchors) {
    size_t *heads = rtk_alloc(anchors.count * sizeof *heads), longest = 0;
    for (size_t i = anchors.count; i-- > 0;) {
        size_t low = 0, high = longest;
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (anchors.items[heads[middle]].y > anchors.items[i].y)
                low = middle + 1;
            else
                high = middle;
        }
        anchors.items[i].link = low ? heads[low - 1] : NOWHERE;
        heads[low] = i;
        longest += low == longest;
    }
    size_t first = longest ? heads[longest - 1] : NOWHERE;
    free(heads);
    return first;
}

void rtk_diff_align(rtk_diff_side a, rtk_diff_side b) {
    trim(&a, &b);
    anchor_list anchors = {0};
    if (a.count + b.count > MAX_EDITS) anchors = find_anchors(a, b);
    size_t x = 0, y = 0;
    for (size_t i = chain_anchors(anchors); i < anchors.count; i = anchors.items[i].link) {
        const anchor *next = &anchors.items[i];
        search(slice(a, x, next->x), slice(b, y, next->y));
        a.kept[next->x] = b.kept[next->y] = true;
        x = next->x + 1;
        y = next->y + 1;
    }
    search(slice(a, x, a.count), slice(b, y, b.count));
    free(anchors.items);
}
