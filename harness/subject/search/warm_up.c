// warm_up.c: counts the sites that the warm-up comes to, and ranks them. A thread is most worth
// holding between two operations that other threads can see, since its work is half done there.
#include "subject/search/warm_up.h"

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/racy.h"
#include "subject/model/mutex.h"
#include "subject/run/elapsed.h"
#include "subject/sched/threads.h"
#include "subject/search/sites.h"

enum { MANY_THREADS = -1, MOST_TOUCHES_KEPT = 32, MOST_LATE_SITES = 32 };
enum { BEFORE_A_RACE = 4, AT_A_RACE = 6, AT_A_NAMED_POINT = 7 };

typedef struct touch {
    rtk_learned_site *site;
    int64_t thread;
    struct touch *next;
} touch;

rtk_warm_up_profile *rtk_learned;

static struct {
    const rtk_strategy *inner;
    rtk_map touches; // By address.
    rtk_map looks;   // By address and thread: whether the last operation was one.
    uint64_t decisions;
    uint32_t *own, *parents; // By thread.
    rtk_learned_site *late;  // Those that a lesson has added to the warm-up's.
    uint32_t late_count;
} observed;

void rtk_warm_up_reserve(void) {
    rtk_learned = rtk_memory_shared(sizeof *rtk_learned);
}

// The site's place in the table, which holds 0 if it is new.
static uint16_t *link_to(uint32_t site) {
    rtk_warm_up_profile *all = rtk_learned;
    for (uint32_t i = site >> 1;; i++) {
        uint16_t *link = &all->table[i % (RTK_MAX_LEARNED_SITES * 2)];
        if (!*link || all->sites[*link - 1].site == site) return link;
    }
}

// NULL once the table is full.
static rtk_learned_site *learn(uint32_t site) {
    rtk_warm_up_profile *all = rtk_learned;
    uint16_t *link = link_to(site);
    if (!*link && all->count == RTK_MAX_LEARNED_SITES) return NULL;
    if (!*link) *link = (uint16_t)++all->count;
    all->sites[*link - 1].site = site;
    return &all->sites[*link - 1];
}

// Whether another thread is alive just now depends on the schedule; that there was one doesn't.
static bool can_be_held(const rtk_decision *decision) {
    return decision->can_stay && rtk_threads_started() > 1 &&
           (decision->point.kind != RTK_POINT_UNLOCK || rtk_has_tried_lock ||
            rtk_learned->tries_locks);
}

static void note_touch(rtk_learned_site *site, uint32_t thread, uintptr_t address) {
    uint64_t *first = rtk_map_at(&observed.touches, address);
    bool is_known = false;
    int count = 0;
    for (touch *at = (touch *)*first; at; at = at->next, count++) {
        if (at->thread != thread && (site->writes || at->site->writes))
            site->is_shared = at->site->is_shared = true;
        is_known |= at->site == site;
        if (at->site == site && at->thread != thread) at->thread = MANY_THREADS;
    }
    if (is_known || count == MOST_TOUCHES_KEPT) return;
    touch *fresh = rtk_take(sizeof *fresh);
    *fresh = (touch){site, thread, (touch *)*first};
    *first = (uintptr_t)fresh;
}

static void add_evidence(rtk_learned_site *site, uint8_t evidence) {
    if (site->evidence < evidence) site->evidence = evidence;
}

static void visit(rtk_learned_site *site, const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    const rtk_point *point = &decision->point;
    if (!site->visits++) site->visitor = self->id;
    self->search.last_site = (uint16_t)(site - rtk_learned->sites + 1);
    if (point->kind == RTK_POINT_NAMED) add_evidence(site, AT_A_NAMED_POINT);
    if (point->kind == RTK_POINT_ACCESS && rtk_access_is_racy(decision))
        add_evidence(site, AT_A_RACE);
    if (point->address) {
        uint64_t *has_looked =
            rtk_map_at(&observed.looks, rtk_hash_pair(point->address, self->id) | 1);
        site->follows_look |= *has_looked;
        *has_looked = point->effect != RTK_EFFECT_WRITE;
    }
    if (point->effect < RTK_EFFECT_READ || !point->address) return;
    site->writes |= point->effect != RTK_EFFECT_READ;
    if (!site->previous) site->previous = self->search.last_touch;
    self->search.last_touch = self->search.last_site;
    note_touch(site, self->id, point->address);
}

static rtk_thread *observe(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    if (!rtk_sites_matter(decision)) return rtk_strategy_pick(observed.inner, decision);
    if (self->detect.raced && self->search.last_site)
        add_evidence(&rtk_learned->sites[self->search.last_site - 1], BEFORE_A_RACE);
    self->detect.raced = false;

    if (decision->point.kind != RTK_POINT_UNLOCK) observed.decisions++;
    if (self->id < RTK_LEARNED_THREADS) {
        observed.own[self->id]++;
        observed.parents[self->id] = self->life.parent;
    }
    uint32_t site = rtk_sites_at(decision);
    rtk_learned_site *known = can_be_held(decision) ? learn(site) : NULL;
    if (known) visit(known, decision);
    return rtk_strategy_pick(observed.inner, decision);
}

static uint8_t score_of(const rtk_learned_site *site) {
    const rtk_learned_site *previous =
        site->previous ? &rtk_learned->sites[site->previous - 1] : NULL;
    uint8_t score = site->is_shared ? 2 : 0;
    if (previous && previous->is_shared) score += site->is_shared ? 2 + previous->writes : 1;
    return score > site->evidence ? score : site->evidence;
}

static void sum_up(void) {
    rtk_warm_up_profile *all = rtk_learned;
    all->runs++;
    all->tries_locks |= rtk_has_tried_lock;
    if (all->runs == 1) all->canonical_steps = rtk_elapsed.steps;
    if (observed.decisions > all->most_decisions) all->most_decisions = observed.decisions;
    uint32_t threads =
        rtk_threads_started() < RTK_LEARNED_THREADS ? rtk_threads_started() : RTK_LEARNED_THREADS;
    for (uint32_t id = threads; id-- > 0;) {
        if (observed.own[id] > all->decisions[id]) all->decisions[id] = observed.own[id];
        if (id) observed.own[observed.parents[id]] += observed.own[id];
    }
    all->suspect_count = all->sequel_count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        all->sites[i].score = score_of(&all->sites[i]);
        if (all->sites[i].score < RTK_SUSPECT_SCORE) continue;
        all->suspects[all->suspect_count++] = (uint16_t)i;
        if (all->sites[i].follows_look) all->sequels[all->sequel_count++] = (uint16_t)i;
    }
}

const rtk_strategy *rtk_warm_up_observe(const rtk_strategy *inner) {
    static rtk_strategy observer;
    observed.inner = inner;
    observed.own = rtk_take(RTK_LEARNED_THREADS * sizeof *observed.own);
    observed.parents = rtk_take(RTK_LEARNED_THREADS * sizeof *observed.parents);
    rtk_racy.learning = true;
    rtk_run_on_end(sum_up);
    observer = *inner;
    observer.pick = observe;
    observer.hears_all = true;
    return &observer;
}

void rtk_warm_up_note_late(const rtk_decision *decision) {
    const rtk_point *point = &decision->point;
    uint32_t site = rtk_sites_at(decision);
    if (observed.late_count == MOST_LATE_SITES || *link_to(site) || !can_be_held(decision) ||
        (point->kind == RTK_POINT_ACCESS && !rtk_access_is_racy(decision)))
        return;
    for (uint32_t i = 0; i < observed.late_count; i++)
        if (observed.late[i].site == site) return;
    if (!observed.late) observed.late = rtk_take(MOST_LATE_SITES * sizeof *observed.late);
    // A path that the warm-up missed has had little testing, so what it shares is suspect.
    bool is_suspect = point->address || point->kind == RTK_POINT_NAMED;
    observed.late[observed.late_count++] = (rtk_learned_site){
        site, rtk_learned->runs, decision->self->id, .score = is_suspect ? RTK_SUSPECT_SCORE : 0};
}

void rtk_warm_up_learn_late(void) {
    rtk_warm_up_profile *all = rtk_learned;
    for (uint32_t i = 0; i < observed.late_count; i++) {
        rtk_learned_site *site = learn(observed.late[i].site);
        if (!site) return;
        *site = observed.late[i];
        if (site->score) all->suspects[all->suspect_count++] = (uint16_t)(site - all->sites);
    }
}
