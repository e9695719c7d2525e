// flow.c: looks each access up in the reference's filter, and passes labels on.
#include "subject/detect/desync/flow.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/desync/places.h"
#include "subject/detect/desync/report.h"
#include "subject/run/elapsed.h"
#include "subject/run/site.h"

enum {
    WORD = sizeof(uint64_t), // A larger access is taken word by word,
    LONGEST_RANGE = 4 << 20, // up to this size.
    LABELLED_BYTES = 4,
    REACH = 64, // How many of its own accesses later a thread's write may still depend on a read.
};

typedef struct label {
    uint64_t ticks[RTK_FLOW_PARTS]; // No origin: no label.
    uint32_t writer;                // A thread's id.
    bool is_full;                   // It counts in full.
} label;

typedef struct access {
    uint32_t thread;
    uintptr_t address;
    size_t size;
    uint64_t code; // Stands for the place in the code, and for how far the run has come.
    uint64_t tick, tick_before;
} access;

typedef struct reader {
    uint64_t count, last_tick; // Of the thread's accesses.
    label held;
    uint64_t held_since;
    // The latest read that differed. If the next write goes to the same place, as in `total += x`,
    // the label goes only there.
    label fresh;
    uintptr_t fresh_address;
    uint64_t fresh_since;
} reader;

bool rtk_flow_is_on;

static struct {
    rtk_flow *flow; // NULL in a run that follows a story.
    bool learns;
    uint64_t tick, probes;
    access write;     // The hook comes before the store, so the value is taken later.
    rtk_map visits;   // By place in the code.
    rtk_map labelled; // Indices of `labels` plus one, by address / LABELLED_BYTES.
    // The tick of each address's latest write, if a worker made it. Keyed as above.
    rtk_map workers_writes;
    label *labels;
    uint32_t label_count, label_capacity;
    reader *readers; // By thread id.
    uint32_t reader_capacity;
} own;

void rtk_flow_prepare(rtk_flow *flow, rtk_cause cause, bool minds_pointers, uint64_t steps) {
    enum { LEAST_BITS = 1 << 24, BITS_IN_A_STEP = 32 };
    flow->bits = LEAST_BITS;
    while (flow->bits < RTK_MOST_FLOW_BITS && flow->bits / BITS_IN_A_STEP < steps) flow->bits *= 2;
    flow->cause = cause;
    flow->minds_pointers = minds_pointers;
    memset(flow->ticks, 0, sizeof flow->ticks);
    memset(flow->filter, 0, flow->bits / 8);
}

void rtk_flow_follow_story(void) {
    rtk_flow_is_on = true;
}

void rtk_flow_trace(rtk_flow *flow) {
    rtk_flow_is_on = true;
    own.flow = flow;
}

void rtk_flow_learn(rtk_flow *flow) {
    rtk_flow_trace(flow);
    own.learns = true;
}

static bool varies_schedule(void) {
    return own.flow->cause == RTK_CAUSE_SCHEDULE;
}

// Whether the reference lacks this part of the access. The reference itself adds it.
static bool differs(const access *it, uintptr_t address, size_t size) {
    uint64_t value = 0;
    memcpy(&value, (const void *)address, size);
    uint64_t key = rtk_hash_pair(it->code, rtk_place_name(address, varies_schedule()));
    key = rtk_hash_pair(key, own.flow->minds_pointers ? value
                                                      : rtk_place_name(value, varies_schedule()));
    uint64_t *word = &own.flow->filter[key % (own.flow->bits / 64)];
    uint64_t bits = UINT64_C(1) << (key >> 58) | UINT64_C(1) << (key >> 52 & 63) |
                    UINT64_C(1) << (key >> 46 & 63);
    if (own.learns) *word |= bits;
    return (*word & bits) != bits;
}

static bool exists(const label *it) {
    return it->ticks[RTK_FLOW_ORIGIN] != 0;
}

static bool is_better(const label *it, const label *other) {
    if (!exists(it) || !exists(other)) return exists(it);
    if (it->is_full != other->is_full) return it->is_full;
    return it->ticks[RTK_FLOW_ORIGIN] <= other->ticks[RTK_FLOW_ORIGIN];
}

static label new_label(const access *origin) {
    return (label){
        .ticks = {[RTK_FLOW_BEFORE] = origin->tick_before, [RTK_FLOW_ORIGIN] = origin->tick},
        .is_full = !varies_schedule()};
}

static label *label_at(uintptr_t address) {
    uint64_t index = rtk_map_get(&own.labelled, address / LABELLED_BYTES);
    return index ? &own.labels[index - 1] : NULL;
}

static void set_label(uintptr_t address, const label *it) {
    uint64_t index = rtk_map_get(&own.labelled, address / LABELLED_BYTES);
    if (!index && !exists(it)) return;
    if (!index) {
        RTK_RESERVE(own.labels, own.label_capacity, own.label_count);
        index = *rtk_map_at(&own.labelled, address / LABELLED_BYTES) = ++own.label_count;
    }
    own.labels[index - 1] = *it;
}

static void hold_fresh(reader *it) {
    if (!exists(&it->fresh)) return;
    if (it->fresh_since - it->held_since > REACH || is_better(&it->fresh, &it->held)) {
        it->held = it->fresh;
        it->held_since = it->fresh_since;
    }
    it->fresh = (label){0};
}

static void read_word(const access *it, uintptr_t address, size_t size) {
    if (!differs(it, address, size)) return;
    const label *low = label_at(address), *high = label_at(address + size - 1);
    const label *found = high && (!low || is_better(high, low)) ? high : low;
    label taken = found && exists(found) ? *found : new_label(it);
    uint64_t *ticks = taken.ticks, stored = ticks[RTK_FLOW_STORED];
    // The reference may have the very same writes, in another order.
    if (!stored)
        ticks[RTK_FLOW_HANDED] = rtk_map_get(&own.workers_writes, address / LABELLED_BYTES);
    if (stored && taken.writer != it->thread && varies_schedule()) {
        if (!taken.is_full) ticks[RTK_FLOW_ORIGIN] = stored, ticks[RTK_FLOW_TAKEN] = it->tick;
        ticks[RTK_FLOW_HANDED] = stored;
        taken.is_full = true;
    }
    reader *thread = &own.readers[it->thread];
    hold_fresh(thread);
    thread->fresh = taken;
    thread->fresh_address = address;
    thread->fresh_since = thread->count;
}

static label label_for_write(const access *it) {
    reader *thread = &own.readers[it->thread];
    if (thread->fresh_address != it->address) hold_fresh(thread);
    label best = thread->count - thread->held_since <= REACH ? thread->held : (label){0};
    if (is_better(&thread->fresh, &best)) best = thread->fresh;
    thread->fresh = (label){0};
    if (!exists(&best)) best = new_label(it);
    best.ticks[RTK_FLOW_STORED] = it->tick;
    best.writer = it->thread;
    return best;
}

static size_t word_size(const access *it, size_t offset) {
    return it->size - offset < WORD ? it->size - offset : WORD;
}

static void finish_write(void) {
    const access *it = &own.write;
    if (!it->size) return;
    label carried = label_for_write(it);
    uint64_t key = it->address / LABELLED_BYTES;
    if (!own.learns && varies_schedule() && (it->thread || rtk_map_get(&own.workers_writes, key)))
        *rtk_map_at(&own.workers_writes, key) = it->thread ? it->tick : 0;
    for (size_t offset = 0; offset < it->size; offset += WORD) {
        uintptr_t address = it->address + offset;
        size_t size = word_size(it, offset);
        bool is_other = differs(it, address, size);
        // A small field shares its label with its neighbours.
        if (own.learns || (!is_other && size < LABELLED_BYTES)) continue;
        set_label(address, is_other ? &carried : &(label){0});
        set_label(address + size - 1, is_other ? &carried : &(label){0});
    }
    own.write.size = 0;
}

// For a copy, gcc calls the hook of the write, then that of the read, and only then copies.
static bool may_be_source(const access *read, bool writes) {
    const access *write = &own.write;
    return !writes && read->tick == write->tick + 1 && read->thread == write->thread &&
           read->size == write->size && read->address != write->address;
}

// Under one schedule, the runs make their visits to a place in the same order. Under two, any
// thread may come to it at any time within the frame.
static uint64_t code_of(const rtk_thread *self, uintptr_t pc) {
    if (varies_schedule())
        return rtk_hash_pair(rtk_stable_pc(pc), own.probes << 32 | rtk_elapsed.frame);
    uint64_t place = rtk_hash_mix(rtk_place_in_code(self, pc)) | 1;
    return place + (*rtk_map_at(&own.visits, place))++;
}

void rtk_flow_note_access(const rtk_thread *self, uintptr_t address, size_t size, bool writes,
                          uintptr_t pc) {
    own.tick++;
    if (!own.flow) {
        for (rtk_flow_part part = 0; part < RTK_FLOW_PARTS; part++)
            if (rtk_varied.ticks[part] == own.tick) rtk_desync_note_part(self, part, pc);
        return;
    }
    RTK_RESERVE(own.readers, own.reader_capacity, self->id);
    reader *thread = &own.readers[self->id];
    access it = {self->id,          address,  size < LONGEST_RANGE ? size : LONGEST_RANGE,
                 code_of(self, pc), own.tick, thread->last_tick};
    if (!may_be_source(&it, writes)) finish_write();
    thread->count++;
    thread->last_tick = own.tick;
    if (writes) {
        own.write = it;
        return;
    }
    for (size_t offset = 0; offset < it.size; offset += WORD)
        read_word(&it, address + offset, word_size(&it, offset));
}

void rtk_flow_note_probe(void) {
    own.probes++;
}

void rtk_flow_conclude(const rtk_thread *self) {
    if (!own.flow) return;
    finish_write();
    RTK_RESERVE(own.readers, own.reader_capacity, self->id);
    reader *thread = &own.readers[self->id];
    hold_fresh(thread);
    memcpy(own.flow->ticks, thread->held.ticks, sizeof own.flow->ticks);
}
